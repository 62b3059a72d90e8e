"""Every network that the posterior draws hold, as equations (docs/methods/prediction.md)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from genewire.kinetic import constants
from genewire.kinetic.draws import Draws, packed
from genewire.kinetic.rates.equations import Kind, Rates, hill


@dataclass(frozen=True)
class Model:
    """Each draw is one network. With a gene's amount x, and a hidden protein p in each slot:

        dx/dt = decay * (goal - x),      dp/dt = (x of the regulator - p) / lag

    A slot of the search adds weight * hill(p) to goal ** root. One of the rate equations `multiplies` the
    goal by its `folds`. Stimuli are off. An empty slot has the regulator -1 and the weight 0.
    """

    regulator: np.ndarray  # (genes, draws, slots) positions among the genes
    multiplies: np.ndarray  # likewise
    weight: np.ndarray
    threshold: np.ndarray
    steepness: np.ndarray
    lag: np.ndarray
    decay: np.ndarray  # (genes, draws) 0 for an input, which has no equation
    root: float
    interval: float  # the usual one between samples

    @classmethod
    def of(cls, draws: Draws, genes: np.ndarray | slice = slice(None)) -> Self:
        """The search's equations of all genes, or of those at the given positions."""
        term = draws.term[genes]
        used, term, weight = packed(
            (term >= 0) & (term < len(draws.term_regulator)), term, draws.weight[genes]
        )
        term = np.where(used, term, 0)
        return cls(
            np.where(used, draws.term_regulator[term], -1),
            np.zeros(used.shape, bool),
            np.where(used, weight, 0).astype(np.float32),
            draws.term_threshold.astype(np.float32)[term],
            draws.term_steepness.astype(np.float32)[term],
            np.maximum(draws.term_lag, constants.SHORTEST_LAG * draws.interval).astype(np.float32)[term],
            draws.decay[genes].astype(np.float32),
            float(draws.root),
            float(draws.interval),
        )

    def refined(self, rates: Rates, genes: np.ndarray | slice = slice(None)) -> Self:
        """With the decay rates and lags of the rate equations. Their response curves too replace the search's
        where a draw has just their edges, and where an edge's sign is stated."""
        equations, count = rates.equations(), len(rates.anchor)
        lane = 1 + np.arange(self.decay.shape[1]) % (rates.value.shape[1] - 1)
        row, draw, slot = np.nonzero(self.regulator >= 0)
        genes, known = np.arange(count)[genes], equations.target * count + equations.regulator
        pair = genes[row] * count + self.regulator[row, draw, slot]
        row, draw, slot, pair = (array[np.isin(pair, known)] for array in (row, draw, slot, pair))
        edge, shared = np.searchsorted(known, pair), np.zeros(self.decay.shape, int)
        np.add.at(shared, (row, draw), 1)
        modelled = np.bincount(equations.target, minlength=count)[genes, None]
        alike = (shared == modelled) & (shared == (self.regulator >= 0).sum(axis=2))
        whole = alike[row, draw] | rates.is_stated[rates.kind == Kind.WEIGHT][edge]

        changed = {
            name: getattr(self, name).copy()
            for name in ("multiplies", "weight", "threshold", "steepness", "lag")
        }
        changed["lag"][row, draw, slot] = equations.lag[edge, lane[draw]] * self.interval
        row, draw, slot, edge = (array[whole] for array in (row, draw, slot, edge))
        changed["multiplies"][row, draw, slot] = True
        for name in ("weight", "threshold", "steepness"):
            changed[name][row, draw, slot] = getattr(equations, name)[edge, lane[draw]]
        decay = equations.decay[np.ix_(genes, lane)] / self.interval
        return replace(self, decay=decay.astype(np.float32), **changed)

    def regulation(self, protein: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(genes, draws) twice: what `protein` (genes, draws, slots) adds to goal ** root, and its fold."""
        action = hill(protein, self.threshold, self.steepness)
        added, rise = self.weight * ~self.multiplies, np.expm1(self.weight * self.multiplies)
        return np.vecdot(added, action), (1 + rise * action).prod(axis=-1)
