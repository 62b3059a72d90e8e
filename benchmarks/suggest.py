"""What three more knock-outs teach, when chosen by `suggest`, by the size of the hub, or at random.

python benchmarks/suggest.py [CIRCUITS]
"""

import sys

import pandas as pd

import genewire
from genewire.seeds import stream
from genewire.simulation import random_circuit

GENES, SERIES, KNOCKOUTS = 15, 3, 3
FIRST_SEED = 9100


def gains(seed: int) -> dict[str, float]:
    """The rise in AUPR under each way of choosing. A gene's knock-out gives the same sample under all."""
    circuit = random_circuit(GENES, seed)
    table = circuit.experiment(seed, series=SERIES, knockouts=circuit.genes)

    def infer(knockouts: list[str]) -> genewire.Network:
        return genewire.infer(table[table["knockout"].isin(["", *knockouts])], jobs=1)

    first = infer([])
    rankings = {
        "suggest": genewire.suggest(first, jobs=1)["knockout"],
        "hubs": first.genes.sort_values("expected_targets", ascending=False)["gene"],
        "random": stream(seed, "choice").permutation(circuit.genes),
    }
    networks = {"before": first} | {name: infer(list(genes)[:KNOCKOUTS]) for name, genes in rankings.items()}
    aupr = {name: genewire.score(network, circuit.edges)["aupr"] for name, network in networks.items()}
    return {"before": aupr["before"]} | {name: aupr[name] - aupr["before"] for name in rankings}


def main(circuits: int = 80) -> None:
    table = pd.DataFrame(map(gains, range(FIRST_SEED, FIRST_SEED + circuits)))
    for other in ("random", "hubs"):
        table[f"suggest - {other}"] = table["suggest"] - table[other]
    print(table.agg(["mean", "sem"]).T.round(3).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
