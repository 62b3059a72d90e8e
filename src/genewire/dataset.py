"""`Dataset`: the checked, canonically ordered input of every method."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from genewire.errors import InputError, some


class Perturbation(IntEnum):
    """How a gene was set from outside in a sample. The names, in lower case, are the table's columns."""

    NONE = 0
    KNOCKOUT = 1
    KNOCKDOWN = 2
    OVEREXPRESSION = 3
    INTERVENTION = 4


DESIGN_DEFAULTS = {"sample": "", "series": "", "time": np.nan, "replicate": "", "stimulus": "", "batch": ""}


def no_prior() -> pd.DataFrame:
    return pd.DataFrame({"regulator": [], "target": [], "log_odds": [], "sign": []})


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Expression values with their design. Make one with `genewire.read`, or from arrays with `build`.

    Genes are sorted by name, and samples by series, time and content, so that the order in a file never
    reaches a method.
    """

    values: np.ndarray  # (samples, genes); NaN where missing; a discrete gene holds indices into its levels
    genes: tuple[str, ...]
    design: pd.DataFrame  # a row per sample, with the columns of DESIGN_DEFAULTS; no time: a steady state
    perturbed: np.ndarray  # (samples, genes) of Perturbation
    is_regulator: np.ndarray  # (genes,) may regulate; true of every input
    is_input: np.ndarray  # (genes,) a measured driver, never a target
    scale: Literal["linear", "log2"] = "linear"  # of `values`; counts arrive normalised, as log2
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of each discrete gene
    # regulator, target, log_odds (a shift of the prior; +inf required, -inf forbidden), sign (-1, 0, 1)
    prior: pd.DataFrame = field(default_factory=no_prior)
    left_out: Mapping[str, str] = field(default_factory=dict)  # genes that are not in `genes`, and why
    detected: Mapping[str, Any] = field(default_factory=dict)  # what the reader decided, fit for JSON
    notices: tuple[str, ...] = ()  # what the user should hear about the reading

    def __post_init__(self) -> None:
        shape = (len(self.design), len(self.genes))
        if self.values.shape != shape or self.perturbed.shape != shape:
            raise InputError(f"The values must be samples x genes, {shape}, not {self.values.shape}.")
        if repeated := self.index[self.index.duplicated()].unique().tolist():
            raise InputError(f"Gene names must be unique, but these repeat: {some(repeated)}.")
        if np.isinf(self.values).any():
            raise InputError("The values must be finite or missing, but some are infinite.")

    @classmethod
    def build(
        cls,
        values: pd.DataFrame,
        design: pd.DataFrame | None = None,
        *,
        perturbed: np.ndarray | None = None,
        is_regulator: np.ndarray | None = None,
        is_input: np.ndarray | None = None,
        **fields: Any,
    ) -> Self:
        """Fill in defaults and sort. `values` has samples in rows; the other arrays follow its order."""
        names = [str(name) for name in values.columns]
        columns = sorted(range(len(names)), key=names.__getitem__)
        matrix = np.take(values.to_numpy(), columns, axis=1).astype(float)
        marks = np.zeros(matrix.shape, np.int8) if perturbed is None else np.take(perturbed, columns, axis=1)
        inputs = np.zeros(len(names), bool) if is_input is None else is_input[columns]
        regulators = np.ones(len(names), bool) if is_regulator is None else is_regulator[columns] | inputs

        design = (pd.DataFrame(index=values.index) if design is None else design).reset_index(drop=True)
        design = design.assign(
            **{name: blank for name, blank in DESIGN_DEFAULTS.items() if name not in design}
        )
        design = design[list(DESIGN_DEFAULTS)].astype({name: type(v) for name, v in DESIGN_DEFAULTS.items()})
        content = [_digest(row, mark) for row, mark in zip(matrix, marks, strict=True)]
        rows = design.assign(content=content).sort_values(["series", "time", "stimulus", "content"]).index
        return cls(
            np.ascontiguousarray(matrix[rows]),
            tuple(names[column] for column in columns),
            design.loc[rows].reset_index(drop=True),
            np.ascontiguousarray(marks[rows], np.int8),
            regulators,
            inputs,
            **fields,
        )

    @cached_property
    def index(self) -> pd.Index:
        """The genes, for looking positions up by name."""
        return pd.Index(self.genes)

    @property
    def regulators(self) -> np.ndarray:
        """Positions of the genes that may regulate."""
        return np.flatnonzero(self.is_regulator)

    @property
    def targets(self) -> np.ndarray:
        """Positions of the genes that may be regulated."""
        return np.flatnonzero(~self.is_input)

    @property
    def has_times(self) -> bool:
        return bool(self.design["time"].notna().any())

    def allowed(self) -> np.ndarray:
        """(regulators, genes): which edges may exist."""
        allowed = np.repeat(~self.is_input[None], len(self.regulators), axis=0)
        allowed[np.arange(len(self.regulators)), self.regulators] = False
        rows, columns, known = self._prior_cells()
        allowed[rows, columns] &= known["log_odds"].to_numpy() > -np.inf
        return allowed

    def prior_log_odds(self) -> np.ndarray:
        """(regulators, genes): the shift of each edge's prior log odds; -inf not allowed, +inf required."""
        shift = self._prior_matrix("log_odds", np.float32)
        shift[~self.allowed()] = -np.inf
        return shift

    def prior_signs(self) -> np.ndarray:
        """(regulators, genes): the expected sign of each edge, or 0."""
        return self._prior_matrix("sign", np.int8)

    def perturbed_level(self, gene: int, kind: Perturbation) -> float:
        """The level at which a prediction holds a perturbed gene.

        On a linear scale that is zero, half the usual level, or twice it. A log scale has no zero: there a
        knock-out is a sixteenth. A knock-out is never above the lowest level seen, nor overexpression below
        the highest.
        """
        values = self.values[:, gene]
        free = values[(self.perturbed[:, gene] == Perturbation.NONE) & ~np.isnan(values)]
        usual = float(np.median(free) if len(free) else np.nanmedian(values))
        off, half, double = (
            (usual - 4, usual - 1, usual + 1) if self.scale == "log2" else (0, usual / 2, 2 * usual)
        )
        return {
            Perturbation.KNOCKOUT: min(off, float(np.nanmin(values))),
            Perturbation.KNOCKDOWN: half,
            Perturbation.OVEREXPRESSION: max(double, float(np.nanmax(values))),
        }[kind]

    def without(self, reasons: Mapping[str, str]) -> Self:
        """The same data less some genes, each with the reason that genes.tsv will give."""
        keep = ~self.index.isin(list(reasons))
        if keep.all():
            return self
        return replace(
            self,
            values=np.ascontiguousarray(self.values[:, keep]),
            genes=tuple(self.index[keep]),
            perturbed=np.ascontiguousarray(self.perturbed[:, keep]),
            is_regulator=self.is_regulator[keep],
            is_input=self.is_input[keep],
            levels={gene: levels for gene, levels in self.levels.items() if gene not in reasons},
            left_out={**self.left_out, **reasons},
        )

    def without_constants(self) -> Self:
        varies = np.fmax.reduce(self.values) > np.fmin.reduce(self.values)
        return self.without(dict.fromkeys(self.index[~varies], "constant"))

    def fingerprint(self) -> str:
        """A hash of all that can change a result; file format, order and sample names do not."""
        described = (
            self.genes,
            self.scale,
            sorted(self.levels.items()),
            self.design.drop(columns="sample").to_numpy().tolist(),
            sorted(self.prior.to_numpy().tolist()),
        )
        text = np.frombuffer(repr(described).encode(), np.uint8)
        return _digest(text, self.values, self.perturbed, self.is_regulator, self.is_input)

    def __repr__(self) -> str:
        return f"<Dataset: {len(self.genes)} genes x {len(self.design)} samples, {self.scale} scale>"

    def _prior_cells(self) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
        rows = self.index[self.regulators].get_indexer(self.prior["regulator"])
        columns = self.index.get_indexer(self.prior["target"])
        known = (rows >= 0) & (columns >= 0)
        return rows[known], columns[known], self.prior[known]

    def _prior_matrix(self, column: str, dtype: type) -> np.ndarray:
        matrix: np.ndarray = np.zeros((len(self.regulators), len(self.genes)), dtype)
        rows, columns, known = self._prior_cells()
        matrix[rows, columns] = known[column].to_numpy()
        return matrix


def _digest(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        # NaN and zero each have several bit patterns
        same = np.where(np.isnan(array), np.nan, array + 0.0) if array.dtype.kind == "f" else array
        digest.update(np.ascontiguousarray(same).data)
    return digest.hexdigest()
