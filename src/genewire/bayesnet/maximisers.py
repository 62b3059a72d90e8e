"""The maximise step, by order search or by hill climbing. Each returns masks no worse than its start."""

import numpy as np

from genewire.bayesnet import constants, graphs, kernels
from genewire.bayesnet import families as fam
from genewire.bayesnet.kernels import Families, Ordering


def by_order(families: Families, graph: np.ndarray, kicks: int, rng: np.random.Generator) -> np.ndarray:
    """Reinsert genes one by one in an order of all genes, with `kicks` local shake-ups."""
    candidates = families.candidates
    genes = len(candidates)
    is_source, saved = fam.offered(candidates), np.empty((2, 3, genes), int)
    position, allowed, parents = saved[0, 0].view(float), saved[0, 1], saved[0, 2]
    position[graphs.topological_order(graph, rng)] = np.arange(genes)
    position[~is_source] = np.inf  # a leaf comes last, and is solved alone
    allowed[:] = fam.pack((candidates >= 0) & (position.take(candidates) < position[:, None]))
    parents[:] = fam.masks_of(families, graph)

    child, slot = graphs.places((candidates >= 0) & is_source[:, None])
    parent = candidates[child, slot]
    mirror = graphs.slots(candidates, parent, child)
    one_way = mirror < 0
    owner = np.concatenate([child, parent[one_way]])
    bit = 1 << slot
    neighbours = np.concatenate(
        [[parent, bit, (1 << mirror + 1) >> 1], np.array([child, 0 * bit, bit])[:, one_way]], axis=1
    ).T
    state = Ordering(
        position,
        allowed,
        parents,
        np.concatenate([[0], np.cumsum(np.bincount(owner, minlength=genes))]),
        neighbours.take(owner.argsort(kind="stable"), axis=0),
        np.empty((genes, 2), int),
        np.empty(genes, int),
        np.zeros(genes + 1, int),
        rng.integers(2**62, size=1),
    )
    kernels.order_search(families, state, saved.reshape(2, -1), _kicks(graph, is_source, kicks, rng))
    return parents


def _kicks(graph: np.ndarray, is_source: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    kicks = np.zeros((1 + count, 3), int)
    if count:
        weight = (is_source * (1.0 + constants.TANGLED * graphs.in_triangle(graph)) + 1e-12).cumsum()
        kicks[1:, 0] = weight.searchsorted(weight[-1] * rng.random(count))
        kicks[1:, 1] = rng.integers(constants.STRENGTH + 1, size=count)
    kicks[:, 2] = np.where(kicks[:, 1], kicks[:, 1], constants.ROAM)
    return kicks


def greedily(families: Families, graph: np.ndarray, kicks: int, rng: np.random.Generator) -> np.ndarray:
    """Tabu search, restarted from the best graph with the edges of a few random genes removed."""
    candidates = families.candidates
    genes, width = candidates.shape
    mirror, start = np.full(candidates.shape, -1), fam.masks_of(families, graph)
    mirror[candidates >= 0] = graphs.slots(candidates, *graphs.edges(candidates))
    best, top = start, -np.inf
    for _ in range(1 + min(kicks // 20, 20_000 // genes)):
        found = start.copy()
        scratch = np.empty((genes, width)), np.zeros((3, genes, width), int), np.zeros((2, genes + 1), int)
        kernels.tabu_search(families, start.copy(), found, mirror, *scratch, constants.PATIENCE)
        if (score := fam.scores(families, found).sum()) > top + kernels.TIE:
            best, top = found, score
        cleared = np.zeros(genes, bool)
        cleared[rng.integers(genes, size=3)] = True
        cleared |= (cleared[candidates] & fam.unpack(best, width)).any(axis=1)
        start = best & ~fam.pack(cleared[:, None] | cleared[candidates]) | families.required
    return best
