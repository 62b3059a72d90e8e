"""Which genes were set from outside in each sample."""

import re

import numpy as np
import pandas as pd

from genewire.dataset import Perturbation
from genewire.errors import InputError, some
from genewire.io.columns import PERTURBATIONS
from genewire.io.design import NOTHING
from genewire.io.names import match
from genewire.io.numbers import is_blank
from genewire.io.table import Table


def mark_perturbations(design: pd.DataFrame, table: Table, kept: pd.Index) -> np.ndarray:
    """(samples, kept genes) of `Perturbation`."""
    marks = np.zeros((len(design), len(kept)), np.int8)
    present = set(table.genes)
    for kind in PERTURBATIONS:
        listed = {
            cell: [cell] if cell in present else [name.strip() for name in re.split("[;,]", cell)]
            for cell in design[kind].unique()
        }
        found = match(
            (name for names in listed.values() for name in names if name), table.genes, table.aliases
        )
        for cell, names in listed.items():
            rows = np.flatnonzero(design[kind] == cell)
            place = f"{design.index[rows[0]]}, column {kind}"
            if unknown := [
                n for n in names if n not in found and not NOTHING.fullmatch(n) and not is_blank(n)
            ]:
                raise InputError(
                    f"{place}: '{unknown[0]}' is not a gene of the table ({some(table.genes, 3)}). "
                    "Name genes as the table does, joined by ';', or leave the cell empty."
                )
            columns = kept.get_indexer([found[name] for name in names if name in found])
            cells = np.ix_(rows, columns[columns >= 0])
            if marks[cells].any():
                raise InputError(
                    f"{place}: {cell} is also perturbed in another way in this sample. Keep one."
                )
            marks[cells] = Perturbation[kind.upper()]
    return marks
