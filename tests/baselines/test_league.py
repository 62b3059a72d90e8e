import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import genewire
from genewire.simulation import random_circuit

LEAGUE = Path(__file__).parents[2] / "benchmarks" / "league.py"


def league(folder, *options):
    return subprocess.run(
        [sys.executable, LEAGUE, "--output", folder, *options], capture_output=True, text=True
    )


@pytest.mark.skipif(sys.platform == "win32", reason="the league forks")
def test_the_league_reports_what_score_gives_and_resumes(tmp_path):
    options = ["--methods", "sbr", "--families", "circuit_10", "--jobs", "2"]
    assert league(tmp_path, *options).stderr.count("sbr on circuit_10") == 3
    auprs = []
    for seed in (8101, 8102, 8103):
        circuit = random_circuit(10, seed)
        auprs.append(
            genewire.score(genewire.infer(circuit.experiment(seed), method="sbr"), circuit.edges)["aupr"]
        )
    row = pd.read_csv(tmp_path / "league.tsv", sep="\t").squeeze()
    assert row["aupr"] == pytest.approx(sum(auprs) / 3, abs=1e-3)
    assert (tmp_path / "league.png").stat().st_size > 0

    next(tmp_path.glob("runs/*/*/*.json")).unlink()
    again = league(tmp_path, *options)
    assert (again.returncode, again.stderr.count("sbr on circuit_10")) == (0, 1)
    assert f"{row['aupr']:.3f}" in again.stdout
