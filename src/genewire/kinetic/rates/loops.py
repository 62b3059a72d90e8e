"""A feedback loop's genes, refined together so that its free run follows the data.

Fitted one by one, each gene follows its measured regulators. Once they drive each other, their small errors
go round the loop, and a clock may run down. See "Feedback loops" in docs/methods/rates.md.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from genewire.files import Arrays
from genewire.kinetic import constants
from genewire.kinetic.rates.equations import Kind, Rates
from genewire.kinetic.rates.integration import Protocol, Schedule, at_points
from genewire.kinetic.rates.least_squares import Quadratic, minimise, on_its_side
from genewire.kinetic.rates.observed import Observed
from genewire.seeds import stream

_NUDGE = 1e-5  # for slopes by differences


class Fits(NamedTuple):
    """Of the genes one by one. The arrays have a row for each parameter."""

    observed: Observed
    rates: Rates
    sign: np.ndarray
    precision: np.ndarray  # (parameters, most of one gene): with each of its own gene's
    squares: np.ndarray  # (parameters,) of its gene's weighted residuals
    seed: int


def loops(fits: Fits) -> list[tuple[int, ...]]:
    """The genes of each strongly connected part that is small enough to refine."""
    rates, edges = fits.rates, fits.rates.of_kind(Kind.WEIGHT)
    if len(rates.anchor) > constants.SMALL_CIRCUIT:
        return []
    graph, rows = np.eye(len(rates.anchor), dtype=bool), fits.observed.rows
    graph[rates.source[edges], rates.gene[edges]] = True
    reaches = np.linalg.matrix_power(graph, len(graph)).astype(bool)
    part = (reaches & reaches.T).argmax(axis=0)
    spans = [np.ptp(rows.time[course]) for course in rows.courses]
    steps = max(constants.RATE_STEPS * max(spans), rows.step.max()) * max(len(spans), 8)
    work = steps * np.bincount(part[rates.gene], rates.kind == Kind.WEIGHT) * np.bincount(part[rates.gene])
    chosen = np.intersect1d(
        np.flatnonzero(np.bincount(part) > 1), np.flatnonzero(work <= constants.LOOP_WORK)
    )
    return [tuple(np.flatnonzero(part == one).tolist()) for one in chosen]


def refine_loop(fits: Fits, loop: tuple[int, ...]) -> Arrays:
    """For each `parameter` of the loop's genes, its `value` (the estimate, then draws) and its `sd`.

    Empty if the loop follows the data as it is.
    """
    own = np.flatnonzero(np.isin(fits.rates.gene, loop))
    rates, genes = fits.rates.part(own)
    observed, members = fits.observed.of_genes(genes), np.searchsorted(genes, loop)
    protocol, courses = Protocol.of(observed, rates), observed.rows.courses
    schedule = Schedule.of(
        protocol, courses, [protocol.time[one] for one in courses], 1 / constants.RATE_STEPS
    )
    timed = slice(courses[-1].stop)
    weight, measured = observed.weights(members)[timed, :, None], observed.amounts[timed, members, None]
    seen = np.count_nonzero(weight[..., 0], axis=0)

    def residuals(value: np.ndarray, gain: float = 0) -> np.ndarray:
        """(points, members, lanes)"""
        return weight * (
            measured - at_points(rates._replace(value=value), protocol, schedule, gain)[timed, members]
        )

    start, floor = rates.value[:, :1].astype(float), seen * constants.LEAST_NOISE**2
    lost = np.square(residuals(start)).sum() - fits.squares[own][rates.kind == Kind.DECAY].sum()
    centre = (weight**2 * measured).sum(axis=0) / (np.square(weight).sum(axis=0) + 1e-12)
    if lost <= constants.LOOP_MISFIT * np.square(weight * (measured - centre)).sum():
        return {"parameter": own[:0], "value": rates.value[:0], "sd": np.empty(0)}

    place = np.arange(len(own)) - np.searchsorted(rates.gene, rates.gene)
    prior = fits.precision[own][:, place] * (rates.gene[:, None] == rates.gene)
    nudges = _NUDGE * np.eye(len(own), len(own) + 1, 1)

    def expand(gain: float, _: np.ndarray, value: np.ndarray) -> Quadratic:
        residual = residuals(value.T + nudges, gain)
        squares, distance = np.square(residual[..., 0]).sum(axis=0) + floor, value[0] - start[:, 0]
        worth = constants.LOOP_WORTH * seen
        residual = (residual * np.sqrt(worth / squares)[:, None]).reshape(-1, len(own) + 1)
        slopes = (residual[:, :1] - residual[:, 1:]) / _NUDGE
        deviance = worth @ np.log(squares) + distance @ prior @ distance
        found = deviance, slopes.T @ slopes + prior, residual[:, 0] @ slopes - prior @ distance, squares
        return Quadratic(*(np.array(one)[None] for one in found))

    sign, value = fits.sign[own], start.T
    for gain, steps in constants.LOOP_ROUNDS:
        value, found = minimise(partial(expand, gain), value, sign[None], steps)
    covariance = np.linalg.inv(found.precision[0])
    noise = stream(fits.seed, "loop", *loop).standard_normal((len(own), constants.RATE_DRAWS))
    draws = on_its_side(value.T + np.linalg.cholesky(covariance) @ noise, sign[:, None])
    return {"parameter": own, "value": np.hstack([value.T, draws]), "sd": np.sqrt(covariance.diagonal())}
