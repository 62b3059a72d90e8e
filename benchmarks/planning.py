"""What the same number of samples buys when spent on times, replicates, conditions or knock-outs.

python benchmarks/planning.py [CIRCUITS]
"""

import sys

import numpy as np
import pandas as pd

import genewire
from genewire.simulation import random_circuit

GENES, SERIES, TIMES = 20, 2, 10  # the pilot; a typical mRNA lives for 1.25 of its intervals
FIRST_SEED = 9300


def designs(genes: tuple[str, ...]) -> dict[tuple[int, str], dict]:
    """By number of samples and name, what differs from the pilot."""
    pilot = SERIES * TIMES
    found: dict[tuple[int, str], dict] = {(pilot, "pilot"): {}}
    for factor in (2, 4):
        ways = {
            "replicates": {"replicates": factor},
            "denser times": {"times": np.linspace(0, TIMES - 1, factor * TIMES)},
            "longer series": {"times": factor * TIMES},
            "conditions": {"series": factor * SERIES},
            "knock-outs": {"series": (factor * pilot - len(genes)) // TIMES, "knockouts": genes},
        }
        found |= {(factor * pilot, name): options for name, options in ways.items()}
    return found


def main(circuits: int = 20) -> None:
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + circuits):
        circuit = random_circuit(GENES, seed)
        for (samples, name), options in designs(circuit.genes).items():
            table = circuit.experiment(seed, **{"series": SERIES, "times": TIMES, **options})
            assert len(table) == samples
            score = genewire.score(genewire.infer(table, jobs=1), circuit.edges)
            rows.append((samples, name, score["aupr"], score["selected_true"] / score["true_edges"]))
    table = pd.DataFrame(rows, columns=["samples", "design", "aupr", "found at fdr 0.1"])
    print(table.groupby(["samples", "design"], sort=False).agg(["mean", "sem"]).round(3).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
