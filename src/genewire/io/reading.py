"""`read`: the steps from a file to a `Dataset`."""

from copy import deepcopy
from dataclasses import fields, replace
from typing import Any

from genewire.dataset import Dataset
from genewire.errors import InputError
from genewire.io.assembly import assemble
from genewire.io.layouts import read_table
from genewire.io.names import read_names
from genewire.io.options import Findings, Options, flag
from genewire.io.selection import select
from genewire.io.sheet import join_sheet, naming_columns, read_sheet

OPTIONS = tuple(option.name for option in fields(Options))
SELECTING = ("regulators", "inputs", "genes", "top", "prior")  # these also apply to a Dataset


def read(
    source: Any,
    *,
    samples: Any = None,
    regulators: Any = None,
    inputs: Any = None,
    genes: Any = None,
    top: int | None = None,
    prior: Any = None,
    scale: str = "auto",
    genes_in: str = "auto",
    sample_column: str | None = None,
    series_column: str | None = None,
    time_column: str | None = None,
    replicate_column: str | None = None,
    stimulus_column: str | None = None,
    batch_column: str | None = None,
    gene_column: str | None = None,
    decimal: str = "auto",
    worksheet: str | None = None,
    layer: str | None = None,
) -> Dataset:
    """Read expression data, and say in `detected` and `notices` what was understood.

    `source` is a file, a folder with a file of counts per sample, a DataFrame, an AnnData, or a `Dataset`
    to choose from anew. The options are those of the command line::

        samples            a sample sheet: file or DataFrame
        regulators, genes  the only allowed regulators; the only genes: file or collection of names
        inputs             measured drivers, which are never targets: names, or "A,B"
        top                keep this many of the most variable genes
        prior              known edges: file or DataFrame
        scale              "auto", "linear", "log2" or "counts"
        genes_in           "auto", "rows" or "columns"
        decimal            "auto", "point" or "comma"
        sample_column, series_column, time_column, replicate_column, stimulus_column, batch_column,
        gene_column        the name of that column, or "none"
        worksheet, layer   the part of a workbook, or of an AnnData, that holds the values
    """
    given = locals()
    chosen = _with_lists(Options(**{name: given[name] for name in OPTIONS if given[name] is not None}))
    if isinstance(source, Dataset):
        return _choose_anew(source, chosen)
    findings = Findings()
    sheet = None if chosen.samples is None else read_sheet(chosen)
    sample_names = [] if sheet is None else sheet[naming_columns(sheet, chosen)[0]].tolist()
    gene_names = [*(chosen.regulators or ()), *(chosen.genes or ()), *chosen.inputs]
    table = read_table(source, chosen, (sample_names, gene_names), findings)
    findings.detected.update(source=table.source, layout=table.layout, genes_in=table.genes_in)
    if sheet is not None:
        table = join_sheet(table, sheet, chosen, findings)
    return _stated(select(assemble(table, chosen, findings), chosen, table.aliases, findings), findings)


def _with_lists(options: Options) -> Options:
    inputs = options.inputs.split(",") if isinstance(options.inputs, str) else options.inputs
    return replace(
        options,
        inputs=[name for name in read_names(inputs) if name],
        regulators=None if options.regulators is None else read_names(options.regulators),
        genes=None if options.genes is None else read_names(options.genes),
    )


def _choose_anew(data: Dataset, options: Options) -> Dataset:
    given = [name for name in OPTIONS if not _is_default(getattr(options, name))]
    if late := [name for name in given if name not in SELECTING]:
        raise InputError(
            f"{flag(late[0])} says how to read a table, but this data is read already. Give it to read()."
        )
    if not given:
        return data
    if data.detected.get("scale") == "counts" and not set(options.inputs) <= set(data.index[data.is_input]):
        raise InputError(
            "These counts are normalised already, and inputs must not be. Give inputs to read()."
        )
    findings = Findings(deepcopy(dict(data.detected)), list(data.notices))
    return _stated(select(data, options, {}, findings), findings)


def _is_default(value: Any) -> bool:
    return value is None or (isinstance(value, str | list) and value in ("auto", []))


def _stated(data: Dataset, findings: Findings) -> Dataset:
    return replace(data, detected=findings.detected, notices=tuple(findings.notices))
