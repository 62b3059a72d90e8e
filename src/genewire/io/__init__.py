"""Files to `Dataset`."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewire.dataset import DESIGN_DEFAULTS, Dataset, Perturbation


def read(source: Any, *, regulators: Any = None, inputs: Any = (), scale: Any = "linear") -> Dataset:
    """Read a clean table with samples in rows."""
    table = source
    if not isinstance(source, pd.DataFrame):
        table = pd.read_csv(source, sep="\t", keep_default_na=False, na_values=["", "NA"])
    kinds = {kind.name.lower(): kind for kind in Perturbation if kind.name.lower() in table}
    design = table[[name for name in DESIGN_DEFAULTS if name in table]]
    values = table.drop(columns=[*design, *kinds])
    perturbed = np.zeros(values.shape, np.int8)
    for name, kind in kinds.items():
        for row, genes in enumerate(table[name].fillna("")):
            perturbed[row, values.columns.isin(genes.split(";"))] = kind
    if isinstance(regulators, str | Path):
        regulators = Path(regulators).read_text().split()
    return Dataset.build(
        values,
        design.fillna({name: "" for name in design if name != "time"}),
        perturbed=perturbed,
        is_regulator=None if regulators is None else values.columns.isin(regulators),
        is_input=values.columns.isin(inputs),
        scale=scale,
    )
