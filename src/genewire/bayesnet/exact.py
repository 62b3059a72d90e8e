"""The exact maximiser: divide and conquer over the graph of candidates.

Only a strongly connected component can hold a cycle, so each is solved alone: a small one over its subsets, a
larger one on a cluster tree, by dynamic programming over the orders of the separators.
"""

from functools import cache
from itertools import combinations, permutations
from math import factorial

import networkx as nx
import numpy as np

from genewire.bayesnet import families as fam
from genewire.bayesnet import graphs
from genewire.bayesnet.kernels import Families
from genewire.errors import InputError

MOST_CANDIDATES = 15
LARGEST_BY_SUBSETS = 16
LARGEST_CLUSTER = 9


def exactly(families: Families, graph: np.ndarray, kicks: int, rng: np.random.Generator) -> np.ndarray:
    """The best graph within the candidates, as masks. The start and the kicks play no part."""
    candidates = families.candidates
    if candidates.shape[1] > MOST_CANDIDATES:
        raise _too_wide(f"a gene has {candidates.shape[1]} candidates, and it can take {MOST_CANDIDATES}")
    possible = nx.DiGraph(list(zip(*(side.tolist() for side in graphs.edges(candidates)), strict=True)))
    possible.add_nodes_from(range(len(candidates)))
    masks = np.zeros(len(candidates), int)
    for component in sorted(map(sorted, nx.strongly_connected_components(possible))):
        members = rng.permutation(component).tolist()  # so that ties fall either way
        tables = {gene: _best_within(families, gene) for gene in members}
        bits = {
            gene: {
                other: 1 << slot for slot, other in enumerate(candidates[gene].tolist()) if other in tables
            }
            for gene in members
        }
        best = {gene: table[0] for gene, table in tables.items()}
        solve = _over_subsets if len(members) <= LARGEST_BY_SUBSETS else _over_cluster_tree
        for gene, barred in solve(best, bits).items():
            masks[gene] = tables[gene][1][barred]
    return masks


def _too_wide(cause: str) -> InputError:
    return InputError(f"The exact search cannot finish: {cause}. Use fewer candidates, or search order.")


def _best_within(families: Families, gene: int) -> tuple[np.ndarray, np.ndarray]:
    """For every mask of barred candidates, the best score and its parents."""
    width = int((families.candidates[gene] >= 0).sum())
    masks = np.arange(1 << width)
    score = fam.scores(families, masks, np.full(len(masks), gene))
    score[masks & families.required[gene] != families.required[gene]] = -np.inf
    for slot in range(width):
        pairs, their_masks = score.reshape(-1, 2, 1 << slot), masks.reshape(-1, 2, 1 << slot)
        without = pairs[:, 0] >= pairs[:, 1]
        pairs[:, 1][without], their_masks[:, 1][without] = pairs[:, 0][without], their_masks[:, 0][without]
    return score[::-1], masks[::-1]


def _over_subsets(best: dict[int, np.ndarray], bits: dict[int, dict[int, int]]) -> dict[int, int]:
    """Each gene's barred candidates in the best order, from the best last gene of every subset."""
    members = list(best)
    subsets = np.arange(1 << len(members))
    barred = np.zeros((len(members), len(subsets)), int)
    for i, gene in enumerate(members):
        for j, other in enumerate(members):
            barred[i] += bits[gene].get(other, 0) * (~subsets >> j & 1)
    total, last = np.where(subsets == 0, 0, -np.inf), np.zeros(len(subsets), int)
    for size in range(1, len(members) + 1):
        layer = subsets[np.bitwise_count(subsets) == size]
        for i, gene in enumerate(members):
            holding = layer[layer >> i & 1 > 0]
            score = total[holding ^ 1 << i] + best[gene][barred[i, holding]]
            better = score > total[holding]
            total[holding[better]], last[holding[better]] = score[better], i
    chosen, subset = {}, subsets[-1]
    while subset:
        chosen[members[last[subset]]] = barred[last[subset], subset]
        subset ^= 1 << last[subset]
    return chosen


def _over_cluster_tree(best: dict[int, np.ndarray], bits: dict[int, dict[int, int]]) -> dict[int, int]:
    """The same on a cluster tree. Orders of clusters that agree on their separators admit no cycle."""
    moral = nx.Graph(pair for gene in best for pair in combinations([gene, *bits[gene]], 2))
    width, tree = nx.approximation.treewidth_min_degree(moral)
    if width >= LARGEST_CLUSTER and len(moral) <= 300:
        width, tree = nx.approximation.treewidth_min_fill_in(moral)
    if width >= LARGEST_CLUSTER:
        raise _too_wide(f"a cluster has {width + 1} genes, and it can order {LARGEST_CLUSTER}")
    root = next(iter(tree))
    # Parents come first.
    above = {root: frozenset(), **{child: parent for parent, child in nx.bfs_edges(tree, root)}}
    home = {gene: next(cluster for cluster in above if cluster >= {gene, *bits[gene]}) for gene in best}

    def barred(gene: int, place: dict[int, np.ndarray]) -> np.ndarray:
        later = (bit * (place[other] > place[gene]) for other, bit in bits[gene].items())
        return sum(later, np.zeros((), int))

    def places(cluster: frozenset[int], order: int | slice) -> dict[int, np.ndarray]:
        return dict(zip(sorted(cluster), _orders(len(cluster))[:, order], strict=True))

    messages: dict[frozenset[int], np.ndarray] = {}
    choices = {}
    for cluster in reversed(above):
        place, total = places(cluster, slice(None)), np.zeros(factorial(len(cluster)))
        for gene in cluster:
            if home[gene] == cluster:
                total += best[gene][barred(gene, place)]
        for below in tree[cluster]:
            if below != above[cluster]:
                total += messages.pop(below)[_order_number(below & cluster, place)]
        separator = cluster & above[cluster]
        number = np.broadcast_to(_order_number(separator, place), total.shape)
        grouped = np.argsort(number, kind="stable").reshape(factorial(len(separator)), -1)
        choices[cluster] = grouped[np.arange(len(grouped)), total[grouped].argmax(axis=1)]
        messages[cluster] = total[choices[cluster]]
    chosen: dict[frozenset[int], dict[int, np.ndarray]] = {frozenset(): {}}
    for cluster, parent in above.items():
        chosen[cluster] = places(cluster, choices[cluster][_order_number(cluster & parent, chosen[parent])])
    return {gene: int(barred(gene, chosen[home[gene]])) for gene in best}


@cache
def _orders(size: int) -> np.ndarray:
    """(size, size!): the place of each member in every order."""
    return np.array(list(permutations(range(size))), np.int8).T.copy()


def _order_number(genes: frozenset[int], place: dict[int, np.ndarray]) -> np.ndarray:
    """The Lehmer code of the order that some of a cluster's genes stand in."""
    listed, number = sorted(genes), np.zeros((), int)
    for i, gene in enumerate(listed):
        number = number * (i + 1) + sum(place[other] < place[gene] for other in listed[:i])
    return number
