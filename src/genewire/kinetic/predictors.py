"""The candidate columns that all targets share, whitened at each point of the grid."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from genewire.kinetic import constants
from genewire.kinetic.causes import Block, Kind
from genewire.kinetic.noise import Whitener
from genewire.selection.regression import zero_vectors


class Place(NamedTuple):
    """Of a block, among all."""

    causes: slice
    columns: np.ndarray  # (causes, ways)
    usual_rate: float


@dataclass(frozen=True)
class Predictors:
    whitener: Whitener
    blocks: dict[Kind, Block]
    places: dict[Kind, Place]
    columns: np.ndarray  # (grid, columns, padded rows), whitened
    norm: np.ndarray  # (grid, columns)
    action: np.ndarray  # (rows, columns) each row's mean action, neither scaled nor whitened
    mean_action: np.ndarray  # (grid, columns) over the rows, each by how far it renews the target
    scale: np.ndarray  # (columns,) by which an action was multiplied
    span: np.ndarray  # (columns,) the scaled action's rise that an effect is stated for

    @classmethod
    def of(cls, whitener: Whitener, blocks: list[Block]) -> Self:
        places, causes, width = {}, 0, 0
        for block in blocks:
            columns = width + np.arange(block.scale.size).reshape(block.scale.shape)
            places[block.kind] = Place(slice(causes, causes + len(columns)), columns, block.usual_rate)
            causes, width = causes + len(columns), width + columns.size
        points, rows = whitener.carry.shape[:2]
        stored = zero_vectors(points, width, rows)
        (norm, mean), action = np.empty((2, points, width), np.float32), np.empty((rows, width), np.float32)
        predictors = cls(whitener, {}, places, stored, norm, action, mean, *np.empty((2, width), np.float32))
        for block in blocks:
            predictors.fill(block)
        return predictors

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker makes the columns again, in less time than they take to send."""
        return type(self).of, (self.whitener, list(self.blocks.values()))

    @property
    def named(self) -> int:
        """The columns of regulators and named stimuli, which come first."""
        return sum(self.places[kind].columns.size for kind in (Kind.REGULATOR, Kind.STIMULUS))

    def fill(self, block: Block) -> None:
        """Put a block in the place of its kind. That is done in place, and so only between rounds."""
        self.blocks[block.kind] = block
        if not (columns := self.places[block.kind].columns).size:
            return
        own, rows, noises = slice(columns[0, 0], columns[-1, -1] + 1), len(self.action), len(constants.NOISES)
        self.action[:, own] = block.action.mean(axis=1).reshape(rows, -1)
        renewed = 1 - self.whitener.carry[..., 0]
        self.mean_action[:, own] = renewed / renewed.sum(axis=1, keepdims=True) @ self.action[:, own]
        self.scale[own], self.span[own] = block.scale.ravel(), (block.rise * block.scale).ravel()
        for point, stored in enumerate(self.columns[:, own]):
            if point % noises == 0:
                integrated = block.integrated(self.whitener, point)
            [whitened] = self.whitener.whitened(integrated[None].copy(), slice(point, point + 1))
            stored[:, :rows], self.norm[point, own] = whitened, np.einsum("cr,cr->c", whitened, whitened)
