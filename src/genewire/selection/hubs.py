"""What targets teach each other about their causes (methods page: "Learning the priors").

Causes' log odds are normal around a usual rate, with a spread that is itself averaged over, so the data
decides how much hubs matter.
"""

import numpy as np
from scipy.special import expit, logit, softmax

_OFFSETS = np.arange(-6.0, 6.1, 0.75)  # of a cause's log odds from the usual one
_SPREADS = np.array([0.1, 0.6, 1.2, 1.8, 2.5])  # of those offsets
_BIN, _LOWEST, BINS = 0.125, -6.0, 177  # log Bayes factors are counted in bins
_FACTORS = np.exp(_LOWEST + _BIN * np.arange(BINS))
_SHIFTS = np.linspace(0, 8, 33)  # that a hint of full weight may add to the log odds
_HINT_ODDS = 1.0  # beyond which no hint raises a cause


def rates_from_bayes_factors(log_factor: np.ndarray, usual: float, power: float) -> np.ndarray:
    """(targets, causes) in and out: each cause's rate, judged by the other targets alone."""
    return looked_up(rates_by_bin(counted(log_factor), usual, power), log_factor)


def counted(log_factor: np.ndarray) -> np.ndarray:
    """From (targets, causes) to (causes, bins). The counts of blocks of targets add up."""
    return np.bincount(_cells(log_factor).ravel(), minlength=log_factor.shape[1] * BINS).reshape(-1, BINS)


def rates_by_bin(counts: np.ndarray, usual: float, power: float) -> np.ndarray:
    """(causes, bins) in and out: a cause's rate for a target whose own Bayes factor is in that bin."""
    rates = _rates(usual)
    evidence = power * np.log1p(np.outer(_FACTORS - 1, rates))
    posterior, without = _posterior(counts @ evidence, usual), np.exp(-evidence).T
    return ((posterior * rates) @ without / (posterior @ without)).astype(np.float32)


def looked_up(by_bin: np.ndarray, log_factor: np.ndarray) -> np.ndarray:
    """From (causes, bins) to (targets, causes)."""
    return by_bin.take(_cells(log_factor))


def hinted_log_odds(log_odds: np.ndarray, weight: np.ndarray, shift: float) -> np.ndarray:
    """Raised by `shift` times each hint's weight, but never past even odds: a hint alone makes no call."""
    return np.maximum(log_odds, np.minimum(log_odds + shift * weight, np.log(_HINT_ODDS)))


def hint_shift(
    log_odds: np.ndarray, weight: np.ndarray, log_factor: np.ndarray, expected: float, power: float
) -> float:
    """How far hints hold: the posterior mean of their shift, from the Bayes factors of the hinted pairs.

    Beforehand it is as likely to be zero as to lie around `expected`.
    """
    rates = (expit(hinted_log_odds(log_odds, weight, shift)) for shift in _SHIFTS)
    factor = np.expm1(log_factor.clip(max=30), dtype=float)
    prior = softmax(-0.5 * ((_SHIFTS - expected) / 1.5) ** 2) + (_SHIFTS == 0)
    return float(softmax(np.log(prior) + [power * np.log1p(rate * factor).sum() for rate in rates]) @ _SHIFTS)


def _cells(log_factor: np.ndarray) -> np.ndarray:
    bins = ((log_factor - (_LOWEST - _BIN / 2)) / _BIN).clip(0, BINS - 1).astype(np.int32)
    return bins + BINS * np.arange(log_factor.shape[1])


def _rates(usual: float) -> np.ndarray:
    return expit(logit(usual) + _OFFSETS)


def _posterior(log_likelihood: np.ndarray, usual: float) -> np.ndarray:
    """(causes, rates) in and out."""
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    priors = np.array([_normal_with_mean(_rates(usual), usual, spread) for spread in _SPREADS])
    support = np.log(likelihood @ priors.T + 1e-300).sum(axis=0) - _SPREADS**2
    posterior = likelihood * (softmax(support) @ priors) + 1e-300
    return posterior / posterior.sum(axis=1, keepdims=True)


def _normal_with_mean(rates: np.ndarray, mean: float, spread: float) -> np.ndarray:
    """Weights over the offsets, centred so that the rates average `mean`."""
    weights = np.exp(-0.5 * ((_OFFSETS - np.linspace(-6, 1, 141)[:, None]) / spread) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights[np.abs(np.log(weights @ rates / mean)).argmin()]
