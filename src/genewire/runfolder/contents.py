"""A `Result` as files, and back. docs/reference/run-folder.md describes them."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import genewire
from genewire.errors import InputError
from genewire.files import StrPath, load_arrays, save_arrays
from genewire.result import Result
from genewire.runfolder import plain

FORMAT_VERSION = 1
RECORD = "run.json"
ALWAYS_WRITTEN = (RECORD, "edges.tsv", "genes.tsv", "data.npz", "data.json")


def identity(input_hash: str, method: str, settings: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """What makes two runs the same run."""
    return plain.for_json({"input_hash": input_hash, "method": method, "settings": settings, "seed": seed})


def write_result(folder: Path, result: Result) -> None:
    """Write the files, and then the record that lists them, with all else that `folder` holds."""
    tables = {"edges": result.edges, "genes": result.genes, **result.tables}
    columns = {stem: plain.write_table(folder / f"{stem}.tsv", table) for stem, table in tables.items()}
    plain.write_dataset(folder / "data", result.data)
    if result.draws:
        save_arrays(folder / "draws.npz", result.draws)
    record = {
        "format_version": FORMAT_VERSION,
        "genewire_version": genewire.__version__,
        **identity(result.input_hash, result.method, result.settings, result.seed),
        "detected": result.data.detected,
        "notices": result.data.notices,
        "diagnostics": result.diagnostics,
        "warnings": result.warnings,
        "edges": _extent(result),
        "columns": columns,
        "files": {path.name: checksum(path) for path in sorted(folder.iterdir())},
    }
    plain.write_json(folder / RECORD, record)


def read_record(path: Path) -> dict[str, Any] | None:
    """None where the file is absent, or is not genewire's."""
    try:
        record = plain.read_json(path)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return None
    ours = isinstance(record, dict) and {"format_version", "genewire_version", "files"} <= record.keys()
    return record if ours else None


def is_run(folder: Path) -> bool:
    return read_record(folder / RECORD) is not None


def owns(path: Path) -> bool:
    """Whether a file is one of a finished run's own."""
    path = path.resolve()
    record = read_record(path.parent / RECORD)
    return record is not None and path.name in {RECORD, *record["files"]}


def read_result(run: StrPath) -> Result:
    folder = Path(run)
    record = read_record(folder / RECORD)
    if record is None:
        raise InputError(
            f"{folder} holds no finished run: it has no readable {RECORD}. Name the folder that "
            "`genewire infer -o` wrote; if that command was interrupted, repeat it."
        )
    if record["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{folder / RECORD} has format {record['format_version']}, "
            f"but this version reads format {FORMAT_VERSION}. Upgrade genewire."
        )
    try:
        return _result(folder, record)
    except (FileNotFoundError, BadZipFile, EOFError, ValueError, KeyError) as error:
        raise InputError(
            f"The run in {folder} is damaged ({type(error).__name__}: {error}). "
            "Restore its files, or infer it again with --force."
        ) from error


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _result(folder: Path, record: dict[str, Any]) -> Result:
    tables = {
        stem: plain.read_table(folder / f"{stem}.tsv", kinds) for stem, kinds in record["columns"].items()
    }
    return Result(
        data=plain.read_dataset(folder / "data"),
        edges=tables.pop("edges"),
        genes=tables.pop("genes"),
        tables=tables,
        draws=load_arrays(folder / "draws.npz") if "draws.npz" in record["files"] else {},
        warnings=tuple(record["warnings"]),
        **{name: record[name] for name in ("diagnostics", "method", "settings", "seed", "input_hash")},
    )


def _extent(result: Result) -> dict[str, Any]:
    """How many of the allowed pairs edges.tsv lists, and the probability or score at which it was cut."""
    allowed, edges = int(result.data.allowed().sum()), result.edges
    cut_at = (
        edges["probability" if "probability" in edges else "score"].min() if len(edges) < allowed else None
    )
    return {"allowed": allowed, "listed": len(edges), "cut_at": cut_at}
