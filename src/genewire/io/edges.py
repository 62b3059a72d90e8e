"""Lists and matrices of edges: references, priors and other tools' results."""

from typing import Any

import numpy as np
import pandas as pd

from genewire.errors import InputError
from genewire.io.columns import spelled
from genewire.io.files import read_lines
from genewire.io.grid import FrameGrid, Grid, TextGrid, as_path
from genewire.io.numbers import is_blank, loose_number
from genewire.io.table import only_numbers, refuse_cells

SPELLINGS = {
    "regulator": "regulators?(gene|id|name)?|regulatorygene|tfs?|transcriptionfactor|source(gene|genesymbol)?"
    "|from|gene1|genea|node1|parent",
    "target": "targets?(gene|id|name|genesymbol)?|to|gene2|geneb|node2|child",
    "sign": "sign|mor|mode|regulation|direction",
    "status": "status|constraint|rule",
    "kind": "kind|type|interaction|effecttype",
    "score": "score|weight|edgeweight|importance|confidence|strength|value",
}
MEASURES = [
    "probability",
    "sign_probability",
    "effect",
    "mc_error",
    "q_value",
    "link_probability",
    "link_q_value",
]
SIGNS = {
    **dict.fromkeys(["+", "1", "+1", "1.0", "activation", "activates", "activator", "positive", "up"], "+"),
    **dict.fromkeys(
        ["-", "\u2212", "-1", "-1.0", "repression", "represses", "repressor", "negative", "down"], "-"
    ),
    **dict.fromkeys(["inhibition", "inhibits"], "-"),
    **dict.fromkeys(["", "0", "0.0", "?", "+-", "+/-", "dual", "unknown", "na", "nan"], ""),
}
STATUSES = {
    **dict.fromkeys(["required", "require", "whitelist"], "required"),
    **dict.fromkeys(["forbidden", "forbid", "blacklist"], "forbidden"),
}


def read_edges(source: Any) -> pd.DataFrame:
    """Edges from a file or a DataFrame, in their order and with any repeats.

    The columns are `regulator` and `target`, then whichever are present of `sign` (`+`, `-` or empty),
    `score` (a weight's size; its sign goes to `sign`), `status` (`required`, `forbidden` or empty) and the
    numeric columns of edges.tsv. The zeros of a matrix, or of DREAM's 0/1 column, are not edges;
    `attrs["genes"]` names the genes of those too. A matrix has targets in rows, unless its corner says
    `regulator`.
    """
    if isinstance(source, pd.DataFrame):
        grid: Grid = FrameGrid(source, "the table of edges")
    else:
        lines = read_lines(as_path(source, "table of edges"))
        grid = TextGrid(lines)
        if not (_has_ends(grid.header) or _is_matrix(grid) or _names_third_column(grid.header)):
            grid = TextGrid(lines, headed=False)
    if len(grid.header) < 2:
        raise InputError(f"{grid.source}: edges need two columns, regulator and target, but there is one.")
    if _has_ends(grid.header):
        return _from_list(grid, _named(grid.header))
    if _names_third_column(grid.header):
        return _from_list(grid, _named(grid.header) | {"regulator": 0, "target": 1})
    if any(grid.header) and _is_matrix(grid):
        return _from_matrix(grid)
    if len(grid.header) > 3:
        raise InputError(
            f"{grid.source}: name the columns in a first line: regulator, target, and any others."
        )
    return _from_list(
        grid, dict(zip(["regulator", "target", "score"], range(len(grid.header)), strict=False))
    )


def _has_ends(titles: list[str]) -> bool:
    return all(spelled(SPELLINGS[end], titles) for end in ("regulator", "target"))


def _names_third_column(titles: list[str]) -> bool:
    return bool(_named(titles[2:]).keys() - {"regulator", "target", "required", "forbidden"})


def _is_matrix(grid: Grid) -> bool:
    """Numbers where a list has its targets, below a name or beside an empty corner."""
    if len(grid.header) < 2 or not len(grid) or _names_third_column(grid.header):
        return False
    numbers = [loose_number(cell) is not None for cell in grid.glimpse([1])[:, 0]]
    return 2 * sum(numbers) > len(numbers) and (not grid.header[0] or loose_number(grid.header[1]) is None)


def _named(titles: list[str]) -> dict[str, int]:
    patterns = SPELLINGS | {name: name.replace("_", "") for name in [*MEASURES, "required", "forbidden"]}
    return {
        name: titles.index(found[0])
        for name, pattern in patterns.items()
        if (found := spelled(pattern, titles))
    }


def _from_list(grid: Grid, columns: dict[str, int]) -> pd.DataFrame:
    rows = np.arange(len(grid))
    ends = [columns["regulator"], columns["target"]]
    names = grid.text(ends)
    for row in np.flatnonzero((names == "").any(1))[:1]:
        raise InputError(f"{grid.place(row)}: an edge needs a regulator and a target. Complete or remove it.")
    edges = pd.DataFrame(names, columns=["regulator", "target"], dtype=object)
    for name in (
        name for name in ("sign", "kind", "status", "score", "required", "forbidden") if name in columns
    ):
        _add_column(edges, grid, name, columns[name])
    for measure in (name for name in MEASURES if name in columns):
        edges[measure] = only_numbers(grid, [columns[measure]], rows, "auto")[:, 0]
    is_dream = (
        "score" in edges and not grid.header[columns["score"]] and edges["score"].dropna().isin([0, 1]).all()
    )
    if is_dream and "status" not in edges and "sign" not in edges:
        refuse_cells(
            grid, edges[["score"]].isna().to_numpy(), [2], rows, "is neither 1 (an edge) nor 0 (none)"
        )
        edges = edges[edges["score"] == 1].drop(columns="score").reset_index(drop=True)
    edges.attrs["genes"] = tuple(pd.unique(names.ravel()))
    return edges


def _add_column(edges: pd.DataFrame, grid: Grid, name: str, column: int) -> None:
    """One column may mix weights, signs and the words required and forbidden."""
    cells = pd.Series(grid.column(column), dtype=object).str.lower()
    if name in ("required", "forbidden"):
        cells = cells.isin(["1", "1.0", "true", "yes", "x", name]).map({True: name, False: ""})
    is_status, is_sign = cells.isin(list(STATUSES)), cells.isin(list(SIGNS))
    if is_status.any():
        edges["status"] = cells.map(STATUSES).where(is_status, edges.get("status", ""))
    if name == "score":
        is_sign &= ~cells.str.contains(r"\d")
        if len(rows := np.flatnonzero(~is_status & ~is_sign)):
            edges["score"] = np.nan
            edges.loc[rows, "score"] = only_numbers(grid, [column], rows, "auto")[:, 0]
            _split_sign(edges)
    elif name in ("sign", "status") or (name == "kind" and is_status.any()):
        odd = ~is_status & ~is_sign & ~cells.map(is_blank)
        cause = "is not +, - or empty" if name == "sign" else "is not required, forbidden or empty"
        refuse_cells(grid, odd.to_numpy()[:, None], [column], range(len(grid)), cause)
    signs = cells.map(SIGNS).where(is_sign & ((name == "sign") | ~cells.str.contains(r"\d")), "")
    if name == "sign" or (signs != "").any():
        edges["sign"] = signs.where(signs != "", edges.get("sign", ""))


def _split_sign(edges: pd.DataFrame) -> None:
    """Weights carry signs only if some are negative."""
    if (edges["score"] < 0).any():
        if "sign" not in edges:
            edges["sign"] = np.select([edges["score"] > 0, edges["score"] < 0], ["+", "-"], "")
        edges["score"] = edges["score"].abs()


def _from_matrix(grid: Grid) -> pd.DataFrame:
    weights = only_numbers(grid, range(1, len(grid.header)), np.arange(len(grid)), "auto")
    if grid.header[0] and set(grid.column(0)) <= {"0", "1", "-1", "0.0", "1.0"}:
        raise InputError(
            f"{grid.source}: the rows of this matrix have no names. Add a first column of targets."
        )
    targets, regulators = np.array(grid.column(0), object), np.array(grid.header[1:], object)
    if spelled(f"({SPELLINGS['regulator']}).*", grid.header[:1]):
        weights, targets, regulators = weights.T, regulators, targets
    rows, columns = np.nonzero(np.nan_to_num(weights))
    edges = pd.DataFrame(
        {"regulator": regulators[columns], "target": targets[rows], "score": weights[rows, columns]}
    )
    _split_sign(edges)
    edges = edges.drop(columns="score") if (edges["score"] == 1).all() else edges
    edges.attrs.update(genes=tuple(dict.fromkeys([*regulators, *targets])), matrix=True)
    return edges
