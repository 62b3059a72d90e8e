"""`Regressions`: a block of targets on shared columns, as the sampler takes it."""

from math import prod
from typing import NamedTuple, Self

import numpy as np

_LANES = 32  # rows are padded with zeros to a multiple of this, so that no loop over them has a scalar tail


class Regressions(NamedTuple):
    """Whitened at each point of a grid of noise models.

    With N a target's own nuisance vectors, the cross-product of two columns is x' (I - N'N) x.
    """

    columns: np.ndarray  # (grid, columns, rows)
    norm: np.ndarray  # (grid, columns) their sums of squares
    nuisance: np.ndarray  # (grid, vectors, rows)
    own: np.ndarray  # (targets, 2) the range of each target's nuisance vectors
    response: np.ndarray  # (targets, grid, rows) times I - N'N
    total: np.ndarray  # (targets, grid) the response's sum of squares

    @classmethod
    def of(cls, columns: np.ndarray, response: np.ndarray) -> Self:
        """One target, with one noise model and no nuisance. `columns` is (rows, columns)."""
        stored, total = padded(columns.T[None]), np.array([[response @ response]])
        norm, nothing = np.square(stored).sum(axis=2), stored[:, :0].copy()
        return cls(stored, norm, nothing, np.zeros((1, 2), int), padded(response[None, None]), total)


def padded(vectors: np.ndarray) -> np.ndarray:
    stored = zero_vectors(*vectors.shape)
    stored[..., : vectors.shape[-1]] = vectors
    return stored


def zero_vectors(*shape: int) -> np.ndarray:
    """In single precision, with the last axis lengthened. Each starts on a cache line."""
    shape = (*shape[:-1], shape[-1] + -shape[-1] % _LANES)
    room = np.zeros(prod(shape) + _LANES, np.float32)
    return room[-room.ctypes.data // room.itemsize % _LANES :][: prod(shape)].reshape(shape)
