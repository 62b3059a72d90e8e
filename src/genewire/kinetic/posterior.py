"""One target's posterior, from independent chains that run until they agree."""

from dataclasses import dataclass

import numpy as np

from genewire.kinetic.gibbs import EMPTY, GRID_MOVES, Prior, Tally, run_chains
from genewire.kinetic.regression import Regression

_SWEEP_OVERHEAD = 200  # the fixed cost of a sweep, in columns
_DEAR_SWEEP = 1400  # a cost at which the full tolerance holds
_LEAST_BURN = 3  # sweeps; a chain starts empty, and one sweep can fill every slot


@dataclass(frozen=True)
class Effort:
    """Work is counted for one chain, in sweeps times columns, so that every target costs about the same."""

    chains: int
    records: tuple[int, int]  # draws from each chain, at least and at most
    work: float  # at first; the total then doubles until the chains agree,
    most_work: float  # or would pass this
    tolerance: float  # the Monte Carlo error of every edge at which they agree; less where sweeps are cheap


@dataclass(frozen=True)
class Posterior:
    probability: np.ndarray  # (causes,)
    mc_error: np.ndarray  # (causes,)
    sign: np.ndarray  # (causes,) expected, given that the cause acts
    effect: np.ndarray  # (causes,) likewise
    sweeps: int  # of each chain
    draws: Tally  # with the records of all chains


def sample(
    data: Regression,
    prior: Prior,
    gain: np.ndarray,
    span: np.ndarray,
    edges: int,
    slots: int,
    effort: Effort,
    random: np.random.Generator,
) -> Posterior:
    """`gain` (grid,) and `span` (columns,) turn a coefficient into an effect. The first `edges` causes
    are regulators."""
    width, starts = len(prior.log_odds), prior.first_column[:-1]
    cost = width + _SWEEP_OVERHEAD
    sweeps = max(effort.records[0], int(effort.work / cost))
    each = int(np.clip(sweeps // 4, *effort.records))
    records, tolerance = effort.chains * each, effort.tolerance * min(1, cost / _DEAR_SWEEP) ** 0.7
    states = np.full((effort.chains, 2 + slots), EMPTY)
    states[:, :2] = random.integers(prior.log_weight.shape, size=(effort.chains, 2))
    tally = Tally(
        inclusion=np.zeros((effort.chains, width), np.float32),
        moments=np.zeros((3, width), np.float32),
        state=np.zeros((records, 2 + slots), int),
        coefficient=np.zeros((records, slots)),
        inverse=np.zeros((records, slots, slots)),
        residual=np.zeros(records),
    )
    done, burn = 0, _LEAST_BURN + sweeps // 6
    while True:
        uniform = random.random((effort.chains, burn + sweeps, slots + 2 * GRID_MOVES))
        run_chains(data, prior, gain, states, uniform, burn, tally)
        done += sweeps
        estimates = np.add.reduceat(tally.inclusion, starts, axis=1) / done
        mc_error = estimates.std(axis=0, ddof=1) / np.sqrt(effort.chains)
        if mc_error[:edges].max(initial=0) <= tolerance or 2 * done * cost > effort.most_work:
            break
        burn, sweeps = 0, done

    mass, sign, effect = np.add.reduceat(tally.moments * [span**0, span**0, span], starts, axis=1)
    mass = np.maximum(mass, np.finfo(float).tiny)
    return Posterior(np.minimum(estimates.mean(axis=0), 1), mc_error, sign / mass, effect / mass, done, tally)
