"""Hidden causes that many genes share (methods page: "Hidden factors")."""

from typing import NamedTuple

import numpy as np

from genewire.kinetic import constants
from genewire.kinetic.causes import Block, Kind
from genewire.kinetic.gaps import centred, logs
from genewire.selection.gibbs import EXCLUDED
from genewire.timecourse import Rows


class Terms(NamedTuple):
    """One draw of some targets, less their factors."""

    residuals: np.ndarray  # (targets, rows) whitened
    change: np.ndarray  # (targets, rows) the root at each row's end, less what is left of its start
    uptake: np.ndarray  # (targets, rows) the share of a row's goal that is reached
    pushes: np.ndarray  # (targets, slots, rows) what each term adds to the goal
    source: np.ndarray  # (targets, slots) the place of each term's regulator among these targets, or -1


def sample_factors(rows: Rows, roots: np.ndarray) -> np.ndarray:
    """(points, genes) by which faults of single samples multiply `roots`, such as how each was handled.

    They are the components that genes share at one time and not at the next, which regulation does not make.
    """
    inner = rows.start[rows.step > 0]
    if len(inner) < constants.FEWEST_INNER:
        return np.ones_like(roots)
    values = centred(logs(roots))
    late = ((rows.time[inner] - rows.time[inner - 1]) / (rows.time[inner + 1] - rows.time[inner - 1]))[
        :, None
    ]
    jumps = values[inner] - (1 - late) * values[inner - 1] - late * values[inner + 1]
    some = slice(None, None, -(-values.shape[1] // constants.FACTORS_FROM))
    loadings = _components(jumps[:, some].T, constants.SAMPLE_FACTOR_EDGE, constants.MOST_FACTORS)
    weights = loadings / np.maximum(jumps[:, some].std(axis=0), 1e-9)
    scores, jump_scores = values[:, some] @ weights.T, jumps[:, some] @ weights.T
    memory = (scores[inner] * scores[inner + 1]).mean(axis=0) / scores[inner].var(axis=0)
    fleeting = memory < constants.FLEETING
    return np.exp(scores[:, fleeting] @ np.linalg.lstsq(jump_scores[:, fleeting], jumps)[0])


def no_factors(rows: Rows, targets: int) -> Block:
    """Room for the factors."""
    count = min(
        constants.MOST_FACTORS,
        max(len(rows.end) - constants.SPARED_ROWS, 0) // constants.ROWS_PER_FACTOR,
        targets // constants.FACTOR_GENES,
    )
    ones = np.ones((count, constants.FOLDS), np.float32)
    return Block(
        Kind.FACTOR, np.zeros((len(rows.end), 1, *ones.shape), np.float32), ones, ones, constants.FACTOR_RATE
    )


def hidden_regulators(room: Block, terms: Terms) -> tuple[Block, np.ndarray]:
    """A factor for each module of targets whose residuals move together: the drive that they have in common.

    Edges within a module are not taken off it, since they may stand in for it. Those from outside are, so
    that a measured hub keeps its targets. Its ways each leave out a fold of the targets, and a target is
    offered only the one without itself: their log shares, (targets, factors found, ways), are returned too.
    """
    loadings = _components(terms.residuals, constants.FACTOR_EDGE, len(room.scale))
    log_share = np.full((len(terms.source), len(loadings), constants.FOLDS), EXCLUDED, np.float32)
    for number, loading in enumerate(loadings):
        fold = np.argsort(np.argsort(-np.abs(loading))) % constants.FOLDS
        member = np.append(loading**2 > 1 / len(loading), False)
        goal = terms.change / terms.uptake - np.einsum("ts,tsr->tr", ~member[terms.source], terms.pushes)
        left = centred(goal.T).T * terms.uptake
        others = fold[:, None] != np.arange(constants.FOLDS)
        scores = left.T @ (others * (loading / np.maximum(left.std(axis=1), 1e-9))[:, None])
        scores /= terms.uptake.mean(axis=0)[:, None]
        room.action[:, 0, number] = centred(scores) / scores.std(axis=0)
        log_share[:, number] = np.where(others, EXCLUDED, 0)
    return room, log_share


def _components(values: np.ndarray, margin: float, most: int) -> np.ndarray:
    """(components, genes): the principal components of `values` (genes, rows) that are `margin` times
    stronger than chance makes them (Marchenko and Pastur), and that more than a few genes share."""
    scaled = values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-20)
    genes, rows = values.shape
    if genes <= rows:
        squares, loadings = np.linalg.eigh(scaled @ scaled.T)
    else:
        squares, scores = np.linalg.eigh(scaled.T @ scaled)
        loadings = scaled @ scores / np.sqrt(squares.clip(1e-9))
    is_strong = squares > (margin * (1 + np.sqrt(genes / rows))) ** 2
    is_shared = (loadings**4).sum(axis=0) < 1 / constants.FACTOR_GENES
    return loadings.T[is_strong & is_shared][::-1][:most]
