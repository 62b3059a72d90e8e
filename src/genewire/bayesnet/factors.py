"""Hidden factors: causes of many genes that the table lacks (methods page: "Hidden factors").

A factor may also be the true activity of a regulator that is measured with noise: its anchor. Then only the
part of it that the anchor does not show is hidden, and the regulator keeps its targets.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaln, expit, logsumexp, softmax

from genewire.bayesnet import constants, graphs
from genewire.bayesnet.relevance import centred_where, regressions
from genewire.bayesnet.samples import restandardised
from genewire.bayesnet.table import Table, standardised

_EM_STEPS = 25
_HUB_SHAPES = np.array([[0.05], [0.2], [1], [10]])  # of a beta prior on the regulators' rates
_SHARES = np.linspace(0.05, 0.95, 10)  # of the genes, that a factor may act on


class Factors(NamedTuple):
    mean: np.ndarray  # (factors, samples)
    error: np.ndarray  # (factors, factors) a root of the covariance in each sample
    anchors: np.ndarray  # (factors, genes + 1) the probability that it is each gene's activity, or none's

    @classmethod
    def none(cls, table: Table) -> Self:
        genes, samples = table.values.shape
        return cls(np.zeros((0, samples)), np.zeros((0, 0)), np.zeros((0, genes + 1)))

    def drawn(self, values: np.ndarray, turn: int, rng: np.random.Generator) -> np.ndarray:
        """(k, samples) an orthonormal basis of what is hidden. Anchors come round evenly with the `turn`."""
        scores = self.mean + self.error @ rng.standard_normal(self.mean.shape)
        places = (turn + 0.5) * np.sqrt([2, 3, 5, 7, 11, 13, 17, 19])[: len(scores)] % 1
        chosen = (self.anchors.cumsum(axis=1) < places[:, None]).sum(axis=1)
        anchored = chosen < len(values)
        ordered = np.vstack(
            [np.ones(values.shape[1]), scores[~anchored], values[np.unique(chosen[anchored])]]
        )
        basis = np.linalg.qr(np.vstack([ordered, scores[anchored]]).T)[0].T
        return np.vstack([basis[1 : 1 + (~anchored).sum()], basis[len(ordered) :]])


def without(table: Table, basis: np.ndarray) -> Table:
    shown = table.values @ basis.T @ basis
    return replace(table, values=np.subtract(table.values, shown, out=shown))


@dataclass(frozen=True)
class _Fit:
    """A graph and factors together."""

    graph: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray
    ratio: np.ndarray  # (genes, factors) loadings over the noise's standard deviation
    evidence: float


def hidden_factors(
    table: Table,
    regulators: np.ndarray,
    worth: float,
    learn: Callable[[Table], np.ndarray],
    rng: np.random.Generator,
) -> Factors:
    """Add factors while they explain the data better than edges do. The samples count as `worth` many."""
    genes, samples = table.values.shape
    most = min(constants.MOST_FACTORS, samples // 8, genes // 5)
    if not most:
        return Factors.none(table)

    def refined(start: np.ndarray) -> _Fit:
        """Stochastic structural EM: a graph given drawn factors, then the factors given that graph."""
        mean, covariance, *_ = _factor_analysis(table.values, start)
        for _ in range(constants.FACTOR_STEPS):
            drawn = mean + np.linalg.cholesky(covariance) @ rng.standard_normal(mean.shape)
            graph = learn(restandardised(without(table, _basis(drawn))))
            fit = _fitted(table, graph, drawn, regulators, worth)
            mean, covariance = fit.mean, fit.covariance
        return fit

    best = _fitted(table, learn(table), np.zeros((0, samples)), regulators, worth)
    while len(best.mean) < most:
        left = standardised(without(table, _basis(best.mean)).values)
        leading = _leading(left, min(constants.FACTOR_STARTS, most - len(best.mean)))
        starts = [*leading[:2, None], *([leading] if len(leading) > 1 else [])]
        trials = (refined(np.vstack([best.mean, start])) for start in starts)
        better = next((one for one in trials if one.evidence > best.evidence), None)
        if better is None:
            break
        best = better
    if len(best.mean) == constants.MOST_FACTORS and genes > samples:
        return Factors.none(table)  # there is no end to them: damping all spares the regulators' activities
    return Factors(best.mean, np.linalg.cholesky(best.covariance), _anchors(best.ratio, regulators, worth))


def _basis(scores: np.ndarray) -> np.ndarray:
    return np.linalg.qr((scores - scores.mean(axis=1, keepdims=True)).T)[0].T


def _leading(values: np.ndarray, count: int) -> np.ndarray:
    """The principal components (k, samples) that stand out of the noise (Marchenko and Pastur)."""
    some = values[:: 1 + len(values) // 2000]
    genes, samples = some.shape
    if genes < samples:
        sizes, axes = np.linalg.eigh(some @ some.T)
        axes = some.T @ axes[:, -count:] / np.sqrt(sizes[-count:])
    else:
        sizes, axes = np.linalg.eigh(some.T @ some)
    clear = min(count, (sizes > 1.1 * (np.sqrt(genes) + np.sqrt(samples)) ** 2).sum())
    return np.sqrt(samples) * axes.T[::-1][:clear]


def _fitted(
    table: Table, graph: np.ndarray, scores: np.ndarray, regulators: np.ndarray, worth: float
) -> _Fit:
    """Slopes given the factors' `scores`; then the factors again, from what the slopes leave."""
    genes = len(graph)
    left = _unexplained(table, graph, _basis(scores))
    mean, covariance, ratio, likelihood = _factor_analysis(left, scores)

    # Edges and loadings pay for their slopes, and for being there at a rate that is each cause's own.
    targets = np.bincount(graphs.edges(graph)[0], minlength=genes)[regulators]
    hubs, rate = _HUB_SHAPES, min((targets.sum() + 1) / genes / len(regulators), 0.9)
    rest = hubs * (1 - rate) / rate
    prior = (betaln(hubs + targets, rest + genes - targets) - betaln(hubs, rest)).sum(axis=1).max()
    prior -= targets.sum() * np.log(worth) / 2
    if len(mean):
        turn = _sparsest(ratio, worth)
        mean, covariance, ratio = turn.T @ mean, turn.T @ covariance @ turn, ratio @ turn
        prior += logsumexp(_share_evidence(ratio.T, worth), axis=1).sum()
        prior -= np.interp(_sparse(ratio, worth), [0, 1], constants.FACTOR_EVIDENCE).sum()
    return _Fit(graph, mean, covariance, ratio, worth * likelihood + prior)


def _share_evidence(ratio: np.ndarray, worth: float) -> np.ndarray:
    """(..., `_SHARES`) of (..., genes): what a factor's loadings cost, if it moves that share of the
    genes."""
    absent, present = np.exp(-worth * np.log1p(ratio**2) / 2)[..., None, :], worth**-0.5
    return np.log(absent + _SHARES[:, None] * (present - absent)).sum(axis=-1) - np.log(len(_SHARES))


def _sparse(ratio: np.ndarray, worth: float) -> np.ndarray:
    """(factors,) near 1 for one that moves under half of the genes, and near 0 for one that moves nearly
    all."""
    return softmax(_share_evidence(ratio.T, worth), axis=1) @ expit(12 * (0.65 - _SHARES))


def _unexplained(table: Table, graph: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Each gene less its parents' effects, whose slopes are adjusted for the factors. Zero where it was
    set."""
    rest, left = without(table, basis).values, table.values.copy()
    for genes, parents, slopes in regressions(rest, table.free, graph, np.arange(len(graph)), 1e-3):
        left[genes] -= (slopes @ table.values[parents])[:, 0]
    return centred_where(left, table.free) if len(table.held[0]) else left - left.mean(axis=1, keepdims=True)


def _factor_analysis(
    values: np.ndarray, mean: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """By EM from the scores `mean`: their mean and covariance, `_Fit.ratio`, and the log likelihood of a
    sample."""
    samples, variance = values.shape[1], np.vecdot(values, values) / values.shape[1] + 1e-6
    identity = np.eye(len(mean))
    covariance = 0.1 * identity
    for _ in range(_EM_STEPS if len(mean) else 1):
        cross, second = values @ mean.T / samples, mean @ mean.T / samples + covariance
        loading = cross @ np.linalg.inv(np.linalg.cholesky(second)).T  # the scores are kept standard normal
        noise = np.maximum(variance - np.einsum("gk,gk->g", loading, loading), 0.01 * variance)
        scaled = loading / noise[:, None]
        covariance = np.linalg.inv(identity + loading.T @ scaled)
        mean = covariance @ (pull := scaled.T @ values)
    misfit = (variance / noise).sum() - (pull * mean).sum() / samples
    likelihood = (np.linalg.slogdet(covariance)[1] - np.log(noise).sum() - misfit) / 2
    return mean, covariance, loading / np.sqrt(noise)[:, None], likelihood


def _sparsest(ratio: np.ndarray, worth: float) -> np.ndarray:
    """The rotation under which loadings cost least. Varimax would mix a batch into a regulator's factor."""
    turn, angles = np.eye(ratio.shape[1]), np.linspace(-np.pi / 4, np.pi / 4, 31)
    planes = np.array([[np.cos(angles), np.sin(angles)], [-np.sin(angles), np.cos(angles)]]).T
    some = ratio[:: 1 + len(ratio) // 200]
    for pair in 2 * list(map(list, combinations(range(len(turn)), 2))):
        evidence = logsumexp(_share_evidence(planes.mT @ (some @ turn[:, pair]).T, worth), axis=-1).sum(
            axis=1
        )
        turn[:, pair] = turn[:, pair] @ planes[evidence.argmax()]
    return turn


def _anchors(ratio: np.ndarray, regulators: np.ndarray, worth: float) -> np.ndarray:
    """`Factors.anchors`. A regulator seldom moves most genes, and a list of regulators is seldom
    incomplete."""
    anchors = np.zeros((ratio.shape[1], len(ratio) + 1))
    odds = constants.ANCHOR_ODDS[2 * len(regulators) <= len(ratio)] / len(regulators)
    priors = odds * _sparse(ratio, worth).clip(constants.DENSE_ANCHOR) if ratio.size else ()
    for row, size, prior in zip(anchors, np.abs(ratio.T) + 1e-9, priors, strict=True):
        row[[*regulators, -1]] = softmax([*(_anchor_evidence(size, worth)[regulators] + np.log(prior)), 0])
    return anchors


def _anchor_evidence(size: np.ndarray, worth: float) -> np.ndarray:
    """(genes,) log Bayes factors. A regulator's mRNA shows its activity more clearly than its targets do.

    The clearest gene's lead is judged by the gaps between those that follow it. Among the largest squares of
    normal loadings, the gap of rank i is exponential with a mean that falls as 1 / i.
    """
    logs, order = np.log(size), np.argsort(-size)
    moved = order[: max(int((size > 2.5 / np.sqrt(worth)).sum()), 4)]
    following = moved[1 : constants.FOLLOWING + 2]
    usual, squares, count = logs[following].mean(), size[following] ** 2, len(following)
    as_target = np.logaddexp(
        np.log(len(moved) / len(size)) + _normal(logs, usual - 0.2, max(logs[moved].std(), 0.3)),
        np.log(2 * size) + _normal(size, 0, worth**-0.5),
    )
    top, gaps = size[order[0]] ** 2, np.arange(2, count + 1) @ -np.diff(squares) + 0.2 * squares.mean()
    as_target[order[0]] = np.log(2 * top * count / gaps / len(size))
    as_target[order[0]] -= (count + 1) * np.log1p((top - squares[0]) / gaps)
    return _normal(logs, usual + constants.ANCHOR_LEAD, constants.ANCHOR_SPREAD) - as_target


def _normal(values: np.ndarray, mean: float, spread: float) -> np.ndarray:
    return -(((values - mean) / spread) ** 2) / 2 - np.log(np.sqrt(2 * np.pi) * spread)
