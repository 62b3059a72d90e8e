"""Cells to numbers, however the numbers are spelled."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from csv import QUOTE_NONE
from io import BytesIO

import numpy as np
import pandas as pd

from genewire.errors import InputError

BLANK = frozenset({"", "na", "nan", "n/a", "#n/a", "<na>", "null"})  # missing, also among labels
MISSING = BLANK | {"-", "--", "\u2013", "\u2014", ".", "?", "nd", "n.d.", "n.a.", "undetermined", "no ct"}
GROUPING = "' \u00a0\u202f\u2019"
SPELLINGS = {
    name: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group}{GROUPING}]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for name, mark, group in (("point", ".", ","), ("comma", ",", "."))
}
TO_PLAIN = {
    "point": str.maketrans("", "", "," + GROUPING),
    "comma": str.maketrans(",", ".", "." + GROUPING),
}


def decimal_mark(cells: Iterable[str], source: str, separator: str) -> str:
    """`point` or `comma`, whichever more of the cells need. Beside `734`, `1.234` could have either."""
    cells = set(cells) - MISSING
    marked = [cell for cell in cells if "," in cell or "." in cell]
    point, comma = (set(filter(SPELLINGS[name].fullmatch, marked)) for name in SPELLINGS)
    if point != comma or not point:
        return "comma" if len(comma) > len(point) else "point"
    digits = max((len(cell) for cell in cells if cell.isdecimal()), default=0)
    has_commas = any("," in cell for cell in point)
    if digits > 3:  # thousands are not set off
        return "comma" if has_commas and separator != "," else "point"
    if (digits == 3 and separator == ",") or (digits < 3 and not has_commas):
        return "point"
    raise InputError(
        f"{source}: in '{min(point)}' the mark may set off decimals or thousands. "
        "Give the decimal mark with --decimal point or --decimal comma."
    )


def plain_numbers(lines: list[str], columns: list[int]) -> np.ndarray | None:
    """The fast way, for tab-separated lines with nothing but numbers in these columns."""
    with suppress(ValueError):
        return np.loadtxt(lines, np.int64, comments=None, delimiter="\t", usecols=columns, ndmin=2)
    with suppress(ValueError):
        if len(lines) < 300 or len(columns) < 20:
            return np.loadtxt(lines, comments=None, delimiter="\t", usecols=columns, ndmin=2)
        # pandas is slower to start, but parses fractions three times as fast
        text = BytesIO("\n".join(lines).encode())
        missing = {"na_values": ["", "NA", "NaN"], "keep_default_na": False}
        frame = pd.read_table(
            text, header=None, usecols=columns, quoting=QUOTE_NONE, low_memory=False, **missing
        )
        if len(frame) == len(lines) and all(kind.kind in "if" for kind in frame.dtypes):
            return (frame if list(frame) == columns else frame[columns]).to_numpy(float)
    return None


def to_numbers(cells: np.ndarray, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """The values (NaN where missing or a word), and which cells are words."""
    codes, distinct = pd.factorize(cells.ravel())
    parsed = [to_number(cell, decimal) for cell in distinct]
    is_word = np.array([value is None for value in parsed], bool)
    return np.array(parsed, float)[codes].reshape(cells.shape), is_word[codes].reshape(cells.shape)


def to_number(cell: str, decimal: str = "point") -> float | None:
    """NaN if the cell is missing, None if it is a word."""
    if decimal == "point" and "_" not in cell:
        try:
            return float(cell)
        except ValueError:
            pass
    cell = cell.strip().replace("\u2212", "-")
    if cell.lower() in MISSING:
        return np.nan
    try:
        return float(cell.translate(TO_PLAIN[decimal])) if SPELLINGS[decimal].fullmatch(cell) else None
    except ValueError:
        return None


def loose_number(cell: str) -> float | None:
    """As `to_number`, for a cell on its own, where either mark sets off decimals."""
    number = to_number(cell)
    return to_number(cell, "comma") if number is None or ("," in cell and "." not in cell) else number


def is_blank(cell: str) -> bool:
    return cell.lower() in BLANK


def as_text(value: object) -> str:
    """A cell of a worksheet or a DataFrame, as a text file would hold it."""
    if isinstance(value, str):
        return re.sub(r"[\t\r\n]", " ", value).strip()
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds() / 3600} h"
    return str(value)
