"""Which knock-outs would teach the most (docs/methods/prediction.md, "Choosing a knock-out")."""

from collections.abc import Sequence

import numpy as np

from genewire.files import Arrays
from genewire.kinetic.prediction import Experiment, Predictor

NAMED_EDGES = 3
_NOISE = 1.0  # variance of a measured shift about its prediction, with the model's own error


def lessons(predictor: Predictor, experiments: Sequence[Experiment]) -> Arrays:
    """Each experiment's expected fall in the sum of p (1 - p) over edges, and the edges that gain most.

    An edge gains as far as a linear regression on its target's response predicts which draws hold it.
    """
    regulator = predictor.model.regulator
    genes, draws, _ = regulator.shape
    target, draw, slot = np.nonzero(regulator >= 0)
    pairs, edge = np.unique(target * genes + regulator[target, draw, slot], return_inverse=True)
    held = predictor.held(experiments)
    shifts = predictor.shifts(predictor.steady_levels(held)[0]) * np.isnan(held.T)[..., None]

    totals, best = [], np.full((len(experiments), NAMED_EDGES), -1)
    for shift, named in zip(shifts - shifts.mean(axis=2, keepdims=True), best, strict=True):
        covariance = np.bincount(edge, shift[target, draw]) / draws
        gain = covariance**2 / (shift.var(axis=1) + _NOISE)[pairs // genes]
        order = np.argsort(-gain, kind="stable")[: min(NAMED_EDGES, (gain > 1e-3).sum())]
        named[: len(order)] = pairs[order]
        totals.append(gain.sum())
    return {"gain": np.array(totals), "target": best // genes, "regulator": best % genes}
