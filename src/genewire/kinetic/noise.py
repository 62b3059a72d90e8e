"""The noise of the rows at each point of the grid, and its removal (methods page: "Whitening")."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from genewire.jit import inner_kernel
from genewire.kinetic import constants
from genewire.timecourse import Rows

_FLAT = 1e7  # a prior variance that stands for no prior


class Grid(NamedTuple):
    """(points,) each. Every decay rate with every model of the noise."""

    decay: np.ndarray
    measurement: np.ndarray  # its share of an interval's noise
    hidden: np.ndarray  # variance of a hidden regulator

    @classmethod
    def usual(cls) -> Self:
        return cls._make(
            np.array([(decay, *noise) for decay, noise in product(constants.DECAYS, constants.NOISES)]).T
        )

    @property
    def gain(self) -> np.ndarray:
        """From a coefficient to its effect in the end. A slab lies halfway between that and one
        interval's."""
        return (-np.expm1(-self.decay)) ** -0.5


class Noise(NamedTuple):
    """A row's noise is `push * hidden + process noise + error at its end - carry * error at its start`."""

    opens: np.ndarray  # (grid, rows) as are all: independent of the rows before
    carry: np.ndarray
    push: np.ndarray
    memory: np.ndarray  # correlation of the hidden regulator, whose variance is 1, with the row before
    process: np.ndarray  # variance
    start: np.ndarray  # variance of the error
    end: np.ndarray


@dataclass(frozen=True)
class Whitener:
    """A Kalman filter along the series, and then a shrinking of the few directions that random effects
    take."""

    rows: Rows
    grid: Grid
    weight: np.ndarray  # (points,) what the replicates of each are worth
    noise: np.ndarray  # (grid, fields of `Noise`, rows)
    directions: np.ndarray  # (grid, rows, k) D, with which the shrinking is I - DD'
    log_jacobian: np.ndarray  # (grid,)

    @classmethod
    def of(cls, rows: Rows, weight: np.ndarray, baselines: np.ndarray) -> Self:
        """The basal rate is free, and `baselines` (rows, k) are random effects on it."""
        grid = Grid.usual()
        noise = np.stack(np.broadcast_arrays(*_row_noise(rows, grid, weight)), axis=1)
        plain = cls(
            rows, grid, weight, noise, np.empty((len(noise), len(rows.end), 0), np.float32), np.empty(0)
        )
        effects = np.concatenate(
            [
                # The basal rate's flat prior is on what it makes in one interval.
                plain.held(np.ones((len(rows.end), 1))) * (np.sqrt(_FLAT) * grid.gain)[:, None, None],
                plain.held(baselines),
            ],
            axis=2,
            dtype=np.float32,
        )
        log_jacobian = plain.filter(effects)
        spectrum, axes = np.linalg.eigh(effects.mT.astype(float) @ effects)
        spectrum = spectrum.clip(1e-12)
        directions = effects @ axes * np.sqrt((1 - (1 + spectrum) ** -0.5) / spectrum)[:, None]
        log_jacobian += (np.log(_FLAT) - np.log1p(spectrum).sum(axis=1)) / 2
        return replace(plain, directions=directions.astype(np.float32), log_jacobian=log_jacobian)

    @property
    def carry(self) -> np.ndarray:
        """(grid, rows, 1) how much of a row's start is left at its end."""
        return self.noise[:, 1, :, None]

    @property
    def freedom(self) -> float:
        """The rows, less what the basal rate and the random effects take of them."""
        return len(self.rows.end) - float(np.square(self.directions).sum(axis=(1, 2)).mean())

    def measurement_variance(self) -> np.ndarray:
        return _measurement_variance(self.grid, self.weight)

    def differences(self, values: np.ndarray) -> np.ndarray:
        """(grid, rows, k): what is left of `values` (points, k) once each row's start has decayed."""
        values = values.astype(np.float32)
        return values[self.rows.end] - self.carry.astype(np.float32) * values[self.rows.start]

    def held(self, actions: np.ndarray) -> np.ndarray:
        """(grid, rows, k): what `actions` (rows, k) add to the target if each lasts through its row."""
        return ((1 - self.carry) * self.grid.gain[:, None, None]).astype(np.float32) * actions.astype(
            np.float32
        )

    def filter(self, columns: np.ndarray, points: slice | np.ndarray = slice(None)) -> np.ndarray:
        """The first step alone, in place on `columns` (points, rows, k). Returns its log Jacobians."""
        log_jacobian = np.zeros(len(columns))
        _kalman(self.noise[points], columns, np.zeros((2, columns.shape[2]), np.float32), log_jacobian)
        return log_jacobian

    def whitened(self, columns: np.ndarray, points: slice = slice(None)) -> np.ndarray:
        """From (points, rows, k), which it overwrites, to (points, k, rows)."""
        self.filter(columns := np.ascontiguousarray(columns, np.float32), points)
        for directions, own in zip(self.directions[points], columns, strict=True):
            own -= np.dot(directions, directions.T @ own)  # `@` leaves BLAS out for a single direction
        return columns.mT


def _measurement_variance(grid: Grid, weight: np.ndarray) -> np.ndarray:
    """(grid,) of one replicate, so that its share of a usual interval's noise comes from the two ends."""
    return grid.measurement * np.median(weight) / (1 + np.exp(-2 * grid.decay))


def _row_noise(rows: Rows, grid: Grid, weight: np.ndarray) -> Noise:
    decay, share, hidden = (values[:, None] for values in grid)
    carry, error = np.exp(-decay * rows.duration), _measurement_variance(grid, weight)[:, None] / weight
    return Noise(
        opens=rows.step == 0,
        carry=carry,
        push=rows.timed * (1 - carry) / -np.expm1(-decay) * np.sqrt(hidden),
        memory=np.exp(-(rows.duration + np.roll(rows.duration, 1)) / 2 / constants.HIDDEN_MEMORY),
        process=(1 - share)
        * np.where(rows.timed, 1 - carry**2, constants.STEADY_VARIANCE)
        / -np.expm1(-2 * decay),
        start=error[:, rows.start],
        end=error[:, rows.end],
    )


@inner_kernel
def _kalman(noise: np.ndarray, columns: np.ndarray, state: np.ndarray, log_jacobian: np.ndarray) -> None:
    """The filter's state is the hidden regulator and the error of the last measurement."""
    hidden, error, single = state[0], state[1], np.float32
    for point in range(len(columns)):
        own, hidden_variance, covariance, error_variance = noise[point], 0.0, 0.0, 0.0
        for row in range(columns.shape[1]):
            carry, push, kept, process, end = own[1, row], own[2, row], own[3, row], own[4, row], own[6, row]
            carried, values = carry, columns[point, row]
            if own[0, row]:
                kept, carried, error_variance = 0.0, 0.0, own[5, row]
            hidden_variance = 1 - kept * kept * (1 - hidden_variance)
            with_hidden = push * hidden_variance - carry * kept * covariance
            with_error = push * kept * covariance - carry * error_variance
            variance = push * with_hidden - carry * with_error + process + end
            hidden_gain, error_gain, scale = with_hidden / variance, end / variance, 1 / np.sqrt(variance)
            for column in range(len(values)):
                surprise = (
                    values[column] - single(push * kept) * hidden[column] + single(carried) * error[column]
                )
                hidden[column] = single(kept) * hidden[column] + single(hidden_gain) * surprise
                error[column] = single(error_gain) * surprise
                values[column] = single(scale) * surprise
            hidden_variance -= hidden_gain * with_hidden
            covariance, error_variance = -error_gain * with_hidden, end * (1 - error_gain)
            log_jacobian[point] += np.log(scale)
