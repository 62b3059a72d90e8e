"""What a method's draws say about each gene: its fitted values, and its response to each regulator."""

import numpy as np

from genewire.result import Result


def fitted(result: Result, samples: np.ndarray) -> np.ndarray | None:
    """(samples, genes) in the data's units; None where the method leaves no model of amounts."""
    if "fit" in result.draws:
        return result.draws["fit"][samples]
    if "slope" not in result.draws or result.data.levels:
        return None
    from genewire.bayesnet.table import activities

    # A Bayesian network: the mean of the draws' linear equations, with a regulator's gaps at its usual level.
    draws, genes = result.draws, len(result.data.genes)
    cells, cell = np.unique(
        draws["regulator"].astype(np.int64) * genes + draws["target"], return_inverse=True
    )
    regulator, target = np.divmod(cells, genes)
    slope = np.bincount(cell, draws["slope"]) / (len(draws["start"]) - 1)
    changes = np.nan_to_num(activities(result.data).T[samples] - draws["level"])
    fit = draws["level"] + [np.bincount(target, slope * change[regulator], genes) for change in changes]
    return np.where(result.data.is_input, np.nan, fit)


def response_bands(
    result: Result, regulators: np.ndarray, targets: np.ndarray, along: np.ndarray
) -> np.ndarray:
    """(edges, 3, points): the 5%, 50% and 95% points of `response_curves`; NaN if no draw has the edge."""
    from genewire.kinetic.model import response_curves

    curves = np.sort(response_curves(result, regulators, targets, along), axis=1)  # NaN sorts last
    last = np.isfinite(curves[:, :, 0]).sum(axis=1) - 1
    return np.take_along_axis(
        curves, np.rint(np.outer(last, [0.05, 0.5, 0.95])).astype(int)[..., None], axis=1
    )
