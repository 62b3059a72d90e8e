"""The work unit: a block of targets, sampled under one round's priors."""

from dataclasses import dataclass, replace

import numpy as np

from genewire.kinetic import constants
from genewire.kinetic.design import Design
from genewire.kinetic.gibbs import EMPTY, EXCLUDED, Prior, Tally
from genewire.kinetic.posterior import Effort, Posterior, sample
from genewire.kinetic.regression import Target, make_targets
from genewire.kinetic.shortlist import narrowed, shortlist
from genewire.running import Arrays
from genewire.seeds import stream

REQUIRED = 40.0  # a log odds
EDGE_FINDINGS = ("probability", "mc_error", "sign", "effect")
LEARNING = Effort(chains=2, records=(3, 32), work=4e4, most_work=0, tolerance=0)
FINAL = Effort(chains=8, records=(12, 12), work=4.5e4, most_work=1.5e6, tolerance=0.05)
SHORTLISTED = replace(FINAL, work=2e4)


@dataclass(frozen=True)
class Problem:
    """What all rounds share."""

    design: Design
    targets: np.ndarray  # positions among the genes
    names: tuple[str, ...]  # of the targets
    slots: int
    seed: int


@dataclass(frozen=True)
class Round:
    name: str
    final: bool  # else it only serves to learn the priors
    log_odds: np.ndarray  # (targets, causes) between EXCLUDED and REQUIRED
    log_weight: np.ndarray  # (grid, slabs)
    power: float
    promise: np.ndarray | None = None  # (targets, regulators) posterior log odds, to draw shortlists by


def sample_block(shared: tuple[Problem, Round], block: range) -> Arrays:
    """Each target's findings, stacked. They are NaN for a regulator that was not on its shortlist."""
    problem, round_ = shared
    targets = make_targets(problem.design, problem.targets[block])
    found = [_sample_target(problem, round_, *pair) for pair in zip(block, targets, strict=True)]
    return {name: np.stack([one[name] for one in found]) for name in found[0]}


def _sample_target(problem: Problem, round_: Round, number: int, target: Target) -> Arrays:
    design, random = problem.design, stream(problem.seed, round_.name, problem.names[number])
    widths, regulators = np.diff(design.first_column), len(design.threshold)
    causes, columns, boost = np.arange(len(widths)), np.arange(len(design.scale)), np.zeros(len(widths))
    data = target.regression
    effort = FINAL if round_.final else LEARNING
    if round_.promise is not None:
        chosen, boost = shortlist(round_.promise[number], random)
        causes, boost = np.append(chosen, causes[regulators:]), np.pad(boost, (0, design.outside_causes))
        columns = np.flatnonzero(np.repeat(np.isin(np.arange(len(widths)), causes), widths))
        data, effort = narrowed(data, columns), SHORTLISTED

    prior = _prior(round_, target, round_.log_odds[number, causes] + boost, widths[causes])
    edges = len(causes) - design.outside_causes
    posterior = sample(data, prior, design.gain, design.span[columns], edges, problem.slots, effort, random)
    found = {name: np.full(len(widths), np.nan, np.float32) for name in EDGE_FINDINGS}
    for name, values in found.items():
        values[causes] = getattr(posterior, name)
    discount = 1 / (posterior.probability + (1 - posterior.probability) * np.exp(np.minimum(boost, 50)))
    found["probability"][causes] *= discount
    found["mc_error"][causes] *= discount
    return {
        **found,
        **_draws(design, target, posterior, columns, 2 * prior.half_freedom, round_.final, random),
    }


def _prior(round_: Round, target: Target, log_odds: np.ndarray, widths: np.ndarray) -> Prior:
    """A cause's odds are shared evenly among its columns."""
    return Prior(
        log_odds=np.repeat(np.maximum(log_odds - np.log(widths), EXCLUDED), widths).astype(np.float32),
        cause=np.repeat(np.arange(len(widths)), widths),
        first_column=np.append(0, np.cumsum(widths)),
        log_weight=round_.log_weight + round_.power * target.nuisance.log_jacobian[:, None],
        ridge=1 / (round_.power * np.array(constants.SLABS)),
        half_freedom=round_.power * target.nuisance.freedom / 2,
    )


def _draws(
    design: Design,
    target: Target,
    posterior: Posterior,
    offered: np.ndarray,
    freedom: float,
    final: bool,
    random: np.random.Generator,
) -> Arrays:
    """The recorded models: their residuals, to learn from, or in the end their parameters."""
    draws = posterior.draws
    visits, point = draws.state[:, :2].astype(np.int8), draws.state[:, 0]
    columns = np.append(offered, EMPTY)[draws.state[:, 2:]]
    coefficient = _draw_coefficients(draws, freedom, random) if final else draws.coefficient
    draw, slot = np.nonzero(columns != EMPTY)
    by_draw = ((np.arange(len(point))[:, None] == draw) * coefficient[draw, slot]).astype(np.float32)
    residual = target.response[point] - by_draw @ design.columns[point[draw], :, columns[draw, slot]]
    if not final:
        return {"visits": visits, "residuals": target.nuisance.remove(residual, point).astype(np.float32)}

    weight = coefficient * design.scale[columns] * design.gain[point, None]
    basal = (target.nuisance.basal[point] * residual).sum(axis=1) - (weight * design.centre[columns]).sum(
        axis=1
    )
    return {
        "visits": visits,
        "sweeps": np.array(posterior.sweeps),
        "column": columns.astype(np.int32),
        "weight": (target.spread * weight).astype(np.float32),
        "basal": (target.centre + target.spread * basal).astype(np.float32),
    }


def _draw_coefficients(draws: Tally, freedom: float, random: np.random.Generator) -> np.ndarray:
    """From each recorded model's Student posterior."""
    used = draws.state[:, 2:] != EMPTY
    factor = np.linalg.cholesky(draws.inverse + np.eye(used.shape[1]) * np.where(used, 1e-9, 1)[:, None])
    noise = np.sqrt(draws.residual / random.chisquare(max(freedom, 3), len(used)))
    departure = (factor @ random.standard_normal((*used.shape, 1)))[..., 0]
    return used * (draws.coefficient + noise[:, None] * departure)
