"""From a `Table` and its design to a `Dataset` on a scale that the methods can use."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from genewire.dataset import Dataset
from genewire.errors import InputError, some
from genewire.io import counts
from genewire.io.batch import remove_batches
from genewire.io.design import read_design
from genewire.io.names import check_genes, match
from genewire.io.numbers import loose_number
from genewire.io.options import Findings, Options
from genewire.io.perturbations import mark_perturbations
from genewire.io.scale import FEWEST_COUNTED, LARGEST_LOG, guess_scale, integer_levels, unlogged_counts
from genewire.io.selection import drop_flat, find_genes
from genewire.io.series import share_starts
from genewire.io.table import LARGEST, Table

SWITCH = {"off": 0, "no": 0, "false": 0, "dark": 0, "on": 1, "yes": 1, "true": 1, "light": 1}


def assemble(table: Table, options: Options, findings: Findings) -> Dataset:
    table = _without_empty_samples(table, findings)
    if len(table.values) < 2:
        raise InputError(
            f"{table.source}: it holds {'a single' if len(table.values) else 'no'} sample, "
            "and a network needs many. "
            "Give a table of all samples, or a folder with a file of counts for each."
        )
    table = _with_inputs(table, options)
    design, rows = share_starts(read_design(table, options, findings), findings)
    # Files keep 7 to 17 digits of the same number; rounded alike, all give one result.
    values = table.values.astype(np.float32)
    values = values if np.array_equal(rows, np.arange(len(values))) else values[rows]
    genes = pd.Index(table.genes, dtype=object)
    inputs = (
        find_genes("inputs", options.inputs, table.genes, table.aliases, findings) if options.inputs else []
    )
    is_input = genes.isin(inputs)

    scale = table.scale if options.scale == "auto" else options.scale
    levels = dict(table.levels)
    if design["time"].notna().any() and levels:
        raise InputError(
            f"{table.source}: a time course needs numbers, but {some(levels)} hold words. Remove them."
        )
    if scale == "auto" and design["time"].isna().all():
        levels |= _code_levels(values, genes, ~genes.isin(list(levels)), table.genes_in == "columns")
    measured = ~is_input & ~genes.isin(list(levels))
    if scale == "auto":
        scale = _find_scale(values, genes, measured, findings)
        if scale == "log2" and (raw := unlogged_counts(table.values[:, measured])) is not None:
            values[:, measured], scale = raw[rows], "counts"
            findings.say(
                "The file holds log(count + 1) of raw counts. To use it as it is, give --scale log2."
            )
        elif scale == "log2":
            findings.say(
                "The values look like logarithms, and are taken as log2. If not, use --scale linear."
            )
    findings.detected["scale"] = scale
    if coded := [gene for gene in levels if gene not in table.levels]:
        findings.say(
            f"Taken as discrete levels: {some(coded, 3)}. If they are amounts, use --scale linear or counts."
        )

    kept = np.ones(len(genes), bool)
    if scale == "counts":
        _refuse_negative(values, measured, design.index, genes)
        kept = counts.is_expressed(values) | ~measured
        values = values[:, kept]
    data = Dataset.build(
        pd.DataFrame(values, columns=genes[kept], copy=False),
        design,
        perturbed=mark_perturbations(design, table, genes[kept]),
        is_input=is_input[kept],
        scale="log2" if scale in ("log2", "counts") else "linear",
        levels=levels,
        left_out=dict.fromkeys(genes[~kept], "not expressed"),
    )
    data = drop_flat(data, findings)
    if scale == "counts" and data.genes:
        data = counts.normalise(data, table.source, findings)
    return drop_flat(remove_batches(data, findings), findings) if design["batch"].nunique() > 1 else data


def _without_empty_samples(table: Table, findings: Findings) -> Table:
    empty = np.isnan(table.values[:, 0])
    empty[empty] = np.isnan(table.values[empty]).all(1)
    if not empty.any():
        return table
    findings.say(f"Samples left out, as they have no values: {some(table.annotations.index[empty], 3)}.")
    names = table.names and list(compress(table.names, ~empty))
    return replace(table, values=table.values[~empty], names=names, annotations=table.annotations[~empty])


def _with_inputs(table: Table, options: Options) -> Table:
    """Inputs may stand in the sample sheet, as numbers or as on and off."""
    titles = list(
        match([name for name in options.inputs if name not in table.genes], list(table.annotations)).values()
    )
    columns: list[list[Any]] = []
    for title in titles:
        cells = table.annotations[title]
        columns.append([SWITCH.get(cell.lower(), loose_number(cell)) for cell in cells])
        for place, cell, number in zip(cells.index, cells, columns[-1], strict=True):
            if number is None or abs(number) > LARGEST:
                raise InputError(f"{place}, column {title}: an input is a number, on or off, not '{cell}'.")
    if not titles:
        return table
    check_genes(titles, lambda _: "--inputs", Findings())
    values = np.column_stack([table.values, *columns])
    return replace(
        table, values=values, genes=table.genes + titles, annotations=table.annotations.drop(columns=titles)
    )


def _code_levels(
    values: np.ndarray, genes: pd.Index, numeric: np.ndarray, mixed: bool
) -> dict[str, tuple[str, ...]]:
    """Replace whole numbers that are levels by their indices."""
    levels = {}
    positions = np.flatnonzero(numeric)
    if len(positions):
        for gene in positions[integer_levels(values if numeric.all() else values[:, numeric], mixed)]:
            codes, found = pd.factorize(values[:, gene], sort=True)
            values[:, gene] = np.where(codes < 0, np.nan, codes)
            levels[genes[gene]] = tuple(str(int(level)) for level in found)
    return levels


def _refuse_negative(values: np.ndarray, counted: np.ndarray, places: pd.Index, genes: pd.Index) -> None:
    if np.fmin.reduce(values, None) < 0 and len(negative := np.argwhere((values < 0) & counted)):
        sample, gene = negative[0]
        raise InputError(
            f"{places[sample]}, gene {genes[gene]}: {values[sample, gene]:g} is not a count. "
            "Use --scale log2 if the values are logarithms."
        )


def _find_scale(values: np.ndarray, genes: pd.Index, measured: np.ndarray, findings: Findings) -> str:
    if not measured.any():
        return "discrete"
    scale = guess_scale(values, np.flatnonzero(measured)[np.argsort(genes[measured].to_numpy(str))])
    if scale == "linear" and measured.sum() < FEWEST_COUNTED and not (values[:, measured] % 1 > 0).any():
        findings.say(
            "The values are whole numbers, but of too few genes to tell sequencing depth from "
            "regulation, so they "
            "are taken as they are. To normalise them anyway, use --scale counts."
        )
    elif scale == "linear" and np.fmax.reduce(values, None) < LARGEST_LOG and np.nanmedian(values) > 2:
        findings.say("The values are taken as linear amounts. If they are logarithms, use --scale log2.")
    return scale
