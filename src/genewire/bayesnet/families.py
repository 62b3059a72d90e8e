"""Set up `Families` for the kernels, and translate between graphs and masks."""

import numpy as np

from genewire.bayesnet import graphs, kernels
from genewire.bayesnet.constants import MOST_CANDIDATES
from genewire.bayesnet.kernels import Families
from genewire.bayesnet.priors import Hyperparameters, Knowledge
from genewire.bayesnet.table import Table

GRAM = 8  # products that one matrix product makes in the time of a single one


def build(
    table: Table,
    candidates: np.ndarray,
    prior: Hyperparameters,
    knowledge: Knowledge | None = None,
    *,
    most_parents: int = MOST_CANDIDATES,
    slots: int = 1,
) -> Families:
    """`slots` is the room for cached scores of each gene that is a candidate."""
    (genes, width), samples = candidates.shape, table.values.shape[1]
    log_odds, required = np.zeros(candidates.shape), np.zeros(genes, int)
    if knowledge is not None:
        log_odds = knowledge.log_odds(candidates, np.arange(genes)[:, None])
        if (sure := log_odds == np.inf).any():
            log_odds[sure], required = 0, pack(sure)
    sources, gaussian = np.flatnonzero(offered(candidates)), not table.levels.all()
    entries = 1 << (slots * len(sources)).bit_length()
    if not gaussian or len(sources) ** 2 > GRAM * candidates.size:
        sources = sources[:0]
    in_gram, values = np.full(genes, -1), table.values[sources]
    in_gram[sources] = np.arange(len(sources))
    discrete = None
    if table.levels.any():
        discrete = kernels.Discrete(
            table.rows_at,
            table.first_level,
            np.zeros((1024, 128)),
            np.empty((width + 1, table.rows_at.shape[1]), int),
            np.empty((3, width + 2), int),
            np.empty((width + 2, width + 2)) if gaussian else None,
        )
    return Families(
        np.ascontiguousarray(candidates),
        log_odds,
        required,
        table.levels,
        table.values,
        *table.held,
        table.sums,
        values @ values.T,
        in_gram,
        np.empty((1 + genes * (width + 2), width + 1)) if gaussian else None,
        np.zeros((genes, width + 2), np.int32),
        np.empty((width, width + 1)),
        np.empty(width),
        np.empty((2, width + 1)),
        np.array([(-1, 0, 0, 0, 0)], kernels.STATE),
        np.zeros((entries, 3), int),
        np.empty(entries),
        np.zeros((samples + 1, width + 2)),
        discrete,
        np.empty(width),
        float(prior.weight),
        float(prior.imaginary),
        float(prior.mean_weight),
        float(prior.freedom),
        float(prior.ridge),
        most_parents,
    )


def offered(candidates: np.ndarray) -> np.ndarray:
    """(genes,) which are among any gene's candidates."""
    return np.bincount(candidates.ravel() + 1, minlength=len(candidates) + 1)[1:] > 0


def pack(chosen: np.ndarray) -> np.ndarray:
    """(genes, k) flags to masks."""
    return chosen @ (1 << np.arange(chosen.shape[1]))


def unpack(masks: np.ndarray, width: int) -> np.ndarray:
    octets = masks.astype("<i8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=width, bitorder="little").view(bool)


def masks_of(families: Families, graph: np.ndarray) -> np.ndarray:
    """The masks of a graph whose parents are all candidates."""
    (sources, targets), masks = graphs.edges(graph), np.zeros(len(graph), int)
    np.add.at(masks, targets, 1 << graphs.slots(families.candidates, targets, sources))
    return masks


def graph_of(families: Families, masks: np.ndarray) -> np.ndarray:
    """Each gene's parents in descending order."""
    children, candidates = np.flatnonzero(masks), families.candidates
    parents = np.where(unpack(masks[children], candidates.shape[1]), candidates[children], -1)
    graph = np.full((len(masks), max(1, int(np.bitwise_count(masks).max()))), -1)
    graph[children] = np.sort(parents, axis=1)[:, : -1 - graph.shape[1] : -1]
    return graph


def scores(families: Families, masks: np.ndarray, genes: np.ndarray | None = None) -> np.ndarray:
    """The score of each gene in turn, or of those given, with the parents in `masks`."""
    return toggled(families, np.arange(len(masks)) if genes is None else genes, masks, 0 * masks)[:, -1]


def toggled(families: Families, genes: np.ndarray, masks: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """(families, k + 1) the score with each of `bits` toggled, else -inf; and last, the family's own."""
    found = np.empty((len(genes), 1, families.candidates.shape[1] + 1))
    kernels.examine(families, genes, masks, bits, found)
    return found[:, 0]


def partial_scatter(
    families: Families, genes: np.ndarray, masks: np.ndarray, family: np.ndarray, slot: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scatter that a candidate shares with its gene, its own, and the gene's, given the other parents.

    `genes` and `masks` are families; a candidate is the number of a `family` among them, and a `slot`.
    """
    ridge, width = families.ridge, families.candidates.shape[1] + 1
    found = np.empty((len(genes), 3, width))
    kernels.examine(families, genes, masks, 0 * masks, found)
    cells = 3 * width * family + width + slot
    shared, own, gene = found.take(cells), found.take(cells + width), found[:, 2, -1].clip(ridge)[family]
    parents = np.flatnonzero(masks[family] >> slot & 1)
    shared[parents] /= own[parents]
    own[parents] = -1 / own[parents]
    own = own.clip(ridge)
    explained = shared**2 / own
    gene[parents] += explained[parents]
    return shared, own, np.maximum(gene, explained + ridge)
