"""The work unit: a block of targets, sampled under one round's priors."""

from dataclasses import dataclass

import numpy as np

from genewire.kinetic import constants
from genewire.kinetic.design import Design
from genewire.kinetic.gibbs import EMPTY, EXCLUDED, Prior, Tally
from genewire.kinetic.posterior import Effort, sample
from genewire.kinetic.regression import Target, make_targets
from genewire.running import Arrays
from genewire.seeds import stream

REQUIRED = 40.0  # a log odds


@dataclass(frozen=True)
class Problem:
    """What all rounds share."""

    design: Design
    gram: np.ndarray  # (grid, columns, columns), or empty where that would be too large
    norm: np.ndarray  # (grid, columns)
    targets: np.ndarray  # positions among the genes
    names: tuple[str, ...]  # of the targets
    seed: int


@dataclass(frozen=True)
class Round:
    name: str
    effort: Effort
    log_odds: np.ndarray  # (targets, causes) between EXCLUDED and REQUIRED
    log_weight: np.ndarray  # (grid, slabs)
    power: float


def sample_block(shared: tuple[Problem, Round], block: range) -> Arrays:
    """Each target's findings, stacked. Draws are padded to one number of slots."""
    problem, round_ = shared
    targets = make_targets(problem.design, problem.targets[block])
    required = int((round_.log_odds[block] >= REQUIRED).sum(axis=1).max())
    slots = constants.MOST_REGULATORS + min(len(problem.design.stimuli), constants.MOST_REGULATORS) + required
    found = [_sample_target(problem, round_, *pair, slots) for pair in zip(block, targets, strict=True)]
    return {name: np.stack([one[name] for one in found]) for name in found[0]}


def _sample_target(problem: Problem, round_: Round, number: int, target: Target, slots: int) -> Arrays:
    design, power = problem.design, round_.power
    random = stream(problem.seed, round_.name, problem.names[number])
    widths = np.diff(design.first_column)
    log_odds = np.maximum(round_.log_odds[number] - np.log(widths), EXCLUDED)
    prior = Prior(
        log_odds=np.repeat(log_odds, widths).astype(np.float32),
        cause=np.repeat(np.arange(len(widths)), widths),
        first_column=design.first_column,
        log_weight=round_.log_weight + power * target.log_jacobian[:, None],
        ridge=1 / (power * np.array(constants.SLABS)),
        half_freedom=power * target.freedom / 2,
    )
    data = target.regression(design.columns, problem.gram, problem.norm)
    posterior = sample(data, prior, design.gain, design.span, slots, round_.effort, random)
    draws = posterior.draws
    point, columns = draws.state[:, 0], draws.state[:, 2:]
    chosen = design.columns[point[:, None], :, columns]  # (draws, slots, rows); an empty slot's weight is 0

    def residual(coefficient: np.ndarray) -> np.ndarray:
        return target.response[point] - (coefficient[:, None].astype(np.float32) @ chosen)[:, 0]

    coefficient = _draw_coefficients(draws, 2 * prior.half_freedom, random)
    weight = coefficient * design.scale[columns] * design.gain[point, None]
    basal = (target.basal[point] * residual(coefficient)).sum(axis=1) - (weight * design.centre[columns]).sum(
        axis=1
    )
    return {
        "probability": posterior.probability,
        "mc_error": posterior.mc_error,
        "sign": posterior.sign.astype(np.float32),
        "effect": posterior.effect.astype(np.float32),
        "sweeps": np.array(posterior.sweeps),
        "visits": draws.state[:, :2].astype(np.int8),
        "residuals": target.project(point, residual(draws.coefficient)).astype(np.float32),
        "column": columns.astype(np.int32),
        "weight": (target.spread * weight).astype(np.float32),
        "basal": (target.centre + target.spread * basal).astype(np.float32),
    }


def _draw_coefficients(draws: Tally, freedom: float, random: np.random.Generator) -> np.ndarray:
    """From each recorded model's Student posterior."""
    used = draws.state[:, 2:] != EMPTY
    factor = np.linalg.cholesky(draws.inverse + np.eye(used.shape[1]) * np.where(used, 1e-9, 1)[:, None])
    noise = np.sqrt(draws.residual / random.chisquare(max(freedom, 3), len(used)))
    return used * (
        draws.coefficient + noise[:, None] * (factor @ random.standard_normal((*used.shape, 1)))[..., 0]
    )
