"""The units of work: a block of targets, sampled under one round's priors.

Only the last round takes the user's seed. So all that differs between seeds is what its chains measure.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_softmax, softmax

from genewire.kinetic import constants
from genewire.kinetic.causes import Kind
from genewire.kinetic.fit import Fit
from genewire.kinetic.method import LEARNING
from genewire.kinetic.odds import Odds
from genewire.kinetic.problem import Problem
from genewire.kinetic.targets import Targets
from genewire.seeds import stream
from genewire.selection.gibbs import REQUIRED, Effort
from genewire.selection.posterior import Posterior, log_bayes_factors, sample, spike_and_slab
from genewire.selection.shortlist import Shortlist


@dataclass(frozen=True)
class Round:
    name: str
    odds: Odds
    # Of a way in its cause's odds. (ways,) for regulators; else (targets, causes, ways), for those in use.
    log_share: dict[Kind, np.ndarray]
    screened: np.ndarray  # the ways of a regulator that a first look tries,
    common: np.ndarray  # and those that the last round does
    log_weight: np.ndarray  # (grid, slabs)
    power: float
    seed: int


class Screen(NamedTuple):
    """A first look at every cause. Each array is (targets, causes)."""

    log_factor: np.ndarray
    positive: np.ndarray  # the probability of that sign, and
    effect: np.ndarray  # the expected effect, given that the cause acts


class Pilot(NamedTuple):
    """A round that serves to learn the priors. The first axis is that of the targets."""

    log_factor: np.ndarray  # as in `Screen`
    positive: np.ndarray
    effect: np.ndarray
    log_density: np.ndarray  # the mean over the draws, which stands in for the log evidence
    point: np.ndarray  # (draws,)
    slab: np.ndarray  # (draws,)
    ways: np.ndarray  # (ways,) how many regulators are expected to act in each
    residuals: np.ndarray  # (chains, rows) of each chain's last draw, whitened
    # The likeliest draw.
    best: np.ndarray
    column: np.ndarray  # (slots,)
    weight: np.ndarray  # (slots,)
    unstimulated: np.ndarray  # (rows,) its residuals without its episodes
    unshared: np.ndarray  # (rows,) or without its factors


class Final(NamedTuple):
    """The posterior. The first axis is that of the targets."""

    probability: np.ndarray  # (causes,) one that was not sampled keeps what the last look at it found
    listed: np.ndarray  # the causes that were sampled
    summary: np.ndarray  # (3, listed) the rest of `Posterior`'s
    point: np.ndarray  # (draws,)
    column: np.ndarray  # (draws, slots)
    weight: np.ndarray  # (draws, slots) what a full action adds to the root
    sweeps: np.ndarray
    basal: np.ndarray  # as in `Fit`
    roots: np.ndarray
    drive: np.ndarray


def screen_block(shared: tuple[Problem, Round], block: range) -> Screen:
    sampler = _Sampler(*shared, block)
    return sampler.look(sampler.screen())


def pilot_block(shared: tuple[Problem, Round], block: range) -> Pilot:
    (problem, round_), sampler = shared, _Sampler(*shared, block)
    places, effort = problem.predictors.places, _by_size(problem, constants.LEARNING)
    regulators, log_factor = places[Kind.REGULATOR].columns, sampler.log_factor
    summary, length = np.zeros((len(block), 4, log_factor.shape[1]), np.float32), len(regulators)
    if length > constants.FEW_REGULATORS:
        summary, length = sampler.screen(), _by_size(problem, constants.SHORTLIST)
        log_factor = np.maximum(log_factor, sampler.look(summary).log_factor)
    shortlist, ways = sampler.shortlist(log_factor, length), np.arange(regulators.shape[1])
    posterior, listed = sampler.sample(shortlist, ways, effort, stream(0, round_.name, block.start))
    np.put_along_axis(summary, listed[:, None], posterior.summary, axis=2)

    each, best, column = np.arange(len(block)), posterior.log_density.argmax(axis=1), posterior.column

    def residuals(draw: np.ndarray | int, without: Kind | None = None) -> np.ndarray:
        own, point = column[each, draw], posterior.point[each, draw]
        coefficient = posterior.coefficient[each, draw] * ~np.isin(
            own, places[without].columns if without else []
        )
        return sampler.targets.residuals(point, own, coefficient)[:, : len(problem.rows.end)]

    way = np.where((column >= 0) & (column < regulators.size), column % len(ways), -1)
    return Pilot(
        *sampler.look(summary),
        posterior.log_density.mean(axis=1),
        posterior.point,
        posterior.slab,
        (way[..., None] == ways).sum(axis=2).mean(axis=1),
        np.stack([residuals(-1 - chain * effort.records) for chain in range(effort.chains)], axis=1),
        best,
        column[each, best],
        sampler.weights(posterior)[each, best],
        residuals(best, Kind.EPISODE),
        residuals(best, Kind.FACTOR),
    )


def final_block(shared: tuple[Problem, Round], block: range) -> Final:
    (problem, round_), sampler = shared, _Sampler(*shared, block)
    shortlist = sampler.shortlist(sampler.log_factor, _by_size(problem, constants.FINAL_SHORTLIST))
    effort, random = _by_size(problem, constants.FINAL), stream(round_.seed, block.start)
    shares = softmax(constants.PROPOSAL_POWER * round_.log_weight[:, 0])
    proposals = np.ceil(constants.PROPOSALS * shares).astype(int)
    posterior, listed = sampler.sample(
        shortlist, round_.common, effort, random, scatter=True, proposals=proposals
    )
    probability, weight = expit(sampler.log_odds + sampler.log_factor), sampler.weights(posterior)
    np.put_along_axis(probability, listed, posterior.summary[:, 0], axis=1)
    posterior.summary[:, 1] *= np.take_along_axis(sampler.log_odds, listed, axis=1) < REQUIRED
    draws = posterior.point, posterior.column, weight
    fit = Fit.of(problem.predictors, problem.roots[:, block], *draws)
    return Final(probability, listed, posterior.summary[:, 1:], *draws, posterior.sweeps, *fit)


def _by_size[Setting](problem: Problem, by_targets: dict[float, Setting]) -> Setting:
    return next(setting for most, setting in by_targets.items() if problem.targets <= most)


class _Sampler:
    def __init__(self, problem: Problem, round_: Round, block: range) -> None:
        self.problem, self.round, self.block = problem, round_, block
        self.targets, (self.log_odds, self.log_factor) = Targets.of(problem, block), round_.odds.of(block)

    def screen(self) -> np.ndarray:
        everyone = Shortlist.whole(len(self.block), len(self.problem.threshold))
        random = stream(0, "screen", self.round.name, self.block.start)
        is_early = self.round.name in LEARNING[:-1]
        effort = _by_size(self.problem, constants.EARLY_SCREEN if is_early else constants.SCREEN)
        summary = self.sample(everyone, self.round.screened, effort, random)[0].summary
        unused = self.log_odds.shape[1] - summary.shape[2]  # those causes are the last
        return np.pad(summary, [(0, 0), (0, 0), (0, unused)])

    def look(self, summary: np.ndarray) -> Screen:
        probability, _, positive, effect = summary.transpose(1, 0, 2)
        return Screen(log_bayes_factors(probability, self.log_odds), positive, effect)

    def shortlist(self, log_factor: np.ndarray, length: int) -> Shortlist:
        regulators = self.problem.predictors.places[Kind.REGULATOR].causes
        log_odds = (self.log_odds + log_factor)[:, regulators]
        length += self.problem.required
        return Shortlist.drawn(log_odds, length, stream(0, "shortlist", self.round.name, self.block.start))

    def sample(
        self,
        shortlist: Shortlist,
        ways: np.ndarray,
        effort: Effort,
        random: np.random.Generator,
        scatter: bool = False,
        proposals: np.ndarray | None = None,
    ) -> tuple[Posterior, np.ndarray]:
        """Among the shortlisted regulators in some `ways`, and all other causes. Also gives the causes."""
        problem, round_, targets = self.problem, self.round, self.targets
        predictors, (count, length) = problem.predictors, shortlist.causes.shape
        causes, listed, log_odds, widths = [], [], [], []
        for kind, place in predictors.places.items():
            share = round_.log_share[kind]
            if kind == Kind.REGULATOR:
                own, columns, share = shortlist, place.columns[:, ways], log_softmax(share[ways])
            else:
                own, columns, share = Shortlist.whole(count, share.shape[1]), place.columns, share[self.block]
            causes.append(place.causes.start + own.causes)
            listed.append(columns[own.causes].reshape(count, -1))
            odds = np.take_along_axis(self.log_odds, causes[-1], axis=1) + own.boost
            log_odds.append((odds[..., None] + share).reshape(count, -1))
            widths.append(np.full(own.causes.shape[1], columns.shape[1]))
        prior = spike_and_slab(
            np.hstack(listed),
            np.hstack(log_odds),
            np.concatenate(widths),
            log_weight=round_.log_weight + round_.power * targets.log_jacobian[..., None],
            ridge=1 / (round_.power * np.array(constants.SLABS)),
            half_freedom=np.outer(round_.power * targets.freedom / 2, np.ones(problem.slots + 1)),
            proposals=proposals,
        )
        gain = predictors.whitener.grid.gain
        posterior = sample(targets.regressions, prior, effort, random, gain, predictors.span, length, scatter)
        posterior.summary[:, :2, :length] *= shortlist.discount(posterior.summary[:, 0, :length])[:, None]
        return posterior, np.hstack(causes)

    def weights(self, posterior: Posterior) -> np.ndarray:
        predictors = self.problem.predictors
        size = (self.targets.spread[:, None] * predictors.whitener.grid.gain[posterior.point]).astype(
            np.float32
        )
        return posterior.coefficient * predictors.scale[posterior.column] * size[..., None]
