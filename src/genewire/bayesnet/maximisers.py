"""The maximise step, by order search or by hill climbing. Each returns masks no worse than its start."""

import numpy as np

from genewire.bayesnet import constants, graphs, kernels
from genewire.bayesnet import families as fam
from genewire.bayesnet.kernels import Families, Ordering


def by_order(families: Families, graph: np.ndarray, kicks: int, rng: np.random.Generator) -> np.ndarray:
    """Reinsert genes one by one in an order of all genes, with `kicks` local shake-ups."""
    candidates = families.candidates
    genes = len(candidates)
    is_source, position = fam.offered(candidates), np.empty(genes)
    position[graphs.topological_order(graph, rng)] = np.arange(genes)
    position[~is_source] = np.inf  # a leaf comes last, and is solved alone
    allowed = fam.pack((candidates >= 0) & (position[candidates] < position[:, None]))

    child, slot = graphs.places((candidates >= 0) & is_source[:, None])
    parent = candidates[child, slot]
    mirror = graphs.slots(candidates, parent, child)
    one_way = mirror < 0
    owner = np.concatenate([child, parent[one_way]])
    neighbours = np.vstack(
        [
            np.column_stack([parent, 1 << slot, np.where(one_way, 0, 1 << mirror.clip(0))]),
            np.column_stack([child, np.zeros_like(slot), 1 << slot])[one_way],
        ]
    )
    state = Ordering(
        position,
        allowed,
        fam.masks_of(families, graph),
        np.concatenate([[0], np.cumsum(np.bincount(owner, minlength=genes))]),
        neighbours[np.argsort(owner, kind="stable")],
        np.empty((genes, 2), int),
        np.empty(genes, int),
        np.zeros(genes + 1, int),
        rng.integers(2**62, size=1),
    )
    kept = state._replace(position=position.copy(), allowed=allowed.copy(), parents=state.parents.copy())
    weight = is_source * (1.0 + constants.TANGLED * (graphs.in_triangle(graph) if kicks else 0)) + 1e-12
    kicked = rng.choice(genes, kicks, p=weight / weight.sum())
    blind = np.concatenate([[0], rng.integers(constants.STRENGTH + 1, size=kicks)])
    roaming = np.where(blind, blind, constants.ROAM)
    kernels.order_search(families, state, kept, kicked, np.array([blind, roaming]))
    return state.parents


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
