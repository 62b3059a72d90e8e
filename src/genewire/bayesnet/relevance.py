"""The restrict step: which genes are worth trying as each gene's parents.

All three measures are Kullback-Leibler divergences, taken to second order. Each is then a sum of squared
correlations between features, and one matrix product measures all pairs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from genewire.bayesnet import graphs
from genewire.bayesnet.priors import Knowledge
from genewire.bayesnet.table import Table
from genewire.jit import inner_kernel, keep_small

BLOCK = 256  # targets measured at a time


@dataclass(frozen=True, eq=False)
class Features:
    """Centred vectors of length one: a continuous gene's values, or orthogonal contrasts of its levels."""

    vectors: np.ndarray  # (features, samples)
    start: np.ndarray  # (genes + 1,) each gene's range of features

    @classmethod
    def of(cls, table: Table, basis: Table | None = None) -> Self:
        """With a `basis`, the features are those that are centred and orthogonal in that other table."""
        start = np.concatenate([[0], np.cumsum(np.maximum(table.levels - 1, 1))])
        values, known, continuous = table.values, basis or table, table.levels == 0
        vectors = np.empty((start[-1], values.shape[1]), np.float32)
        if continuous.any():
            mean, square = known.sums[..., None] / known.values.shape[1]
            scaled = np.subtract(values, mean, out=vectors[: len(values)], casting="same_kind")
            scaled *= np.float32(1 / np.sqrt(values.shape[1] * (square - mean**2).clip(0) + 1e-12))
            if len(vectors) > len(values):
                vectors[start[:-1]] = scaled.copy()
        if not continuous.all():
            _contrasts(values, known.values, table.levels, start, vectors)
        return cls(vectors, start)

    def given(self, graph: np.ndarray, table: Table, genes: np.ndarray | None = None) -> Self:
        """What each gene's parents leave unexplained, in the samples where it is free; or only of `genes`."""
        genes, samples = np.arange(len(graph)) if genes is None else genes, self.vectors.shape[1]
        left = self.only(genes)
        if table.levels.any():
            cells, scratch = (
                np.empty((2, samples * table.levels.max()), int),
                np.empty((graph.shape[1] + 3, samples)),
            )
            arrays = table.values, table.levels, table.free, left.vectors, cells, scratch
            _residuals(self.vectors, self.start, graph, genes, *arrays)
            return left
        vectors = left.vectors
        for rows, parents, slopes in regressions(self.vectors, table.free, graph, genes, 1e-8):
            vectors[rows] -= (slopes @ self.vectors[parents])[:, 0]
        if len(table.held[0]):
            vectors[:] = centred_where(vectors, table.free[genes])
        vectors /= np.sqrt(np.vecdot(vectors, vectors) + 1e-8)[:, None]
        return left

    def share_in(self, left: Self) -> np.ndarray:
        """The share of each gene's variance that is still in `left`."""
        squares = (self.vectors * left.vectors).sum(axis=1, dtype=float) ** 2
        total = np.add.reduceat((self.vectors**2).sum(axis=1, dtype=float), self.start[:-1])
        return np.where(total > 0, np.add.reduceat(squares, self.start[:-1]) / total.clip(1e-12), 1).clip(
            0, 1
        )

    def only(self, genes: np.ndarray) -> Self:
        """A copy."""
        sizes = self.start[genes + 1] - self.start[genes]
        start = np.concatenate([[0], sizes.cumsum()])
        rows = np.arange(start[-1]) + np.repeat(self.start[genes] - start[:-1], sizes)
        return type(self)(self.vectors.take(rows, axis=0), start)


def regressions(
    values: np.ndarray, free: np.ndarray, graph: np.ndarray, genes: np.ndarray, ridge: float
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Least squares where a gene is free, in batches of one number of parents: places in `genes`, parents
    (batch, k) and slopes (batch, 1, k). The values are centred."""
    sources, places = graphs.edges(graph.take(genes, axis=0))
    counts = np.bincount(places, minlength=len(genes))
    for count in graphs.distinct(counts[counts > 0]):
        alike, parents = np.flatnonzero(counts == count), sources[counts[places] == count].reshape(-1, count)
        for first in range(0, len(alike), BLOCK):
            rows, own = alike[first : first + BLOCK], parents[first : first + BLOCK]
            columns = values.take(np.column_stack([own, genes[rows]]), axis=0).astype(float, copy=False)
            if not (counted := free[genes[rows]]).all():
                columns = centred_where(columns, counted[:, None])
            gram = np.vecdot(columns[:, :-1, None], columns[:, None])
            yield rows, own, np.linalg.solve(gram[..., :-1] + ridge * np.eye(count), gram[..., -1:]).mT


def centred_where(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Along the last axis; zero where a value is not counted."""
    mean = (values * counted).sum(axis=-1, keepdims=True) / counted.sum(axis=-1, keepdims=True).clip(1)
    return (values - mean) * counted


def most_relevant(
    targets: Features,
    sources: Features,
    knowledge: Knowledge,
    count: int,
    samples: float,
    graph: np.ndarray | None = None,
    genes: np.ndarray | None = None,
    modelled: Features | None = None,
) -> np.ndarray:
    """(genes, count): each gene's best regulators, best first, none of them its descendant in `graph`.

    `targets` holds `genes`, or all. The correlations in `modelled`, a sample from the present network, are
    taken off first.
    """
    genes, regulators = np.arange(len(knowledge.column)) if genes is None else genes, knowledge.regulators
    sources, model_sources = sources.only(regulators), modelled and modelled.only(regulators)
    below = None if graph is None else graphs.relatives(graph, knowledge.column, below=True)
    base = knowledge.base[regulators].astype(np.float32)
    best, merit = np.full((len(genes), count), -1), np.full((len(genes), count), -np.inf, np.float32)
    scratch, floor = np.empty(len(sources.vectors), np.float32), np.sort(base)[len(base) // 2]
    for first in range(0, len(genes), BLOCK):
        block = slice(first, first + BLOCK)
        start, total = targets.start[first : first + BLOCK + 1], knowledge.shift.take(genes[block], axis=0)
        correlation = targets.vectors[start[0] : start[-1]] @ sources.vectors.T
        if modelled and model_sources:
            correlation -= modelled.vectors[start[0] : start[-1]] @ model_sources.vectors.T
        if below is not None:
            barred = np.unpackbits(below[genes[block]], axis=1, count=len(base), bitorder="little")
            total[barred.view(bool)] = -np.inf
        _add_evidence(
            correlation, start - start[0], sources.start, np.float32(samples / 2), base, total, scratch
        )
        _keep_best(total, floor, regulators, best[block], merit[block], np.empty(len(base), np.uint32))
    return best


def merged(lists: list[np.ndarray], count: int) -> np.ndarray:
    """All of the first list, filled up to `count` distinct candidates from the others in turn."""
    joined = np.concatenate(lists, axis=1)
    candidates = np.full((len(joined), max(count, lists[0].shape[1])), -1)
    return np.ascontiguousarray(candidates[:, : _distinct(joined, candidates, np.full(len(joined), -1))])


@inner_kernel
def _distinct(joined: np.ndarray, candidates: np.ndarray, taken_by: np.ndarray) -> int:
    keep_small()
    width = 1
    for gene in range(len(joined)):
        filled = 0
        for place in range(joined.shape[1]):
            source = joined[gene, place]
            if source >= 0 and taken_by[source] != gene and filled < candidates.shape[1]:
                taken_by[source], candidates[gene, filled] = gene, source
                filled += 1
        width = filled if filled > width else width
    return width


@inner_kernel
def _contrasts(
    values: np.ndarray, basis: np.ndarray, levels: np.ndarray, start: np.ndarray, vectors: np.ndarray
) -> None:
    """A discrete gene's feature j sets level j against all higher levels."""
    samples, known = values.shape[1], basis.shape[1]
    for gene in range(len(levels)):
        for level in range(levels[gene] and start[gene + 1] - start[gene]):
            at, above = 0, 0
            for row in range(known):
                at += basis[gene, row] == level
                above += basis[gene, row] > level
            scale = np.sqrt(known / samples / max(1.0, 1.0 * at * above * (at + above)))
            for row in range(samples):
                value = values[gene, row]
                vectors[start[gene] + level, row] = scale * (at * (value > level) - above * (value == level))


@inner_kernel
def _residuals(
    vectors: np.ndarray,
    start: np.ndarray,
    graph: np.ndarray,
    genes: np.ndarray,
    values: np.ndarray,
    levels: np.ndarray,
    free: np.ndarray,
    left: np.ndarray,
    cells: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Centre within the configurations of the discrete parents, then regress on the continuous ones."""
    samples, width = vectors.shape[1], graph.shape[1]
    cell, renamed, sums, counts = cells[0], cells[1], scratch[-1], scratch[-2]
    done = 0
    for gene in genes:
        used = 1
        for row in range(samples):
            cell[row] = 0
        for parent in graph[gene]:
            if parent >= 0 and levels[parent]:
                for code in range(used * levels[parent]):
                    renamed[code] = -1
                used = 0
                for row in range(samples):
                    code = cell[row] * levels[parent] + int(values[parent, row])
                    if renamed[code] < 0:
                        renamed[code] = used
                        used += 1
                    cell[row] = renamed[code]
        size = 0
        for item in range(width + start[gene + 1] - start[gene]):
            if item < width and (graph[gene, item] < 0 or levels[graph[gene, item]]):
                continue
            feature = start[graph[gene, item]] if item < width else start[gene] + item - width
            for code in range(used):
                sums[code], counts[code] = 0.0, 1e-12
            for row in range(samples):
                sums[cell[row]] += vectors[feature, row] * free[gene, row]
                counts[cell[row]] += free[gene, row]
            for code in range(used):
                sums[code] /= counts[code]
            for row in range(samples):
                scratch[size, row] = (vectors[feature, row] - sums[cell[row]]) * free[gene, row]
            for earlier in range(size):
                overlap = 0.0
                for row in range(samples):
                    overlap += scratch[earlier, row] * scratch[size, row]
                for row in range(samples):
                    scratch[size, row] -= overlap * scratch[earlier, row]
            square = 1e-8
            for row in range(samples):
                square += scratch[size, row] ** 2
            for row in range(samples):
                scratch[size, row] /= np.sqrt(square)
            if item < width:
                size += 1
            else:
                for row in range(samples):
                    left[done, row] = scratch[size, row]
                done += 1


@inner_kernel
def _add_evidence(
    correlation: np.ndarray,
    target_start: np.ndarray,
    source_start: np.ndarray,
    half_samples: np.float32,
    base: np.ndarray,
    total: np.ndarray,
    excess: np.ndarray,
) -> None:
    """To the stated log odds, add `base` and the log likelihood ratio beyond its mean under independence."""
    for target in range(len(total)):
        for feature in range(target_start[target], target_start[target + 1]):
            fresh = feature == target_start[target]
            for j in range(len(excess)):
                ratio = half_samples * correlation[feature, j] * correlation[feature, j] - np.float32(0.5)
                excess[j] = ratio if fresh else excess[j] + ratio
        for source in range(len(base) if len(excess) > len(base) else 0):
            summed = np.float32(0)
            for j in range(source_start[source], source_start[source + 1]):
                summed += excess[j]
            excess[source] = summed
        for source in range(len(base)):
            total[target, source] += excess[source] + base[source]


@inner_kernel
def _keep_best(
    total: np.ndarray,
    floor: np.float32,
    regulators: np.ndarray,
    best: np.ndarray,
    merit: np.ndarray,
    above: np.ndarray,
) -> None:
    """Insertion is slow, so bisection first finds a bar above `floor` that just enough regulators pass."""
    last = best.shape[1] - 1
    for target in range(len(best)):
        bar, height, ratio = np.float32(-np.inf), 16.0, 8.0
        while ratio > 1.02:
            probe, passed = np.float32(floor + height), np.int32(0)
            for source in range(len(regulators)):
                passed = np.int32(passed + (total[target, source] > probe))
            bar = probe if passed > last else bar
            height *= ratio if passed > last else 1 / ratio
            ratio = np.sqrt(ratio)
        count = 0
        for source in range(len(regulators)):
            above[count] = source
            count += total[target, source] > bar
        for number in range(count):
            value = total[target, above[number]]
            if value > merit[target, last]:
                place = last
                while place and merit[target, place - 1] < value:
                    merit[target, place] = merit[target, place - 1]
                    best[target, place] = best[target, place - 1]
                    place -= 1
                merit[target, place], best[target, place] = value, regulators[above[number]]
