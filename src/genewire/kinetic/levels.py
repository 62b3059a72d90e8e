"""Between the data's values and levels: linear amounts from 0 (no activity) to 1 (the highest seen)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from genewire.dataset import Dataset

_LOWEST_LOG2 = -4.0  # below the lowest value seen: where a level of zero is put on a log scale


@dataclass(frozen=True)
class Levels:
    log2: bool
    lowest: np.ndarray  # (genes,) in the data's units
    highest: np.ndarray

    @classmethod
    def of(cls, data: Dataset) -> Self:
        return cls(data.scale == "log2", np.nanmin(data.values, axis=0), np.nanmax(data.values, axis=0))

    def from_values(self, values: np.ndarray) -> np.ndarray:
        if self.log2:
            return np.exp2(values - self.highest)
        return (values - self._zero) / (self.highest - self._zero)

    def to_values(self, levels: np.ndarray) -> np.ndarray:
        if self.log2:
            return self.highest + np.log2(np.maximum(levels, self.from_values(self.lowest + _LOWEST_LOG2)))
        return self._zero + levels * (self.highest - self._zero)

    @property
    def _zero(self) -> np.ndarray:
        return np.minimum(self.lowest, 0)
