"""The runs of the league: which there are, and how each is measured. league.py starts this file.

One process loads a method and tries it on a toy table. Each run is then a child forked from it, so its CPU
time and peak memory are its own, and start-up is paid and measured once.
"""

import json
import multiprocessing
import resource
import sys
import tempfile
from dataclasses import asdict, dataclass
from multiprocessing.connection import wait
from pathlib import Path
from time import process_time
from typing import Any

from datasets import FAMILIES
from threadpoolctl import threadpool_limits

import genewire
from genewire import files
from genewire.simulation import random_circuit

TEN = ["hbr", "lasso", "elasticnet", "tesla", "sbr", "ggm", "bsa", "ssm", "gp", "dbn"]
ON_TIME_COURSES = ["kinetic", "ichema", "chema", "forest", *TEN]  # the default method first
ON_STEADY_STATES = ["bayesnet", "ic", "forest", "hbr", "lasso", "elasticnet", "sbr", "ggm", "gp"]
TAKE_LEVELS = {"bayesnet", "ic"}  # the others read discrete levels as numbers
SAVED = {"kinetic", "bayesnet", "forest"}  # these also write a run folder, to time all that the command does

FULL_TREES = 1000
FEWER_TREES = {
    "dream4_100_knockouts": 100,
    "yeast_cycle": 100,
    "circuit_40": 100,
    "dream4_multifactorial": 100,
    "spellman": 100,
    "bsubtilis": 20,
}
TOO_SLOW = {("gp", "sachs"), ("gp", "bsubtilis")}


@dataclass(frozen=True)
class Run:
    method: str
    family: str
    case: str
    options: dict[str, Any]
    left_out: bool

    def text(self) -> str:
        return json.dumps(asdict(self))

    def path(self, folder: Path) -> Path:
        return folder / "runs" / self.method / self.family / f"{self.case}.json"

    def record(self, status: str, **figures: Any) -> dict[str, Any]:
        return {**asdict(self), "status": status, **figures}

    def kept(self, folder: Path) -> dict[str, Any] | None:
        """The record of this run, if there is nothing more to do."""
        if self.left_out:
            return self.record("left out")
        record = json.loads(self.path(folder).read_text()) if self.path(folder).exists() else None
        return record if record and record["options"] == self.options else None


def planned(methods: list[str], families: list[str], in_full: bool) -> list[Run]:
    runs = []
    for family in families:
        for method in ON_TIME_COURSES if FAMILIES[family].timed else ON_STEADY_STATES:
            spared = method == "forest" and family in FEWER_TREES and not in_full
            options = {"trees": FEWER_TREES[family]} if spared else {}
            left_out = (method, family) in TOO_SLOW and not in_full
            runs += [Run(method, family, case.name, options, left_out) for case in FAMILIES[family].cases]
    return [run for run in runs if run.method in methods]


def measure(run: Run, start_up: float) -> dict[str, Any]:
    case = next(case for case in FAMILIES[run.family].cases if case.name == run.case)
    data = case.read()
    if data.levels and run.method not in TAKE_LEVELS:
        data = case.read(scale="linear")
    begun = process_time()
    try:
        network = genewire.infer(data, method=run.method, jobs=1, **run.options)
    except genewire.InputError as error:
        return run.record("refused", reason=str(error))
    costs = {"cpu": process_time() - begun, "memory": _peak_bytes(), "start_up": start_up}
    if run.method in SAVED:
        _save(network)
        costs["process_cpu"] = start_up + process_time()  # a forked child's clock starts at zero
    return run.record("done", **costs, **case.score(network), warnings=network.warnings)


def warm_up(method: str) -> float:
    """Load all that the method needs, and return the CPU seconds of that, the interpreter's included."""
    table = random_circuit(5).experiment(series=3, times=11)
    if method not in ON_TIME_COURSES:
        table = table.drop(columns=["series", "time", "stimulus"])
    clock = []
    for _ in range(2):  # the second round tells what the toy itself costs
        network = genewire.infer(table, method=method, jobs=1, **({"trees": 1} if method == "forest" else {}))
        if method in SAVED:
            _save(network)
        clock.append(process_time())
    return clock[0] - (clock[1] - clock[0])


def main(method: str, folder: str, jobs: str, *runs: str) -> None:
    threadpool_limits(1)
    start_up = warm_up(method)

    def keep(run: Run) -> None:
        record = measure(run, start_up)
        run.path(Path(folder)).parent.mkdir(parents=True, exist_ok=True)
        with files.whole(run.path(Path(folder))) as draft:
            draft.write_text(json.dumps(record))
        outcome = f"AUPR {record['aupr']:.3f} in {record['cpu']:.2f} s" if "cpu" in record else "refused"
        print(f"{run.method} on {run.family}, {run.case}: {outcome}", file=sys.stderr)

    for text in runs:
        while len(running := multiprocessing.active_children()) >= int(jobs):
            wait([child.sentinel for child in running])
        multiprocessing.get_context("fork").Process(target=keep, args=[Run(**json.loads(text))]).start()
    for child in multiprocessing.active_children():
        child.join()


def _save(network: genewire.Network) -> None:
    with tempfile.TemporaryDirectory() as folder:
        network.save(Path(folder, "run"))


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


if __name__ == "__main__":
    main(*sys.argv[1:])
