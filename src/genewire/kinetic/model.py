"""The fitted kinetic equations, read from a result's posterior draws (docs/methods/prediction.md)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from genewire.dataset import Dataset
from genewire.kinetic.activity import hill
from genewire.kinetic.levels import Levels
from genewire.result import Result

LOWEST_LEVEL = 1e-6  # stands for zero, which keeps the arithmetic clear of slow, subnormal numbers
HIGHEST_LEVEL = 1.25  # that regulation can reach; far beyond the data, the equations overshoot
_SHORTEST_LAG = 0.05  # in time units


@dataclass(frozen=True)
class Model:
    """Each draw is one network. With a gene's level x, z = x ** root, and a hidden protein p in each slot:

        dz/dt = decay * (goal - z),      goal = basal + sum over slots of weight * hill(p)
        dp/dt = (x of the regulator - p) / lag

    The goal stays between 0 and HIGHEST_LEVEL ** root. Stimuli are off.
    An empty slot has the regulator -1 and the weight 0.
    """

    regulator: np.ndarray  # (genes, draws, slots) positions among the genes
    weight: np.ndarray  # likewise
    threshold: np.ndarray
    steepness: np.ndarray
    lag: np.ndarray
    basal: np.ndarray  # (genes, draws)
    decay: np.ndarray  # (genes, draws) 0 for an input, which has no equation
    root: float
    time_unit: float  # the usual sampling interval

    @classmethod
    def of(cls, result: Result, genes: np.ndarray | slice = slice(None)) -> Self:
        """The equations of all genes, or of those at the given positions."""
        draws, time_unit = result.draws, result.diagnostics["time_unit"]
        term = draws["term"][genes]
        used = (term >= 0) & (term < len(draws["term_regulator"]))
        order = np.argsort(~used, axis=2, kind="stable")[..., : used.sum(axis=2).max(initial=1)]
        term, used, weight = (np.take_along_axis(a, order, 2) for a in (term, used, draws["weight"][genes]))
        term = np.where(used, term, 0)
        return cls(
            np.where(used, draws["term_regulator"][term], -1),
            np.where(used, weight, 0.0).astype(float),
            draws["term_threshold"].astype(float)[term],
            draws["term_steepness"].astype(float)[term],
            np.maximum(draws["term_lag"], _SHORTEST_LAG * time_unit)[term],
            draws["basal"][genes].astype(float),
            draws["decay"][genes].astype(float),
            float(draws["root"]),
            time_unit,
        )

    def terms(self, levels: np.ndarray) -> np.ndarray:
        """(genes, draws, slots): what each slot adds to z while all genes stay at `levels`."""
        return self.weight * hill(levels[self.regulator], self.threshold, self.steepness)


def consensus(result: Result) -> Model:
    """One network, of the edges above 0.5, at rest at `resting_levels`.

    Each edge takes its commonest timing and shape, with its median weight in the draws that chose them.
    """
    data, draws, edges = result.data, result.draws, result.edges[result.edges["probability"] > 0.5]
    sources, targets = (data.index.get_indexer(edges[end]) for end in ("regulator", "target"))
    slots = edges.groupby("target").cumcount().to_numpy()
    term = np.full((len(data.genes), 1, slots.max(initial=0) + 1), -1)
    weight = np.zeros(term.shape)
    for source, target, slot in zip(sources, targets, slots, strict=True):
        own = np.flatnonzero(draws["term_regulator"] == source)
        chosen = draws["term"][target] == own[:, None, None]
        if chosen.any():
            best = chosen.sum(axis=(1, 2)).argmax()
            term[target, 0, slot] = own[best]
            weight[target, 0, slot] = np.median(draws["weight"][target][chosen[best]])
    one = {"term": term, "weight": weight, "decay": np.median(draws["decay"], axis=1, keepdims=True)}
    model, rest = Model.of(replace(result, draws={**draws, **one})), resting_levels(data)
    return replace(model, basal=rest[:, None] ** model.root - model.terms(rest).sum(axis=2))


def stimulus_weights(result: Result) -> np.ndarray:
    """(genes, stimuli): what each stimulus adds to z, where it more likely acts than not; else 0."""
    draws, likely = result.draws, result.draws["stimulus_probability"] > 0.5
    weights = np.zeros(likely.shape)
    for gene, stimulus in np.argwhere(likely):
        chosen = draws["term"][gene] == len(draws["term_regulator"]) + stimulus
        weights[gene, stimulus] = np.median(draws["weight"][gene][chosen])
    return weights


def resting_levels(data: Dataset) -> np.ndarray:
    """(genes,) the mean level in samples that no stimulus or perturbation has reached.

    Where there are none, the mean in those in which the gene itself was free.
    """
    timed, series = data.design["time"].notna(), data.design["series"]
    stimulated, perturbed = data.design["stimulus"] != "", data.perturbed.any(axis=1)
    began = data.design["time"].where(stimulated | perturbed).groupby(series).transform("min")
    reached = (perturbed | (stimulated & ~timed) | (data.design["time"] > began)).to_numpy()
    seen = ~np.isnan(data.values)
    chosen = seen
    for better in (seen & (data.perturbed == 0), seen & ~reached[:, None]):
        chosen = np.where(better.any(axis=0), better, chosen)
    return np.maximum(Levels.of(data).from_values(data.values.mean(axis=0, where=chosen)), LOWEST_LEVEL)


def response_curves(
    result: Result, regulators: np.ndarray, targets: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """(edges, draws, points): each target's steady state while its regulator is held at `values`.

    `regulators` and `targets` (edges,) are positions among the genes, and `values` is (edges, points). The
    target's other regulators stay at their medians. All is in the data's units, and NaN where a draw lacks
    the edge.
    """
    model, scale = Model.of(result, targets), Levels.of(result.data)
    own = model.regulator == regulators[:, None, None]
    usual = scale.from_values(np.nanmedian(result.data.values, axis=0))
    others = model.basal + model.terms(usual).sum(axis=2, where=~own)
    weight, threshold, steepness = (
        np.take_along_axis(array, own.argmax(axis=2)[..., None], 2)
        for array in (model.weight, model.threshold, model.steepness)
    )
    held = np.maximum(_of_genes(scale, regulators).from_values(values[:, None]), 0)
    roots = np.clip(
        others[..., None] + weight * hill(held, threshold, steepness), 0, HIGHEST_LEVEL**model.root
    )
    curves = _of_genes(scale, targets).to_values(roots ** (1 / model.root))
    return np.where(own.any(axis=2)[..., None], curves, np.nan)


def _of_genes(scale: Levels, genes: np.ndarray) -> Levels:
    return Levels(*(array[genes, None, None] for array in (scale.log2, scale.lowest, scale.highest)))
