"""The posterior of a block of targets, from independent chains that run until they agree."""

from typing import NamedTuple

import numpy as np

from genewire.selection.gibbs import EMPTY, EXCLUDED, REQUIRED, Effort, SpikeAndSlab, Tally, Work, run_chains
from genewire.selection.regression import Regressions

_CACHED_CELLS = 1 << 19


class Posterior(NamedTuple):
    """With a first axis of targets."""

    # (4, causes): the probability; its Monte Carlo error; and, given that the cause acts, the probability
    # that
    # it is positive and its expected effect.
    summary: np.ndarray
    sweeps: np.ndarray  # of each chain
    log_density: np.ndarray  # (draws,)
    point: np.ndarray  # (draws,) of the grid
    slab: np.ndarray  # (draws,)
    column: np.ndarray  # (draws, slots) among the shared ones, the empty slots last
    coefficient: np.ndarray  # (draws, slots)


def spike_and_slab(
    listed: np.ndarray,
    log_odds: np.ndarray,
    widths: np.ndarray,
    log_weight: np.ndarray,
    ridge: np.ndarray,
    half_freedom: np.ndarray,
    log_size: np.ndarray | None = None,
    proposals: np.ndarray | None = None,
) -> SpikeAndSlab:
    """`widths` (causes,) says how many of the listed columns each cause owns, and `proposals` (grid,) how
    often each point is proposed, which changes only how fast the chains mix."""
    proposals = np.ones(log_weight.shape[1], int) if proposals is None else proposals
    return SpikeAndSlab(
        np.ascontiguousarray(listed, np.int32),
        np.ascontiguousarray(np.maximum(log_odds, EXCLUDED), np.float32),
        np.repeat(np.arange(len(widths)), widths),
        np.append(0, np.cumsum(widths)),
        np.ascontiguousarray(log_weight, float),
        ridge,
        np.ascontiguousarray(half_freedom, float),
        np.zeros(half_freedom.shape[1]) if log_size is None else log_size,
        np.repeat(np.arange(len(proposals)), proposals),
        np.log(proposals),
    )


def sample(
    data: Regressions,
    prior: SpikeAndSlab,
    effort: Effort,
    random: np.random.Generator,
    gain: np.ndarray | None = None,
    span: np.ndarray | None = None,
    watched: int | None = None,
    scatter: bool = False,
) -> Posterior:
    """`gain` (grid,) and `span` (shared columns,) turn a coefficient into an effect.

    Coefficients are posterior means, or with `scatter` draws from each model's Student posterior.
    """
    (targets, width), causes, slots = prior.listed.shape, len(prior.first_column) - 1, len(prior.log_size) - 1
    records = effort.chains * effort.records
    tally = Tally(
        probability=np.zeros((targets, causes), np.float32),
        mc_error=np.zeros((targets, causes), np.float32),
        moments=np.zeros((targets, 3, width), np.float32),
        sweeps=np.zeros(targets, int),
        state=np.zeros((targets, records, 2 + slots), np.int32),
        coefficient=np.zeros((targets, records, slots), np.float32),
        log_density=np.zeros((targets, records)),
    )
    noise = np.zeros_like(tally.coefficient)
    if scatter:
        squares = random.chisquare(np.maximum(2 * prior.half_freedom[:, :1, None], 3), (targets, records, 1))
        noise[:] = random.standard_normal(noise.shape, np.float32) / np.sqrt(squares)
    gain = np.ones(len(data.columns)) if gain is None else gain
    work = _work(data, effort, width, slots, random)
    run_chains(data, prior, effort, gain, causes if watched is None else watched, noise, work, tally)

    if span is not None:
        tally.moments[:, 2] *= span[prior.listed]
    mass, sign, effect = np.add.reduceat(tally.moments, prior.first_column[:-1], axis=2).transpose(1, 0, 2)
    mass, chosen = np.maximum(mass, np.finfo(np.float32).tiny), tally.state[..., 2:]
    column = np.where(chosen == EMPTY, EMPTY, prior.listed[np.arange(targets)[:, None, None], chosen])
    point, slab = tally.state[..., :2].astype(np.int8).transpose(2, 0, 1)
    summary = np.stack([tally.probability, tally.mc_error, (1 + sign / mass) / 2, effect / mass], axis=1)
    return Posterior(summary, tally.sweeps, tally.log_density, point, slab, column, tally.coefficient)


def log_bayes_factors(probability: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """How far each probability has moved from the log odds it was sampled under; 0 where it could not."""
    chance = probability.clip(1e-12, 0.999)
    return np.where(np.abs(log_odds) < REQUIRED, np.log(chance / (1 - chance)) - log_odds, np.float32(0))


def _work(data: Regressions, effort: Effort, width: int, slots: int, random: np.random.Generator) -> Work:
    points, _, rows = data.columns.shape
    lines = min(points * width, max(_CACHED_CELLS // width, 64)) | 1

    def single(*shape: int) -> np.ndarray:
        return np.empty(shape, np.float32)

    return Work(
        random=random.integers(2**64, size=1, dtype=np.uint64),
        states=np.empty((effort.chains, 2 + slots), int),
        inclusion=single(effort.chains, width),
        start=single(points, 2, width),
        has_start=np.empty(points, bool),
        cache=single(lines, width),
        cached=np.empty(lines, int),
        products=single(slots, width),
        inverse=np.empty((slots, slots)),
        coefficient=np.empty(slots),
        left=single(2, width),
        log_odds=single(width),
        direction=np.empty(slots),
        shared=single(width),
        tried=single(2, width),
        weights=single(2, width),
        active=np.empty(slots, int),
        factor=np.empty((slots + 1, slots)),
        vector=single(rows),
    )
