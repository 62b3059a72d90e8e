"""A `Result` as files, and back. docs/reference/run-folder.md describes them."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from zipfile import BadZipFile

import numpy as np

import genewire
from genewire import methods
from genewire.dataset import Dataset
from genewire.edges import KINDS
from genewire.errors import InputError, some
from genewire.files import RECORD, StrPath, checksum, flush_to_disk, load_arrays, read_record, save_arrays
from genewire.result import Result
from genewire.runfolder import plain
from genewire.runfolder.migrations import MIGRATIONS
from genewire.running import Runner

Page = Callable[[Result, Path], None]  # writes one further file, such as a report

FORMAT_VERSION = 2
ALWAYS_WRITTEN = (RECORD, "edges.tsv", "genes.tsv", "samples.tsv", "data.npz", "data.json")
_OWN_TABLES = ("edges", "genes", "samples", "cells")  # and not a method's
_OPENING = b'{\n  "format_version"'  # of every record


def identity(input_hash: str, method: str, settings: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """What makes two runs the same run."""
    return plain.for_json({"input_hash": input_hash, "method": method, "settings": settings, "seed": seed})


def write_result(folder: Path, result: Result, pages: Mapping[str, Page], runner: Runner) -> None:
    """Write the files through to the disk, and then the record that lists them."""
    tables = {
        "edges": result.edges.table,
        "genes": result.genes,
        "samples": result.data.samples,
        **({} if result.data.about_cells is None else {"cells": result.data.about_cells}),
        **result.tables,
    }
    columns = {stem: plain.kinds_of(table) for stem, table in tables.items()}
    arrays, described = plain.dataset_parts(result.data)
    writers: dict[str, Callable[[Path], None]] = {
        **{name: partial(write, result) for name, write in pages.items()},
        **{
            f"{stem}.tsv": partial(plain.write_table, table=tables[stem], kinds=columns[stem])
            for stem in tables
        },
        "data.npz": partial(save_arrays, arrays=arrays),
        "data.json": partial(plain.write_json, value=described),
        **({"draws.npz": partial(save_arrays, arrays=result.draws)} if result.draws else {}),
    }
    saving = [partial(_written, folder / name, write) for name, write in writers.items()]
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
        "files": dict(sorted(zip(writers, runner.side_by_side(saving), strict=True))),
    }
    _written(folder / RECORD, partial(plain.write_json, value=record))


def _written(path: Path, write: Callable[[Path], None]) -> str:
    write(path)
    flush_to_disk(path)
    return checksum(path)


def is_run(folder: Path) -> bool:
    return read_record(folder / RECORD) is not None


def has_cut_record(folder: Path) -> bool:
    """Whether the folder holds a run whose record was cut short."""
    if is_run(folder) or not ((folder / RECORD).is_file() and (folder / "data.npz").is_file()):
        return False
    return _OPENING.startswith((folder / RECORD).read_bytes().replace(b"\r", b"")[: len(_OPENING)])


def changed_files(folder: Path, files: Mapping[str, str]) -> list[str]:
    """Those of a record's files that are there, but not as they were written."""
    return [
        name for name, sha in files.items() if (folder / name).is_file() and checksum(folder / name) != sha
    ]


def damaged(folder: Path, cause: str) -> InputError:
    return InputError(
        f"The run in {folder} is damaged: {cause}. Restore its files, or infer it again with --force."
    )


def read_result(run: StrPath) -> Result:
    folder = Path(run)
    if has_cut_record(folder):
        raise damaged(folder, f"{RECORD} is cut short")
    if (record := read_record(folder / RECORD)) is None:
        raise InputError(
            f"{folder} holds no finished run: it has no readable {RECORD}. Name the folder that "
            "`genewire infer -o` wrote; if that command was interrupted, repeat it."
        )
    if record["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{folder / RECORD} has format {record['format_version']}, "
            f"but this version reads formats up to {FORMAT_VERSION}. Upgrade genewire."
        )
    needed = {name: sha for name, sha in record["files"].items() if not name.endswith(".html")}
    if missing := [name for name in needed if not (folder / name).is_file()]:
        raise damaged(folder, f"it lacks {some(missing)}")
    if changed := changed_files(folder, needed):
        raise damaged(folder, f"{some(changed)} was cut, edited or taken from another run")
    try:
        return _result(folder, record)
    except (BadZipFile, EOFError, ValueError, KeyError) as error:
        raise damaged(folder, f"{type(error).__name__}: {error}") from error


def _result(folder: Path, record: dict[str, Any]) -> Result:
    tables = {
        stem: plain.read_table(folder / f"{stem}.tsv", kinds) for stem, kinds in record["columns"].items()
    }
    fields = plain.read_fields(folder / "data")
    method, versions = methods.named(record["method"]), range(record["format_version"], FORMAT_VERSION)
    for version in versions:
        fields = MIGRATIONS[version](fields)
    result = Result(
        data=Dataset(**fields),
        edges=KINDS[method.edges].from_tables(tables),
        genes=tables["genes"],
        tables={stem: table for stem, table in tables.items() if stem not in _OWN_TABLES},
        draws=load_arrays(folder / "draws.npz") if "draws.npz" in record["files"] else {},
        warnings=tuple(record["warnings"]),
        **{name: record[name] for name in ("diagnostics", "method", "settings", "seed", "input_hash")},
    )
    for version in filter(method.migrations.__contains__, versions):
        result = resolve_name(method.migrations[version])(result)
    return result


def _extent(result: Result) -> dict[str, Any]:
    """How many of the allowed pairs edges.tsv lists, and the probability or score at which it was cut."""
    listed = len(result.edges)
    allowed = np.count_nonzero(result.data.allowed()) if methods.named(result.method).needs.pairs else 0
    return {"allowed": allowed, "listed": listed, "cut_at": result.edges.cut_at if listed < allowed else None}
