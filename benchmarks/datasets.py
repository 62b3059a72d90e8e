"""The benchmark data sets, in families, and how each is read and scored.

The public ones lie in `$GENEWIRE_DATA/data` (by default `../shared/data`); the others are simulated afresh.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import genewire
from genewire.simulation import random_circuit

DATA = Path(os.environ.get("GENEWIRE_DATA", Path(__file__).parents[2] / "shared")) / "data"


@dataclass(frozen=True)
class Public:
    """A folder with a table, gold.tsv and perhaps regulators.txt."""

    folder: Path
    table: str = "expression.tsv"
    options: dict[str, Any] = field(default_factory=dict)  # of `genewire.read`
    partial: bool = False  # score only the regulators and targets that the reference has

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def available(self) -> bool:
        return (self.folder / self.table).exists()

    def read(self, **options: Any) -> genewire.Dataset:
        listed = self.folder / "regulators.txt"
        regulators = listed if listed.exists() else None
        return genewire.read(self.folder / self.table, regulators=regulators, **self.options, **options)

    def score(self, network: genewire.Network) -> dict[str, Any]:
        return genewire.score(network, self.folder / "gold.tsv", partial=self.partial)


@dataclass(frozen=True)
class Simulated:
    """A random circuit under the simulator's usual experiment."""

    genes: int
    seed: int
    series: int
    available = True

    @property
    def name(self) -> str:
        return f"seed_{self.seed}"

    def read(self, **options: Any) -> genewire.Dataset:
        table = random_circuit(self.genes, self.seed).experiment(self.seed, series=self.series)
        return genewire.read(table, **options)

    def score(self, network: genewire.Network) -> dict[str, Any]:
        return genewire.score(network, random_circuit(self.genes, self.seed).edges)


@dataclass(frozen=True)
class Family:
    """Data sets of one kind, whose figures are reported together."""

    timed: bool
    cases: list[Public] | list[Simulated]


def _public(kind: str, stem: str, count: int = 0, **fields: Any) -> Family:
    names = [f"{stem}_{number}" for number in range(1, count + 1)] or [stem]
    return Family(kind == "timecourse", [Public(DATA / kind / name, **fields) for name in names])


FAMILIES = {
    "dream4_10": _public("timecourse", "dream4_10", 3),
    "dream4_10_knockouts": _public("timecourse", "dream4_10", 3, table="with_knockouts.tsv"),
    "dream4_100": _public("timecourse", "dream4_100", 3),
    "dream4_100_knockouts": _public("timecourse", "dream4_100", 3, table="with_knockouts.tsv"),
    "clock": _public("timecourse", "clock", 5, options={"inputs": ["LightP"]}),
    "millar_noisy": _public("timecourse", "millar_noisy", 5),
    "millar_quiet": _public("timecourse", "millar_quiet", 5),
    "irma": _public("timecourse", "irma"),
    "sos": _public("timecourse", "sos"),
    "yeast_cycle": _public("timecourse", "yeast_cycle"),
    "circuit_10": Family(True, [Simulated(10, seed, series=5) for seed in (8101, 8102, 8103)]),
    "circuit_40": Family(True, [Simulated(40, seed, series=8) for seed in (8401, 8402)]),
    "dream4_multifactorial": _public("steady", "dream4_multifactorial", 3),
    "sachs": _public("steady", "sachs"),
    "spellman": _public("steady", "spellman"),
    "bsubtilis": _public("steady", "bsubtilis", table="expression.tsv.gz", partial=True),
}
