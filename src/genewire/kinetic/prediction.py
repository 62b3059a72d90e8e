"""What perturbations would do, over all draws (docs/methods/prediction.md)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from genewire.dataset import Perturbation
from genewire.files import Arrays
from genewire.kinetic import dynamics
from genewire.kinetic.levels import Levels
from genewire.kinetic.model import Model, resting_levels
from genewire.result import Result

Experiment = Mapping[int, Perturbation]  # how each gene, by its position, is held
TAILS = (0.05, 0.95)

# The allowance for errors of the model itself, in standard deviations of the gene's root.
_EXTRAPOLATION = 1.25  # times the square root of the predicted change
_OVERLOOKED = 0.3  # an effect too weak for the data to show


@dataclass(frozen=True)
class Predictor:
    """The fitted model, with each draw anchored at the observed resting levels."""

    model: Model
    scale: Levels
    rest: np.ndarray  # (genes,) levels
    spread: np.ndarray  # (genes,) the standard deviation of level ** root in the data
    is_regulator: np.ndarray

    @classmethod
    def of(cls, result: Result) -> Self:
        data, model, scale = result.data, Model.of(result), Levels.of(result.data)
        spread = np.nanstd(scale.from_values(data.values) ** model.root, axis=0)
        return cls(model, scale, resting_levels(data).astype(np.float32), spread, data.is_regulator)

    def held(self, experiments: Sequence[Experiment]) -> np.ndarray:
        """(genes, experiments): the level of each held gene, NaN for the free ones."""
        held = np.full((len(self.rest), len(experiments)), np.nan)
        for lane, experiment in enumerate(experiments):
            for gene, kind in experiment.items():
                held[gene, lane] = {
                    Perturbation.KNOCKOUT: 0,
                    Perturbation.KNOCKDOWN: self.rest[gene] / 2,
                    Perturbation.OVEREXPRESSION: max(2 * self.rest[gene], 1),
                }[kind]
        return held

    def steady_levels(self, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The levels (experiments, genes, draws), and the share of draws in which each does not settle."""
        levels, moving = zip(*(dynamics.settle(one, held) for one in self._draws()), strict=True)
        return np.ascontiguousarray(np.array(levels).T), np.mean(moving, axis=0).T

    def steady_states(self, experiments: Sequence[Experiment]) -> Arrays:
        """change, low, high and unsettled, each (experiments, genes)."""
        held = self.held(experiments)
        levels, unsettled = self.steady_levels(held)
        return self._summary(levels, held, self.model.decay[:, 0] > 0) | {"unsettled": unsettled}

    def courses(self, experiments: Sequence[Experiment], times: np.ndarray) -> Arrays:
        """change, low and high, each (experiments, times, genes)."""
        held, decay = self.held(experiments), self.model.decay.mean(axis=1)
        levels = np.array([dynamics.course(one, held, times) for one in self._draws()])
        found = [self._summary(levels[:, i].T, held, -np.expm1(-decay * t)) for i, t in enumerate(times)]
        return {name: np.stack([one[name] for one in found], axis=1) for name in found[0]}

    def shifts(self, levels: np.ndarray) -> np.ndarray:
        """The change of level ** root from rest, in standard deviations, for (experiments, genes, draws)."""
        root, rest = self.model.root, self.rest[:, None]
        return (levels**root - rest**root) / self.spread[:, None].astype(np.float32)

    def _draws(self) -> list[dynamics.Equations]:
        return [dynamics.Equations.of(self.model, d, self.rest) for d in range(self.model.decay.shape[1])]

    def _summary(self, levels: np.ndarray, held: np.ndarray, progress: np.ndarray) -> Arrays:
        """`progress` (genes,) is how much of an effect has had time to show."""
        root, usual, free = self.model.root, self.scale.to_values(self.rest), np.isnan(held.T)
        exact = self.scale.to_values(held.T) - usual
        change = np.array([(self.scale.to_values(one.T) - usual).mean(axis=0) for one in levels])
        overlooked = _OVERLOOKED * progress * (~free & self.is_regulator).any(axis=1, keepdims=True)
        shifts, ends = np.sort(self.shifts(levels)), []
        for side, tail in zip((-1, 1), TAILS, strict=True):
            outward = side * shifts
            size = np.sqrt(np.square(np.maximum(outward, 0)).mean(axis=2))
            allowance = _EXTRAPOLATION * np.sqrt(size) + overlooked * (outward >= 0).mean(axis=2)
            shift = (shifts[..., round(tail * (shifts.shape[2] - 1))] + side * allowance) * self.spread
            level = np.maximum(self.rest.astype(float) ** root + shift, 0) ** (1 / root)
            ends.append(np.where(shift == 0, 0, self.scale.to_values(level) - usual))
        found = {"change": change, "low": np.minimum(ends[0], change), "high": np.maximum(ends[1], change)}
        return {name: np.where(free, values, exact) for name, values in found.items()}
