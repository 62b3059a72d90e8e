"""Modules: a mixture of von Mises-Fisher distributions over the genes' shapes. Nothing here is random."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import entr, gammaln, ive, logsumexp

from genewire.response import constants
from genewire.response.courses import Courses
from genewire.response.responses import peaks
from genewire.response.shapes import Shapes, unit


@dataclass(frozen=True)
class Modules:
    """Numbered from 1, earliest first. Arrays are (modules,), and describe the series that moves most."""

    number: np.ndarray  # (genes,) 0 for a gene that is in none
    averaging: np.ndarray  # (genes, modules) takes each module's mean
    log2_change: np.ndarray
    peak_time: np.ndarray
    onset_time: np.ndarray
    series: np.ndarray

    @classmethod
    def of(cls, courses: Courses, responds: np.ndarray) -> Self:
        labels = np.full(len(responds), -1)
        labels[responds] = find_modules(courses.shapes.of_genes(np.flatnonzero(responds)))
        member = labels[:, None] == np.arange(labels.max() + 1)
        averaging = member / member.sum(axis=0)
        found = np.array([peaks(one.times, one.change @ averaging) for one in courses.series])
        series = np.abs(found[:, 0]).argmax(axis=0)
        change, peak_time, onset_time = found[series, :, np.arange(len(series))].T
        order, names = np.argsort(onset_time, kind="stable"), np.array([one.name for one in courses.series])
        described = (array[order] for array in (change, peak_time, onset_time, names[series]))
        return cls(member[:, order] @ np.arange(1, len(order) + 1), averaging[:, order], *described)

    def __len__(self) -> int:
        return len(self.series)

    @property
    def names(self) -> np.ndarray:
        return np.array(list(map(module_name, range(len(self)))), object)


def module_name(position: int) -> str:
    """Text, so that a column with blanks is not read back as decimals."""
    return f"M{position + 1:02}"


class Mixture(NamedTuple):
    centres: np.ndarray  # (components, modules)
    shares: np.ndarray  # (modules + 1,) the last is that of the genes that follow none
    scatter: float  # the mean of 1 - correlation with the centre, noise apart

    def log_joint(self, shapes: Shapes) -> np.ndarray:
        """(modules + 1, genes), relative to the uniform density."""
        concentration, log_peak = _von_mises(len(self.centres), self.scatter + shapes.noise)
        density = log_peak + concentration * (self.centres.T @ shapes.direction - 1)
        return np.vstack([density, np.zeros_like(log_peak)]) + np.log(self.shares)[:, None]


def find_modules(shapes: Shapes) -> np.ndarray:
    """(genes,) the module of each, from 0; -1 for a gene that follows none."""
    genes = len(shapes.noise)
    if genes < constants.FEWEST_MEMBERS:
        return np.full(genes, -1)
    learnt = np.argsort(shapes.noise, kind="stable")[:: -(-genes // constants.MOST_CLUSTERED)]
    axes, sizes, _ = np.linalg.svd(shapes.direction[:, learnt], full_matrices=False)
    axes = axes[:, sizes > 1e-6 * sizes[0]][:, : constants.COMPONENTS]
    shapes = Shapes(unit(axes.T @ shapes.direction), shapes.noise)
    if axes.shape[1] == 1:  # two times: up or down
        labels = (shapes.direction[0] > 0).astype(int)
    else:
        mixture = _best_mixture(shapes.of_genes(learnt))
        labels = mixture.log_joint(shapes).argmax(axis=0)
        likeness = np.vstack([mixture.centres.T @ shapes.direction, np.zeros(genes)])
        labels[likeness[labels, np.arange(genes)] < constants.LEAST_CORRELATION] = -1
    kept = np.flatnonzero(np.bincount(labels[labels >= 0]) >= constants.FEWEST_MEMBERS)
    return np.where(np.isin(labels, kept), np.searchsorted(kept, labels), -1)


def _best_mixture(shapes: Shapes) -> Mixture:
    """From Ward's clusters down to one, by joining the two closest modules each time."""
    genes = len(shapes.noise)
    most = int(np.clip(genes // constants.FEWEST_MEMBERS, 1, constants.MOST_MODULES))
    labels = fcluster(linkage(shapes.direction.T, "ward"), most, "maxclust")
    member = np.vstack([labels == np.unique(labels)[:, None], np.zeros(genes)])
    found = []
    while True:
        mixture, member, criterion = _fitted(shapes, member)
        alike = mixture.centres.T @ mixture.centres
        np.fill_diagonal(alike, -np.inf)
        if alike.max() < constants.ALIKE:
            found.append((criterion, mixture))
        if len(member) == 2:
            return max(found, key=lambda pair: pair[0])[1]
        sizes = mixture.shares[:-1]
        loss = (1 - alike) / (1 / sizes + 1 / sizes[:, None])  # Ward's
        one, other = np.unravel_index(
            (-alike if alike.max() >= constants.ALIKE else loss).argmin(), alike.shape
        )
        member[one] += member[other]
        member = np.delete(member, other, axis=0)


def _fitted(shapes: Shapes, member: np.ndarray) -> tuple[Mixture, np.ndarray, float]:
    """EM from `member` (modules + 1, genes). Also the new memberships, and the completed likelihood (ICL)."""
    genes, scatter = len(shapes.noise), 0.1
    for _ in range(constants.EM_ROUNDS):
        weight = 1 / (scatter + shapes.noise)
        centres = unit(shapes.direction @ (member[:-1] * weight).T)
        misfit = (member[:-1] * (1 - centres.T @ shapes.direction - shapes.noise)).sum(axis=0)
        scatter = misfit @ weight**2 / (member[:-1].sum(axis=0) @ weight**2 + constants.TINY)
        scatter = max(scatter, constants.LEAST_SCATTER)
        mixture = Mixture(centres, (member.sum(axis=1) + 1) / (genes + len(member)), scatter)
        joint = mixture.log_joint(shapes)
        member = np.exp(joint - joint.max(axis=0))
        member /= member.sum(axis=0)
    overlap = entr(member).sum()
    return mixture, member, logsumexp(joint, axis=0).sum() - overlap - centres.size / 2 * np.log(genes)


def _von_mises(dimensions: int, spread: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The concentration at which the mean of 1 - correlation is `spread`, and the peak log density."""
    spreads, concentration, log_peak = _von_mises_grid(dimensions)
    return np.interp(spread, spreads, concentration), np.interp(spread, spreads, log_peak)


@cache
def _von_mises_grid(dimensions: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    order, grid = dimensions / 2 - 1, np.geomspace(5000, 0.01, 200)
    bessel = ive(order, grid)
    spreads = 1 - ive(order + 1, grid) / bessel
    log_peak = order * np.log(grid / 2) - gammaln(order + 1) - np.log(bessel)
    return spreads, grid, log_peak
