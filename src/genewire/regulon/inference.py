"""The fit of `--method regulon`, step by step."""

import numpy as np
import pandas as pd

from genewire.dataset import Dataset
from genewire.edges import Directed, rounded
from genewire.errors import InputError
from genewire.options import Options
from genewire.preprocess import within_types
from genewire.regulon.activity import Activities, activities
from genewire.regulon.calibration import Calibrated, calibrated, untested
from genewire.regulon.constants import (
    FEWEST_SAMPLES,
    FEWEST_TARGETS,
    INCLUSION_FLOOR,
    MRNA_SUFFICES,
    PROMISING,
)
from genewire.regulon.effects import effects
from genewire.regulon.features import Problem, score_fold
from genewire.regulon.method import REGULON
from genewire.regulon.mrna import ByMrna, quick_look
from genewire.regulon.pairs import Pairs
from genewire.regulon.profiles import Profiles, effective_samples, lagged
from genewire.regulon.ranking import regulator_table
from genewire.regulon.regulons import Regulons, folds, near_duplicates
from genewire.regulon.selftest import SelfTest, self_test
from genewire.result import Result, gene_table
from genewire.running import Runner


def infer(data: Dataset, runner: Runner, seed: int, options: Options) -> Result:
    """Only a run on the mRNA takes the seed: folds and samples of pairs are drawn the same way each time."""
    regulons = Regulons.of(data)
    if regulons.named.sum() < 2 or len(data.design) < FEWEST_SAMPLES:
        raise InputError(
            f"The method regulon needs {FEWEST_SAMPLES} samples, and a prior with targets to learn from. "
            f"Here are {len(data.design)} samples and {regulons.named.sum()} targets. Leave out --method."
        )
    profiles = Profiles.of(alike := within_types(data))
    whitened = profiles.whitened(profiles.centred)
    group, samples = near_duplicates(whitened, regulons), effective_samples(whitened)
    mrna = profiles.whitened(lagged(profiles.mrna, data.design))
    problem = Problem(whitened, mrna, regulons, folds(group, regulons), samples)
    test, basis, judged = _tested(data, profiles, problem, group, runner, seed)
    probability = judged.probability

    support = probability * (regulons.listed & (probability > 0.5))
    found = activities(data, profiles, regulons, support)
    probability[np.isposinf(data.prior_log_odds().T)] = 1
    effect, activation, fit = effects(profiles.centred, found, probability, samples)
    if alike is not data:  # activities do differ between cell types and donors
        profiles = Profiles.of(data)
        found = activities(data, profiles, regulons, support)
    stated = np.sign(regulons.expected_loadings())
    learnt = support * np.sign(effect) + (1 - support) * stated
    regulators = regulator_table(data, profiles, stated, learnt, group, found)

    activation = activation if judged.activation is None else judged.activation
    mc_error = np.broadcast_to(judged.mc_error, probability.shape)
    edges = Directed.of(data, probability.T, activation.T, effect.T, mc_error.T, judged.evidence.T)
    return Result(
        data,
        edges,
        gene_table(data, probability.T, fit=np.where(data.is_input, np.nan, rounded(fit))),
        {"activities": _activity_table(data, found), "regulators": regulators},
        diagnostics={
            "self_test": test._asdict(),
            "effective_samples": samples,
            "acting_share": float(judged.acting_share),
            "edges_by": basis,
        },
        warnings=_warnings(test, found),
    )


def rank_regulators(data: Dataset) -> pd.DataFrame:
    """regulators.tsv on the prior's word alone, for a run of another method."""
    data = data.with_prior_regulators()
    regulons, profiles = Regulons.of(data), Profiles.of(data)
    group = near_duplicates(profiles.whitened(profiles.centred), regulons)
    found = activities(data, profiles, regulons, np.zeros_like(regulons.weight))
    stated = np.sign(regulons.expected_loadings())
    return regulator_table(data, profiles, stated, stated, group, found)


def _warnings(test: SelfTest, found: Activities) -> tuple[str, ...]:
    failed = (
        "The prior did not help: this data adds nothing to it. Hidden edges came back no better than by the "
        "size of their regulons, so no edge is called. Activities rest on the prior's word alone. Check that "
        "the prior is for this organism, or run without it."
    )
    unsigned = found.orientation != "prior"
    unsure = (
        f"The prior gives no signs for {unsigned.sum():,} of {len(unsigned):,} regulators, so the activity "
        "and all the signs of any of those may be upside down. See `orientation` in regulators.tsv."
    )
    return (failed,) * (not test.passed) + (unsure,) * bool(unsigned.any())


def _tested(
    data: Dataset, profiles: Profiles, problem: Problem, group: np.ndarray, runner: Runner, seed: int
) -> tuple[SelfTest, str, Calibrated]:
    """The self-test of the method that brings back more of the prior, its name, and its probabilities."""
    regulons, units = problem.regulons, np.unique(problem.fold).tolist()
    features: dict[str, np.ndarray] = {}
    for fold, scores in zip(
        units, runner.map("Scoring hidden genes", score_fold, problem, units), strict=True
    ):
        for name, values in scores.items():
            features.setdefault(name, np.empty_like(regulons.weight))[problem.fold == fold] = values
    pairs, by_mrna = Pairs.of(features, regulons), features["mrna_inclusion"]
    features.clear()
    test, other = self_test(pairs, group), ByMrna.of(data, runner, seed)

    def test_of(inclusion: np.ndarray) -> SelfTest:
        return self_test(pairs.with_only(np.log(inclusion + INCLUSION_FLOOR)), group)

    look, gain = quick_look(data, profiles, regulons), test.log_likelihood_gain
    is_promising = (
        test_of(look).log_likelihood_gain > PROMISING * gain
        if test.passed
        else (look > 0.9).sum() >= FEWEST_TARGETS
    )
    if other and is_promising:
        by_mrna = other.fit(with_prior=False).probability
        if (better := test_of(by_mrna)).passed and better.log_likelihood_gain > MRNA_SUFFICES * gain:
            probability, evidence, activation, mc_error = other.fit(with_prior=True)
            acting = probability[regulons.listed].mean()
            return better, other.method.name, Calibrated(probability, evidence, acting, activation, mc_error)
    if test.passed:
        return test, REGULON.name, calibrated(pairs, regulons, group, problem.samples)
    return test, REGULON.name, untested(by_mrna, data.prior_log_odds().T)


def _activity_table(data: Dataset, found: Activities) -> pd.DataFrame:
    cells = pd.MultiIndex.from_product([data.sample_names, data.regulators], names=["sample", "regulator"])
    table = cells.to_frame(index=False)
    table["activity"], table["error"] = rounded(found.activity.ravel()), rounded(found.error.ravel())
    return table
