"""Hierarchical Bayesian regression (Aderhold, Husmeier and Grzegorczyk 2014).

Coefficients are Normal(0, delta * sigma^2), with sigma^2 ~ InvGamma(0.005, 0.005) integrated out and the
signal-to-noise ratio delta ~ InvGamma(2, 0.2) sampled along with the set of regulators.
"""

import numpy as np

from genewire.baselines import subsets
from genewire.baselines.regressions import Regression, pose, sampled
from genewire.dataset import Dataset
from genewire.result import Result
from genewire.running import Runner

_VAGUE = 0.005
_SHAPE, _SCALE = 2.0, 0.2  # of delta, whose inverse is the ridge


def infer(data: Dataset, runner: Runner, seed: int) -> Result:
    """Give each edge its posterior probability."""
    return sampled(data, pose("hbr", data, seed, subsets.seconds), runner, _chains)


def _chains(regression: Regression) -> np.ndarray:
    zeros = np.zeros(len(subsets.sizes(regression)))
    power = zeros + regression.freedom / 2 + _VAGUE
    return subsets.average(regression, subsets.Evidence(zeros, power, 2 * _VAGUE, _SHAPE / _SCALE, _SHAPE))
