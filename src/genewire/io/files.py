"""A text file or a worksheet as numbered lines of tab-separated cells."""

import bz2
import csv
import gzip
import lzma
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

from charset_normalizer import from_bytes

from genewire.errors import InputError
from genewire.io import limits

PACKINGS = {b"\x1f\x8b": gzip, b"BZh[1-9]": bz2, b"\xfd7zXZ": lzma}
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
HDF5 = b"\x89HDF"
PARQUET = b"PAR1"
OTHER_FORMATS = {
    rb".{257}ustar": "a tar archive. Unpack it, and give the folder",
    rb"(RD[AX]\d\n)?X\n\0": "a file of R's own. Save its table with write.csv",
    rb"BAM\x01": "a file of aligned reads. Count them first, for instance with featureCounts",
    b"": "not a text table, workbook or h5ad file. Save it as UTF-8 CSV",
}
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
LONGEST_CELL = 50  # lines
SEPARATORS = "\t;,| "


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


def read_lines(path: Path, worksheet: str | None = None, *, separators: str = SEPARATORS) -> Lines:
    if signature(path).startswith(WORKBOOKS):
        from genewire.io.excel import read_worksheet

        return Lines(*read_worksheet(path, worksheet))
    text = _read_text(path)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n", limits.MOST_LINES)
    limits.refuse_past(limits.MOST_LINES, len(lines), "lines", path)
    separator = _separator(lines, separators)
    del text
    for number, line in enumerate(_with_tabs(lines, separator, path)):  # in place, to hold the file only once
        lines[number] = line
    return Lines(str(path), lines, separator)


def _read_text(path: Path) -> str:
    start = signature(path)
    packing = next((module for magic, module in PACKINGS.items() if re.match(magic, start)), None)
    with readable(path), packing.open(path) if packing else path.open("rb") as file:
        size = path.stat().st_size
        limits.refuse_past(limits.MOST_BYTES, size, "bytes", path)
        most = limits.most_unpacked(size) if packing else limits.MOST_BYTES
        raw = file.read(most + 1)
    limits.refuse_past(most, len(raw), "bytes that a file of its size may unpack to", path)
    # Tables are not prose: with next to no text to judge, the first encoding that fits all bytes wins.
    decoded = from_bytes(raw, steps=1, chunk_size=1, cp_isolation=ENCODINGS).best()
    if decoded is None or "\0" in (text := str(decoded)):
        known = (cause for magic, cause in OTHER_FORMATS.items() if re.match(magic, raw[:300], re.DOTALL))
        raise InputError(f"{path}: this is {next(known)}.")
    return text


def typical[T](lines: Sequence[T]) -> Sequence[T]:
    """A few from the latter half, which lies below any preamble."""
    return lines if len(lines) <= 20 else lines[len(lines) // 2 :][:40]


def _separator(lines: list[str], separators: str) -> str:
    """Of the marks that many lines hold, a tab always separates, and a space only if nothing else does."""
    filled = [line for line in lines if line and line[0] != "#" and not line.isspace()]
    head = [re.sub('"[^"]*"', "q", line) for line in typical(filled)]
    marks = [mark for mark in separators if sum(mark in line for line in head) >= 0.4 * len(head)] or ["\t"]
    if marks[0] == "\t" or len(rivals := [mark for mark in marks if mark != " "]) < 2:
        return marks[0]
    from clevercsv import Detector

    middles = "\n".join(line[max(0, len(line) // 2 - 300) :][:600] for line in head)
    dialect = Detector().detect(middles, rivals, method="consistency")
    return (dialect and dialect.delimiter) or marks[0]


def _with_tabs(lines: list[str], separator: str, path: Path) -> Iterator[str]:
    """A cell of several lines is followed by empty ones, so that lines keep their numbers."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        line = " ".join(line.split()) if separator == " " else line
        if '"' not in line or line[0] == "#":
            yield _swap(line, separator)
            continue
        last = line.rfind('"')
        end = -1 if line.count('"', 0, last + 1) % 2 else line.find(separator, last)
        quoted, rest = (line, "") if end < 0 else (line[:end], line[end:])  # the rest needs no parser
        below = (" " + text for _, text in numbered)
        reader = csv.reader(chain([quoted], below, repeat(" ")), delimiter=separator, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error:  # a cell outgrew the parser's limit
            cells = []
        if not cells or reader.line_num > LONGEST_CELL:
            raise InputError(f"{path}, line {number}: a quotation mark is never closed. Remove it.")
        if (joined := "\t".join(cells)).count("\t") >= len(cells):
            joined = "\t".join(cell.replace("\t", " ") for cell in cells)
        yield joined + _swap(rest, separator)
        yield from [""] * (reader.line_num - 1)


def _swap(text: str, separator: str) -> str:
    return text if separator == "\t" else text.replace("\t", " ").replace(separator, "\t")
