"""Learn the priors from pilot replicates: what a sample is worth, how noisy genes are, and which are hubs."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from genewire.bayesnet import constants
from genewire.bayesnet.batches import Batches
from genewire.bayesnet.method import LEARNING, pilots
from genewire.bayesnet.priors import Knowledge
from genewire.bayesnet.replicates import Pilot, Study, pilot
from genewire.selection.hubs import hint_shift, hinted_log_odds, rates_from_bayes_factors


def calibrated(study: Study, batches: Batches, learn_edges: bool) -> Study:
    """A sample is never worth more than `study` says at the start."""
    shape, most = study.knowledge.shift.T.shape, study.prior.weight
    count = pilots(shape[1])
    for number, stage in enumerate(LEARNING, 1):
        chance, found = np.zeros(shape, np.float32), []
        for arrays in batches.map(stage, pilot, study, [(stage, i) for i in range(count)]):
            chance.ravel()[arrays.pop("cells")] += arrays.pop("chance") / count
            found.append(arrays)
        mean = Pilot._make(np.mean([one[name] for one in found], axis=0) for name in Pilot._fields)
        prior = replace(
            study.prior,
            weight=min(most, 1 / mean.inflation) if number in constants.MEASURING else study.prior.weight,
            ridge=max(constants.NOISE_TO_RIDGE * mean.noise, 0.1),
            imaginary=constants.IMAGINARY_SIZES[mean.evidence.argmax()],
        )
        # Where residuals correlate, a co-expressed module passes for a hub, so hubs count for less.
        knowledge = _learnt(study, chance.T, prior.weight / most, learn_edges)
        study = replace(study, prior=prior, knowledge=knowledge)
        if number == constants.MEASURING[-1]:
            study = _decorrelated(study)
    return replace(study, prior=replace(study.prior, weight=constants.POWER * study.prior.weight))


def _learnt(study: Study, chance: np.ndarray, power: float, learn_edges: bool) -> Knowledge:
    """Each regulator's rate, and how far the user's prior holds, from the edges' `chance` (genes,
    regulators)."""
    knowledge, stated = study.knowledge, study.knowledge.shift
    hinted, base = np.nonzero((stated > 0) & (stated < np.inf)), knowledge.base.copy()
    odds = base[knowledge.regulators].astype(np.float32)
    unseen = logit(unseen_chance(study)).astype(np.float32) - odds
    raised = hinted_log_odds(odds[hinted[1]], stated[hinted], knowledge.trust)
    hinted_factor = np.maximum(logit(chance[hinted].clip(1e-9, 1 - 1e-6)) - raised, unseen[hinted[1]] - 1)
    if learn_edges:
        ordinary = (stated <= 0) & (stated > -np.inf)
        chance += expit(unseen + odds)
        usual = min((chance.sum(where=ordinary, dtype=float) + 0.5) / (ordinary.sum() + 5), 0.5)
        log_factor = (logit(chance.clip(max=1 - 1e-6)) - odds) * ordinary
        worth = power**2  # dependent residuals make both the samples and a hub's targets repeat each other
        rates = rates_from_bayes_factors(log_factor, usual, worth).mean(axis=0, dtype=float)
        rates = rates**worth * rates.sum() / (rates**worth).sum()
        base[knowledge.regulators] = logit(rates.clip(1e-9, 0.5))
    if not len(hinted_factor):
        return replace(knowledge, base=base)
    usual_shift = float(stated[hinted].max())
    odds = base[knowledge.regulators[hinted[1]]]
    shift = hint_shift(odds, stated[hinted] / usual_shift, hinted_factor, usual_shift, power)
    return replace(knowledge, base=base, trust=shift / usual_shift)


def unseen_chance(study: Study) -> np.ndarray:
    """For each regulator, the probability of an edge too unremarkable to have been a candidate."""
    prior, samples = study.prior, study.tables[0].values.shape[1]
    bayes_factor = np.sqrt(prior.ridge / (prior.ridge + prior.weight * samples))
    if study.tables[0].levels.all():
        bayes_factor **= 2  # a table has more parameters than a slope
    unseen = max(1 - study.search.candidates / len(study.knowledge.regulators), 0.1)
    return unseen * expit(study.knowledge.base[study.knowledge.regulators] + np.log(bayes_factor))


def _decorrelated(study: Study) -> Study:
    """Damp what samples share across all genes, as far as the inflation shows them to be dependent.

    It takes many more genes than samples to tell that from the network itself.
    """
    first = study.tables[0]
    genes, samples = first.values.shape
    strength = (1 - study.prior.weight) * (1 - samples / genes)
    if first.levels.any() or strength < 0.1:
        return study
    variances, axes = np.linalg.eigh(first.values.T @ first.values / genes)
    damping = (axes / np.sqrt(1 + strength * variances)) @ axes.T
    damping /= (first.values @ damping).std()
    return replace(
        study,
        factors=study.factors and study.factors._replace(mean=study.factors.mean @ damping),
        tables=tuple(replace(table, values=table.values @ damping) for table in study.tables),
        linear=tuple(replace(table, values=table.values @ damping) for table in study.linear),
    )
