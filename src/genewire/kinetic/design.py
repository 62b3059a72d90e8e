"""The candidate columns that all targets share, whitened at each point of the grid.

A cause is a regulator or a stimulus. A regulator owns a column for each of its actions, a stimulus one.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from genewire.dataset import Dataset
from genewire.kinetic import constants
from genewire.kinetic.activity import STEPS, hill, regulator_activity
from genewire.kinetic.levels import Levels
from genewire.kinetic.noise import Noise, row_noise, whiten
from genewire.kinetic.rows import Rows, lay_out, time_unit
from genewire.timecourse import split_series

_USUAL_SPREAD = 0.25  # of an action between 0 and 1
_GRAM_BYTES = 1 << 28


@dataclass(frozen=True)
class Design:
    rows: Rows
    unit: float  # of time, in the data's own
    grid: np.ndarray  # (grid, 3): decay, measurement's share, hidden regulator's variance
    noises: list[Noise]  # at each of those
    columns: np.ndarray  # (grid, rows, columns), whitened
    gram: np.ndarray  # (grid, columns, columns), or empty where that would be too large
    norm: np.ndarray  # (grid, columns) its diagonal
    log_jacobian: np.ndarray  # (grid,) of the whitening
    first_column: np.ndarray  # (causes + 1,)
    stimuli: tuple[str, ...]
    threshold: np.ndarray  # (regulators, shapes)
    action: np.ndarray  # (rows, columns) each row's mean action, neither scaled nor whitened
    centre: np.ndarray  # (columns,) taken off the action,
    scale: np.ndarray  # (columns,) which is then multiplied by this
    span: np.ndarray  # (columns,) the scaled action's rise from the 10th to the 90th percentile
    roots: np.ndarray  # (points, genes) mean level to the power ROOT; NaN where missing or perturbed
    counts: np.ndarray  # (points, genes) replicates behind each of those

    @property
    def outside_causes(self) -> int:
        """Stimuli, and then episodes."""
        return len(self.first_column) - 1 - len(self.threshold)

    @property
    def gain(self) -> np.ndarray:
        """(grid,) from a coefficient to its effect on the steady state."""
        return _gain(self.grid[:, 0])


def make_design(data: Dataset) -> Design:
    data = replace(data, values=Levels.of(data).from_values(data.values) ** constants.ROOT)
    regulators = data.without(dict.fromkeys(data.index[~data.is_regulator], ""))
    series = split_series(regulators)
    unit = time_unit(series)
    rows = lay_out(data, series, unit)
    activity = regulator_activity(regulators, series, rows, unit)

    stimuli = np.setdiff1d(rows.stimulus, [""])
    outside = [rows.stimulus[:, None] == label for label in stimuli] + _episodes(rows)
    is_on = np.concatenate([np.empty((len(rows.end), 0), bool), *outside], axis=1)
    is_on = np.repeat(is_on[:, None], STEPS, axis=1)
    regulated = activity.action.reshape(len(rows.end), STEPS, -1)
    steps = np.concatenate([regulated, is_on], axis=2)
    action = steps.mean(axis=1)
    spread = np.maximum(action[:, : regulated.shape[2]].std(axis=0), 1e-4)
    scale = (_USUAL_SPREAD / spread) ** constants.STANDARDISING / _USUAL_SPREAD
    scale = np.concatenate([scale, np.full(is_on.shape[2], constants.STIMULUS_SIZE, np.float32)])
    centre = action.mean(axis=0)
    steps = (steps - centre) * scale

    grid = np.array([(decay, *noise) for decay, noise in product(constants.DECAYS, constants.NOISES)])
    columns = np.empty((len(grid), *action.shape), np.float32)
    noises, log_jacobian = [row_noise(rows, *point) for point in grid], np.empty(len(grid))
    for point, noise in enumerate(noises):
        integrated = (_step_weights(rows, grid[point, 0])[:, None] @ steps)[:, 0].astype(float)
        log_jacobian[point] = whiten(noise, integrated)
        columns[point] = integrated
    gram_fits = columns.nbytes / len(action) * len(scale) <= _GRAM_BYTES

    low, high = hill(activity.usual_range[..., None], activity.threshold, np.array(constants.SHAPES)[:, 0])
    span = np.append(np.tile(high - low, len(constants.TIMINGS)), np.ones(is_on.shape[2])) * scale
    widths = [regulated.shape[2] // len(regulators.genes)] * len(regulators.genes) + [
        on.shape[1] for on in outside
    ]
    roots, counts = rows.means(np.where(data.perturbed == 0, data.values, np.nan))
    return Design(
        rows=rows,
        unit=unit,
        grid=grid,
        noises=noises,
        columns=columns,
        gram=columns.mT @ columns if gram_fits else np.empty((0, 0, 0), np.float32),
        norm=np.einsum("grc,grc->gc", columns, columns),
        log_jacobian=log_jacobian,
        first_column=np.cumsum([0, *widths]),
        stimuli=tuple(stimuli.tolist()),
        threshold=activity.threshold,
        action=action,
        centre=centre,
        scale=scale,
        span=span,
        roots=roots,
        counts=counts,
    )


def _episodes(rows: Rows) -> list[np.ndarray]:
    """For each series that names no stimulus, (rows, ends): one that acts from its start until each end."""
    run, episodes = rows.run[rows.end], []
    for series in np.setdiff1d(run[rows.timed], run[rows.stimulus != ""]):
        own = np.flatnonzero(run == series)
        ends = np.unique(np.ceil(len(own) * np.arange(1, constants.EPISODES + 1) / constants.EPISODES))
        episodes.append((run == series)[:, None] & (np.arange(len(run))[:, None] < own[0] + ends))
    return episodes


def _gain(decay: np.ndarray | float) -> np.ndarray:
    """Puts the slab halfway between a coefficient's effect in one interval and its effect in the end."""
    return (-np.expm1(-decay)) ** -0.5


def _step_weights(rows: Rows, decay: float) -> np.ndarray:
    """(rows, STEPS): how much of each step's synthesis is left at the row's end."""
    left = np.exp(-decay * rows.duration[:, None] / STEPS)
    return ((1 - left) * left ** np.arange(STEPS)[::-1] * _gain(decay)).astype(np.float32)
