"""Rough costs of each method at its default settings, for `check`."""

from dataclasses import dataclass

from genewire.dataset import Dataset
from genewire.result import MOST_EDGES

START_SECONDS = 1.5
START_BYTES = 250e6
BYTES_PER_VALUE = 40
BYTES_PER_EDGE_ROW = 200


@dataclass(frozen=True)
class Cost:
    """CPU seconds are `seconds * targets * regulators**regulator_power * samples**sample_power`."""

    seconds: float
    regulator_power: float
    sample_power: float
    bytes_per_pair: float


COSTS = {
    "kinetic": Cost(seconds=6.5e-4, regulator_power=0.35, sample_power=0.4, bytes_per_pair=80),
    "bayesnet": Cost(seconds=6e-4, regulator_power=0.2, sample_power=0.5, bytes_per_pair=35),
    "ic": Cost(seconds=2e-6, regulator_power=1, sample_power=0.5, bytes_per_pair=30),
    "chema": Cost(seconds=7e-4, regulator_power=3, sample_power=0, bytes_per_pair=60),
    "ichema": Cost(seconds=3e-4, regulator_power=3, sample_power=0, bytes_per_pair=60),
    "forest": Cost(seconds=2.8e-2, regulator_power=0.25, sample_power=0.5, bytes_per_pair=20),
    "hbr": Cost(seconds=3e-3, regulator_power=0.4, sample_power=0, bytes_per_pair=130),
    "dbn": Cost(seconds=3e-3, regulator_power=0.4, sample_power=0, bytes_per_pair=130),
    "bsa": Cost(seconds=1.5e-4, regulator_power=0.25, sample_power=0.85, bytes_per_pair=130),
    "lasso": Cost(seconds=6e-7, regulator_power=1, sample_power=1, bytes_per_pair=30),
    "elasticnet": Cost(seconds=6e-7, regulator_power=1, sample_power=1, bytes_per_pair=30),
    "tesla": Cost(seconds=3e-6, regulator_power=1, sample_power=1, bytes_per_pair=30),
    "sbr": Cost(seconds=7e-5, regulator_power=1, sample_power=0, bytes_per_pair=30),
    "ggm": Cost(seconds=1e-5, regulator_power=1.2, sample_power=0, bytes_per_pair=30),
    "ssm": Cost(seconds=5e-5, regulator_power=1.2, sample_power=0, bytes_per_pair=3000),
    "gp": Cost(seconds=4e-6, regulator_power=0.3, sample_power=1.6, bytes_per_pair=30),
}


def estimate(method: str, data: Dataset) -> tuple[float, float]:
    """CPU seconds, with the kernels compiled already, and peak bytes."""
    cost = COSTS[method]
    targets, regulators, samples = len(data.targets), len(data.regulators), len(data.values)
    seconds = cost.seconds * targets * regulators**cost.regulator_power * samples**cost.sample_power
    pairs = targets * regulators
    memory = BYTES_PER_VALUE * data.values.size + cost.bytes_per_pair * pairs
    return START_SECONDS + seconds, START_BYTES + memory + BYTES_PER_EDGE_ROW * min(pairs, MOST_EDGES)
