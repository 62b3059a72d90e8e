"""`compare` on two experiments with one circuit, and with its strongest edge removed.

python benchmarks/comparison.py
"""

from dataclasses import replace

import pandas as pd

import genewire
from genewire.simulation import random_circuit

CIRCUITS = {10: 30, 30: 10}  # by their number of genes
FIRST_SEED = 9400


def trial(genes: int, seed: int) -> dict[str, float]:
    """The strongest edge is the true one with the largest probability times effect in the first run."""
    circuit = random_circuit(genes, seed)
    first, second = (genewire.infer(circuit.experiment(number), jobs=1) for number in (1, 2))
    found = first.edges.merge(circuit.edges, on=["regulator", "target"])
    pair = found.loc[(found["probability"] * found["effect"].abs()).idxmax(), ["regulator", "target"]]
    regulator, target = map(circuit.genes.index, pair)
    sign = circuit.sign.copy()
    sign[target, circuit.regulator[target] == regulator] = 0
    third = genewire.infer(replace(circuit, sign=sign).experiment(3), jobs=1)

    same, changed = genewire.compare(first, second), genewire.compare(first, third)
    rank = (changed[pair.index] == pair).all(axis=1).argmax()
    lists = [set(zip(*run.select()[pair.index].T.to_numpy(), strict=True)) for run in (first, second)]
    return {
        "same: in one list only": len(lists[0] ^ lists[1]),
        "same: above 0.5": (same["probability"] > 0.5).sum(),
        "same: q_value <= 0.1": (same["q_value"] <= 0.1).sum(),
        "removed: first": rank == 0,
        "removed: in the best three": rank < 3,
        "removed: probability": changed["probability"][rank],
    }


if __name__ == "__main__":
    means = {
        f"{genes} genes": pd.DataFrame(trial(genes, FIRST_SEED + number) for number in range(count)).mean()
        for genes, count in CIRCUITS.items()
    }
    print(pd.DataFrame(means).round(2).to_string())
