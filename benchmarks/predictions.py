"""Predicted single knock-outs against the true ones, trained on time courses alone.

python benchmarks/predictions.py
"""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from datasets import FAMILIES

import genewire
from genewire.simulation import random_circuit

CIRCUITS = {10: (30, 5), 30: (10, 5), 100: (3, 10)}  # genes: circuits, series
FIRST_SEED = 9000
Case = tuple[genewire.Dataset, pd.DataFrame, np.ndarray | None]  # data, true changes, each gene's unit


def dream(family: str) -> Iterator[Case]:
    """The truth is one noisy measurement, so it cannot test the intervals."""
    for case in filter(lambda one: one.available, FAMILIES[family].cases):
        data = case.read()
        start = pd.Series(data.values[data.design["time"] == 0].mean(axis=0), data.genes)
        yield data, pd.read_csv(case.folder / "knockouts.tsv", sep="\t", index_col="knockout") - start, None


def circuits(genes: int, count: int, series: int) -> Iterator[Case]:
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        circuit = random_circuit(genes, seed)
        yield genewire.read(circuit.experiment(seed, series=series)), circuit.knockout_changes(), circuit.unit


def measure(cases: Iterator[Case]) -> dict[str, float]:
    """Changes in circuits are relative to the wild type. The knocked-out gene itself is left out."""
    correlations, seconds, judged = [], [], []
    for data, truth, unit in cases:
        network, start = genewire.infer(data, jobs=1), time.process_time()
        table = genewire.predict(network, each_knockout=True, jobs=1).query("perturbation != gene")
        seconds.append(time.process_time() - start)
        table = table.set_index(["perturbation", "gene"])[["change", "low", "high"]]
        table["true"] = truth.stack()
        if unit is not None:
            table = table.div(pd.Series(unit, data.genes), axis=0, level="gene")
            judged.append(table)
        correlations.append(table["change"].corr(table["true"]))
    figures = {"correlation": np.mean(correlations), "seconds": np.median(seconds)}
    if judged:
        table = pd.concat(judged)
        covered, size = table["true"].between(table["low"], table["high"]), table["true"].abs()
        clear = table[(table["low"] > 0) | (table["high"] < 0)]
        figures |= {
            "covered, not zero": covered[size > 1e-6].mean(),
            "covered, over 20%": covered[size > 0.2].mean(),
            "covered, all": covered.mean(),
            "clear, right way": (clear["change"] * clear["true"] > 1e-9).mean(),
        }
    return figures


if __name__ == "__main__":
    sets = {name: dream(name) for name in ("dream4_10", "dream4_100") if FAMILIES[name].cases[0].available}
    sets |= {f"circuits of {genes}": circuits(genes, *sizes) for genes, sizes in CIRCUITS.items()}
    print(pd.DataFrame({name: measure(cases) for name, cases in sets.items()}).T.round(3).to_string())
