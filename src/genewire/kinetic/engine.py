"""From a `Dataset` to a `Result`: rounds that learn the priors, and then the posterior."""

from dataclasses import replace

import numpy as np

from genewire.dataset import Dataset
from genewire.edges import weigh_sign
from genewire.kinetic import constants
from genewire.kinetic.baselines import Baselines
from genewire.kinetic.causes import Kind
from genewire.kinetic.knowledge import Knowledge
from genewire.kinetic.learning import Hyperprior
from genewire.kinetic.method import LEARNING, PROBING, SAMPLING, SCREENING
from genewire.kinetic.outside import place_episodes, place_factors
from genewire.kinetic.plain import is_plain
from genewire.kinetic.problem import Measured, Problem
from genewire.kinetic.rates.parameters import with_rates
from genewire.kinetic.summary import Findings, summarise
from genewire.kinetic.units import Final, Pilot, Round, Screen, final_block, pilot_block, screen_block
from genewire.kinetic.worth import Worth
from genewire.options import Options
from genewire.preprocess import label_replicates
from genewire.result import Result
from genewire.running import Runner
from genewire.selection.posterior import log_bayes_factors
from genewire.selection.rounds import run_round


def infer(data: Dataset, runner: Runner, seed: int, options: Options) -> Result:
    """A kinetic equation for each gene, averaged over sets of regulators."""
    data = label_replicates(data)
    return with_rates(summarise(data, _findings(data, runner, seed), runner), runner, seed)


def _findings(data: Dataset, runner: Runner, seed: int) -> Findings:
    measured, known = Measured.of(data), Knowledge.of(data)
    problem, baseline = _with_baselines(measured, known, runner)
    round_, worth, positive, effect = _learnt(Hyperprior.initial(problem, known), measured, runner, seed)
    final = run_round(runner, SAMPLING, final_block, (problem, round_), range(problem.targets), Final)

    evidence = None
    if len(known.hinted[0]) or known.most_required:
        evidence = np.empty_like(effect)
        for block in round_.odds.blocks(range(problem.targets)):
            evidence[block] = log_bayes_factors(final.probability[block], round_.odds.of(block)[0])
        evidence[known.required] = np.nan
    mc_error, *sampled = final.summary.transpose(1, 0, 2)
    for matrix, values in zip((positive, effect), sampled, strict=True):
        np.put_along_axis(matrix, final.listed, values, axis=1)
    edges, plain = problem.predictors.places[Kind.REGULATOR].causes, is_plain(data, measured.rows)
    final.probability[plain > 0, edges] /= 1 + plain[plain > 0, None]
    mc_error /= 1 + plain[:, None]
    positive[known.signed], _ = weigh_sign(positive[known.signed], known.activation)
    final.probability[known.required] = 1
    return Findings(problem, measured.interval, baseline, worth, final, positive, effect, evidence)


def _with_baselines(measured: Measured, known: Knowledge, runner: Runner) -> tuple[Problem, np.ndarray]:
    """The problem without the series' baselines, if the targets are better explained by such; and those."""
    problem, none = Problem.of(measured, known.most_required), np.ones_like(measured.roots, np.float32)
    if not (candidates := Baselines.candidates(measured.rows, measured.free)):
        return problem, none

    def log_density(problem: Problem) -> float:
        shared = problem, Hyperprior.initial(problem, known).round(PROBING)
        pilot = run_round(runner, PROBING, pilot_block, shared, problem.some(constants.PROBED), Pilot)
        return pilot.log_density.mean()

    def posed(measured: Measured, effects: np.ndarray) -> Problem:
        return Problem.of(measured, known.most_required, effects)

    needed = log_density(problem) + constants.BASELINE_EVIDENCE
    tried = [log_density(posed(measured, constants.BASELINE_SIZE * one.effects)) for one in candidates]
    if max(tried) < needed:
        return problem, none
    factor, effects = candidates[np.argmax(tried)]
    return posed(measured.divided(factor), constants.BASELINE_LEFT * effects), factor


def _learnt(
    hyperprior: Hyperprior, measured: Measured, runner: Runner, seed: int
) -> tuple[Round, Worth, np.ndarray, np.ndarray]:
    """The priors for the last round, and the signs and effects from the last look at every target."""
    problem, pilot = hyperprior.problem, None
    everyone, some = range(problem.targets), problem.some(constants.LEARNT_FROM)
    look: Pilot | Screen
    for name in LEARNING:
        hyperprior = replace(hyperprior, windows=place_episodes(problem, some, hyperprior.worth.power, pilot))
        if pilot is not None:
            hyperprior = replace(hyperprior, factors=place_factors(problem, measured, some, pilot))
        look = pilot = run_round(runner, name, pilot_block, (problem, hyperprior.round(name)), some, Pilot)
        hyperprior = hyperprior.after_pilot(some, pilot, runner)
    if some != everyone:
        look = run_round(
            runner, SCREENING, screen_block, (problem, hyperprior.round(SCREENING)), everyone, Screen
        )
        hyperprior = hyperprior.after(everyone, look, runner)
    return hyperprior.round(SAMPLING, seed), hyperprior.worth, look.positive, look.effect
