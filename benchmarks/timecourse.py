"""What the league table does not show of the default engine.

python benchmarks/timecourse.py [gaps seeds null tiny unlabelled shortlist]
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from time import process_time
from unittest.mock import patch

import numpy as np
import pandas as pd
from datasets import FAMILIES

import genewire
from genewire.kinetic import constants
from genewire.simulation import random_circuit


def timed(data: genewire.Dataset) -> tuple[genewire.Network, float]:
    start = process_time()
    return genewire.infer(data, jobs=1), process_time() - start


def altered(family: str, alter: Callable[[genewire.Dataset], genewire.Dataset]) -> str:
    """Mean AUPR and CPU time, before and after."""
    figures = [
        (case.score(network)["aupr"], seconds)
        for case in FAMILIES[family].cases
        for network, seconds in map(timed, (case.read(), alter(case.read())))
    ]
    (before, seconds), (after, slower) = np.reshape(figures, (-1, 2, 2)).mean(axis=0)
    return f"{family}: AUPR {before:.3f} to {after:.3f}, in {slower / seconds:.2f} times the time"


def gaps() -> str:
    """5% of values removed at random"""
    random = np.random.default_rng(0)
    return altered(
        "dream4_100",
        lambda d: replace(d, values=np.where(random.random(d.values.shape) < 0.05, np.nan, d.values)),
    )


def unlabelled() -> str:
    """Without the stimulus labels"""
    return altered("dream4_100", lambda data: replace(data, design=data.design.assign(stimulus="")))


def seeds() -> str:
    """Largest change of a probability between two of four seeds, dream4_10"""
    changes, covered = [], []
    for case in FAMILIES["dream4_10"].cases:
        runs = [
            genewire.infer(case.read(), seed=seed).edges.set_index(["regulator", "target"])
            for seed in range(4)
        ]
        for one, other in combinations([run.sort_index() for run in runs], 2):
            change = (one["probability"] - other["probability"]).abs()
            changes.append(change.max())
            covered.append((change <= 3 * np.hypot(one["mc_error"], other["mc_error"])).mean())
    within = f"{np.mean(covered):.0%} of all changes within 3 mc_error"
    return f"{np.mean(changes):.3f} on average, {max(changes):.3f} at most; {within}"


def null() -> str:
    """Edges at q <= 0.1 among 100 unrelated smooth series of 21 times (series, length scale, noise)"""
    random, times, found = np.random.default_rng(1), np.arange(21), {}
    for series, length, noise in [
        (1, 3, 0.1),
        (1, 2, 0.01),
        (2, 5, 0.02),
        (3, 2, 0.3),
        (5, 3, 0.1),
        (10, 4, 0.05),
    ]:
        factor = np.linalg.cholesky(
            np.exp(-0.5 * ((times[:, None] - times) / length) ** 2) + 1e-8 * np.eye(21)
        )
        values = (factor @ random.normal(size=(series, 21, 100))).reshape(-1, 100)
        table = pd.DataFrame(10 + values + random.normal(0, noise, values.shape)).add_prefix("g")
        table = table.assign(series=np.repeat(range(series), 21), time=np.tile(times, series))
        found[series, length, noise] = len(genewire.infer(table).select(fdr=0.1))
    return str(found)


def tiny() -> str:
    """Ten circuits of 30 genes, 4 times x 3 replicates"""
    tables = [
        random_circuit(30, seed).experiment(series=1, times=[0, 1, 3, 6], replicates=3) for seed in range(10)
    ]
    edges = pd.concat(genewire.infer(table).edges for table in tables)
    called, highest = (edges["q_value"] <= 0.1).sum(), edges["probability"].max()
    return f"{called} edges at q <= 0.1; highest probability {highest:.2f}"


def shortlist() -> str:
    """Mean AUPR of three circuits of 300 genes, all of them regulators"""
    figures = []
    for circuit in (random_circuit(300, seed) for seed in range(3)):
        data = genewire.read(circuit.experiment(series=5, times=12, stimulated=0.15))
        short = genewire.infer(data)
        with patch.multiple(constants, SHORTLIST={np.inf: 300}, FINAL_SHORTLIST={np.inf: 300}):
            full = genewire.infer(data)
        figures.append([genewire.score(network, circuit.edges)["aupr"] for network in (short, full)])
    return "{:.3f} with shortlists, {:.3f} without".format(*np.mean(figures, axis=0))


CHECKS = {check.__name__: check for check in (gaps, unlabelled, seeds, null, tiny, shortlist)}

if __name__ == "__main__":
    genewire.demo()  # load the kernels before any timing
    for name in sys.argv[1:] or CHECKS:
        print(f"{CHECKS[name].__doc__}: {CHECKS[name]()}", flush=True)
