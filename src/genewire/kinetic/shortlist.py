"""With thousands of regulators, each target's last round runs on a shortlist (methods page: "Scale")."""

import numpy as np

from genewire.kinetic.gibbs import EXCLUDED
from genewire.kinetic.regression import Regression

SHORTLIST = 96


def shortlist(promise: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Priority sampling (Duffield, Lund and Thorup) by each regulator's posterior log odds so far.

    Returns the chosen, and what to add to their prior log odds. Promising regulators are sure to be chosen.
    The others stand in for those left out, so that the chosen face as much competition as before.
    """
    priority = promise - np.log(1 - random.random(len(promise)))
    order = np.argsort(-priority)
    chosen, first_out = np.sort(order[:SHORTLIST]), order[SHORTLIST]
    is_rival = priority[first_out] > EXCLUDED / 2
    return chosen, is_rival * np.maximum(priority[first_out] - promise[chosen], 0)


def narrowed(data: Regression, columns: np.ndarray) -> Regression:
    """A regression without a Gram matrix, on some of its columns."""
    names = ("columns", "nuisance", "norm", "overlap")
    return data._replace(**{name: np.take(getattr(data, name), columns, axis=-1) for name in names})
