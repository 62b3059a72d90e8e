"""`Network`: the face of a `Result` that users hold."""

from dataclasses import dataclass

import pandas as pd

from genewire.result import Result


@dataclass(frozen=True, repr=False)
class Network:
    result: Result

    @property
    def edges(self) -> pd.DataFrame:
        """Every candidate edge, best first."""
        return self.result.edges

    @property
    def genes(self) -> pd.DataFrame:
        """A row per gene: its fit, or why it was left out."""
        return self.result.genes
