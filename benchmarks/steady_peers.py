"""The peers of benchmarks/steady.py, each on one thread. A peer returns its graph's equivalence class."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import real_peers

from genewire.bayesnet import pdag

os.environ["RAYON_NUM_THREADS"] = "1"


def flop(table: pd.DataFrame) -> pd.DataFrame:
    import flopsearch

    found = flopsearch.flop(table.to_numpy(float), 2.0, restarts=50)
    sources, targets = np.nonzero(found)
    ends = {"regulator": table.columns[sources], "target": table.columns[targets]}
    return pd.DataFrame({**ends, "directed": found[sources, targets] == 1})


def pybnesian(table: pd.DataFrame, python: str) -> tuple[pd.DataFrame, float]:
    """It has no build for Python 3.14, so it runs in that of `python`. Also gives its CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "expression.tsv"), sep="\t")
        arcs, seconds = real_peers.run(python, "pybnesian", Path(folder))
    return pdag(arcs), seconds


def miic(table: pd.DataFrame) -> pd.DataFrame:
    learner = _agrum_learner(table)
    learner.useMIIC()
    return pdag(_arcs(learner))


def agrum_climb(table: pd.DataFrame) -> list[tuple[str, str]]:
    """Hill climbing on BDeu with an imaginary sample size of 1. Returns the graph itself."""
    learner = _agrum_learner(table)
    learner.useGreedyHillClimbing()
    learner.useScoreBDeu()
    return _arcs(learner)


def _agrum_learner(table: pd.DataFrame):
    import pyagrum

    learner = pyagrum.BNLearner(table)
    learner.setNumberOfThreads(1)
    return learner


def _arcs(learner) -> list[tuple[str, str]]:
    return [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in learner.learnDAG().arcs()]
