"""A text file or a worksheet as numbered lines of tab-separated cells."""

import bz2
import csv
import gzip
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from genewire.errors import InputError
from genewire.io import limits

PACKINGS = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
HDF5 = b"\x89HDF"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
LONGEST_CELL = 50  # lines


@dataclass(frozen=True)
class Lines:
    source: str
    texts: list[str]  # cells joined by tabs, without quotes; line n of the file is texts[n - 1]
    separator: str = "\t"  # that the file itself used


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"{path}: cannot read the file: {cause}. Check the path and the file.") from None


def signature(path: Path) -> bytes:
    """The first bytes, which tell a file's format better than its name. A pipe keeps them."""
    with readable(path):
        if path.is_fifo():
            return b""
        with path.open("rb") as file:
            return file.read(8)


def read_lines(path: Path, worksheet: str | None = None, *, spaces_separate: bool = True) -> Lines:
    if signature(path).startswith(WORKBOOKS):
        from genewire.io.excel import read_worksheet

        return Lines(*read_worksheet(path, worksheet))
    text = _read_text(path)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    limits.refuse_past(limits.MOST_LINES, text.count("\n"), "lines", path)
    lines = text.split("\n")
    separator = _separator(lines, spaces_separate)
    return Lines(str(path), list(_with_tabs(lines, separator, path)), separator)


def _read_text(path: Path) -> str:
    start = signature(path)
    packing = next((module for magic, module in PACKINGS.items() if start.startswith(magic)), None)
    with readable(path), packing.open(path) if packing else path.open("rb") as file:
        size = path.stat().st_size
        limits.refuse_past(limits.MOST_BYTES, size, "bytes", path)
        most = limits.most_unpacked(size) if packing else limits.MOST_BYTES
        raw = file.read(most + 1)
    limits.refuse_past(most, len(raw), "bytes that a file of its size may unpack to", path)
    # Tables are not prose: with next to no text to judge, the first encoding that fits all bytes wins.
    decoded = from_bytes(raw, steps=1, chunk_size=1, cp_isolation=ENCODINGS).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(f"{path}: this is not a text table, workbook or h5ad file. Save it as UTF-8 CSV.")
    return text


def _separator(lines: list[str], spaces_separate: bool) -> str:
    """The character that cuts most of the first lines into equally many cells."""
    head = [re.sub(r'"[^"]*"', "q", line[:20_000]) for line in lines[:200] if line.strip()]
    head = [line for line in head if not line.startswith("#")][:50] or head

    def is_common(mark: str) -> bool:
        return 2 * sum(mark in line for line in head) >= len(head) > 0

    def evenness(mark: str) -> int:
        return max(Counter(line.count(mark) for line in head if mark in line).values())

    if is_common("\t"):
        return "\t"
    if marks := [mark for mark in ";,|" if is_common(mark)]:
        return max(marks, key=evenness)
    return " " if spaces_separate and is_common(" ") else "\t"


def _with_tabs(lines: list[str], separator: str, path: Path) -> Iterator[str]:
    taken = 0  # lines that belong to a quoted cell above
    for number, line in enumerate(lines):
        if taken:
            taken -= 1
            yield ""
        elif '"' not in line or line.startswith("#"):
            yield _swap(line.strip() if separator == " " else line, separator)
        else:
            for taken in range(LONGEST_CELL):
                if (cells := _unquote(" ".join(lines[number : number + taken + 1]), separator)) is not None:
                    yield cells
                    break
            else:
                raise InputError(f"{path}, line {number + 1}: a quotation mark is never closed. Remove it.")


def _swap(text: str, separator: str) -> str:
    if separator == " ":
        return re.sub(r"\s+", "\t", text)
    return text if separator == "\t" else text.replace("\t", " ").replace(separator, "\t")


def _unquote(line: str, separator: str) -> str | None:
    """None if a quoted cell goes on. What follows the last quoted cell needs no parser."""
    line = line.strip() if separator == " " else line
    end = line.find(separator, line.rfind('"'))
    quoted, rest = (line, "") if end < 0 else (line[:end], line[end:])
    try:
        rows = list(csv.reader([quoted, ""], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return None
    if len(rows) == 1:
        return None
    return "\t".join(cell.replace("\t", " ") for cell in rows[0]) + _swap(rest, separator)
