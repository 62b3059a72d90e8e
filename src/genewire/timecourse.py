"""The timed samples of a `Dataset`, laid out as series with their replicates averaged."""

from dataclasses import dataclass

import numpy as np

from genewire.dataset import Dataset
from genewire.errors import InputError


@dataclass(frozen=True)
class Series:
    name: str
    times: np.ndarray  # (times,) increasing
    mean: np.ndarray  # (times, genes) over replicates; NaN where none was measured
    count: np.ndarray  # (times, genes) measured replicates
    stimulus: tuple[str, ...]  # acting from each time until the next
    perturbed: np.ndarray  # (times, genes)
    samples: np.ndarray  # the series' rows in the Dataset
    sample_time: np.ndarray  # for each of those, its position in `times`

    def filled(self, blank: np.ndarray | float = np.nan) -> np.ndarray:
        """`mean` with its gaps interpolated in time. A gene that was never measured here is `blank`."""
        filled = np.where(self.count > 0, self.mean, blank)
        for gene in np.flatnonzero(self.count.any(axis=0) & ~self.count.all(axis=0)):
            seen = self.count[:, gene] > 0
            filled[:, gene] = np.interp(self.times, self.times[seen], self.mean[seen, gene])
        return filled


def split_series(data: Dataset) -> list[Series]:
    """Every series, in the order of the Dataset. Steady states are in none."""
    timed = np.flatnonzero(data.design["time"].notna())
    labels = data.design["series"].to_numpy()[timed]
    return [_series(data, name, timed[labels == name]) for name in dict.fromkeys(labels)]


def median_interval(series: list[Series]) -> float:
    """The usual time between samples: the unit in which rates are free of the user's unit of time."""
    intervals = np.concatenate([np.diff(one.times) for one in series] or [np.empty(0)])
    if not len(intervals):
        raise InputError(
            "No series has more than a single time point, so no change over time can be seen. "
            "Check the columns 'time' and 'series', or use --method bayesnet for steady states."
        )
    return float(np.median(intervals))


def _series(data: Dataset, name: str, samples: np.ndarray) -> Series:
    times, first, position = np.unique(
        data.design["time"].to_numpy()[samples], return_index=True, return_inverse=True
    )
    stimulus, perturbed = data.design["stimulus"].to_numpy()[samples], data.perturbed[samples]
    differs = (stimulus != stimulus[first][position]) | (perturbed != perturbed[first][position]).any(axis=1)
    if differs.any():
        raise InputError(
            f"The samples of series '{name}' at time {times[position[differs][0]]:g} differ in their "
            "stimulus or perturbed genes, so they are no replicates. Give each treatment its own 'series'."
        )
    values = data.values[samples]
    count = np.add.reduceat(~np.isnan(values), first, dtype=int)
    mean = np.add.reduceat(np.nan_to_num(values), first) / np.where(count, count, np.nan)
    return Series(name, times, mean, count, tuple(stimulus[first]), perturbed[first], samples, position)
