"""The values on the scale on which faults add up, and robust statistics of them."""

import numpy as np
from scipy.special import ndtri

from genewire.dataset import Dataset
from genewire.preprocess import constants


def has_amounts(data: Dataset) -> bool:
    """Whether a shift of `logs` is a fold change. It is not for linear values that are often negative."""
    some = data.values[:, np.flatnonzero(data.is_expression)[:: 1 + data.values.size // 500_000]]
    return data.scale == "log2" or int((some < 0).sum()) <= 0.05 * some.size


def logs(data: Dataset, genes: np.ndarray, floor: float = 0.02) -> np.ndarray:
    """(samples, genes) log2 values, NaN where a gene was set from outside.

    Linear amounts are first raised by the share `floor` of their gene's mean.
    """
    values = data.values.take(genes, axis=1).astype(np.float32)
    if data.scale == "linear" and has_amounts(data):
        values = values.clip(0)
        values = np.log2(values + floor * np.nanmean(values, axis=0) + 1e-30)
    if data.perturbed.any():
        values[data.perturbed[:, genes] != 0] = np.nan
    return values


def well_measured(data: Dataset, most: int | None = constants.MOST_JUDGED) -> np.ndarray:
    """Positions of genes that are seldom missing or at their lowest value, evenly thinned to `most`."""
    rows = slice(None, None, 1 + len(data.values) // 100)
    values = data.values[rows] if data.counts is None else data.counts[rows]
    usable = (values > np.fmin.reduce(values)).mean(axis=0) >= min(0.75, 1 - 2 / len(values))
    if data.scale == "log2" and data.counts is None and np.fmin.reduce(values, None) >= 0:
        usable &= quantile(values) > 1.5  # below, log(x + 1) is no logarithm
    genes = np.flatnonzero(usable & data.is_expression & ~np.isnan(values).all(axis=0))
    return genes[:: 1 + len(genes) // (most + 1)] if most else genes


def quantile(values: np.ndarray, share: float = 0.5, axis: int = 0) -> np.ndarray:
    """As `numpy.nanquantile`, which loops in Python and warns of empty slices."""
    ordered = np.sort(values, axis)
    place = share * (np.count_nonzero(~np.isnan(ordered), axis, keepdims=True) - 1).clip(0)
    below, above = (np.take_along_axis(ordered, end(place).astype(int), axis) for end in (np.floor, np.ceil))
    return (below + (above - below) * (place % 1).astype(values.dtype)).squeeze(axis)


def spread(deviations: np.ndarray, share: float = 0.5, axis: int = 0) -> np.ndarray:
    """The standard deviation of a normal distribution that has the same `share` within the same bounds."""
    return quantile(np.abs(deviations), share, axis) / float(ndtri((1 + share) / 2)) + 1e-12


def standardised(deviations: np.ndarray) -> np.ndarray:
    """By each gene's robust spread. Few samples measure that badly, so it is drawn toward the usual one."""
    own, samples = spread(deviations, 0.75), len(deviations)
    own = np.sqrt((samples * own**2 + 4 * np.maximum(quantile(own), own) ** 2) / (samples + 4))
    return deviations / own


def distances(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(one, other) root mean square differences between rows without gaps."""
    squares = (one**2).sum(axis=1)[:, None] + (other**2).sum(axis=1) - 2 * one @ other.T
    return np.sqrt(squares.clip(0) / one.shape[1])
