"""The regression's layout: points at which genes were measured, and rows that end in them.

A row is a sampling interval or a steady state. Points are each series' times in turn, then the steady states.
"""

from dataclasses import dataclass

import numpy as np

from genewire.dataset import Dataset
from genewire.timecourse import Series, median_interval

_MOST_UNITS = 48  # in a series of usual length


@dataclass(frozen=True)
class Rows:
    end: np.ndarray  # (rows,) the point in which a row ends; an interval starts at the point before
    duration: np.ndarray  # (rows,) in time units; infinite for a steady state
    opens: np.ndarray  # (rows,) the first of its series, or a steady state
    stimulus: np.ndarray  # (rows,) label
    run: np.ndarray  # (points,) the number of its series; each steady state has its own
    replicates: np.ndarray  # (points,)
    point: np.ndarray  # (samples,) the point of each sample

    @property
    def timed(self) -> np.ndarray:
        return np.isfinite(self.duration)

    def differences(self, values: np.ndarray, decays: np.ndarray) -> np.ndarray:
        """(decays, rows, k): what is left of `values` (points, k) once each row's start has decayed."""
        return (
            values[self.end] - np.exp(-decays[:, None, None] * self.duration[:, None]) * values[self.end - 1]
        )


def time_unit(series: list[Series]) -> float:
    """The median interval, unless sampling is so dense that little can happen in one."""
    spans = [np.ptp(one.times) for one in series if len(one.times) > 1]
    return max(median_interval(series), float(np.median(spans or [0])) / _MOST_UNITS)


def lay_out(data: Dataset, series: list[Series], unit: float) -> Rows:
    steady = np.flatnonzero(data.design["time"].isna())
    lengths = [len(one.times) for one in series] + [1] * len(steady)
    first = np.cumsum([0, *lengths])
    point = np.empty(len(data.design), int)
    for one, offset in zip(series, first, strict=False):
        point[one.samples] = offset + one.sample_time
    point[steady] = first[len(series) : -1]

    end = np.concatenate([np.setdiff1d(np.arange(first[-1]), first), point[steady]])
    stimuli = [label for one in series for label in one.stimulus[:-1]]
    return Rows(
        end=end,
        duration=np.concatenate(
            [*(np.diff(one.times) / unit for one in series), np.full(len(steady), np.inf)]
        ),
        opens=np.isin(end - 1, first) | np.isin(end, first),
        stimulus=np.array([*stimuli, *data.design["stimulus"].to_numpy()[steady]], str),
        run=np.repeat(np.arange(len(lengths)), lengths),
        replicates=np.bincount(point),
        point=point,
    )
