"""`Table`: the data as the local models see it, and the way there from a `Dataset`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from genewire.dataset import Dataset, Perturbation
from genewire.errors import InputError, some
from genewire.perturbations import active_values

FEWEST_SAMPLES = 3


@dataclass(frozen=True, eq=False)
class Table:
    values: np.ndarray  # (genes, samples); a discrete gene holds level numbers; NaN until completed
    levels: np.ndarray  # (genes,) 0 for a continuous gene
    free: np.ndarray  # (genes, samples) false where the gene was set from outside

    def take(self, samples: np.ndarray) -> Self:
        values = self.values.take(samples, axis=1)
        free = np.ones(values.shape, bool) if self.free.all() else self.free.take(samples, axis=1)
        return replace(self, values=values, free=free)

    @cached_property
    def first_level(self) -> np.ndarray:
        """Each gene's first row in `rows_at`."""
        return len(self.levels) + np.cumsum(self.levels) - self.levels

    @cached_property
    def held(self) -> tuple[np.ndarray, np.ndarray]:
        """The samples in which each gene in turn was set from outside, and (genes + 1,) each one's range."""
        genes, samples = np.divmod(np.flatnonzero(~self.free), self.free.shape[1])
        return samples, genes.searchsorted(np.arange(len(self.free) + 1))

    @cached_property
    def sums(self) -> np.ndarray:
        """(2, genes) of the values, and of their squares."""
        return np.array([self.values @ np.ones(self.values.shape[1]), np.vecdot(self.values, self.values)])

    @cached_property
    def rows_at(self) -> np.ndarray:
        """Bit sets of samples: where each gene is free, then where each discrete gene has each level."""
        owner = np.repeat(np.arange(len(self.levels)), self.levels)
        level = len(self.levels) + np.arange(len(owner)) - self.first_level[owner]
        codes = self.values[self.levels > 0].astype(np.int16)
        at_level = np.repeat(codes, self.levels[self.levels > 0], axis=0) == level[:, None].astype(np.int16)
        packed = np.packbits(np.vstack([self.free, at_level]), axis=1, bitorder="little")
        return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view(np.int64)


def choose_model(data: Dataset, model: str) -> str:
    """The local model that `model` stands for on this data."""
    if len(data.values) < FEWEST_SAMPLES:
        raise InputError(f"A network needs at least {FEWEST_SAMPLES} samples, not {len(data.values)}.")
    discrete = [gene for gene in data.genes if gene in data.levels]
    if model == "gaussian" and (named := list(data.index[~has_order(data)])):
        raise InputError(f"The gaussian model needs numbers, but {some(named)} hold words. Use model hybrid.")
    if model != "auto":
        return model
    return "gaussian" if not discrete else "multinomial" if len(discrete) == len(data.genes) else "hybrid"


def level_numbers(levels: tuple[str, ...]) -> np.ndarray | None:
    """The numbers that a discrete gene's levels stand for; None if they are words."""
    try:
        return np.array(levels, float)
    except ValueError:
        return None


def level_counts(data: Dataset) -> np.ndarray:
    return np.array([len(data.levels.get(gene, ())) for gene in data.genes])


def has_order(data: Dataset) -> np.ndarray:
    """Which genes have a high and a low, so that their edges have signs."""
    return ~data.index.isin([gene for gene, levels in data.levels.items() if level_numbers(levels) is None])


def activities(data: Dataset) -> np.ndarray:
    """(genes, samples) in the data's units. A knocked-out gene is off, whatever its mRNA reads."""
    values, knocked_out = active_values(data).T.copy(), data.perturbed.T == Perturbation.KNOCKOUT
    for name, levels in data.levels.items():
        gene = data.index.get_loc(name)
        values[gene] = data.values[:, gene]
        if (numbers := level_numbers(levels)) is not None:
            seen = ~np.isnan(values[gene])
            values[gene, seen] = numbers[values[gene, seen].astype(int)]
            values[gene, knocked_out[gene]] = numbers.min()
    return values


def tabulate(data: Dataset, model: str, threshold: float) -> Table:
    """Standardise the continuous genes, or cut them into under, normal and over."""
    values = activities(data)
    levels = level_counts(data) * (model != "gaussian")
    for gene in np.flatnonzero(levels):
        if (numbers := level_numbers(data.levels[data.genes[gene]])) is not None:
            seen = ~np.isnan(values[gene])
            values[gene, seen] = np.searchsorted(np.sort(numbers), values[gene, seen])
    continuous = levels == 0
    if continuous.any() and model == "multinomial":
        ratios = log_ratios(values[continuous], data.scale)
        values[continuous] = 1 + np.sign(ratios) * (np.abs(ratios) > threshold)
        levels[continuous] = 3
    elif continuous.any():
        values[continuous] = standardised(_unskewed(values[continuous], data.scale))
    return Table(values, levels, np.ascontiguousarray(data.perturbed.T == Perturbation.NONE))


def standardised(values: np.ndarray) -> np.ndarray:
    if np.isnan(means := values.mean(axis=1, keepdims=True)).any():
        centred = values - np.nanmean(values, axis=1, keepdims=True)
        variance = np.nanmean(centred**2, axis=1)
    else:
        centred = values - means
        variance = np.vecdot(centred, centred) / values.shape[1]
    centred /= np.sqrt(np.where(variance > 0, variance, 1))[:, None]
    return centred


def log_ratios(values: np.ndarray, scale: str) -> np.ndarray:
    """Log2 ratios to a control: the table's own if it holds ratios, else each gene's median."""
    if scale == "log2" and (values < 0).mean() > 0.25:
        return values
    if scale == "linear":
        values = standardised(values) if np.nanmin(values) < 0 else _logged(values)
    return values - np.nanmedian(values, axis=1, keepdims=True)


def _logged(values: np.ndarray) -> np.ndarray:
    """Log2, with a floor that follows each gene's unit."""
    return np.log2(values + np.nanmean(values, axis=1, keepdims=True) / 50)


def _unskewed(values: np.ndarray, scale: str) -> np.ndarray:
    """Take logs of intensities with long right tails, where a few samples would decide every fit."""
    if scale != "linear" or np.nanmin(values) < 0:
        return values
    return _logged(values) if np.median(np.nanmean(standardised(values) ** 3, axis=1)) > 1 else values
