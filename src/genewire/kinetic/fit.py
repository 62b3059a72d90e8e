"""What the drawn terms of a block of targets make of the data."""

from typing import NamedTuple, Self

import numpy as np

from genewire.kinetic.predictors import Predictors
from genewire.kinetic.rates.trajectories import accumulate

_FITTED_DRAWS = 12


class Fit(NamedTuple):
    basal: np.ndarray  # (targets, draws)
    roots: np.ndarray  # (targets, points) each series run on from its first value, under the measured causes
    drive: np.ndarray  # (targets, rows) the mean push on the goal from unnamed stimuli and hidden factors

    @classmethod
    def of(
        cls,
        predictors: Predictors,
        roots: np.ndarray,
        point: np.ndarray,
        column: np.ndarray,
        weight: np.ndarray,
    ) -> Self:
        """`roots` is (points, targets), `point` (targets, draws), and the others (targets, draws, slots)."""
        used = slice((column >= 0).any(axis=(0, 1)).sum())
        column, weight, named = column[..., used], weight[..., used], predictors.named
        basal = _basal(predictors, roots, point, column, weight)
        some = np.s_[:, :: max(1, point.shape[1] // _FITTED_DRAWS)]
        fitted = _run_on(predictors, roots, point[some], column[some], weight[some], basal[some])
        return cls(basal, fitted, _mean_push(predictors.action[:, named:], column - named, weight))


def _basal(
    predictors: Predictors, roots: np.ndarray, point: np.ndarray, column: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """The mean goal that the data asks for, less what the terms give on average."""
    rows, carry = predictors.whitener.rows, predictors.whitener.carry[..., 0]
    seen = ~np.isnan(roots[rows.start] + roots[rows.end])
    start, end = (np.where(seen, roots[points], 0) for points in (rows.start, rows.end))
    goal = (end.sum(axis=0) - carry @ start) / np.maximum((1 - carry) @ seen, 1e-9)
    terms = (weight * predictors.mean_action[point[..., None], column]).sum(axis=2)
    return np.take_along_axis(goal.T.astype(np.float32), point, 1) - terms


def _run_on(
    predictors: Predictors,
    roots: np.ndarray,
    point: np.ndarray,
    column: np.ndarray,
    weight: np.ndarray,
    basal: np.ndarray,
) -> np.ndarray:
    rows, decay = predictors.whitener.rows, predictors.whitener.grid.decay[point].astype(np.float32)
    path = basal + np.einsum("rtds,tds->rtd", predictors.action[:, column], weight)  # the goals, at first
    first, kept = roots[rows.start, :, None], np.exp(-decay * rows.duration[:, None, None].astype(np.float32))
    opens = rows.step == 0
    path[opens] += np.nan_to_num(first[opens] - path[opens]) * kept[opens]
    path[~opens] *= 1 - kept[~opens]
    kept[opens] = 0
    fitted = roots.T.copy()
    fitted[:, rows.end] = accumulate(kept, path).mean(axis=2).T
    return fitted


def _mean_push(action: np.ndarray, column: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """(targets, rows): what the terms whose `column` is in `action` (rows, columns) add to the goal."""
    means, used = np.zeros((len(column), action.shape[1]), np.float32), np.nonzero(column >= 0)
    np.add.at(means, (used[0], column[used]), weight[used] / column.shape[1])
    return means @ action.T
