"""What the user's prior says of edges, as cells of a (targets, regulators) matrix."""

from typing import Any, NamedTuple, Self

import numpy as np

from genewire.dataset import Dataset
from genewire.edges import activation_prior
from genewire.kinetic import constants

Cells = tuple[np.ndarray, ...]  # in the order of the targets


class Knowledge(NamedTuple):
    excluded: Cells
    required: Cells
    hinted: Cells
    weight: np.ndarray  # of each hint, from 0 to 1
    signed: Cells
    activation: np.ndarray  # of each signed edge, its probability beforehand

    @classmethod
    def of(cls, data: Dataset) -> Self:
        regulator, gene, prior = data.prior_cells()
        order, allowed = np.argsort(gene, kind="stable"), data.allowed()
        regulator, gene = regulator[order], gene[order]
        log_odds, sign = (prior[name].to_numpy(float)[order] for name in ("log_odds", "sign"))
        target, is_hint = np.searchsorted(data.targets, gene), np.isfinite(log_odds) & (log_odds > 0)

        def cells(chosen: np.ndarray) -> Cells:
            return target[chosen], regulator[chosen]

        source, barred = np.divmod(np.flatnonzero(~allowed & ~data.is_input), len(data.genes))
        order = np.argsort(barred, kind="stable")
        return cls(
            excluded=(np.searchsorted(data.targets, barred[order]), source[order]),
            required=cells(log_odds == np.inf),
            hinted=cells(is_hint),
            weight=log_odds[is_hint] / constants.HINT_SHIFT,
            signed=cells(sign != 0),
            activation=activation_prior(sign[sign != 0]),
        )

    @property
    def most_required(self) -> int:
        """Of one target."""
        return int(np.bincount(self.required[0]).max(initial=0))

    def of_targets(self, some: range) -> Self:
        """Numbered among those."""

        def among(cells: Cells, *values: np.ndarray) -> tuple[Any, ...]:
            start, stop = np.searchsorted(cells[0], [some.start, some.stop])
            place, offset = np.divmod(cells[0][start:stop] - some.start, some.step)
            kept = start + np.flatnonzero(offset == 0)
            return (place[offset == 0], cells[1][kept]), *(one[kept] for one in values)

        parts = (self.excluded,), (self.required,), (self.hinted, self.weight), (self.signed, self.activation)
        return type(self)(*(field for part in parts for field in among(*part)))
