"""Edge lists under other tools' column names."""

from pathlib import Path

import pandas as pd

from genewire.errors import InputError
from genewire.links import ENDS
from genewire.result import Result


def separator_for(path: Path) -> str:
    """Commas in a .csv file, and tabs in any other."""
    return "," if ".csv" in map(str.lower, path.suffixes) else "\t"


def scenic(result: Result, edges: pd.DataFrame, path: Path) -> list[str]:
    _write(edges, path, separator_for(path), ["TF", "target", "importance"], _weights(edges))
    return []


def beeline(result: Result, edges: pd.DataFrame, path: Path) -> list[str]:
    _write(edges, path, "\t", ["Gene1", "Gene2", "EdgeWeight"], _signed_weights(edges))
    return []


def dream(result: Result, edges: pd.DataFrame, path: Path) -> list[str]:
    """The challenge asks for confidences from 0 to 1."""
    weights = _weights(edges)
    _write(edges, path, "\t", False, weights / max(weights.max(), 1))
    return []


def decoupler(result: Result, edges: pd.DataFrame, path: Path) -> list[str]:
    """decoupler reads any weight as activation or repression, so an edge without a sign cannot be given."""
    signed = edges[edges["sign"] != ""]
    if len(edges) and signed.empty:
        raise InputError(
            f"decoupler needs signed edges, but the method {result.method} gave these no signs. "
            "Choose another --format, or infer with the default method."
        )
    _write(signed, path, separator_for(path), ["source", "target", "weight"], _signed_weights(signed))
    unsigned = len(edges) - len(signed)
    return [f"Edges without a sign were left out: {unsigned:,}."] if unsigned else []


def _weights(edges: pd.DataFrame) -> pd.Series:
    return edges["probability" if "probability" in edges else "score"]


def _signed_weights(edges: pd.DataFrame) -> pd.Series:
    weights = _weights(edges)
    return weights.where(edges["sign"] != "-", 0 - weights)


def _write(edges: pd.DataFrame, path: Path, separator: str, header: list | bool, weights: pd.Series) -> None:
    table = edges[ENDS].assign(weight=weights)
    table.to_csv(path, sep=separator, header=header, index=False, lineterminator="\n")
