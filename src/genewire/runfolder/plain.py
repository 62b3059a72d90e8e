"""Tables, settings and a `Dataset` in plain formats (tsv, JSON, npz) that read back exactly."""

import hashlib
import json
import math
import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewire import files
from genewire.dataset import Dataset
from genewire.files import Arrays, load_arrays

_KINDS = {"floating": "number", "mixed-integer-float": "number", "integer": "integer", "boolean": "boolean"}
_LONG = 30_000  # rows that repay importing Polars, which writes ten times as fast as pandas


def for_json(value: Any) -> Any:
    """Strict JSON has no NaN, and no NumPy types."""
    match value:
        case pd.DataFrame():
            return {"sha256": hashlib.sha256(value.to_csv().encode()).hexdigest()}
        case np.ndarray() | np.generic() | pd.Series() | pd.Index():
            return for_json(value.tolist())
        case Mapping():
            return {str(key): for_json(item) for key, item in value.items()}
        case list() | tuple() | range():
            return [for_json(item) for item in value]
        case set() | frozenset():
            return for_json(sorted(value))
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        case os.PathLike():
            return os.fspath(value)
    return value


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(for_json(value), indent=2) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def kinds_of(table: pd.DataFrame) -> dict[str, str]:
    """The kind of each column, by which it is written and read."""
    return {name: _KINDS.get(pd.api.types.infer_dtype(table[name]), "text") for name in table}


def write_table(path: Path, table: pd.DataFrame, kinds: Mapping[str, str]) -> None:
    if len(table) > _LONG:
        _write_long(path, table, kinds)
    else:
        words = {True: "true", False: "false"}
        flags = {name: table[name].map(words) for name, kind in kinds.items() if kind == "boolean"}
        files.write_table(table.assign(**flags), path)


def _write_long(path: Path, table: pd.DataFrame, kinds: Mapping[str, str]) -> None:
    import polars as pl

    def column(name: str) -> pl.Series:
        cells = table[name]
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fiub":
            return pl.Series(name, cells.to_numpy(), nan_to_null=True)
        filled = pl.Series(name, cells.to_numpy(object, na_value=None).tolist(), strict=False)
        return filled.cast(pl.String).replace("", None) if kinds[name] == "text" else filled

    with path.open("wb") as file:
        pl.DataFrame([column(name) for name in kinds]).write_csv(file, separator="\t")


def read_table(path: Path, kinds: Mapping[str, str]) -> pd.DataFrame:
    """Cells are read as text, so that genes named NA or 007 survive, and numbers keep their last bit."""
    texts = {name: str for name, kind in kinds.items() if kind in ("text", "number")}
    blanks = {name: [""] for name, kind in kinds.items() if kind != "text"}
    table = pd.read_csv(path, sep="\t", dtype=texts, keep_default_na=False, na_values=blanks)
    return table.astype({name: float for name, kind in kinds.items() if kind == "number"})


def dataset_parts(data: Dataset) -> tuple[Arrays, dict[str, Any]]:
    """Its arrays, and tables column by column, for STEM.npz; and its other fields, for STEM.json."""
    arrays, described = {}, {}
    for name, value in ((field.name, getattr(data, field.name)) for field in fields(data)):
        if isinstance(value, np.ndarray):
            arrays[name] = value
        elif isinstance(value, pd.DataFrame):
            arrays |= {f"{name}.{column}": np.array(value[column].tolist()) for column in value}
        else:
            described[name] = value
    return arrays, described


def read_fields(stem: Path) -> dict[str, Any]:
    """Those of the `Dataset` that was written in `dataset_parts`."""
    described = read_json(stem.with_suffix(".json"))
    found: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in described.items()
    }
    found["levels"] = {gene: tuple(levels) for gene, levels in found["levels"].items()}
    for key, array in load_arrays(stem.with_suffix(".npz")).items():
        name, _, column = key.partition(".")
        found[name] = found.get(name, pd.DataFrame()).assign(**{column: array}) if column else array
    return found
