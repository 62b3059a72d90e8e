"""Rounds of sampling, from a `Dataset` to a `Result`."""

import numpy as np

from genewire.dataset import Dataset
from genewire.kinetic.design import make_design
from genewire.kinetic.gibbs import EXCLUDED
from genewire.kinetic.learning import Beliefs, learn
from genewire.kinetic.posterior import Effort
from genewire.kinetic.units import REQUIRED, Problem, Round, sample_block
from genewire.result import Result, edge_table, gene_table
from genewire.running import Arrays, Runner

LEARNING_ROUNDS = 3
LEARNING = Effort(chains=4, burn=6, sweeps=16, most_sweeps=64, tolerance=0.08, records=4)
FINAL = Effort(chains=8, burn=10, sweeps=36, most_sweeps=1152, tolerance=0.025, records=12)
_GRAM_BYTES = 1 << 28


def infer(data: Dataset, runner: Runner, seed: int) -> Result:
    design = make_design(data)
    columns, regulators = design.columns, len(data.regulators)
    fits = columns.nbytes * columns.shape[2] / columns.shape[1] <= _GRAM_BYTES
    gram = columns.mT @ columns if fits else np.empty((0, 0, 0), np.float32)
    norm = np.einsum("gnc,gnc->gc", columns, columns)
    problem = Problem(design, gram, norm, data.targets, tuple(data.index[data.targets]), seed)
    known = np.pad(data.prior_log_odds().T[data.targets], ((0, 0), (0, len(design.stimuli))))
    beliefs = Beliefs.initial(len(known), regulators, len(design.stimuli))

    def run(name: str, effort: Effort) -> tuple[np.ndarray, Arrays]:
        log_odds = np.clip(beliefs.log_odds + known, EXCLUDED, REQUIRED)
        round_ = Round(name, effort, log_odds, beliefs.log_weight, beliefs.power)
        blocks = [range(s, min(s + 5, len(known))) for s in range(0, len(known), 5)]
        found = list(runner.map(name, sample_block, (problem, round_), blocks))
        return log_odds, {key: np.concatenate([one[key] for one in found]) for key in found[0]}

    for number in range(LEARNING_ROUNDS):
        log_odds, found = run(f"Learning {number}", LEARNING)
        p = np.clip(found["probability"], 1e-9, 0.999)
        factor = np.where(np.isfinite(known), np.log(p / (1 - p)) - beliefs.log_odds, 0)
        beliefs = learn(factor, regulators, found["visits"], found["residuals"])
    _, found = run("Sampling", FINAL)

    def matrix(name: str) -> np.ndarray:
        full = np.zeros((regulators, len(data.genes)), np.float32)
        full[:, data.targets] = found[name][:, :regulators].T
        return full

    edges = edge_table(
        data, matrix("probability"), (1 + matrix("sign")) / 2, matrix("effect"), matrix("mc_error")
    )
    return Result(
        data,
        edges,
        gene_table(data, matrix("probability")),
        diagnostics={"power": beliefs.power, "sweeps": found["sweeps"].mean()},
    )
