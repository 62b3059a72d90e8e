"""From a `Dataset` to a `Result`: rounds that learn the priors, and then the posterior."""

import numpy as np

from genewire.dataset import Dataset
from genewire.errors import InputError, some
from genewire.kinetic.findings import assemble
from genewire.kinetic.gibbs import EXCLUDED
from genewire.kinetic.learning import Beliefs, learn
from genewire.kinetic.units import REQUIRED, Problem, Round, sample_block
from genewire.result import Result
from genewire.running import Arrays, Runner

LEARNING_ROUNDS = 3
_SIGN_TRUST = 0.8  # an expected sign is right 9 times in 10
_LARGEST_BLOCK = 25  # targets in a work unit
_LEAST_BLOCKS = 4


def infer(data: Dataset, runner: Runner, seed: int) -> Result:
    """A kinetic equation for each gene, averaged over sets of regulators."""
    data = _usable(data)
    problem = Problem.of(data, seed)
    regulators, stimuli = len(data.regulators), problem.design.outside_causes
    known, expected_sign = (
        np.pad(matrix.T[data.targets], ((0, 0), (0, stimuli)))
        for matrix in (data.prior_log_odds(), data.prior_signs())
    )
    signed = np.nonzero(expected_sign)
    bias = _SIGN_TRUST * expected_sign[signed]
    beliefs, shift = Beliefs.initial(len(known), regulators, stimuli), known

    def run(name: str, final: bool) -> Arrays:
        log_odds = np.clip(beliefs.log_odds + shift, EXCLUDED, REQUIRED)
        return _run(runner, problem, Round(name, final, log_odds, beliefs.log_weight, beliefs.power))

    for number in range(1, LEARNING_ROUNDS + 1):
        found = run(f"Learning the priors, {number} of {LEARNING_ROUNDS}", final=False)
        chance = np.clip(found["probability"], 1e-9, 0.999)
        log_factor = np.where(np.isfinite(known), np.log(chance / (1 - chance)) - beliefs.log_odds, 0)
        beliefs = learn(log_factor, regulators, found["visits"], found["residuals"])
        shift = known.copy()
        shift[signed] += np.log1p(bias * found["sign"][signed])  # the data's sign is for or against the edge

    found = run("Sampling networks", final=True)
    found["sign"][signed] = (found["sign"][signed] + bias) / (1 + bias * found["sign"][signed])
    found["probability"][known == np.inf], found["mc_error"][known == np.inf] = 1, 0
    return assemble(data, problem.design, beliefs, found)


def _run(runner: Runner, problem: Problem, round_: Round) -> Arrays:
    targets = len(problem.targets)
    size = min(_LARGEST_BLOCK, -(-targets // _LEAST_BLOCKS), max(5, targets // 20))
    blocks = [range(start, min(start + size, targets)) for start in range(0, targets, size)]
    found: Arrays = {}
    for block, arrays in zip(
        blocks, runner.map(round_.name, sample_block, (problem, round_), blocks), strict=True
    ):
        for name, array in arrays.items():
            if name not in found:
                found[name] = np.empty((targets, *array.shape[1:]), array.dtype)
            found[name][block] = array
    return found


def _usable(data: Dataset) -> Dataset:
    if not data.has_times:
        raise InputError(
            "The method kinetic needs time courses, but no sample has a time. "
            "Add a column 'time', or use --method bayesnet for steady states."
        )
    if data.levels:
        raise InputError(
            f"The method kinetic needs numbers, but these columns hold a few levels: {some(data.levels)}. "
            "Leave them out with --genes, or use --method bayesnet."
        )
    varies = np.fmax.reduce(data.values) > np.fmin.reduce(data.values)
    data = data.without(dict.fromkeys(data.index[~varies], "constant"))
    if not data.allowed().any():
        raise InputError("No edge is possible: that takes a regulator and another gene, both of which vary.")
    return data
