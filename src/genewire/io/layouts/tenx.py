"""Cell Ranger's and STARsolo's Matrix Market files, each with its barcodes and its features."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from genewire.errors import InputError
from genewire.io import limits
from genewire.io.files import read_lines, readable
from genewire.io.layouts.matrix import matrix_table
from genewire.io.options import Findings, ReadOptions
from genewire.io.table import Table

MATRIX = re.compile(r"(?i)(.*?)(matrix)?\.mtx(\.gz)?")
FEATURES = ["gene_id", "gene_name", "feature_type"]


def matrices_among(files: list[Path]) -> list[Path]:
    """Where there are both, the called cells and not all barcodes."""
    matrices = [file for file in files if MATRIX.fullmatch(file.name)]
    return [file for file in matrices if "filtered" in "".join(file.parts[-3:])] or matrices


def read(
    matrices: list[Path], libraries: list[str], source: str, options: ReadOptions, findings: Findings
) -> Table:
    """The cells of several libraries are joined, and named after their library too."""
    from scipy import io, sparse

    blocks: list[sparse.csr_array] = []
    cells, features = [], _beside(matrices[0], "features|genes")
    for path, library in zip(matrices, libraries, strict=True):
        if _beside(path, "features|genes") != features:
            raise InputError(f"{path}: its genes differ from those of {matrices[0]}. Count both alike.")
        barcodes = [row[0] for row in _beside(path, "barcodes")]
        named = len(matrices) > 1
        index = [f"{library}_{barcode}" for barcode in barcodes] if named else barcodes
        cells.append(pd.DataFrame({"library": library} if named else {}, index))
        try:
            with readable(path):
                header = io.mminfo(path)
                shape, stored = header[:2], header[2] + sum(block.nnz for block in blocks)
                if sorted(shape) != sorted(listed := (len(features), len(barcodes))):
                    raise ValueError(f"its shape is {shape}, but its features and barcodes number {listed}")
                limits.check_sparse(sum(map(len, cells)), len(features), stored, source)
                matrix = sparse.csr_array(io.mmread(path, spmatrix=False), dtype="float32")
        except InputError:
            raise
        except (ValueError, OverflowError) as error:
            raise InputError(
                f"{path}: cannot read the matrix: {error}. Check that the files are complete."
            ) from None
        blocks.append(matrix.T if shape[0] == len(features) else matrix)
    var = pd.DataFrame([[*row, "", ""][:3] for row in features], columns=FEATURES)
    values = sparse.vstack(blocks, "csr")
    table = matrix_table(values, pd.concat(cells), var.set_index("gene_id"), source, "10x", options, findings)
    return replace(table, scale="auto" if (values.data % 1).any() else "counts")


def _beside(matrix: Path, kind: str) -> list[list[str]]:
    prefix = MATRIX.sub(r"\1", matrix.name)
    named = re.compile(rf"(?i){re.escape(prefix)}[._-]?({kind})\.(tsv|txt|csv)(\.gz)?")
    for file in sorted(matrix.parent.iterdir()):
        if named.fullmatch(file.name):
            texts = read_lines(file, separators="\t;,").texts
            if rows := [[cell.strip() for cell in text.split("\t")] for text in texts if text.strip()]:
                return rows
    raise InputError(
        f"{matrix}: {prefix}{kind.split('|')[0]}.tsv is missing or empty. Put it beside the matrix."
    )
