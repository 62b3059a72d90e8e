"""The lasso (Tibshirani 1996): least squares with an L1 penalty."""

from genewire.baselines.penalised import Model, cross_validated, seconds
from genewire.baselines.regressions import pose
from genewire.dataset import Dataset
from genewire.result import Result
from genewire.running import Runner


def infer(data: Dataset, runner: Runner, seed: int) -> Result:
    """Rank edges by the size of their standardised coefficient."""
    return cross_validated(data, pose("lasso", data, seed, seconds), runner, [Model()])
