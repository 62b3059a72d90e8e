"""Gaussian process regression with automatic relevance determination (Rasmussen and Williams 2006).

A target's response is a smooth function of all candidates, with a length scale for each, beside its linear
decay. The length scales, the signal and the noise maximise the evidence, under an exponential prior on
each inverse length scale that keeps many candidates from fitting the noise.
"""

import numpy as np
from scipy.linalg import cholesky, lapack
from scipy.optimize import minimize

from genewire.baselines.regressions import Regression, fit_each, pose, scored
from genewire.dataset import Dataset
from genewire.result import Result
from genewire.running import Runner

_EVALUATIONS = 40
_LOG_BOUNDS = (-9.0, 5.0)
_USUAL_LENGTH = 6.0  # in standard deviations: the rate of that prior


def infer(data: Dataset, runner: Runner, seed: int) -> Result:
    """Rank edges by the root mean square slope of the fitted function along the regulator."""
    problem = pose("gp", data, seed, _seconds)
    return scored(data, problem, fit_each(problem, runner, _relevance))


def _seconds(rows: int, candidates: int) -> float:
    return _EVALUATIONS * (2e-4 + rows**2 * (2e-8 + 1e-10 * candidates + 5e-11 * rows))


def _relevance(regression: Regression) -> np.ndarray:
    levels = regression.levels
    start = np.log([*np.full(levels.shape[1], 0.5 / levels.shape[1]), 1.0, 0.5])
    options = {"maxfun": _EVALUATIONS, "ftol": 1e-5}
    bounds = [_LOG_BOUNDS] * len(start)
    best = minimize(deviance, start, (regression,), "L-BFGS-B", True, bounds=bounds, options=options).x
    signal, _, weights, _ = _solve(best, regression)
    slopes = np.exp(best[:-2]) * ((signal * weights) @ levels - (signal @ weights)[:, None] * levels)
    return np.copysign(np.sqrt((slopes**2).mean(axis=0)), slopes.mean(axis=0))


def deviance(logs: np.ndarray, regression: Regression) -> tuple[float, np.ndarray]:
    """Minus twice the log of evidence times prior, less a constant, and its gradient.

    `logs` are those of each inverse squared length scale, the signal variance and the noise variance.
    """
    signal, inverse, weights, log_determinant = _solve(logs, regression)
    excess = inverse - np.outer(weights, weights)
    pull, levels = excess * signal, regression.levels
    by_length = (levels * (pull @ levels)).sum(axis=0) - pull.sum(axis=0) @ levels**2
    gradient = np.exp(logs) * np.append(by_length, [0, excess.trace()])
    gradient[-2] = pull.sum()
    prior = _USUAL_LENGTH * np.exp(logs[:-2] / 2)
    gradient[:-2] += prior
    return regression.response @ weights + log_determinant + 2 * prior.sum(), gradient


def _solve(logs: np.ndarray, regression: Regression) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The signal's covariance; the inverse of the whole covariance, its product with the response, and the
    log determinant."""
    scaled, rows = regression.levels * np.exp(logs[:-2] / 2), len(regression.rows)
    signal = scaled @ scaled.T
    half = (signal.diagonal() - logs[-2]) / 2
    signal -= half
    signal -= half[:, None]
    np.exp(signal, out=signal)
    covariance = signal + (rows * regression.fixed) @ regression.fixed.T
    covariance.flat[:: rows + 1] += np.exp(logs[-1])
    root = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    lower, _ = lapack.dpotri(root, lower=True)
    inverse = lower + lower.T
    inverse.flat[:: rows + 1] /= 2
    return signal, inverse, inverse @ regression.response, 2 * np.log(root.diagonal()).sum()
