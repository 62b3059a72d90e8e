"""What the targets teach each other between rounds (methods page: "Learning the priors")."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import logit

from genewire.edges import weigh_sign
from genewire.kinetic import constants
from genewire.kinetic.causes import Kind
from genewire.kinetic.knowledge import Knowledge
from genewire.kinetic.odds import Odds
from genewire.kinetic.problem import Problem
from genewire.kinetic.units import Pilot, Round, Screen
from genewire.kinetic.worth import Worth
from genewire.running import Runner


@dataclass(frozen=True)
class Hyperprior:
    problem: Problem
    odds: Odds
    worth: Worth
    log_weight: np.ndarray  # (grid, slabs)
    timings: np.ndarray  # the shares of edges with each
    shapes: np.ndarray
    windows: np.ndarray  # the log shares of the ways of episodes,
    factors: np.ndarray  # and of factors

    @classmethod
    def initial(cls, problem: Problem, knowledge: Knowledge) -> Self:
        undrawn, unused = np.zeros((0, 1), int), np.zeros((problem.targets, 0, 1), np.float32)
        return cls(
            problem,
            Odds.usual(problem.predictors.places, knowledge),
            worth=Worth(len(problem.rows.end)),
            log_weight=_grid_prior(undrawn, undrawn, 1.0),
            timings=np.array(constants.TIMING_SHARES),
            shapes=np.array(constants.SHAPE_SHARES),
            windows=unused,
            factors=unused,
        )

    def round(self, name: str, seed: int = 0) -> Round:
        stimuli = self.problem.predictors.places[Kind.STIMULUS].columns
        log_share = {
            Kind.REGULATOR: np.log(np.outer(self.timings, self.shapes), dtype=np.float32).ravel(),
            Kind.STIMULUS: np.broadcast_to(np.float32(0), (self.problem.targets, *stimuli.shape)),
            Kind.EPISODE: self.windows,
            Kind.FACTOR: self.factors,
        }
        timings, shapes = (np.argsort(-shares, kind="stable")[:2] for shares in (self.timings, self.shapes))
        screened = np.add.outer(timings * len(self.shapes), shapes).ravel()
        common = np.flatnonzero(np.repeat(self.timings > constants.RARE_TIMING, len(self.shapes)))
        return Round(name, self.odds, log_share, screened, common, self.log_weight, self.worth.power, seed)

    def after_pilot(self, sampled: range, pilot: Pilot, runner: Runner) -> Self:
        worth, regulators = Worth.of(self.problem, pilot), self.problem.predictors.places[Kind.REGULATOR]
        positive = pilot.positive[:, regulators.causes]
        log_odds = pilot.log_factor[:, regulators.causes] + np.float32(logit(regulators.usual_rate))
        ways = pilot.ways.sum(axis=0).reshape(len(self.timings), -1) / worth.design_effect(len(positive))
        timings = ways.sum(axis=1) + constants.WAY_PSEUDOCOUNT * np.array(constants.TIMING_SHARES)
        shapes = ways.sum(axis=0) + constants.WAY_PSEUDOCOUNT * np.array(constants.SHAPE_SHARES)
        return replace(
            self,
            worth=worth,
            log_weight=_grid_prior(pilot.point, pilot.slab, worth.discount),
            timings=timings / timings.sum(),
            shapes=shapes / shapes.sum(),
            odds=replace(self.odds, activation=_activation_share(log_odds, positive, self.odds.activation)),
        ).after(sampled, pilot, runner)

    def after(self, sampled: range, look: Screen | Pilot, runner: Runner) -> Self:
        power = constants.HUB_POWER / self.worth.design_effect(len(sampled))
        return replace(self, odds=self.odds.after(sampled, look.log_factor, look.positive, power, runner))


def _activation_share(log_odds: np.ndarray, positive: np.ndarray, share: float) -> float:
    """Of all edges, by a Newton step from `share`. `log_odds` are the posterior ones if signs are even."""
    likely = log_odds > -4
    odds, positive = np.exp(log_odds[likely]), positive[likely]
    slopes = 2 * odds * (2 * positive - 1) / (1 + odds * weigh_sign(positive, share)[1])
    slope, curvature = float(slopes.sum(dtype=float)) / 2, float(np.square(slopes).sum(dtype=float)) / 2
    precision, most = constants.ACTIVATION_PRECISION, constants.MOST_ONE_SIDED
    step = (slope + precision * (constants.ACTIVATION - share)) / (curvature + precision)
    return float(np.clip(share + step, 1 - most, most))


def _grid_prior(point: np.ndarray, slab: np.ndarray, discount: float) -> np.ndarray:
    """Decay, noise and slab are as likely as the targets found them. Shared misfit means hidden causes."""
    sizes = len(constants.DECAYS), len(constants.NOISES), len(constants.SLABS)
    decay, noise, slab = (
        np.log(
            np.bincount(drawn.ravel(), minlength=size) / point.shape[1] + constants.GRID_PSEUDOCOUNT / size
        )
        for drawn, size in zip((*np.divmod(point, sizes[1]), slab), sizes, strict=True)
    )
    noise += [
        constants.HIDDEN_LOG_ODDS + 2 * np.log(discount) if hidden else 0 for _, hidden in constants.NOISES
    ]
    return (decay[:, None] + noise).reshape(-1, 1) + slab
