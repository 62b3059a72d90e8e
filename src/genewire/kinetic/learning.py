"""What the targets teach each other between rounds (methods page: "Learning the priors")."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from genewire.kinetic import constants
from genewire.kinetic.design import Design

_OFFSETS = np.arange(-6.0, 6.1, 0.75)  # of a cause's log odds from the usual one
_SPREADS = np.array([0.1, 0.6, 1.2, 1.8, 2.5])  # of those offsets: how much hubs matter
_HUB_POWER = 0.7
_TRUSTED_GENES = 30  # with this many targets, half of their residuals' correlation counts as shared noise
_GRID_PSEUDOCOUNT = 5.0
_USUAL_LEAN, _LEAN_PRECISION, _MOST_LEAN = 0.15, 16.0, 0.7  # activation is a little more common
_LIKENESS = 3  # a high power of the correlation: series that are only partly alike still tell causes apart
_BLOCK_CELLS = 1 << 20


@dataclass(frozen=True)
class Beliefs:
    """The priors of one round."""

    log_odds: np.ndarray  # (targets, causes)
    log_weight: np.ndarray  # (grid, slabs)
    inflation: float  # see `residual_inflation`
    power: float  # of the likelihood

    @classmethod
    def initial(cls, targets: int, regulators: int, stimuli: int) -> Self:
        rates = np.repeat([usual_rate(regulators), constants.STIMULATED_SHARE], [regulators, stimuli])
        grid = _grid_prior(np.zeros((0, 1, 2), int), 1.0)
        return cls(np.tile(logit(rates).astype(np.float32), (targets, 1)), grid, 1.0, constants.POWER)


def usual_rate(regulators: int) -> float:
    return min(constants.EXPECTED_REGULATORS / max(regulators - 1, 1), 0.4)


def learn(
    log_factor: np.ndarray, regulators: int, visits: np.ndarray, residuals: np.ndarray, repeats: float
) -> Beliefs:
    """The next round's priors.

    `log_factor` (targets, causes) holds the Bayes factors, `visits` (targets, draws, 2) the grid points and
    slabs drawn, and `residuals` (targets, draws, rows) those draws' whitened residuals. `repeats` is
    from `series_repeats`.
    """
    targets, rows = len(log_factor), residuals.shape[2]
    inflation = residual_inflation(residuals)
    discount = inflation ** (
        targets / (targets + _TRUSTED_GENES)
    )  # a few genes may err alike by being linked
    discount = max(discount, repeats)
    hub_power = _HUB_POWER / (1 + (targets - 1) * (inflation - 1) / rows)  # targets that err alike count less

    rate = usual_rate(regulators)
    edges = cause_rates(log_factor[:, :regulators], rate, hub_power)
    edges *= min(1, rate / edges.mean())  # misfit calls for ever more edges, so the network may only thin out
    stimuli = cause_rates(log_factor[:, regulators:], constants.STIMULATED_SHARE, hub_power)
    log_odds = logit(np.concatenate([edges, stimuli], axis=1))
    return Beliefs(log_odds, _grid_prior(visits, discount), inflation, constants.POWER / discount)


def activation_lean(probability: np.ndarray, sign: np.ndarray, lean: float) -> float:
    """The network's mean sign, by a Newton step from the `lean` under which the edges were sampled."""
    slopes = probability * sign / (1 + lean * sign)
    slope, curvature = float(slopes.sum(dtype=float)) / 2, float(np.square(slopes).sum(dtype=float)) / 2
    step = (slope + _LEAN_PRECISION * (_USUAL_LEAN - lean)) / (curvature + _LEAN_PRECISION)
    return float(np.clip(lean + step, -_MOST_LEAN, _MOST_LEAN))


def residual_inflation(residuals: np.ndarray) -> float:
    """The mean squared correlation of two targets' residuals, over what independent rows would give."""
    unit = residuals / np.maximum(np.linalg.norm(residuals, axis=2, keepdims=True), 1e-20)
    targets, draws, rows = unit.shape
    if targets < 2:
        return 1.0
    unit = unit.transpose(1, 0, 2) if targets < rows else unit.transpose(1, 2, 0)
    squares = np.square(unit @ unit.mT).sum(dtype=float) / draws - targets
    return max(1.0, squares / (targets * (targets - 1)) * (rows - 1))


def series_repeats(design: Design) -> float:
    """How many times over the series show the same changes: 1 unless they are nearly alike.

    A curve that is repeated can be fitted by chance as easily as a single one.
    """
    rows, timed = design.rows, design.rows.timed
    centre = np.nansum(design.roots, axis=0) / np.maximum((design.counts > 0).sum(axis=0), 1)
    [changes] = rows.differences(design.roots - centre, np.median(design.grid[:, :1], axis=0))[:, timed]
    place = (rows.end - np.searchsorted(rows.run, rows.run[rows.end]))[timed]
    at_place = np.unique(place)[:, None] == place
    changes, others = np.nan_to_num(changes), at_place.sum(axis=1) @ at_place - 1
    if not others.any():
        return 1.0
    squares = np.square(changes)
    products = np.square(at_place @ changes).sum(axis=0) - squares.sum(axis=0)
    correlation = np.mean(products / np.maximum(others @ squares, 1e-30))
    return float(1 + others.mean() * max(correlation, 0) ** _LIKENESS)


def cause_rates(log_factor: np.ndarray, usual: float, power: float) -> np.ndarray:
    """(targets, causes): how often each cause acts, judged by the other targets.

    Causes' log odds are normal around the usual rate, with a spread that is itself averaged over.
    """
    rates = expit(logit(usual) + _OFFSETS)
    width = max(1, _BLOCK_CELLS // len(log_factor) // len(rates))
    blocks = [slice(start, start + width) for start in range(0, log_factor.shape[1], width)]

    def evidence(block: slice) -> np.ndarray:
        factor = np.expm1(log_factor[:, block, None])
        return np.float32(power) * np.log(1 + factor * rates.astype(np.float32))

    total = np.concatenate(
        [np.empty((0, len(rates))), *(evidence(block).sum(axis=0, dtype=float) for block in blocks)]
    )
    likelihood = np.exp(total - total.max(axis=1, keepdims=True))
    priors = np.array([_normal_with_mean(rates, usual, spread) for spread in _SPREADS])
    support = np.log(likelihood @ priors.T + 1e-300).sum(axis=0) - _SPREADS**2
    posterior = likelihood * (np.exp(support - support.max()) @ priors)
    posterior = (posterior / posterior.sum(axis=1, keepdims=True)).astype(np.float32)

    expected = np.empty(log_factor.shape, np.float32)
    for block in blocks:
        others = posterior[block] * np.exp(-evidence(block))
        expected[:, block] = others @ rates.astype(np.float32) / others.sum(axis=2)
    return expected


def _normal_with_mean(rates: np.ndarray, mean: float, spread: float) -> np.ndarray:
    """Weights over the offsets, centred so that the rates average `mean`."""
    weights = np.exp(-0.5 * ((_OFFSETS - np.linspace(-6, 1, 141)[:, None]) / spread) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights[np.abs(np.log(weights @ rates / mean)).argmin()]


def _grid_prior(visits: np.ndarray, discount: float) -> np.ndarray:
    """Decay, noise and slab are each as likely as the targets found them. Shared misfit is a sign of
    hidden regulators."""
    sizes = len(constants.DECAYS), len(constants.NOISES), len(constants.SLABS)
    decay, noise, slab = (
        np.log(np.bincount(drawn.ravel(), minlength=size) / visits.shape[1] + _GRID_PSEUDOCOUNT / size)
        for drawn, size in zip((*np.divmod(visits[..., 0], sizes[1]), visits[..., 1]), sizes, strict=True)
    )
    noise += [
        constants.HIDDEN_LOG_ODDS + 2 * np.log(discount) if hidden else 0 for _, hidden in constants.NOISES
    ]
    return (decay[:, None] + noise).reshape(-1, 1) + slab
