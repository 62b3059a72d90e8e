"""Directed acyclic graphs and their equivalence classes.

A graph is an integer array (genes, width): each row lists a gene's parents, with -1 in the unused places.
"""

import numpy as np

from genewire.jit import inner_kernel, keep_small, leaf_kernel


def from_edges(sources: np.ndarray, targets: np.ndarray, genes: int) -> np.ndarray:
    """Each gene's parents keep the order in which they are given."""
    order = np.argsort(targets, kind="stable")
    sources, targets = sources[order], targets[order]
    place = np.arange(len(targets)) - np.searchsorted(targets, targets)
    graph = np.full((genes, place.max(initial=0) + 1), -1)
    graph[targets, place] = sources
    return graph


def places(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.nonzero` of a matrix, but faster."""
    [cells] = flags.ravel().nonzero()
    rows = cells // flags.shape[1]
    return rows, cells - rows * flags.shape[1]


def edges(graph: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sources and targets, by target."""
    [cells] = (graph.ravel() >= 0).nonzero()
    return graph.take(cells), cells // graph.shape[1]


def slots(graph: np.ndarray, genes: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Where each of `parents` stands in the row of its gene, or -1."""
    found = np.full(len(genes), -1)
    pairs, slot = places(graph.take(genes, axis=0) == parents[:, None])
    found[pairs] = slot
    return found


@inner_kernel
def _depth_first(graph: np.ndarray, roots: np.ndarray, order: np.ndarray, scratch: np.ndarray) -> int:
    """Fill `order`, parents first. Returns 0, or the length of a cycle, which `order` then begins with."""
    keep_small()
    path, state, looked = scratch[0], scratch[1], scratch[2]
    done = 0
    for root in roots:
        depth = 0 if state[root] == 0 else -1
        path[0] = root
        while depth >= 0:
            gene = path[depth]
            state[gene] = 1
            if looked[gene] == graph.shape[1]:
                state[gene], order[done] = 2, gene
                done, depth = done + 1, depth - 1
                continue
            parent = graph[gene, looked[gene]]
            looked[gene] += 1
            if parent >= 0 and state[parent] == 1:
                for length in range(depth + 1):
                    order[length] = path[depth - length]
                    if order[length] == parent:
                        return length + 1
            if parent >= 0 and state[parent] == 0:
                depth += 1
                path[depth] = parent
    return 0


def on_cycles(graph: np.ndarray) -> np.ndarray:
    """The genes of one cycle; none if the graph is acyclic."""
    order = np.empty(len(graph), int)
    return order[: _depth_first(graph, np.arange(len(graph)), order, np.zeros((3, len(graph)), int))]


def topological_order(graph: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
    order = np.empty(len(graph), int)
    roots = np.arange(len(graph)) if rng is None else rng.permutation(len(graph))
    if _depth_first(graph, roots, order, np.zeros((3, len(graph)), int)):
        raise ValueError("The graph has a cycle.")
    return order


@inner_kernel
def _inherit(givers: np.ndarray, heirs: np.ndarray, column: np.ndarray, bits: np.ndarray) -> None:
    keep_small()
    for edge in range(len(heirs)):
        giver, heir = givers[edge], heirs[edge]
        bits[heir, column[giver] >> 6] |= 1 << (column[giver] & 63)
        for word in range(bits.shape[1]):
            bits[heir, word] |= bits[giver, word]


def relatives(graph: np.ndarray, column: np.ndarray, below: bool = False) -> np.ndarray:
    """Each gene's ancestors, or descendants, as little-endian bits of the genes that `column` numbers."""
    order = topological_order(graph)
    parents, rank = edges(graph.take(order, axis=0))
    givers, heirs = parents, order[rank]
    if below:
        counted = np.flatnonzero(column[heirs] >= 0)[::-1]
        givers, heirs = heirs[counted], givers[counted]
    bits = np.zeros((len(graph), column.max() // 64 + 1), np.int64)
    _inherit(givers, heirs, column, bits)
    return bits.astype("<i8", copy=False).view(np.uint8)


def is_ancestor(bits: np.ndarray, column: np.ndarray, genes: np.ndarray, of: np.ndarray) -> np.ndarray:
    place = column[genes]
    return (place >= 0) & (bits[of, place >> 3] >> (place & 7) & 1 > 0)


def co_parents(graph: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that share a child, once for each child."""
    sources, targets = edges(graph)
    earlier = np.arange(len(targets)) - targets.searchsorted(targets)  # parents of the same child
    second = np.repeat(np.arange(len(targets)), earlier)
    return sources[second - earlier.cumsum()[second] + np.arange(len(second))], sources[second]


def distinct(codes: np.ndarray) -> np.ndarray:
    """As `np.unique`, whose hashing is far slower than a sort."""
    codes = np.sort(codes)
    return np.concatenate([codes[:1], codes[1:][codes[1:] != codes[:-1]]])


def in_triangle(graph: np.ndarray) -> np.ndarray:
    """Which genes are linked to a co-parent. A wrong order leaves such triangles behind."""
    pairs, found = np.array(co_parents(graph)), np.zeros(len(graph), bool)
    found[pairs[:, (slots(graph, *pairs) >= 0) | (slots(graph, *pairs[::-1]) >= 0)]] = True
    return found


@leaf_kernel
def _place(graph: np.ndarray, parent: int, child: int) -> int:
    keep_small()
    for place in range(graph.shape[1]):
        if graph[child, place] == parent:
            return place
    return -1


@leaf_kernel
def _apart(graph: np.ndarray, one: int, other: int) -> bool:
    return _place(graph, one, other) < 0 and _place(graph, other, one) < 0


@leaf_kernel
def _is_forced(graph: np.ndarray, directed: np.ndarray, source: int, target: int) -> bool:
    """Whether a collider or one of Meek's rules directs source -> target.

    The rules are sound, so they can only fire along the graph's own edges: parents are all they look at.
    """
    for place in range(graph.shape[1]):
        earlier, other = graph[source, place], graph[target, place]
        if earlier >= 0 and directed[source, place] and _apart(graph, earlier, target):
            return True  # rule 1
        if other < 0 or other == source:
            continue
        if _apart(graph, other, source):
            return True  # a collider
        if not directed[target, place]:
            continue
        between = _place(graph, source, other)
        if between >= 0 and directed[other, between]:
            return True  # rule 2
        for second in range(graph.shape[1]):
            mate, above = graph[target, second], graph[other, second]
            beside = mate >= 0 and mate != other and mate != source and directed[target, second]
            if beside and _apart(graph, mate, other) and not _apart(graph, mate, source):
                one, two = _place(graph, other, source), _place(graph, mate, source)
                if one < 0 or two < 0:
                    return True  # rule 3
            before = above >= 0 and above != source and directed[other, second]
            if before and _apart(graph, above, target) and not _apart(graph, above, source):
                return True  # rule 4
    return False


@inner_kernel
def _propagate(graph: np.ndarray, order: np.ndarray, directed: np.ndarray) -> None:
    keep_small()
    changed = True
    while changed:
        changed = False
        for target in order:
            for place in range(graph.shape[1]):
                source = graph[target, place]
                if (
                    source >= 0
                    and not directed[target, place]
                    and _is_forced(graph, directed, source, target)
                ):
                    directed[target, place] = changed = True


def compelled(graph: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Which of `edges(graph)` point the same way in all equivalent graphs that keep the `known` ones."""
    packed = from_edges(*edges(graph), len(graph))
    directed = np.zeros(packed.shape, bool)
    directed[packed >= 0] = known
    _propagate(packed, topological_order(packed), directed)
    return directed[packed >= 0]


def decided_by_interventions(free: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """An edge's direction shows in the score when some sample sets just one of its ends."""
    if free.all():
        return np.zeros(len(sources), bool)
    packed = np.packbits(free, axis=1)
    return (packed[sources] != packed[targets]).any(axis=1)
