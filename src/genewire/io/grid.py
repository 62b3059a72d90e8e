"""`Grid`: a header and rows of cells, whatever held them, with the place of each for messages."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewire.errors import InputError, some
from genewire.io import limits
from genewire.io.files import PARQUET, Lines, read_lines, signature, typical
from genewire.io.names import repeated
from genewire.io.numbers import as_text, decimal_mark, loose_number, to_numbers

Positions = Sequence[int] | np.ndarray
BLOCK = 500_000  # cells parsed at a time
NARROW = 12  # columns
GLIMPSE = 20_000  # cells that decisions about a whole table look at
FOOTER = re.compile(r"(?i)# |```|(grand )?(totals?|sum|mean|average):?(\t|$)|[^\t]*\S \S[^\t]*\t*$")


class Grid(ABC):
    source: str
    header: list[str]
    lines: np.ndarray  # the number by which the user finds each row
    separator = "\t"
    skipped: Sequence[str] = ()  # titles and footers
    row_word = "line"

    def __len__(self) -> int:
        return len(self.lines)

    @abstractmethod
    def text(self, columns: Positions, rows: Positions | None = None) -> np.ndarray:
        """(rows, columns) of str."""

    def numbers(self, columns: Positions, rows: Positions, decimal: str, out: np.ndarray) -> np.ndarray:
        """Fill `out`, which is (rows, columns), and return which of its cells are words."""
        is_word = np.zeros(out.shape, bool)
        step = max(1, BLOCK // max(len(columns), 1))
        for start in range(0, len(rows) if len(columns) else 0, step):
            block = slice(start, start + step)
            out[block], words = to_numbers(*self._joined(columns, rows[block]), decimal)
            if words.any():
                is_word[block] = words
        return is_word

    def _joined(self, columns: Positions, rows: Positions) -> tuple[list[str], list[int]]:
        """The rows as lines, and where the columns are in them."""
        lines = ["\t".join(["row", *cells]) for cells in self.text(columns, rows).tolist()]
        return lines, list(range(1, len(columns) + 1))

    def column(self, position: int) -> list[str]:
        return self.text([position])[:, 0].tolist()

    def glimpse(self, columns: Positions) -> np.ndarray:
        """The text of a few rows from all over the table."""
        most = max(8, GLIMPSE // max(len(columns), 1))
        return self.text(columns, np.unique(np.linspace(0, len(self) - 1, min(most, len(self))).astype(int)))

    def place(self, row: int | np.integer) -> str:
        return f"{self.source}, {self.row_word} {self.lines[row]}"

    def frame(self, columns: Positions) -> pd.DataFrame:
        """Some columns as text, indexed by place."""
        if twice := repeated(self.header[j] for j in columns):
            raise InputError(f"{self.source}: the columns {some(twice)} occur twice. Keep one of each.")
        places = [self.place(row) for row in range(len(self))]
        return pd.DataFrame(self.text(columns), places, [self.header[j] for j in columns], dtype=object)

    def decimal(self, columns: Positions, given: str = "auto") -> str:
        if given != "auto":
            return given
        return decimal_mark(self.glimpse(columns).ravel(), self.source, self.separator)


class TextGrid(Grid):
    """The table in some lines: without the titles above it, notes below it and empty rows within."""

    def __init__(self, lines: Lines, start: int = 0, stop: int | None = None, *, headed: bool = True) -> None:
        self.source, self.separator, texts = lines.source, lines.separator, lines.texts
        kept = [n for n in range(len(texts))[start:stop] if texts[n] and not texts[n].isspace()]
        if not kept:
            raise InputError(f"{self.source}: the file is empty. Check that it was written completely.")
        while all(texts[n].startswith("\t") for n in kept):  # an empty margin
            texts = [text[1:] for text in texts]
        widths = Counter(_filled(texts[n]) for n in typical(kept) if not texts[n].startswith("#"))
        width = max(widths, key=lambda filled: (widths[filled], filled), default=1)
        first = next((k for k, n in enumerate(kept) if not _is_title(texts[n : n + 2], width, headed)), 0)
        last = len(kept)
        while width > 1 and last > first + 2 and FOOTER.match(texts[kept[last - 1]]):
            last -= 1
        self.skipped = [texts[n].strip() for n in kept[:first] + kept[last:]]
        top = texts[kept[first]] if headed else None
        body = [n for n in kept[first + headed : last] if texts[n] != top and not _is_comment(texts[n])]
        self.lines = np.array(body, int) + 1
        self.rows = [texts[n] for n in body]
        self.widths = np.array([row.count("\t") + 1 for row in self.rows], int)
        limits.refuse_past(limits.MOST_VALUES, int(self.widths.sum()), "values", self.source)
        limits.refuse_past(limits.MOST_GENES, top.count("\t") if top else 0, "columns", self.source)
        bare = (row.rstrip().count("\t") + 1 for row in self.rows)
        self.header = [""] * max(bare, default=0) if top is None else self._header(top)

    def _header(self, line: str) -> list[str]:
        header = [cell.strip() for cell in line.lstrip("#").split("\t")]
        named = line.rstrip().count("\t") + 1
        used = [self.rows[row].rstrip().count("\t") + 1 for row in np.flatnonzero(self.widths > named)]
        if 2 * used.count(named + 1) <= len(self.rows) or not header[0]:
            return self._within(header[:named])
        first = self.column(0)  # R leaves the corner out; a spreadsheet then adds an empty title at the end
        are_names = not repeated(first) and all(
            cell.isdecimal() or loose_number(cell) is None for cell in first
        )
        return self._within(
            ["", *header[:named]] if len(header) == named or are_names else header[: named + 1]
        )

    def _within(self, header: list[str]) -> list[str]:
        for row in np.flatnonzero(self.widths > len(header)):
            if (width := self.rows[row].rstrip().count("\t") + 1) > len(header):
                raise InputError(
                    f"{self.place(row)}: it has {width} cells, but the header names {len(header)}. "
                    "Name every column, and put quotes around cells that hold the separator."
                )
        return header

    def text(self, columns: Positions, rows: Positions | None = None) -> np.ndarray:
        if rows is None and self._cells is not None:
            return np.asarray(np.frompyfunc(str.strip, 1, 1)(self._cells[:, list(columns)]))
        lines = self.rows if rows is None else [self.rows[row] for row in rows]
        wanted = [int(column) for column in columns]
        reach = max(wanted, default=0) + 1
        split = (line.split("\t", reach) for line in lines)
        padded = (cells if len(cells) >= reach else cells + [""] * reach for cells in split)
        flat = [cells[column].strip() for cells in padded for column in wanted]
        return np.array(flat, object).reshape(len(lines), len(wanted))

    @cached_property
    def _cells(self) -> np.ndarray | None:
        """A narrow, even table is cut up once."""
        if not len(self) or np.ptp(self.widths) or not len(self.header) <= self.widths[0] <= NARROW:
            return None
        return np.array("\t".join(self.rows).split("\t"), object).reshape(len(self), -1)

    def column(self, position: int) -> list[str]:
        if position == 0:
            return [row.partition("\t")[0].strip() for row in self.rows]
        return super().column(position)

    def numbers(self, columns: Positions, rows: Positions, decimal: str, out: np.ndarray) -> np.ndarray:
        if len(short := np.asarray(rows)[self.widths[rows] <= max(columns)]):
            raise InputError(
                f"{self.place(short[0])}: it has {self.widths[short[0]]} cells, but the header has "
                f"{len(self.header)}. Check that the file is complete, and write NA for a missing value."
            )
        return super().numbers(columns, rows, decimal, out)

    def _joined(self, columns: Positions, rows: Positions) -> tuple[list[str], list[int]]:
        return [self.rows[row] for row in rows], list(map(int, columns))


class FrameGrid(Grid):
    """A DataFrame. An index of labels is its first column."""

    row_word = "row"

    def __init__(self, frame: pd.DataFrame, source: str, *, numbered_index: bool = False) -> None:
        self.source, self.lines = source, np.arange(len(frame)) + 1
        if frame.columns.nlevels > 1:
            raise InputError(
                f"{source}: its columns have {frame.columns.nlevels} rows of names. Keep one, or, if they "
                "describe samples, transpose it."
            )
        names = [as_text(name) for name in frame.index.names]
        if any(names) or numbered_index or not pd.api.types.is_integer_dtype(frame.index):
            labels = frame[[]].reset_index(names=names, allow_duplicates=True)
            frame = pd.concat([labels, frame.reset_index(drop=True)], axis=1)
        self.header = [as_text(name) for name in frame.columns]
        self.cells = frame
        self.is_numeric = np.array([kind.kind in "iuf" for kind in frame.dtypes], bool)

    def text(self, columns: Positions, rows: Positions | None = None) -> np.ndarray:
        cells = self.cells if rows is None else self.cells.iloc[list(rows)]
        return np.frompyfunc(as_text, 1, 1)(cells.iloc[:, list(columns)].to_numpy(object))

    def numbers(self, columns: Positions, rows: Positions, decimal: str, out: np.ndarray) -> np.ndarray:
        numeric, chosen = self.is_numeric[columns], np.asarray(columns)
        is_word, others = np.zeros(out.shape, bool), np.empty((len(rows), (~numeric).sum()))
        out[:, numeric] = self.cells.iloc[rows, chosen[numeric]].to_numpy(float, na_value=np.nan)
        is_word[:, ~numeric] = super().numbers(chosen[~numeric], rows, decimal, others)
        out[:, ~numeric] = others
        return is_word

    def decimal(self, columns: Positions, given: str = "auto") -> str:
        return super().decimal([column for column in columns if not self.is_numeric[column]], given)


def open_cells(source: Any, what: str, worksheet: str | None = None) -> Lines | Grid:
    """The lines of a text file or a worksheet; or a DataFrame, or a Parquet file of one."""
    if isinstance(source, pd.DataFrame):
        return FrameGrid(source, f"the {what}")
    path = as_path(source, what)
    if not signature(path).startswith(PARQUET):
        return read_lines(path, worksheet)
    try:
        frame = pd.read_parquet(path)
    except ImportError:
        raise InputError(f"{path}: reading Parquet needs pyarrow. Run: pip install pyarrow") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot read it as Parquet ({error}). Download it again.") from None
    return FrameGrid(frame, str(path))


def open_grid(source: Any, what: str, worksheet: str | None = None) -> Grid:
    cells = open_cells(source, what, worksheet)
    return TextGrid(cells) if isinstance(cells, Lines) else cells


def as_path(source: Any, what: str) -> Path:
    try:
        return Path(source).expanduser()
    except TypeError, RuntimeError:
        raise InputError(f"The {what} must be a path or a DataFrame, not {type(source).__name__}.") from None


def _filled(line: str) -> int:
    return sum(map(bool, map(str.strip, line.split("\t"))))


def _is_comment(line: str) -> bool:
    return line.startswith("#") and "\t" not in line.rstrip()


def _is_title(lines: list[str], width: int, headed: bool) -> bool:
    """Of the first of two lines. Of several comments, only the last can be the header."""
    line, filled = lines[0], _filled(lines[0])
    if line.startswith("#"):
        return not headed or lines[-1].startswith("#") or filled < width - 1 or filled == 1
    return (filled == 1 < width and not line.startswith("\t")) or (2 * filled <= width and filled < width - 1)
