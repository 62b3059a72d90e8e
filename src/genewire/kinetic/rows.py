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

    def means(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(points, k): the mean of `values` (samples, k) that are not NaN, and their number."""
        values, first = (
            values[np.argsort(self.point, kind="stable")],
            np.cumsum(self.replicates) - self.replicates,
        )
        counts = np.add.reduceat(~np.isnan(values), first, dtype=np.int32)
        return np.add.reduceat(np.nan_to_num(values), first) / np.where(counts, counts, np.nan), counts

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
    _, examples, state = np.unique(_state_numbers(data, steady), return_index=True, return_inverse=True)
    lengths = [len(one.times) for one in series] + [1] * len(examples)
    first = np.cumsum([0, *lengths])
    point = np.empty(len(data.design), int)
    for one, offset in zip(series, first, strict=False):
        point[one.samples] = offset + one.sample_time
    point[steady] = first[len(series)] + state

    end = np.concatenate([np.setdiff1d(np.arange(first[-1]), first), first[len(series) : -1]])
    stimuli = [label for one in series for label in one.stimulus[:-1]]
    never = np.full(len(examples), np.inf)
    return Rows(
        end=end,
        duration=np.concatenate([*(np.diff(one.times) / unit for one in series), never]),
        opens=np.isin(end - 1, first) | np.isin(end, first),
        stimulus=np.array([*stimuli, *data.design["stimulus"].to_numpy()[steady[examples]]], str),
        run=np.repeat(np.arange(len(lengths)), lengths),
        replicates=np.bincount(point),
        point=point,
    )


def _state_numbers(data: Dataset, steady: np.ndarray) -> list[int]:
    """Steady samples are replicates if they agree in series, stimulus and perturbations, not all blank."""
    numbers: dict[object, int] = {}
    labels = data.design[["series", "stimulus"]].to_numpy()
    keys = [
        (*labels[i], data.perturbed[i].tobytes()) if any(labels[i]) or data.perturbed[i].any() else i
        for i in steady
    ]
    return [numbers.setdefault(key, len(numbers)) for key in keys]
