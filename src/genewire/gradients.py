"""Rates of change at the sampled times, for the methods that regress them on the regulators."""

import numpy as np
import pandas as pd

from genewire.dataset import Dataset, Perturbation
from genewire.errors import InputError, some
from genewire.smoothing import fit_smoother, rbf
from genewire.timecourse import Rows, Series

# Of noise to signal variance. Left freer, the process takes a brief peak for noise; iCheMA's does not.
_NOISE_RATIOS = np.geomspace(1e-4, 1e-2, 9)

type Gradient = str | pd.DataFrame


def gradients(data: Dataset, rows: Rows, gradient: Gradient) -> np.ndarray:
    """(points, genes): zero in a steady state; NaN where the gene is missing or set from outside.

    `gradient` is 'gp', 'numeric', or a table with the columns series, time and one per target.
    """
    measured, timed = rows.means(data.values)[0], ~np.isnan(rows.time)
    slopes = np.zeros_like(measured)
    if isinstance(gradient, pd.DataFrame):
        slopes[timed] = _given(gradient, data.design.iloc[rows.example[timed]], data)
    else:
        estimate = _quotients if gradient == "numeric" else _smooth_slopes
        slopes[timed] = np.concatenate([estimate(one) for one in rows.series(data.values)])
    slopes[np.isnan(measured) | (data.perturbed[rows.example] != Perturbation.NONE)] = np.nan
    return slopes


def check_gradient(gradient: Gradient, *names: str) -> None:
    if not isinstance(gradient, pd.DataFrame) and gradient not in names:
        raise InputError(f"There is no gradient '{gradient}'. Choose {' or '.join(names)}.")


def _quotients(series: Series) -> np.ndarray:
    """Central differences; one-sided at the ends."""
    slopes = np.full_like(series.mean, np.nan)
    for gene, seen in enumerate(series.count.T > 0):
        if seen.sum() > 1:
            slopes[seen, gene] = np.gradient(series.mean[seen, gene], series.times[seen])
    return slopes


def _smooth_slopes(series: Series) -> np.ndarray:
    if len(series.times) < 2:
        return np.full_like(series.mean, np.nan)
    lengths = np.geomspace(np.median(np.diff(series.times)), 2 * np.ptp(series.times), 30)
    _, slopes = fit_smoother([series], rbf, lengths, _NOISE_RATIOS).curves(series, series.times)
    return np.where(np.count_nonzero(series.count, axis=0) > 1, slopes, np.nan)


def _given(table: pd.DataFrame, points: pd.DataFrame, data: Dataset) -> np.ndarray:
    table = table if "series" in table else table.assign(series="")
    if absent := [name for name in ("time", *data.index[data.targets]) if name not in table]:
        raise InputError(f"The table of gradients lacks these columns: {some(absent)}.")
    table = table.astype({"series": str, "time": float}).set_index(["series", "time"])
    if table.index.has_duplicates:
        raise InputError(
            "The table of gradients must have one row for each series and time, but some repeat."
        )
    rows = list(zip(points["series"], points["time"], strict=True))
    if lacking := [f"'{name}' at {time:g}" for name, time in rows if (name, time) not in table.index]:
        raise InputError(f"The table of gradients has no row for the series {some(lacking)}.")
    return table.reindex(index=rows, columns=data.index).to_numpy(float)
