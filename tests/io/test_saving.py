"""However a table was saved, it reads the same."""

import bz2
import csv
import gzip
import lzma

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from genewire import read

SAVED = {
    "tabs": lambda t: t.to_csv(sep="\t", index=False),
    "pipes": lambda t: t.to_csv(sep="|", index=False),
    "German": lambda t: t.to_csv(sep=";", decimal=",", index=False),
    "quoted decimal commas": lambda t: t.to_csv(decimal=",", index=False),
    "Windows": lambda t: t.to_csv(index=False, lineterminator="\r\n").encode("cp1252"),
    "old Mac": lambda t: t.to_csv(index=False, lineterminator="\r"),
    "byte order mark": lambda t: t.to_csv(index=False).encode("utf-8-sig"),
    "Unicode text": lambda t: t.to_csv(sep="\t", index=False).encode("utf-16"),
    "separator hint": lambda t: "sep=;\n" + t.to_csv(sep=";", index=False),
    "title": lambda t: "Run 4, by Kim\n\nDate:,May,,,,,,\n,,,,,,,\n" + t.to_csv(index=False),
    "comment": lambda t: '# made by "a tool\n' + t.to_csv(index=False),
    "empty rows": lambda t: t.to_csv(index=False).replace("\n", "\n,,,,,,,\n\n"),
    "margins": lambda t: "".join(f",{line},,\n" for line in t.to_csv(index=False).splitlines()),
    "padded": lambda t: t.to_csv(index=False).replace(",", " , "),
    "total": lambda t: t.to_csv(index=False) + "Total,,,,1,2,3,4\nMeasured in May\n",
    "capitals": lambda t: t.rename(columns={"time": "Time (h)", "series": "CONDITION"}).to_csv(index=False),
    "thousands": lambda t: t.to_csv(sep="\t", index=False, float_format="{:,.2f}".format),
    "remarks": lambda t: t.assign(remarks='see "notes",\nbelow').to_csv(index=False),
    "row numbers": lambda t: t.to_csv(),
    "write.csv": lambda t: t.set_axis(range(1, 13)).to_csv(quoting=csv.QUOTE_NONNUMERIC, na_rep="NA"),
    "write.table": lambda t: t.set_index("sample").to_csv(
        sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC, na_rep="NA"
    ),
    "shuffled": lambda t: t.iloc[::-1, ::-1].to_csv(index=False),
    "transposed": lambda t: t.T.to_csv(header=False),
    "long": lambda t: t.melt(list(t)[:4], var_name="gene").to_csv(index=False),
    "gzip": lambda t: gzip.compress(t.to_csv(index=False).encode()),
    "bzip2": lambda t: bz2.compress(t.to_csv(index=False).encode()),
    "bzip2 -1": lambda t: bz2.compress(t.to_csv(index=False).encode(), 1),
    "aligned": lambda t: t.replace("", "none").to_string(index=False),
    "xz": lambda t: lzma.compress(t.to_csv(index=False).encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_saved_table_reads_like_the_clean_one(way, course, write):
    assert read(write(SAVED[way](course))).fingerprint() == read(course).fingerprint()


def test_the_clean_one_is_right(course):
    data = read(course)
    assert data.genes == ("GI", "LHY", "TNF-ß", "TOC1")
    expected = course.set_index("sample").loc[data.design["sample"]]
    np.testing.assert_allclose(data.values, expected[list(data.genes)], rtol=1e-7)
    assert data.design["time"].tolist() == expected["time"].tolist()
    assert (data.perturbed[:, 1] == 1).tolist() == (expected["series"] == "mutant").tolist()
    assert read(course.assign(LHY=course["LHY"] + 0.01)).fingerprint() != data.fingerprint()


def test_a_workbook_holds_values_and_sheet(counts, sheet, tmp_path, refusal):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        sheet.to_excel(book, sheet_name="Samples", index=False)
        counts.to_excel(book, sheet_name="Counts", startrow=2, startcol=1)
    assert read(path, samples=path).fingerprint() == read(counts, samples=sheet).fingerprint()
    with pd.ExcelWriter(path, mode="a") as book:
        counts[:20].to_excel(book, sheet_name="Filtered")
    assert "--worksheet" in refusal(path)
    assert len(read(path, worksheet="Filtered").genes) == 20


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("divisor", [1, 7.3])
def test_csv_and_h5ad_give_one_result(store, divisor, counts, sheet, write, tmp_path):
    table = counts / divisor
    cells = anndata.AnnData(store(table.T.to_numpy("float32")), obs=sheet.set_index("sample"))
    cells.var_names = list(table.index)
    cells.write_h5ad(tmp_path / "cells.h5ad")
    expected = read(write(table, index=True), samples=write(sheet, "sheet.csv")).fingerprint()
    assert read(tmp_path / "cells.h5ad").fingerprint() == read(cells).fingerprint() == expected


def test_a_typographic_minus_is_not_garbled(write):
    assert read(write("A,B\n\u22121,0.5\n0,1.5\n1.5,0\n")).values.min() == -1


@pytest.mark.parametrize(("mark", "decimal"), [(",", "point"), (".", "comma")])
def test_thousands_or_decimals_are_not_guessed(mark, decimal, counts, write, refusal):
    path = write(counts.map(lambda n: f"{n:,}".replace(",", mark)), sep=";", index=True)
    assert "--decimal" in refusal(path)
    assert read(path, decimal=decimal).fingerprint() == read(counts).fingerprint()


def test_decimals_among_whole_numbers_are_kept(write):
    assert read(write("time,A,B\n0,1,7\n1,2,8\n2,3,0.5\n")).values[:, 1].tolist() == [7, 8, 0.5]


def test_a_tall_table_of_fractions(write, refusal):
    values = np.random.default_rng(0).lognormal(3, 2, (1200, 24)).round(3)
    values[5, 7] = np.nan
    table = pd.DataFrame(values).add_prefix("S").add_prefix("G", axis=0)
    assert read(write(table, index=True)).fingerprint() == read(table).fingerprint()
    assert "line 7, column S7: 'True'" in refusal(write(table, index=True, na_rep="True"))
