"""Run folders saved by earlier releases still open, whole. The archives in released/ are never made again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import genewire

ARCHIVES = Path(__file__).with_name("released")


@pytest.mark.parametrize("method", ["kinetic", "bayesnet"])
@pytest.mark.parametrize("archive", ["format_1.zip"])
def test_a_released_run_opens_predicts_and_reports(archive, method, tmp_path):
    shutil.unpack_archive(ARCHIVES / archive, tmp_path)
    run = tmp_path / method
    network = genewire.load(run)
    written = pd.read_csv(run / "edges.tsv", sep="\t")
    assert network.edges["probability"].to_numpy() == pytest.approx(written["probability"])
    assert {"edges", "genes", *network.result.tables} == {path.stem for path in run.glob("*.tsv")}
    assert network.result.data.values.shape == (28, 5)
    assert np.isfinite(network.predict(each_knockout=True)["change"]).all()
    network.save(tmp_path / "again")
    assert "G5" in (tmp_path / "again/report.html").read_text(encoding="utf-8")


def test_the_present_format_has_an_archive(tmp_path):
    genewire.demo(tmp_path, report=False)
    assert (
        ARCHIVES / f"format_{json.loads((tmp_path / 'run.json').read_text())['format_version']}.zip"
    ).exists()
