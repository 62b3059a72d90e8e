"""The elastic net (Zou and Hastie 2005): L1 and L2 penalties, so that correlated regulators share weight."""

from genewire.baselines.penalised import Model, cross_validated, seconds
from genewire.baselines.regressions import pose
from genewire.dataset import Dataset
from genewire.result import Result
from genewire.running import Runner

_L1_RATIOS = (0.1, 0.5, 0.9)


def infer(data: Dataset, runner: Runner, seed: int) -> Result:
    """Rank edges by the size of their standardised coefficient."""
    models = [Model(ratio) for ratio in _L1_RATIOS]
    return cross_validated(data, pose("elasticnet", data, seed, seconds), runner, models)
