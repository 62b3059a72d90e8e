"""Between the data's values and levels: linear amounts from 0 (no activity) to 1 (the highest seen)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from genewire.dataset import Dataset

_LOWEST_LOG2 = -4.0  # below the lowest value seen: where a level of zero is put on a log scale


@dataclass(frozen=True)
class Levels:
    log2: np.ndarray  # (genes,) an input, such as a dose, is linear in any table
    lowest: np.ndarray  # (genes,) in the data's units
    highest: np.ndarray

    @classmethod
    def of(cls, data: Dataset) -> Self:
        log2 = (data.scale == "log2") & ~data.is_input
        return cls(log2, np.nanmin(data.values, axis=0), np.nanmax(data.values, axis=0))

    def from_values(self, values: np.ndarray) -> np.ndarray:
        linear = (values - self._zero) / self._range
        return (
            np.where(self.log2, np.exp2(self.log2 * (values - self.highest)), linear)
            if self.log2.any()
            else linear
        )

    def to_values(self, levels: np.ndarray) -> np.ndarray:
        linear = self._zero + levels * self._range
        if not self.log2.any():
            return linear
        least = np.exp2(self.log2 * (self.lowest + _LOWEST_LOG2 - self.highest))
        return np.where(self.log2, self.highest + np.log2(np.maximum(levels, least)), linear)

    @property
    def _zero(self) -> np.ndarray:
        return np.minimum(self.lowest, 0)

    @property
    def _range(self) -> np.ndarray:
        return self.highest - self._zero
