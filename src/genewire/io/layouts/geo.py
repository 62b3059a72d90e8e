"""GEO series matrices: `!` lines that describe the samples, then a table."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from genewire.errors import InputError, some
from genewire.io.files import Lines
from genewire.io.grid import TextGrid
from genewire.io.layouts.genes_in_rows import read_genes_in_rows
from genewire.io.measures import scale_hint
from genewire.io.options import Findings, ReadOptions
from genewire.io.table import Table, about

Notes = dict[str, list[str]]  # a sample's cells, by the kind of their line
REFERENCE = re.compile(r"(?i)\b(reference|pool(ed)?|control|untreated|mock|universal|genomic dna)\b")


def fits(lines: Lines) -> bool:
    return any(text.startswith(("!Series_", "!Sample_", "!series_matrix")) for text in lines.texts[:10])


def read(lines: Lines, options: ReadOptions, findings: Findings) -> Table:
    notes = {n: text.split("\t") for n, text in enumerate(lines.texts) if text.startswith("!")}
    marks = {cells[0].strip(): n for n, cells in notes.items()}
    if not {"!series_matrix_table_begin", "!series_matrix_table_end"} <= set(marks):
        raise InputError(f"{lines.source}: the series matrix ends before its table does. Download it again.")
    grid = TextGrid(lines, marks["!series_matrix_table_begin"] + 1, marks["!series_matrix_table_end"])
    if not len(grid):
        files = [row[-1].split("/")[-1] for row in notes.values() if row[0] == "!Series_supplementary_file"]
        raise InputError(
            f"{lines.source}: the series matrix describes {len(grid.header) - 1} samples, but its table is "
            "empty, as GEO leaves it for sequencing. "
            f"Use the series' supplementary counts{': ' * bool(files)}{some(files)}."
        )
    table = read_genes_in_rows(grid, list(range(len(grid.header))), options, findings, note_columns=0)
    names = grid.header[1:]
    samples: list[Notes] = [{} for _ in names]
    for kind, *cells in notes.values():
        for sample, cell in zip(samples, cells if kind.startswith("!Sample_") else (), strict=False):
            sample.setdefault(kind.strip().removeprefix("!Sample_"), []).append(cell.strip())
    channels = _test_channels(samples)
    if "ch2" in channels:
        findings.say("The design was read from the channel of each array that does not hold the reference.")
    fields = pd.DataFrame(map(_fields, samples, channels, strict=True)).fillna("")
    processing = " ".join(samples[0].get("data_processing", []))
    return replace(
        table,
        layout="GEO series matrix",
        values=_without_dye_swaps(table, samples, channels, processing, findings),
        annotations=about(names, lines.source, fields.to_dict("list")),
        hint=scale_hint(processing).replace("counts", ""),
        incidental=True,
    )


def _fields(sample: Notes, channel: str) -> dict[str, str]:
    """A key that repeats is numbered: `treatment`, `treatment 2`."""
    fields, seen = {"title": title for title in sample.get("title", [])}, Counter[str]()  # noqa: B035
    for cell in sample.get(f"characteristics_{channel}", []):
        for pair in re.split(r";\s*(?=[^;:]+: )", cell):
            key, colon, value = (part.strip() for part in pair.partition(":"))
            if colon and value:
                seen[key] += 1
                fields[key if seen[key] == 1 else f"{key} {seen[key]}"] = value
    return fields


def _described(sample: Notes, channel: str) -> str:
    cells = sample.get(f"source_name_{channel}", []) + sample.get(f"characteristics_{channel}", [])
    return " ".join(sorted(filter(None, cells)))


def _test_channels(samples: list[Notes]) -> list[str]:
    """The reference is what every array holds; or else what is called so."""
    pairs = [(_described(sample, "ch1"), _described(sample, "ch2")) for sample in samples]
    common = set.intersection(*map(set, pairs))

    def is_reference(text: str) -> bool:
        return text in common if len(common) == 1 else bool(REFERENCE.search(text))

    return ["ch2" if two and is_reference(one) and not is_reference(two) else "ch1" for one, two in pairs]


def _without_dye_swaps(
    table: Table, samples: list[Notes], channels: list[str], processing: str, findings: Findings
) -> np.ndarray:
    """GEO asks for test over reference, but some series give one dye over the other: their swaps disagree."""
    dyes = [
        "".join(s.get(f"label_{channel}", [])).lower() for s, channel in zip(samples, channels, strict=True)
    ]
    ratio = re.search(r"(cy[35]|ch[12])\W*/\W*(cy[35]|ch[12])", processing.lower())
    below = ratio[2] if ratio else "cy3" if len(set(dyes)) > 1 else "ch2"
    swapped = np.array([below in f"{dye} {channel}" for dye, channel in zip(dyes, channels, strict=True)])
    values = table.values
    if swapped.all() or not swapped.any():
        return values
    are_logs = np.fmin.reduce(values, None) < 0
    logs = np.nan_to_num(values if are_logs else np.log(np.where(values > 0, values, 1)))
    logs -= logs.mean(axis=1, keepdims=True)
    tests = np.array(list(map(_described, samples, channels, strict=True)))
    mates = tests[swapped][:, None] == tests[~swapped]
    products = logs[swapped] @ logs[~swapped].T
    if (products[mates] if mates.any() else products).sum() >= 0:
        return values
    findings.say(
        f"Dye swaps were turned round, to be test over reference: {some(np.array(table.names)[swapped])}."
    )
    return np.where(
        swapped[:, None], -values if are_logs else 1 / np.where(values > 0, values, np.nan), values
    )
