"""One target's regression on the shared columns (methods page: "Gaps and perturbed samples").

The basal rate, and whatever the target lacks of the full design, are nuisance columns. Projecting them out
changes the shared cross-products by a matrix of low rank.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genewire.kinetic.design import Design
from genewire.kinetic.noise import measurement_variance, whiten


class Regression(NamedTuple):
    """All that the sampler sees. Cross-products are `gram - nuisance' nuisance`."""

    columns: np.ndarray  # (grid, rows, columns)
    gram: np.ndarray  # (grid, columns, columns), or empty: then its rows are computed as they are needed
    nuisance: np.ndarray  # (grid, nuisance columns, columns)
    norm: np.ndarray  # (grid, columns) the diagonal of the cross-products
    overlap: np.ndarray  # (grid, columns) with the response
    total: np.ndarray  # (grid,) the response's sum of squares


@dataclass(frozen=True)
class Target:
    """A gene's whitened response, in standard deviations, with an orthonormal basis of its nuisance."""

    response: np.ndarray  # (grid, rows)
    basis: np.ndarray  # (grid, rows, nuisance columns)
    basal: np.ndarray  # (grid, rows) takes a residual to the estimate of the basal level
    log_jacobian: np.ndarray  # (grid,)
    freedom: int  # the rows that are left
    centre: float
    spread: float

    def regression(self, columns: np.ndarray, gram: np.ndarray, norm: np.ndarray) -> Regression:
        left = self.project(np.arange(len(self.response)), self.response)
        products = np.concatenate([left[:, None], self.basis.mT], axis=1).astype(np.float32) @ columns
        nuisance = np.ascontiguousarray(products[:, 1:])
        norm = np.maximum(norm - np.einsum("gnc,gnc->gc", nuisance, nuisance), 0)
        total = np.maximum((left * self.response).sum(axis=1), 1e-9)
        return Regression(columns, gram, nuisance, norm, products[:, 0].copy(), total)

    def project(self, points: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Take the nuisance out of `residuals` (k, rows), each whitened at its point of the grid."""
        basis = self.basis[points]
        return residuals - (basis @ (basis.mT @ residuals[..., None]))[..., 0]


def make_targets(design: Design, genes: np.ndarray) -> list[Target]:
    """Whiten several genes' responses and nuisance columns in one pass."""
    rows, decays = design.rows, design.grid[:, 0]
    counts, roots = design.counts[:, genes], design.roots[:, genes]
    seen = np.maximum((counts > 0).sum(axis=0), 1)
    centre = np.nansum(roots, axis=0) / seen
    roots = np.nan_to_num(roots - centre)
    spread = np.maximum(np.sqrt((roots**2).sum(axis=0) / seen), 1e-9)

    # Only the points that some gene lacks need a column: an error in its value, or a row of its own.
    lacking = np.flatnonzero((counts < rows.replicates[:, None]).any(axis=1))
    errors = np.arange(len(counts))[:, None] == lacking
    starts = np.broadcast_to(
        (rows.end[:, None] - 1 == lacking) & rows.timed[:, None], (len(decays), len(rows.end), len(lacking))
    )
    values = np.column_stack([np.ones(len(counts)), errors, roots / spread])
    white = np.concatenate([rows.differences(values, decays), starts], axis=2)
    for point, noise in enumerate(design.grid):
        whiten(rows, *noise, white[point])  # type: ignore[call-arg]
    variance = np.array([measurement_variance(rows, decay, share) for decay, share, _ in design.grid])

    targets, bases = [], {}
    for number, count in enumerate(counts.T):
        if (pattern := count.tobytes()) not in bases:
            bases[pattern] = _nuisance(design, white, lacking, count, variance)
        response = white[..., 1 + len(lacking) + number]
        targets.append(Target(response, *bases[pattern], centre[number], spread[number]))
    return targets


def _nuisance(
    design: Design, white: np.ndarray, lacking: np.ndarray, count: np.ndarray, variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """`white` holds the basal column, an error at each lacking point, the responses, and a row from each."""
    rows = design.rows
    seen = np.cumsum(count > 0)
    first = np.searchsorted(rows.run, rows.run)
    started = seen > (seen - (count > 0))[first]  # the series has been measured by this point
    steady = np.isin(np.arange(len(count)), rows.end[~rows.timed])
    has_row = np.isin(np.arange(len(count)), rows.end[rows.timed] - 1)
    short = (count < rows.replicates) & (started | steady | has_row)
    place = np.flatnonzero(short[lacking])
    point = lacking[place]
    chosen = np.where((started | steady)[point], 1 + place, place - len(lacking))

    # A missing value's error is free. With fewer replicates, it has the variance that they add.
    measured = count[point]
    precision = np.append(0, measured * rows.replicates[point] / (rows.replicates[point] - measured))
    freedom = len(rows.end) - int((precision == 0).sum())
    precision = precision / variance[:, None]
    nuisance = white[..., [0, *chosen]]
    factor = np.linalg.cholesky(
        nuisance.mT @ nuisance + (precision[..., None] + 1e-9) * np.eye(len(point) + 1)
    )
    inverse = np.linalg.inv(factor)
    basis = nuisance @ inverse.mT
    log_jacobian = design.log_jacobian - np.log(np.diagonal(factor, axis1=1, axis2=2)).sum(axis=1)
    log_jacobian += 0.5 * np.log(np.where(precision > 0, precision, 1)).sum(axis=1)
    log_jacobian += np.log(-np.expm1(-design.grid[:, 0]))  # the flat prior is on synthesis in one time unit
    return basis, (basis @ inverse[..., :1])[..., 0], log_jacobian, max(freedom, 0)
