"""Model averaging over small sets of regulators in a conjugate linear model, by Gibbs sampling.

A set is a few slots, each empty or holding a candidate. One slot at a time is drawn afresh from all
candidates, which adds, drops and swaps in one move. A set of `size` candidates has the log evidence

    constant[size] - log det(I + X'X / ridge) / 2 - power[size] * log(offset + ridge residual)

and every size is equally likely beforehand.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import comb, perm

from genewire.baselines.regressions import CHAINS, Regression
from genewire.jit import kernel

FAN_IN = 3
_STIMULUS_SLOTS = 2  # so that stimuli do not crowd the regulators out
_UPDATES = 30_000  # sweeps x candidates in a chain, within the bounds below
_FEWEST_SWEEPS, _MOST_SWEEPS = 50, 1000


class Evidence(NamedTuple):
    constant: np.ndarray  # by size
    power: np.ndarray  # by size
    offset: float
    ridge: float
    ridge_shape: float = 0.0  # above zero, the ridge is sampled, under a gamma prior with mean `ridge`


def seconds(rows: int, candidates: int) -> float:
    return 0.015 + 1e-5 * candidates + 5e-11 * rows * candidates**2


def sizes(regression: Regression) -> np.ndarray:
    """The sizes that a set may have."""
    return np.arange(min(FAN_IN + min(regression.stimuli, _STIMULUS_SLOTS), len(regression.columns)) + 1)


def average(regression: Regression, evidence: Evidence) -> np.ndarray:
    """(2, chains, candidates): the probability of each edge, and that of its being there and positive."""
    both = np.column_stack([regression.predictors, regression.response])
    gram, count, size = both.T @ both, len(regression.columns), sizes(regression)
    # Each of the comb() sets of a size can lie in the slots in perm() ways.
    evidence = evidence._replace(
        constant=evidence.constant - np.log(comb(count, size) * perm(size[-1], size))
    )
    sweeps, random = int(np.clip(_UPDATES // count, _FEWEST_SWEEPS, _MOST_SWEEPS)), regression.random()
    uniforms = random.random((CHAINS, sweeps, size[-1] + 2))
    return np.stack([_chain(gram, evidence, uniform) for uniform in uniforms], axis=1)


@kernel
def _chain(gram: np.ndarray, evidence: Evidence, uniform: np.ndarray) -> np.ndarray:
    """`gram` has the response last. `uniform` is (sweeps, slots + 2)."""
    count, sweeps, burn_in = len(gram) - 1, len(uniform), len(uniform) // 10
    slots = np.full(uniform.shape[1] - 2, count)  # `count` stands for an empty slot
    work = np.empty((len(slots) + 2, count + 1))
    spread, cross, weight = work[-2], work[-1], np.empty(count + 1)
    found, ridge = np.zeros((2, count)), evidence.ridge
    for sweep in range(sweeps):
        for slot in range(len(slots)):
            slots[slot] = count
            size, empty, residual = _condition(gram, slots, ridge, evidence, work)
            shared = empty + evidence.power[size] * math.log(residual)
            shared += evidence.constant[size + 1] - evidence.constant[size]
            power, top = evidence.power[size + 1], empty
            for one in range(count):
                left = max(residual - cross[one] ** 2 / spread[one], evidence.offset)
                weight[one] = shared - 0.5 * math.log(spread[one] / ridge) - power * math.log(left)
            for one in slots:
                weight[one] = -np.inf
            weight[count], total = empty, 0.0
            for one in range(count):
                top = max(top, weight[one])
            for one in range(count + 1):
                weight[one] = math.exp(weight[one] - top)
                total += weight[one]
            rest = uniform[sweep, slot] * total
            for one in range(count):
                if rest >= 0 and rest < weight[one]:
                    slots[slot] = one
                rest -= weight[one]
                if sweep >= burn_in:  # add each conditional probability, not just the draw
                    share, up = weight[one] / total / (sweeps - burn_in), 1.0 if cross[one] > 0 else 0.0
                    left = max(residual - cross[one] ** 2 / spread[one], evidence.offset)
                    if weight[one] > 1e-4 * total:
                        up = 0.5 * math.erfc(-cross[one] * math.sqrt(power / (left * spread[one])))
                    found[0, one] += share
                    found[1, one] += share * up
        if evidence.ridge_shape > 0:  # a Metropolis step on the log ridge
            step = 3 * uniform[sweep, -2] - 1.5
            proposed = ridge * math.exp(step)
            gain = evidence.ridge_shape * (step - (proposed - ridge) / evidence.ridge)
            gain += _condition(gram, slots, proposed, evidence, work)[1]
            gain -= _condition(gram, slots, ridge, evidence, work)[1]
            if math.log(uniform[sweep, -1]) < gain:
                ridge = proposed
    return found


@kernel
def _condition(
    gram: np.ndarray, slots: np.ndarray, ridge: float, evidence: Evidence, work: np.ndarray
) -> tuple[int, float, float]:
    """The set's size, log evidence and residual.

    `work` gets the rows of the Cholesky factor and, in its last two, each candidate's variance and its
    covariance with the response, given the set.
    """
    count, size, log_determinant = len(gram) - 1, 0, 0.0
    spread, cross = work[-2], work[-1]
    for one in range(count + 1):
        spread[one], cross[one] = gram[one, one] + ridge, gram[count, one]
    for member in slots:
        if member == count:
            continue
        row, root = work[size], math.sqrt(spread[member])
        log_determinant += math.log(spread[member] / ridge)
        for one in range(count + 1):
            row[one] = gram[member, one] / root
        for earlier in range(size):
            overlap = work[earlier, member] / root
            for one in range(count + 1):
                row[one] -= overlap * work[earlier, one]
        explained = row[count]
        for one in range(count + 1):
            spread[one] = max(spread[one] - row[one] ** 2, ridge)
            cross[one] -= row[one] * explained
        size += 1
    residual = evidence.offset + max(cross[count], 0.0)
    log_evidence = evidence.constant[size] - 0.5 * log_determinant - evidence.power[size] * math.log(residual)
    return size, log_evidence, residual
