"""Between rounds, the causes from outside that nobody named are estimated anew from the residuals."""

import numpy as np

from genewire.kinetic import constants
from genewire.kinetic.causes import Kind
from genewire.kinetic.episodes import Residuals, Windows
from genewire.kinetic.factors import Terms, hidden_regulators, no_factors
from genewire.kinetic.problem import Measured, Problem
from genewire.kinetic.targets import Targets
from genewire.kinetic.units import Pilot


def place_episodes(problem: Problem, targets: range, power: float, pilot: Pilot | None) -> np.ndarray:
    """Returns (targets, series, ways): the log share of each window. Without a pilot, no regulator acts."""
    windows, rows = Windows.of(problem.rows), len(problem.rows.end)
    if not windows.rows:
        return np.zeros((problem.targets, 0, 1), np.float32)
    if pilot is None:
        own = Targets.of(problem, targets)
        point = (own.log_jacobian - own.freedom[:, None] / 2 * np.log(own.regressions.total)).argmax(axis=1)
        noise = left = own.regressions.response[range(len(targets)), point, :rows]
        slab = np.full(len(point), np.median(constants.SLABS))
    else:
        left, noise, point = (
            pilot.unstimulated,
            pilot.residuals[:, 0],
            pilot.point[range(len(targets)), pilot.best],
        )
        slab = np.array(constants.SLABS)[pilot.slab[range(len(targets)), pilot.best]]
    residuals = Residuals(left, point, 1 / (power * slab), noise.var(axis=1) / power + 1e-9)
    block, shares = windows.likeliest(problem.predictors.whitener, residuals)
    problem.predictors.fill(block)
    return _for_all(problem, targets, shares[:-1], shares[-1])


def place_factors(problem: Problem, measured: Measured, targets: range, pilot: Pilot) -> np.ndarray:
    rows, predictors, column = problem.rows, problem.predictors, pilot.column
    regulators, factors = (predictors.places[kind].columns for kind in (Kind.REGULATOR, Kind.FACTOR))
    place = np.full(len(measured.is_input), -1)
    place[np.flatnonzero(~measured.is_input)[targets]] = range(len(targets))
    owner = np.full(len(predictors.scale), -1)
    owner[regulators] = place[measured.sources, None]
    carry, roots = (
        predictors.whitener.carry[pilot.point[range(len(targets)), pilot.best], :, 0],
        problem.roots[:, targets].T,
    )
    pushes = (pilot.weight * ~np.isin(column, factors))[..., None] * predictors.action.T[column]
    terms = Terms(
        pilot.unshared, roots[:, rows.end] - carry * roots[:, rows.start], 1 - carry, pushes, owner[column]
    )
    block, shares = hidden_regulators(no_factors(rows, problem.targets), terms)
    predictors.fill(block)
    return _for_all(problem, targets, shares, shares[0])


def _for_all(problem: Problem, targets: range, shares: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    by_target = np.tile(otherwise, (problem.targets, 1, 1))
    by_target[targets] = shares
    return by_target
