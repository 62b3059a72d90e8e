"""The sparse candidate algorithm: restrict each gene to a few candidates, maximise, and repeat."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pkgutil import resolve_name

import numpy as np

from genewire.bayesnet import constants, distributions, graphs
from genewire.bayesnet import families as fam
from genewire.bayesnet.leaps import leapt
from genewire.bayesnet.priors import Hyperparameters, Knowledge
from genewire.bayesnet.relevance import Features, merged, most_relevant
from genewire.bayesnet.table import Table

SEARCHES = {"order": "maximisers:by_order", "greedy": "maximisers:greedily", "exact": "exact:exactly"}


@dataclass(frozen=True)
class Search:
    maximiser: str = "order"
    relevance: str = "shielding"
    candidates: int = 16
    most_parents: int = 20
    thorough: bool = False  # a gene's whole Markov blanket is among its candidates, and parents join in sets
    rounds: int = 8  # at most
    kicks: int = 0  # attempts to leave a local optimum, in each round after the first


@dataclass(frozen=True, eq=False)
class Found:
    graph: np.ndarray
    candidates: np.ndarray  # of the last round
    scores: list[float]  # after each round


def learn(
    table: Table, prior: Hyperparameters, knowledge: Knowledge, search: Search, rng: np.random.Generator
) -> Found:
    """Present parents stay candidates, so the score never falls from one round to the next."""
    genes, samples = table.values.shape
    count, features, graph = search.candidates, Features.of(table), knowledge.required
    all_fit = count >= len(knowledge.regulators) - (len(knowledge.regulators) == genes)
    if all_fit:
        nearest = np.where(knowledge.shift > -np.inf, knowledge.regulators, -1)
    else:
        nearest = most_relevant(features, features, knowledge, count, samples * prior.weight)

    def restrict(graph: np.ndarray) -> np.ndarray:
        if search.relevance == "information" or all_fit:
            return merged([graph, nearest], count)
        fresh, worth = nearest[:, : count // 2 + 1].copy(), samples * prior.weight
        if search.relevance == "shielding":  # a gene without edges or interventions has nothing new to say
            linked = np.concatenate([*graphs.edges(graph), np.flatnonzero(np.diff(table.held[1]))])
            linked = graphs.distinct(linked)
            targets = features.given(graph, table, linked)
            fresh[linked] = most_relevant(targets, features, knowledge, fresh.shape[1], worth, graph, linked)
        else:
            local, copies = distributions.fit_locals(table, graph, prior.imaginary), max(3, 1000 // samples)
            modelled = Features.of(distributions.simulated_like(table, graph, local, rng, copies), table)
            fresh = most_relevant(
                features, features, knowledge, fresh.shape[1], worth, graph, modelled=modelled
            )
        blanket = _blanket(graph, knowledge, rng)
        usual = merged([graph, fresh[:, : (count + 2) // 3], blanket[:, : count // 3], nearest, fresh], count)
        return merged([usual, blanket], constants.WIDEST) if search.thorough else usual

    def leap(graph: np.ndarray) -> np.ndarray:
        width = min(graph.shape[1] + constants.LEAP_WIDTH, constants.MOST_CANDIDATES)
        fresh = (
            nearest
            if all_fit
            else most_relevant(
                features.given(graph, table),
                features,
                knowledge,
                constants.LEAP_WIDTH,
                samples * prior.weight,
                graph,
            )
        )
        candidates = merged([graph, fresh], width)
        return leapt(fam.build(table, candidates, prior, knowledge, most_parents=search.most_parents), graph)

    sketched = samples > 3 * constants.SKETCH and table.levels.any() and search.maximiser != "exact"
    if sketched:
        sketch = table.take(rng.permutation(samples)[: constants.SKETCH])
        graph = learn(sketch, prior, knowledge, replace(search, rounds=3, thorough=False), rng).graph
        candidates = restrict(graph)
    else:
        narrow = not all_fit and search.maximiser != "exact"  # the first round only has to find the outline
        candidates = merged([graph, nearest], (count + 1) // 2 if narrow else count)
    scores: list[float] = []
    while True:
        kicks = search.kicks if scores else 0
        graph, score = maximised(table, prior, knowledge, search, candidates, graph, kicks, rng)
        scores.append(score)
        if len(scores) == search.rounds or (
            len(scores) > 2 + search.thorough - sketched and scores[-1] - scores[-2] < 1e-6
        ):
            break
        if search.thorough and len(scores) == 3 - sketched:
            graph = leap(graph)
        previous, candidates = candidates, restrict(graph)
        if search.maximiser == "exact" and np.array_equal(np.sort(previous), np.sort(candidates)):
            break
    return Found(graph, candidates, scores)


def maximised(
    table: Table,
    prior: Hyperparameters,
    knowledge: Knowledge,
    search: Search,
    candidates: np.ndarray,
    graph: np.ndarray,
    kicks: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, float]:
    """The best graph found among the candidates, starting from `graph`, and its score."""
    slots = min(64 + 256 * kicks // len(knowledge.regulators), 4096)
    families = fam.build(table, candidates, prior, knowledge, most_parents=search.most_parents, slots=slots)
    masks = _maximiser(search.maximiser)(families, graph, kicks, rng)
    return fam.graph_of(families, masks), float(fam.scores(families, masks).sum())


@cache
def _maximiser(name: str) -> Callable[..., np.ndarray]:
    return resolve_name(f"genewire.bayesnet.{SEARCHES[name]}")


def _blanket(graph: np.ndarray, knowledge: Knowledge, rng: np.random.Generator) -> np.ndarray:
    """Some of each gene's children and co-parents: the parents it would need if edges were turned round."""
    (parents, children), (one, other) = graphs.edges(graph), graphs.co_parents(graph)
    pairs = np.concatenate([parents, one, other]) * len(graph) + np.concatenate([children, other, one])
    owners, members = np.divmod(graphs.distinct(pairs), len(graph))
    order = np.argsort(rng.random(len(members)) - graphs.in_triangle(graph)[members])
    owners, members = owners[order], members[order]
    members[knowledge.stated(members, owners) == -np.inf] = -1
    return graphs.from_edges(members, owners, len(graph))[:, : constants.WIDEST]
