"""The work unit: a block of targets, sampled under one round's priors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from genewire.dataset import Dataset
from genewire.kinetic import constants
from genewire.kinetic.design import Design, make_design
from genewire.kinetic.gibbs import EMPTY, EXCLUDED, Prior, Tally
from genewire.kinetic.posterior import Effort, sample
from genewire.kinetic.regression import Target, make_targets
from genewire.running import Arrays
from genewire.seeds import stream

REQUIRED = 40.0  # a log odds
LEARNING = Effort(chains=2, burn=5, records=4, work=4e4, most_work=0, tolerance=0)
FINAL = Effort(chains=8, burn=8, records=12, work=4.5e4, most_work=1.5e6, tolerance=0.05)
_GRAM_BYTES = 1 << 28


@dataclass(frozen=True)
class Problem:
    """What all rounds share."""

    design: Design
    gram: np.ndarray  # (grid, columns, columns), or empty where that would be too large
    norm: np.ndarray  # (grid, columns)
    targets: np.ndarray  # positions among the genes
    names: tuple[str, ...]  # of the targets
    slots: int
    seed: int

    @classmethod
    def of(cls, data: Dataset, seed: int) -> Self:
        design = make_design(data)
        columns = design.columns
        small = columns.nbytes / columns.shape[1] * columns.shape[2] <= _GRAM_BYTES
        required = data.prior["target"][data.prior["log_odds"] == np.inf].value_counts().to_numpy()
        stimuli = min(design.outside_causes, constants.MOST_REGULATORS)
        return cls(
            design=design,
            gram=columns.mT @ columns if small else np.empty((0, 0, 0), np.float32),
            norm=np.einsum("gnc,gnc->gc", columns, columns),
            targets=data.targets,
            names=tuple(data.index[data.targets]),
            slots=constants.MOST_REGULATORS + stimuli + int(required.max(initial=0)),
            seed=seed,
        )


@dataclass(frozen=True)
class Round:
    name: str
    final: bool  # else it only serves to learn the priors
    log_odds: np.ndarray  # (targets, causes) between EXCLUDED and REQUIRED
    log_weight: np.ndarray  # (grid, slabs)
    power: float


def sample_block(shared: tuple[Problem, Round], block: range) -> Arrays:
    """Each target's findings, stacked."""
    problem, round_ = shared
    targets = make_targets(problem.design, problem.targets[block])
    found = [_sample_target(problem, round_, *pair) for pair in zip(block, targets, strict=True)]
    return {name: np.stack([one[name] for one in found]) for name in found[0]}


def _sample_target(problem: Problem, round_: Round, number: int, target: Target) -> Arrays:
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
    effort = FINAL if round_.final else LEARNING
    data = target.regression(design.columns, problem.gram, problem.norm)
    posterior = sample(
        data, prior, design.gain, design.span, len(design.threshold), problem.slots, effort, random
    )
    draws = posterior.draws
    point, columns = draws.state[:, 0], draws.state[:, 2:]
    coefficient = (
        _draw_coefficients(draws, 2 * prior.half_freedom, random) if round_.final else draws.coefficient
    )
    chosen = design.columns[
        point[:, None], :, columns
    ]  # (draws, slots, rows); an empty slot's coefficient is 0
    residual = target.response[point] - (coefficient[:, None].astype(np.float32) @ chosen)[:, 0]
    found = {
        "probability": posterior.probability,
        "sign": posterior.sign.astype(np.float32),
        "visits": draws.state[:, :2].astype(np.int8),
    }
    if not round_.final:
        return {**found, "residuals": target.project(point, residual).astype(np.float32)}

    weight = coefficient * design.scale[columns] * design.gain[point, None]
    basal = (target.basal[point] * residual).sum(axis=1) - (weight * design.centre[columns]).sum(axis=1)
    return {
        **found,
        "mc_error": posterior.mc_error,
        "effect": posterior.effect.astype(np.float32),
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
    return used * (
        draws.coefficient + noise[:, None] * (factor @ random.standard_normal((*used.shape, 1)))[..., 0]
    )
