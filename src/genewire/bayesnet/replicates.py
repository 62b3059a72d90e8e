"""The work units: the best graph, and one bootstrap replicate."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, ndtr, softmax

from genewire.bayesnet import constants, distributions, graphs
from genewire.bayesnet import families as fam
from genewire.bayesnet.factors import Factors, without
from genewire.bayesnet.kernels import Families
from genewire.bayesnet.priors import Hyperparameters, Knowledge
from genewire.bayesnet.relevance import Features
from genewire.bayesnet.samples import restandardised
from genewire.bayesnet.search import Found, Search, learn, maximised
from genewire.bayesnet.table import Table
from genewire.files import Arrays
from genewire.seeds import stream

_FLAT = Hyperparameters(mean_weight=1e-3, ridge=0.1)  # for slopes


@dataclass(frozen=True, eq=False)
class Study:
    """What all units share."""

    tables: tuple[Table, ...]  # one for each way of filling the gaps
    linear: tuple[Table, ...]  # their standardised activities, for signs and slopes under any model
    prior: Hyperparameters
    knowledge: Knowledge
    search: Search
    seed: int
    rows: np.ndarray | None = None  # each sample's place in the tables, where replicates share one
    factors: Factors | None = None

    def completed(self, number: int) -> tuple[Table, Table]:
        return self.tables[number % len(self.tables)], self.linear[number % len(self.tables)]

    def drawn(self, number: int, rng: np.random.Generator) -> tuple[Table, Table]:
        """`completed`, less a draw of the hidden factors."""
        table, linear = self.completed(number)
        if self.factors is None or not len(self.factors.mean):
            return table, linear
        basis = self.factors.drawn(table.values, number, rng)
        return restandardised(without(table, basis)), without(linear, basis)


class Replicate(NamedTuple):
    """A graph, and the candidate edges given that graph."""

    graph: np.ndarray
    graph_slopes: np.ndarray  # of its edges
    cells: np.ndarray  # (candidate edges,) like the next three: flat positions in (regulators, genes)
    chance: np.ndarray
    positive: np.ndarray
    slope: np.ndarray
    plain: np.ndarray  # the graph under the best graph's priors
    directed: np.ndarray  # which of its edges are


class Pilot(NamedTuple):
    """What a pilot replicate measures, besides the chances of its candidate edges."""

    inflation: np.ndarray
    evidence: np.ndarray  # at each imaginary sample size
    noise: np.ndarray  # the mean share of variance that is left


def best_graph(study: Study) -> Arrays:
    """A `Replicate`, and `scores` after each round."""
    table, linear = study.completed(-1)
    found = learn(table, study.prior, study.knowledge, study.search, stream(study.seed, "best graph"))
    best = _describe(study, found, table, linear, linear)._replace(
        directed=study.knowledge.directed(found.graph, table.free)
    )
    return {**best._asdict(), "scores": np.array(found.scores)}


@dataclass(frozen=True, eq=False)
class Bootstrap:
    plain: Study  # with the priors of the best graph: the paper's features are counted under these
    calibrated: Study  # with learnt priors, for probabilities
    source: tuple[np.ndarray, list[distributions.Local]] | None  # the network of a parametric bootstrap


def replicate(bootstrap: Bootstrap, number: int) -> Arrays:
    plain, rng = bootstrap.plain, stream(bootstrap.plain.seed, "bootstrap", number)
    described, found, distinct = _resampled(
        bootstrap.calibrated, *bootstrap.calibrated.drawn(number, rng), rng
    )
    table, _ = plain.completed(number)
    if bootstrap.source:
        table = distributions.simulated_like(table, *bootstrap.source, rng)
        graph = learn(table, plain.prior, plain.knowledge, plain.search, rng).graph
    else:
        rows = bootstrap.calibrated.rows
        table = table.take(distinct if rows is None else np.flatnonzero(np.isin(rows, distinct)))
        graph, _ = maximised(
            table, plain.prior, plain.knowledge, plain.search, found.candidates, found.graph, 0, rng
        )
    return described._replace(
        plain=graph.astype(np.int32), directed=plain.knowledge.directed(graph, table.free)
    )._asdict()


def _resampled(
    study: Study, table: Table, linear: Table, rng: np.random.Generator
) -> tuple[Replicate, Found, np.ndarray]:
    """Learn from a resample's distinct samples: a repeated one would count as evidence twice."""
    samples = table.values.shape[1]
    drawn = rng.integers(0, samples, np.clip(constants.FEWEST_DRAWN, samples, 2 * samples))
    resample, distinct = drawn[:samples], np.unique(drawn)
    table = table.take(distinct)
    found = learn(table, study.prior, study.knowledge, study.search, rng)
    return _describe(study, found, table, linear.take(distinct), linear.take(resample)), found, distinct


def pilot(study: Study, unit: tuple[str, int]) -> Arrays:
    rng = stream(constants.PILOT_SEED, *unit)
    table, linear = study.drawn(unit[1], rng)
    found, *_ = _resampled(study, table, linear, rng)
    graph, features = found.graph.astype(int), Features.of(table)
    left = features.given(graph, table)
    sizes = constants.IMAGINARY_SIZES if table.levels.any() else (study.prior.imaginary,)
    evidence = [_evidence(table, graph, replace(study.prior, imaginary=size)) for size in sizes]
    measured = Pilot(
        np.array(_inflation(left, rng)), np.array(evidence), np.array(features.share_in(left).mean())
    )
    return {"cells": found.cells, "chance": found.chance, **measured._asdict()}


def _evidence(table: Table, graph: np.ndarray, prior: Hyperparameters) -> float:
    discrete = np.flatnonzero(table.levels)
    return fam.scores(fam.build(table, graph, prior), fam.pack(graph >= 0)[discrete], discrete).sum()


def _describe(study: Study, found: Found, table: Table, linear: Table, resampled: Table) -> Replicate:
    """A graph with its slopes, and each candidate edge's chance, sign and slope given that graph."""
    graph, candidates, knowledge = found.graph, found.candidates, study.knowledge
    genes, width = candidates.shape
    families = fam.build(table, candidates, study.prior, knowledge, most_parents=study.search.most_parents)
    offered, above = candidates >= 0, knowledge.regulators
    offered[above] &= ~graphs.is_ancestor(
        graphs.relatives(graph, knowledge.column), knowledge.column, above[:, None], candidates[above]
    )
    seats = Seats.of(families, fam.masks_of(families, graph), fam.pack(offered))
    targets, slots = graphs.places(offered)
    sources, chance = candidates[offered], seats.chance[offered]
    shared, source, target = fam.partial_scatter(
        fam.build(linear, candidates, _FLAT), seats.genes, seats.others, seats.likeliest[offered], slots
    )
    free_samples = table.values.shape[1] - np.diff(table.held[1])
    freedom = np.maximum(study.prior.weight * free_samples - 2, 1)[targets]
    positive = ndtr(shared * np.sqrt(freedom / (source * target - shared**2).clip(1e-12)))

    directed = knowledge.directed(graph, table.free, constants.DECISIVE)
    parent, child = graphs.edges(graph)
    undecided = np.searchsorted(
        targets * width + slots, (child * width + graphs.slots(candidates, child, parent))[~directed]
    )
    one, other = sources[undecided], targets[undecided]
    # At most one undirected edge points into a gene, so the end that has more of them is likelier the source.
    degree = np.bincount(np.r_[parent[~directed], child[~directed]], minlength=genes)
    turned = chance[undecided] * expit(np.log(degree[other] / degree[one]) - knowledge.preference(one, other))
    chance[undecided] -= turned
    rows = knowledge.column[np.concatenate([sources, other])]
    cells = rows * genes + np.concatenate([targets, one])
    order = rows.astype(np.uint16).argsort(kind="stable")  # sums are then made in the order of memory
    return Replicate(
        graph.astype(np.int32),
        _slopes(resampled, graph).astype(np.float32),
        cells[order].astype(np.int32),
        np.concatenate([chance, turned], dtype=np.float32)[order],
        np.concatenate([positive, positive[undecided]], dtype=np.float32)[order],
        np.concatenate([shared / source, shared[undecided] / target[undecided]], dtype=np.float32)[order],
        graph,
        directed,
    )


class Seats(NamedTuple):
    """Each gene's empty seat, and each parent's, is offered to all allowed candidates and to none."""

    genes: np.ndarray  # (seats,) the empty ones first
    others: np.ndarray  # (seats,) masks of the parents that stay
    chance: np.ndarray  # (genes, k) of being a parent, given the rest of the graph
    likeliest: np.ndarray  # (genes, k) each candidate's seat

    @classmethod
    def of(cls, families: Families, parents: np.ndarray, allowed: np.ndarray) -> Self:
        count, width = families.candidates.shape
        children, slots = graphs.places(fam.unpack(parents & ~families.required, width))
        genes = np.concatenate([np.arange(count), children])
        others = np.concatenate([parents, parents[children] ^ 1 << slots])
        scores = fam.toggled(families, genes, others, allowed[genes] & ~others)
        share = softmax(np.ascontiguousarray(scores.T), axis=0).T[:, :-1]
        chance, top = share[:count] + fam.unpack(families.required, width), share[:count].copy()
        likeliest = np.repeat(np.arange(count)[:, None], width, axis=1)
        rank = np.arange(len(children)) - children.searchsorted(children)
        for turn in range(rank.max(initial=-1) + 1):
            seats = count + np.flatnonzero(rank == turn)
            rows, shares = genes[seats], share[seats]
            chance[rows] += (1 - chance[rows]) * shares
            likeliest[rows] = np.where(shares > top[rows], seats[:, None], likeliest[rows])
            top[rows] = np.maximum(top[rows], shares)
        return cls(genes, others, chance, likeliest)


def _slopes(linear: Table, graph: np.ndarray) -> np.ndarray:
    """Of the graph's edges."""
    shared, source, _ = fam.partial_scatter(
        fam.build(linear, graph, _FLAT),
        np.arange(len(graph)),
        fam.pack(graph >= 0),
        *graphs.places(graph >= 0),
    )
    return shared / source


def _inflation(left: Features, rng: np.random.Generator) -> float:
    """How much more the genes' residuals correlate than those of independent samples would.

    This is genomic control: the median statistic over its null value, less two standard errors.
    """
    probed = left.vectors[rng.permutation(left.start[:-1])[: constants.PROBED]]
    squares = (probed @ probed.T)[np.triu_indices(len(probed), 1)] ** 2
    ratio = float(np.median(squares)) * (probed.shape[1] - 2) / 0.455
    return max(1.0, ratio / (1 + 4.7 / np.sqrt(len(squares))))
