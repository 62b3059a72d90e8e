"""Time and memory of the whole `infer` command against the size of the job.

python benchmarks/scale.py [sizes workers forest]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from datasets import FAMILIES

from genewire.simulation import random_circuit

TIMES = 12
USUAL = {"genes": 500, "regulators": 50, "samples": 60}
SIZES = [USUAL, *({**USUAL, name: 10 * size} for name, size in USUAL.items())]
WIDE = {"genes": 2_500, "regulators": 500, "samples": 60}
GENOME = {"genes": 20_000, "regulators": 1_500, "samples": 60}
REPEATS, LONG = 3, 100  # a job is not repeated after so many seconds
ENVIRONMENT = dict(os.environ)  # starting Dask workers changes it


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float


def write_job(folder: Path, method: str, genes: int, regulators: int, samples: int) -> list[str]:
    """A simulated table and its busiest regulators, as arguments of the command."""
    circuit = random_circuit(genes, seed=1)
    series, times = (samples // TIMES, TIMES) if method == "kinetic" else (samples, [0, 3, 4, 5])
    table = circuit.experiment(series=series, times=times, stimulated=0.1)
    if method != "kinetic":
        table = table.loc[table["time"] == 4, list(circuit.genes)]
    table.to_csv(folder / "table.tsv", sep="\t", index=False, float_format="%.5g")
    circuit.edges.to_csv(folder / "gold.tsv", sep="\t", index=False)
    targets = circuit.edges["regulator"].value_counts().reindex(list(circuit.genes), fill_value=0)
    (folder / "regulators.txt").write_text("\n".join(targets.nlargest(regulators).index))
    return [str(folder / "table.tsv"), "--regulators", str(folder / "regulators.txt"), "--method", method]


def measure(arguments: list[str]) -> Usage:
    with tempfile.TemporaryDirectory() as run:
        start = time.perf_counter()
        command = [sys.executable, "-m", "genewire", "infer", *arguments, "-o", run]
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=ENVIRONMENT
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"Failed: {' '.join(command)}")
        return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6)


@contextmanager
def dask_workers(count: int) -> Iterator[list[str]]:
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=count, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield ["--scheduler", cluster.scheduler_address]


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def sizes(folder: Path) -> None:
    row("Method", "Genes", "Regulators", "Samples", "Time", "Memory")
    for method in ("kinetic", "bayesnet"):
        for size in SIZES:
            used = measure([*write_job(folder, method, **size), "--jobs", "2"])
            row(method, *size.values(), f"{used.seconds:.1f} s", f"{used.gigabytes:.2f} GB")


def workers(folder: Path) -> None:
    """One thread and two take turns, since a shared machine's pace drifts."""
    row("Genes", "Regulators", "Samples", "Workers", "One", "Two", "Speed", "Memory")
    for size in (WIDE, GENOME, {**GENOME, "samples": 240}):
        job = write_job(folder, "kinetic", **size)
        turns = []
        while len(turns) < REPEATS and sum(one.seconds for one, _ in turns) < LONG:
            turns.append([measure([*job, "--jobs", count]) for count in "12"])
        dask = []
        for count in (1, 2):
            with dask_workers(count) as scheduler:
                dask.append(measure([*job, *scheduler]))
        for name, ((one, *_), (two, _, memory)) in {
            "threads": np.median(turns, axis=0),
            "Dask": dask,
        }.items():
            row(*size.values(), name, f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x", f"{memory:.2f} GB")


def forest(_: Path) -> None:
    row("Data", "kinetic, CPU", "forest, CPU", "Speed")
    for case in FAMILIES["dream4_100"].cases:
        methods = [*["kinetic"] * REPEATS, "forest", *["kinetic"] * REPEATS]
        times = [measure([str(case.folder / case.table), "--method", name]).cpu_seconds for name in methods]
        theirs, ours = times.pop(REPEATS), np.median(times)
        row(case.name, f"{ours:.2f} s", f"{theirs:.0f} s", f"{theirs / ours:.0f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for method in ("kinetic", "bayesnet"):
            measure(write_job(Path(scratch), method, 20, 5, 24))  # compile
        for part in (sizes, workers, forest):
            if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                part(Path(scratch))
