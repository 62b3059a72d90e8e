"""From samples to the rows of a regression.

Replicates share a point. Points are each series' times in turn, then the steady states. A row is the interval
between two points of a series, or a steady state.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from genewire.dataset import Dataset
from genewire.errors import InputError


class Series(NamedTuple):
    times: np.ndarray  # (times,) increasing
    mean: np.ndarray  # (times, genes) over replicates; NaN where none was measured
    count: np.ndarray  # type: ignore[assignment]  # (times, genes) measured replicates


@dataclass(frozen=True)
class Rows:
    point: np.ndarray  # (samples,) the point of each sample
    example: np.ndarray  # (points,) one of its samples
    time: np.ndarray  # (points,) NaN for a steady state
    run: np.ndarray  # (points,) the number of its series; each steady state has its own
    stimulus: np.ndarray  # (points,) label of what acts from there on

    @classmethod
    def of(cls, data: Dataset, *, pool_steady: bool = False, strict: bool = True) -> Self:
        """With `pool_steady`, steady samples are replicates if they agree in series, stimulus and
        perturbations, not all blank. Unless `strict`, a series may have two treatments at one time."""
        design, steady = data.design, data.design["time"].isna().to_numpy()
        marks = pd.factorize(np.array([row.tobytes() for row in data.perturbed], object))[0]
        labels = design[["series", "time", "stimulus"]].assign(marks=marks)
        unlabelled = (design[["series", "stimulus"]] == "").all(axis=1) & ~data.perturbed.any(axis=1)
        labels["own"] = np.where(steady & (unlabelled | (not pool_steady)), np.arange(len(steady)), -1)
        found = labels.groupby(list(labels), dropna=False, sort=False).ngroup().to_numpy()
        _, example, point = np.unique(found + len(found) * steady, return_index=True, return_inverse=True)
        points = design.iloc[example]
        if strict and len(mixed := points[~steady[example] & points.duplicated(["series", "time"])]):
            raise InputError(
                "The samples of series '{series}' at time {time:g} differ in their stimulus or perturbed "
                "genes, "
                "so they are no replicates. Give each treatment its own 'series'.".format(**mixed.iloc[0])
            )
        opens = steady[example] | (points["series"] != points["series"].shift()).to_numpy(bool)
        return cls(
            point, example, points["time"].to_numpy(), np.cumsum(opens) - 1, points["stimulus"].to_numpy(str)
        )

    @cached_property
    def replicates(self) -> np.ndarray:
        """(points,)"""
        return np.bincount(self.point)

    @cached_property
    def end(self) -> np.ndarray:
        """(rows,) the point in which a row ends."""
        return np.flatnonzero(np.isnan(self.time) | (np.diff(self.run, prepend=-1) == 0))

    @cached_property
    def timed(self) -> np.ndarray:
        """(rows,) is an interval."""
        return ~np.isnan(self.time[self.end])

    @cached_property
    def start(self) -> np.ndarray:
        """(rows,) the point before `end`; for a steady state, that itself."""
        return self.end - self.timed

    @cached_property
    def duration(self) -> np.ndarray:
        """(rows,) infinite for a steady state."""
        return np.where(self.timed, self.time[self.end] - self.time[self.start], np.inf)

    @cached_property
    def step(self) -> np.ndarray:
        """(rows,) how many rows of its series come before it."""
        return self.start - np.searchsorted(self.run, self.run[self.start])

    @cached_property
    def courses(self) -> list[slice]:
        """The points of each series."""
        sizes = np.bincount(self.run[~np.isnan(self.time)])
        return [slice(end - size, end) for size, end in zip(sizes, np.cumsum(sizes), strict=True)]

    @property
    def median_interval(self) -> float:
        """The usual time between samples, by which rates are free of the user's unit of time."""
        if not self.timed.any():
            raise InputError(
                "No series has more than a single time point, so no change over time can be seen. "
                "Check the columns 'time' and 'series', or use --method bayesnet for steady states."
            )
        return float(np.median(self.duration[self.timed]))

    def means(self, values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """(points, k): the mean of `values` (samples, k) that are not NaN, and their number; or, with
        `weights` (samples,), their weighted mean and their weight."""
        weights = np.ones(len(values), int) if weights is None else weights
        summing = csr_array((weights, (self.point, np.arange(len(values)))))
        counts = summing @ ~(missing := np.isnan(values))
        return summing @ np.where(missing, 0, values) / np.where(counts, counts, np.nan), counts

    def series(self, values: np.ndarray) -> list[Series]:
        """The time courses of `values` (samples, k)."""
        means, counts = self.means(values)
        return [Series(self.time[course], means[course], counts[course]) for course in self.courses]

    def filled(self, means: np.ndarray) -> np.ndarray:
        """`means` (points, k) with gaps interpolated in time, in the series that have a value to go by."""
        filled = means.copy()
        for course in self.courses:
            times, seen = self.time[course], ~np.isnan(means[course])
            for k in np.flatnonzero(seen.any(axis=0) & ~seen.all(axis=0)):
                filled[course, k] = np.interp(times, times[seen[:, k]], means[course, k][seen[:, k]])
        return filled
