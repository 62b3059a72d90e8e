"""What prepares continuous genes for the bootstrap: replicates, tails, noisy samples and hidden factors."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from functools import partial

import numpy as np

from genewire.bayesnet import constants, samples
from genewire.bayesnet import families as fam
from genewire.bayesnet.factors import Factors, hidden_factors
from genewire.bayesnet.relevance import Features
from genewire.bayesnet.replicates import Study
from genewire.bayesnet.search import Found, learn
from genewire.bayesnet.table import Table
from genewire.files import Arrays
from genewire.seeds import stream


class Variation(IntEnum):
    """Where, among groups of replicates, the network shows. Without clear evidence the first is taken."""

    BETWEEN = 0  # replicates only measure a condition again
    BOTH = 1
    WITHIN = 2  # conditions differ by baselines of their own


def adjusted(study: Study, groups: np.ndarray, found: Arrays) -> Study:
    """`groups` numbers the samples' groups of replicates, and `found` is from `choose_adjustments`."""
    study = _replicated(study, groups, Variation(int(found.pop("variation"))))
    study = _changed(study, samples.compressed) if found.pop("compress") else study
    weigh = partial(samples.weighted, weights=found.pop("weights"))
    return replace(_changed(study, weigh, weigh), factors=Factors(**found))


def choose_adjustments(study: Study, groups: np.ndarray) -> Arrays:
    """Of several forms of the data, the one in which a graph explains most is kept."""
    rng = stream(constants.PILOT_SEED, "adjustment")
    study = replace(study, tables=study.tables[:1], linear=(), search=replace(study.search, kicks=10))

    def found(table: Table, one: Study) -> Found:
        return learn(table, one.prior, one.knowledge, one.search, rng)

    def gain(one: Study) -> float:
        families = fam.build(one.tables[0], one.knowledge.required, one.prior)
        return found(one.tables[0], one).scores[-1] - fam.scores(families, families.required).sum()

    variation = Variation.BOTH
    if groups.max() + 1 < len(groups):
        kinds = list(Variation)[int(groups.max() + 1 < constants.FEWEST_CONDITIONS) :]
        variation = max(
            kinds, key=lambda kind: gain(_replicated(study, groups, kind)) - kind * constants.DECISIVE
        )
    study = _replicated(study, groups, variation)
    drawn_in = _changed(study, samples.compressed)
    study = drawn_in if (compress := gain(drawn_in) > 1.05 * gain(study) + constants.DECISIVE) else study
    [table] = study.tables
    weights = samples.sample_weights(Features.of(table).given(found(table, study).graph, table))
    table = samples.restandardised(samples.weighted(table, weights))
    worth = min(study.prior.weight * len(weights), constants.MOST_WORTH)
    factors = hidden_factors(table, study.knowledge.regulators, worth, lambda t: found(t, study).graph, rng)
    return {
        "variation": np.array(variation),
        "compress": np.array(compress),
        "weights": weights,
        **factors._asdict(),
    }


def _replicated(study: Study, groups: np.ndarray, variation: Variation) -> Study:
    if groups.max() + 1 == len(groups):
        return study
    if variation == Variation.BETWEEN:
        collapse = partial(samples.collapsed, groups=groups)
        return replace(_changed(study, collapse, collapse), rows=groups)
    if variation == Variation.BOTH:  # slopes are to keep the genes' own proportions
        return _changed(study, partial(samples.whitened, groups=groups))
    centre, weight = (
        partial(samples.centred, groups=groups),
        study.prior.weight * (1 - groups.max() / len(groups)),
    )
    return replace(_changed(study, centre, centre), prior=replace(study.prior, weight=weight))


def _changed(
    study: Study, change: Callable[[Table], Table], linear: Callable[[Table], Table] | None = None
) -> Study:
    tables = tuple(samples.restandardised(change(table)) for table in study.tables)
    return replace(study, tables=tables, linear=tuple(map(linear, study.linear)) if linear else study.linear)
