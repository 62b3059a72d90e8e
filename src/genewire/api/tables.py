"""What the verbs that turn runs into a table share."""

from pathlib import Path

import pandas as pd

from genewire.api.network import Network, load
from genewire.errors import InputError
from genewire.export.tables import separator_for
from genewire.files import StrPath, whole
from genewire.result import Result

Run = Network | Result | StrPath
_OPTIONAL_COLUMNS = {"time", "unsettled"}


def result_of(run: Run) -> Result:
    if isinstance(run, Result):
        return run
    return (run if isinstance(run, Network) else load(run)).result


def write_table(table: pd.DataFrame, output: StrPath | None, force: bool) -> None:
    """An earlier table of the same kind is replaced; any other file only with `force`."""
    if output is None:
        return
    path = Path(output)
    separator = separator_for(path)
    if not force and path.is_file() and path.stat().st_size and not _is_alike(path, separator, table):
        raise InputError(f"{path} exists and holds something else. Name another file, or pass --force.")
    with whole(path) as draft:
        table.to_csv(draft, sep=separator, index=False, float_format="%.6g", lineterminator="\n")


def _is_alike(path: Path, separator: str, table: pd.DataFrame) -> bool:
    try:
        return set(pd.read_csv(path, sep=separator, nrows=0)) ^ set(table) <= _OPTIONAL_COLUMNS
    except ValueError:  # not a table at all
        return False
