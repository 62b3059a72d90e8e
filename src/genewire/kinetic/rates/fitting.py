"""The unit of work: the equations of some genes with equally many edges, each fitted from several starts."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logit, stdtrit

from genewire.files import Arrays
from genewire.kinetic import constants
from genewire.kinetic.rates.equations import PRIORS, Kind, Rates
from genewire.kinetic.rates.least_squares import MARGIN, Quadratic, minimise, on_its_side
from genewire.kinetic.rates.observed import Observed
from genewire.kinetic.rates.residuals import with_noise
from genewire.kinetic.rates.trajectories import Lanes, expand
from genewire.perturbations import TAILS
from genewire.seeds import stream

_STEPS = sum(constants.RATE_ROUNDS)
_VALUES_AT_ONCE = 600_000  # steps times parameters times lanes


class Block(NamedTuple):
    edges: int  # of each of its genes
    start: int  # among the genes with so many
    stop: int


@dataclass(frozen=True)
class Job:
    """The arrays after `rates` have an entry for each of its parameters."""

    observed: Observed
    rates: Rates  # its values are the priors' means
    sign: np.ndarray  # of a weight; else 0
    is_leading: np.ndarray  # the weight of its gene's likeliest edge
    probability: np.ndarray  # of a weight's edge; else 1
    regulators: np.ndarray  # those that have edges, sorted
    paths: np.ndarray  # (rows, steps, those)
    seed: int

    @cached_property
    def widest(self) -> int:
        """The most parameters of one gene."""
        return int(np.bincount(self.rates.gene).max())

    @cached_property
    def genes(self) -> dict[int, np.ndarray]:
        """Those with an equation, by their number of edges."""
        genes = self.rates.gene[self.rates.kind == Kind.DECAY]
        edges = np.bincount(self.rates.gene, self.rates.kind == Kind.WEIGHT)[genes]
        return {int(count): genes[edges == count] for count in np.unique(edges)}

    def blocks(self) -> list[Block]:
        blocks, (rows, steps, _) = [], self.paths.shape
        for edges, genes in self.genes.items():
            size = max(1, _VALUES_AT_ONCE // (len(constants.STARTS) * rows * (4 + 2 * edges * steps)))
            blocks += [Block(edges, at, at + size) for at in range(0, len(genes), size)]
        return blocks


def fit_block(job: Job, block: Block) -> Arrays:
    """For each `parameter` of the block's genes: its `value` (the estimate, then draws), its `interval`, its
    row of its gene's `precision`, and for a stated sign the `log_factor` by which the data favours it."""
    rates, genes = job.rates, job.genes[block.edges][block.start : block.stop]
    first, stop = np.searchsorted(rates.gene, [genes, genes + 1])
    index = first[:, None] + np.arange((stop - first).max())  # (genes, parameters)
    real = index < stop[:, None]  # the others are pushes without a signal
    index = np.where(real, index, first[:, None])
    plain, sign, starts = _lanes(job, genes, index, real, block.edges), job.sign[index], _starts(job, index)

    value, residual, used = starts, 0 * plain.weight, real.sum(axis=1) / 2
    for steps in constants.RATE_ROUNDS:
        lanes = with_noise(job.observed.rows, plain, residual, used)
        value, found = _minimise(job, lanes, value, sign, steps)
        best = found.marginal.argmin(axis=0), np.arange(len(genes))
        variance = np.linalg.inv(found.precision[best]).diagonal(axis1=1, axis2=2)
        used = (1 - variance / lanes.prior_sd.T**2).sum(axis=1)
        residual = (plain.amounts - found.fit[best].T) * plain.weight

    log_factor = _sign_evidence(job, index, lanes, found.marginal[best])
    value, precision, marginal = (
        np.concatenate(both)
        for both in zip(
            (value, found.precision, found.marginal), _without_doubts(job, index, lanes), strict=True
        )
    )
    best = marginal.argmin(axis=0), np.arange(len(genes))
    excess, covariance = marginal - marginal[best], np.linalg.inv(precision)
    covariance += _model_error(job, index, lanes, value[best], residual)[..., None] ** 2 * np.eye(
        index.shape[1]
    )
    draws = _draws(value, covariance, excess, stream(job.seed, "rates", *block))
    return {
        "parameter": index[real],
        "value": on_its_side(np.dstack([value[best], draws]), sign[..., None])[real].astype(np.float32),
        "interval": _interval(value, covariance, excess, lanes.freedom)[real],
        "precision": np.pad(precision[best][real], [(0, 0), (0, job.widest - index.shape[1])]),
        "squares": np.repeat(np.square(residual).sum(axis=0), stop - first),
        "log_factor": log_factor[real],
    }


def _sign_evidence(job: Job, index: np.ndarray, lanes: Lanes, marginal: np.ndarray) -> np.ndarray:
    """(genes, parameters): the log Bayes factor of each stated sign against its reverse; NaN elsewhere."""
    log_factor, is_stated = np.full(index.shape, np.nan), job.rates.is_stated[index]
    for column in np.flatnonzero(is_stated.any(axis=0)):
        own, turn = np.flatnonzero(is_stated[:, column]), np.where(np.arange(index.shape[1]) == column, -1, 1)
        turned = lanes._replace(prior_mean=lanes.prior_mean * turn[:, None]).take(own)
        _, found = _minimise(
            job, turned, _starts(job, index[own]) * turn, job.sign[index[own]] * turn, _STEPS
        )
        log_factor[own, column] = (found.marginal.min(axis=0) - marginal[own]) / 2
    return log_factor


def _without_doubts(job: Job, index: np.ndarray, lanes: Lanes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ends, precisions and marginal deviances of fits whose doubtful edges have next to no weight.

    On clean data the search takes a gene's sisters for its regulators, to make up for its coarse grid.
    """
    doubtful, sign, value = job.probability[index] < constants.DOUBTFUL, job.sign[index], _starts(job, index)
    precision = np.tile(np.eye(index.shape[1]), (*value.shape[:2], 1, 1))
    marginal, own = np.full(value.shape[:2], np.inf), np.flatnonzero(doubtful.any(axis=1))
    if len(own):
        value = np.where(doubtful, sign * MARGIN, value)
        mean, sd = np.where(
            doubtful, [sign * MARGIN, np.full(sign.shape, MARGIN)], [lanes.prior_mean.T, lanes.prior_sd.T]
        )
        pinned = lanes._replace(prior_mean=mean.T, prior_sd=sd.T).take(own)
        value[:, own], found = _minimise(job, pinned, value[:, own], sign[own], _STEPS)
        price = np.sum(
            constants.SEARCH_WORTH * logit(job.probability[index]) + np.log(sd / lanes.prior_sd.T),
            axis=1,
            where=doubtful,
        )
        precision[:, own], marginal[:, own] = found.precision, found.marginal + 2 * price[own]
    return value, precision, marginal


def _model_error(
    job: Job, index: np.ndarray, lanes: Lanes, value: np.ndarray, residual: np.ndarray
) -> np.ndarray:
    """(genes, 1). It grows with the part of a gene's course whose cause is not known: lasting residuals, and
    the unnamed stimuli, whose times are only the search's guess."""
    weight, outside = lanes.weight, slice(index.shape[1] - lanes.signals.shape[1], None)
    centre = (weight**2 * lanes.amounts).sum(axis=0) / (np.square(weight).sum(axis=0) + 1e-12)
    variation = np.square(weight * (lanes.amounts - centre)).sum(axis=0) + 1e-12
    lasting = (residual[1:] * residual[:-1] * (lanes.carry[1:] > 0)).sum(axis=0) / variation
    factor = value[:, outside] * (job.rates.kind[index[:, outside]] == Kind.DRIVE)
    push = (lanes.signals.std(axis=0) * np.abs(factor.T)).sum(axis=0) * centre
    unnamed = np.square(weight * push).sum(axis=0) / variation
    errors = constants.MISFIT_ERROR * lasting.clip(0, 1), constants.DRIVE_ERROR * unnamed.clip(0, 1)
    return np.hypot(constants.MODEL_ERROR, np.hypot(*errors))[:, None]


def _lanes(job: Job, genes: np.ndarray, index: np.ndarray, real: np.ndarray, edges: int) -> Lanes:
    observed, rates, outside = job.observed, job.rates, index[:, 2 + 4 * edges :].T
    regulators, weight = rates.source[index[:, 2 : 2 + edges]].T, observed.weights(genes)
    signals = observed.signals(rates, outside)[observed.rows.start] * real[:, 2 + 4 * edges :].T
    return Lanes(
        observed.amounts[:, genes],
        weight,
        0 * weight,
        np.ones(len(genes)),
        job.paths[..., np.searchsorted(job.regulators, regulators)],
        rates.anchor[regulators].astype(np.float32),
        signals,
        rates.value[index, 0].T,
        PRIORS[rates.kind[index], 1].T,
    )


def _starts(job: Job, index: np.ndarray) -> np.ndarray:
    """(starts, genes, parameters)"""
    kind, (decay, lag, weight) = job.rates.kind[index], np.array(constants.STARTS).T[..., None, None]
    minor = (kind == Kind.WEIGHT) & ~job.is_leading[index]
    return np.select(
        [kind == Kind.DECAY, kind == Kind.LAG, minor],
        [np.log(decay), np.log(lag), weight * job.sign[index]],
        job.rates.value[index, 0],
    )


def _minimise(
    job: Job, lanes: Lanes, start: np.ndarray, sign: np.ndarray, steps: int
) -> tuple[np.ndarray, Quadratic]:
    """From `start` (starts, genes, parameters). The results have these two first axes too."""
    starts, genes, size = start.shape
    value, found = minimise(
        lambda active, at: expand(job.observed.rows, lanes.take(active % genes), at),
        start.reshape(-1, size),
        np.tile(sign, (starts, 1)),
        steps,
    )
    return value.reshape(start.shape), Quadratic(
        *(one.reshape(starts, genes, *one.shape[1:]) for one in found)
    )


def _interval(
    value: np.ndarray, covariance: np.ndarray, excess: np.ndarray, freedom: np.ndarray
) -> np.ndarray:
    """(genes, parameters, 2): what the profile deviance allows, as a parabola around each start's end."""
    room = stdtrit(freedom / constants.RATE_POWER, TAILS[1]) ** 2 - excess
    reach = np.sqrt(covariance.diagonal(axis1=2, axis2=3) * np.maximum(room, 0)[..., None])
    reach[room < 0] = -np.inf
    return np.dstack([(value - reach).min(axis=0), (value + reach).max(axis=0)])


def _draws(
    value: np.ndarray, covariance: np.ndarray, excess: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """(genes, parameters, draws) from a normal around each start's end, as often as that is likely."""
    starts, genes, size = value.shape
    chosen = np.argmax(random.gumbel(size=(starts, genes, constants.RATE_DRAWS)) - excess[..., None] / 2, 0)
    noise = np.linalg.cholesky(covariance) @ random.standard_normal((genes, size, constants.RATE_DRAWS))
    return np.take_along_axis(value[..., None] + noise, chosen[None, :, None], 0)[0]
