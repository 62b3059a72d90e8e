"""The fitted kinetic equations, read from a result's posterior draws (docs/methods/prediction.md)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from genewire.kinetic.activity import hill
from genewire.kinetic.levels import Levels
from genewire.result import Result


@dataclass(frozen=True)
class Model:
    """Each draw is one network. With a gene's level x, z = x ** root, and a hidden protein p for each term:

    dz/dt = decay * (basal + sum over slots of weight * hill(p) - z),      dp/dt = (x of the regulator - p) / lag

    Stimuli are off. An empty slot has the regulator -1 and the weight 0.
    """

    regulator: np.ndarray  # (genes, draws, slots) positions among the genes
    weight: np.ndarray  # likewise
    threshold: np.ndarray
    steepness: np.ndarray
    lag: np.ndarray
    basal: np.ndarray  # (genes, draws)
    decay: np.ndarray  # (genes, draws) 0 for an input, which has no equation
    root: float

    @classmethod
    def of(cls, result: Result, genes: np.ndarray | slice = slice(None)) -> Self:
        """The equations of all genes, or of those at the given positions."""
        draws = result.draws
        term = draws["term"][genes]
        used = (term >= 0) & (term < len(draws["term_regulator"]))
        order = np.argsort(~used, axis=2, kind="stable")[..., : used.sum(axis=2).max(initial=1)]
        term, used, weight = (np.take_along_axis(a, order, 2) for a in (term, used, draws["weight"][genes]))
        term = np.where(used, term, 0)
        return cls(
            np.where(used, draws["term_regulator"][term], -1),
            np.where(used, weight, 0.0).astype(float),
            *(draws[f"term_{name}"].astype(float)[term] for name in ("threshold", "steepness", "lag")),
            draws["basal"][genes].astype(float),
            draws["decay"][genes].astype(float),
            float(draws["root"]),
        )

    def terms(self, levels: np.ndarray) -> np.ndarray:
        """(genes, draws, slots): what each slot adds to z while all genes stay at `levels`."""
        return self.weight * hill(levels[self.regulator], self.threshold, self.steepness)


def response_curves(
    result: Result, regulators: np.ndarray, targets: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """(edges, draws, points): each target's steady state while its regulator is held at `values`.

    `regulators` and `targets` (edges,) are positions among the genes, and `values` is (edges, points). The
    target's other regulators stay at their medians. All is in the data's units; NaN where a draw lacks the edge.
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
    roots = np.maximum(others[..., None] + weight * hill(held, threshold, steepness), 0)
    curves = _of_genes(scale, targets).to_values(roots ** (1 / model.root))
    return np.where(own.any(axis=2)[..., None], curves, np.nan)


def _of_genes(scale: Levels, genes: np.ndarray) -> Levels:
    return Levels(scale.log2, scale.lowest[genes, None, None], scale.highest[genes, None, None])
