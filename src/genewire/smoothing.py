"""Gaussian-process smoothing of many genes at once, with hyperparameters by marginal likelihood.

Each gene is a constant plus a stationary process plus noise. The constant and the amplitude are integrated
out; the length scale and the ratio of noise to signal variance lie on a grid, where one eigendecomposition
serves all genes and all ratios.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from genewire.timecourse import Series

# From time differences in length scales to the correlation and its derivative.
Kernel = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

_CONSTANT_VARIANCE = 10.0  # of the constant, relative to the process
_PIECE, _MARGIN = 256, 32  # times; a longer series is taken in pieces, so that its cost is in proportion


def matern(gap: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Matern 3/2."""
    distance = np.sqrt(3) * np.abs(gap)
    return (1 + distance) * np.exp(-distance), -3 * gap * np.exp(-distance)


def rbf(gap: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    correlation = np.exp(-0.5 * gap**2)
    return correlation, -gap * correlation


@dataclass(frozen=True)
class Smoother:
    kernel: Kernel
    length: np.ndarray  # (genes,)
    noise: np.ndarray  # (genes,) one replicate's noise variance over the signal variance
    centre: np.ndarray  # (genes,)
    noise_sd: np.ndarray  # (genes,) of one replicate

    def curves(self, series: Series, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posterior mean and its derivative, each (len(at), genes). `at` increases."""
        starts = range(0, len(series.times), _PIECE)
        parts = np.split(at, np.searchsorted(at, series.times[starts[1:]]))
        pieces = [_piece(series, start, _MARGIN) for start in starts]
        means, slopes = zip(*map(self._curves, pieces, parts, strict=True), strict=True)
        return np.concatenate(means), np.concatenate(slopes)

    def _curves(self, series: Series, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = np.tile(self.centre, (len(at), 1))
        slope = np.zeros_like(mean)
        for length in np.unique(self.length):
            chosen = np.flatnonzero(self.length == length)
            for genes, times, root, values in _patterns(series, self.centre, chosen):
                spectrum, basis = _decompose(self.kernel, times, root, np.array([length]))
                shrunk = basis[0].T @ values / (spectrum[0][:, None] + self.noise[genes])
                weights = root[:, None] * (basis[0] @ shrunk)
                correlation, derivative = self.kernel((at[:, None] - times) / length)
                mean[:, genes] += (correlation + _CONSTANT_VARIANCE) @ weights
                slope[:, genes] = derivative @ weights / length
        return mean, slope


def fit_smoother(
    series: Sequence[Series], kernel: Kernel, lengths: np.ndarray, noises: np.ndarray
) -> Smoother:
    """Each gene's best point on the grid `lengths` x `noises`, shared by the given series."""
    means = np.concatenate([one.mean for one in series])
    observed = (~np.isnan(means)).sum(axis=0)
    centre = np.nansum(means, axis=0) / np.maximum(observed, 1)
    misfit = np.zeros((len(lengths), len(noises), len(centre)))
    log_determinant = np.zeros_like(misfit)
    for one in (_piece(whole, start) for whole in series for start in range(0, len(whole.times), _PIECE)):
        for genes, times, root, values in _patterns(one, centre, np.arange(len(centre))):
            spectrum, basis = _decompose(kernel, times, root, lengths)
            variance = spectrum[:, None] + noises[:, None]
            misfit[..., genes] += 1 / variance @ (basis.mT @ values) ** 2
            log_determinant[..., genes] += np.log(variance).sum(axis=2, keepdims=True)
    deviance = observed * np.log(misfit + np.finfo(float).tiny) + log_determinant
    length, noise = np.divmod(deviance.reshape(-1, len(centre)).argmin(axis=0), len(noises))
    signal = misfit[length, noise, np.arange(len(centre))] / np.maximum(observed, 1)
    return Smoother(kernel, lengths[length], noises[noise], centre, np.sqrt(signal * noises[noise]))


def _piece(series: Series, start: int, margin: int = 0) -> Series:
    return Series._make(array[max(start - margin, 0) : start + _PIECE + margin] for array in series)


def _patterns(series: Series, centre: np.ndarray, genes: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """Genes with the same replicate counts: their times, root counts, and values scaled to equal noise."""
    groups: dict[bytes, list[int]] = {}
    for gene, count in zip(genes, series.count.T[genes], strict=True):
        groups.setdefault(count.tobytes(), []).append(gene)
    for group in map(np.array, groups.values()):
        seen = np.flatnonzero(series.count[:, group[0]])
        root = np.sqrt(series.count[seen, group[0]])
        yield (
            group,
            series.times[seen],
            root,
            root[:, None] * (series.mean[np.ix_(seen, group)] - centre[group]),
        )


def _decompose(
    kernel: Kernel, times: np.ndarray, root: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    correlation, _ = kernel((times[:, None] - times) / lengths[:, None, None])
    spectrum, basis = np.linalg.eigh((correlation + _CONSTANT_VARIANCE) * np.outer(root, root))
    return np.maximum(spectrum, 0), basis
