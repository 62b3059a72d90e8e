"""Wall time of every command and its Python twin, on a small and a large input that is simulated afresh.

python benchmarks/commands.py

Cold is the command on the small input with nothing compiled. Python is a call with everything loaded.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

from datasets import DATA

import genewire as gw
from genewire.simulation import random_circuit

SIZES = {"small": (12, 4, "repressilator"), "large": (150, 12, "pokhilko2012")}  # genes, series, SBML model
TWINS: dict[str, Callable[[], object]] = {
    "--help": lambda: None,
    "demo -o demo": lambda: gw.demo("demo"),
    "check course.tsv": lambda: gw.check("course.tsv"),
    "infer course.tsv -o run": lambda: gw.infer("course.tsv", "run"),
    "infer steady.tsv -o steady": lambda: gw.infer("steady.tsv", "steady"),
    "infer course.tsv -o ichema --method ichema --top 8": lambda: gw.infer(
        "course.tsv", method="ichema", top=8
    ),
    "score run gold.tsv": lambda: gw.score("run", "gold.tsv"),
    "predict run --each-knockout -o ko.tsv": lambda: gw.predict("run", "ko.tsv", each_knockout=True),
    "suggest run": lambda: gw.suggest("run"),
    "compare run run -o changes.tsv": lambda: gw.compare("run", "run", "changes.tsv"),
    "export run -o edges.graphml": lambda: gw.load("run").export("edges.graphml"),
    "export run -o figure.png": lambda: gw.load("run").export("figure.png"),
    "robustness steady.tsv -o robust --bootstrap 50": lambda: gw.robustness(
        "steady.tsv", "robust", bootstrap=50
    ),
    "simulate model.xml -o table.tsv": lambda: gw.simulate("model.xml", "table.tsv"),
}


def write_inputs(genes: int, series: int, model: str) -> None:
    circuit = random_circuit(genes, seed=777)
    steady = circuit.experiment(series=10 * series, times=[0, 10, 20]).query("time == 10")[
        list(circuit.genes)
    ]
    tables = {"course": circuit.experiment(series=series, times=15), "steady": steady, "gold": circuit.edges}
    for name, table in tables.items():
        table.to_csv(f"{name}.tsv", sep="\t", index=False)
    Path("model.xml").write_bytes((DATA / f"sbml/{model}.xml").read_bytes())


def seconds(action: Callable[..., object], *arguments: object) -> str:
    start = time.perf_counter()
    action(*arguments)
    return f"{time.perf_counter() - start:.2f}"


def run(command: str, cache: str | None = None) -> None:
    environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})
    arguments = [sys.executable, "-m", "genewire", *command.split()]
    subprocess.run(arguments, env=environment, capture_output=True, check=True)


def main() -> None:
    cells: dict[str, list[str]] = {command: [] for command in TWINS}
    for size, inputs in SIZES.items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_inputs(*inputs)
            for command, twin in TWINS.items():
                if size == "small":
                    cells[command].append(seconds(run, command, tempfile.mkdtemp(dir=folder)))
                    twin()
                cells[command] += [seconds(run, command), seconds(twin)]
    print("| Command | Cold | Small | Python | Large | Python |\n|---|--:|--:|--:|--:|--:|")
    for command, row in cells.items():
        print(f"| `{command}` | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
