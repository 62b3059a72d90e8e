"""Family scores, and the searches that call them in their inner loops.

A set of parents is a bit mask over its child's row of `Families.candidates`. The formulas are in
docs/methods/bayesnet.md, under "Scores" and "Search".
"""

from math import inf, lgamma, log, nan, pi
from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic

from genewire.jit import by_reference, inlined, inner_kernel, keep_apart, keep_small, leaf_kernel

TIE = 1e-7  # scores closer than this are equal


# The family in `Families.factor`, with its prior log odds and its parents' log determinant; the last used row
# of `Families.scatter`.
STATE = np.dtype([("gene", int), ("mask", int), ("prior", float), ("log_determinant", float), ("rows", int)])


class Discrete(NamedTuple):
    """What the families with a discrete member need."""

    rows_at: np.ndarray  # (genes + all levels, words) bit sets: where each gene is free, then each level
    first_level: np.ndarray  # (genes,) the row of `rows_at` for level 0
    rising: np.ndarray  # (cells, count) log rising factorials of BDeu, 0 until needed
    stack: np.ndarray  # (k + 1, words) scratch
    chosen: np.ndarray  # (3, k + 1) scratch: continuous parents, discrete ones, and the levels of those
    work: Any  # (k + 2, k + 2) scratch; None without continuous genes


class Families(NamedTuple):
    """All that is needed to score a gene with any subset of its candidates."""

    candidates: np.ndarray  # (genes, k), padded with -1
    log_odds: np.ndarray  # (genes, k) prior of each edge
    required: np.ndarray  # (genes,) masks
    levels: np.ndarray  # (genes,) 0 for a continuous gene
    values: np.ndarray  # (genes, samples)
    held: np.ndarray  # the samples in which each gene in turn was set from outside
    first_held: np.ndarray  # (genes + 1,) each gene's range in `held`
    sums: np.ndarray  # (2, genes) of the values, and of their squares
    gram: np.ndarray  # the products of some genes' values
    in_gram: np.ndarray  # (genes,) each one's place there, or -1
    scatter: Any  # (rows, k + 1) of a gene's candidates and itself, as needed; None without continuous genes
    scatter_row: np.ndarray  # (genes, k + 2) where each row of a gene's scatter is, and its diagonal; or 0
    factor: np.ndarray  # (k, k + 1) the rows that were eliminated, one for each parent
    pivots: np.ndarray  # (k,) of those rows
    left: np.ndarray  # (2, k + 1) what they leave of each variable's scatter with the gene, and with itself
    state: np.ndarray  # (1,) of `STATE`
    keys: np.ndarray  # (slots, 3) gene + 1 and mask of a cached score; candidates known not to improve it
    cached: np.ndarray  # (slots,)
    constants: np.ndarray  # (samples + 1, k + 2) the part of BGe that only counts; 0 until needed
    discrete: Any  # `Discrete`; None without discrete genes
    toggled: np.ndarray  # (k,) scratch: the score with each candidate added or dropped
    weight: float  # what one sample counts for
    imaginary: float  # BDeu's imaginary sample size
    mean_weight: float  # BGe's imaginary sample size for the mean
    freedom: float  # BGe's Wishart degrees of freedom, less the number of genes
    ridge: float  # the diagonal of BGe's prior scatter
    most_parents: int


class Ordering(NamedTuple):
    """The state of an order search. Two genes are neighbours if one is a candidate of the other."""

    position: np.ndarray  # (genes,) any increasing numbers
    allowed: np.ndarray  # (genes,) masks of the candidates that come earlier
    parents: np.ndarray  # (genes,) masks
    start: np.ndarray  # (genes + 1,) each gene's range in `neighbours`
    neighbours: np.ndarray  # (pairs, 3): the neighbour, its bit in the gene's masks, the gene's bit in its
    trial: np.ndarray  # (genes, 2) scratch: parents of the gene and of a neighbour, once they have crossed
    queue: np.ndarray  # (genes,) the genes to look at again
    queued: np.ndarray  # (genes + 1,) flags; the last entry is the length of the queue
    random: np.ndarray  # (1,) state of the generator


def _popcount(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


popcount: Any = intrinsic(_popcount)


@leaf_kernel
def _lowest(mask: int) -> int:
    return popcount((mask & -mask) - 1)


@leaf_kernel
def _uniform(state: np.ndarray) -> float:
    state[0] = state[0] * 6364136223846793005 + 1442695040888963407
    return ((state[0] >> 24) & (2**40 - 1)) / 2.0**40


# Scores


@leaf_kernel
def _bge(f: Families, samples: int, size: int, residual: float, log_determinant: float) -> float:
    """Given `size` parents: the log determinant of their scatter, and what they leave of the gene's."""
    freedom, count = f.freedom + size + 1, f.weight * samples
    constant = f.constants[samples, size]
    if constant == 0:
        constant = log(f.mean_weight / (f.mean_weight + count)) - count * log(pi)
        constant = (constant + (freedom + size) * log(f.ridge)) / 2
        f.constants[samples, size] = constant = constant + lgamma((freedom + count) / 2) - lgamma(freedom / 2)
    return constant - ((freedom + count) * log(max(residual, f.ridge)) + log_determinant) / 2


@leaf_kernel
def _free_samples(f: Families, gene: int) -> int:
    return f.values.shape[1] - f.first_held[gene + 1] + f.first_held[gene]


@leaf_kernel
def _product(values: np.ndarray, one: np.uint64, other: np.uint64) -> float:
    keep_apart()
    total = 0.0
    for sample in range(values.shape[1]):
        total += values[one, sample] * values[other, sample]
    return total


@leaf_kernel
def _fill_scatter(f: Families, gene: int, slot: int) -> int:
    """Compute a row of a gene's posterior scatter, or for slot k + 1 its diagonal, and return its place."""
    keep_small()
    width, values, sums, in_gram, scatter = f.candidates.shape[1], f.values, f.sums, f.in_gram, f.scatter
    f.state[0].rows += 1
    row, share = f.state[0].rows, 1 / (_free_samples(f, gene) + f.mean_weight / f.weight)
    candidates, gram, known, weight, ridge = (
        f.candidates[gene],
        f.gram,
        f.scatter_row[gene],
        f.weight,
        f.ridge,
    )
    own, held = candidates[slot] if slot < width else gene, range(f.first_held[gene], f.first_held[gene + 1])
    for column in range(width + 1):
        other = np.uint64(max(candidates[column], 0) if column < width else gene)
        one = np.uint64(own) if slot <= width else other
        first, second = sums[0, one], sums[0, other]
        if one == other:
            product = sums[1, one] + ridge / weight
        elif in_gram[one] | in_gram[other] >= 0:
            product = gram[np.uint64(in_gram[one]), np.uint64(in_gram[other])]
        elif known[column]:
            scatter[row, column] = scatter[known[column], slot]
            continue
        else:
            product = _product(values, one, other)
        for place in held:
            x, y = values[one, f.held[place]], values[other, f.held[place]]
            product, first, second = product - x * y, first - x, second - y
        scatter[row, column] = weight * (product - first * second * share)
    f.scatter_row[gene, slot] = row
    return row


@leaf_kernel
def _factorise(f: Families, scatter: np.ndarray | None, gene: int, mask: int) -> None:
    """Regress continuous parents out of all of a gene's variables, going on from the last family if it can.

    A parent's own column becomes a unit vector, of which `left` gets its slope and their variance, negated.
    """
    if scatter is None:  # then the rest is not compiled
        return
    keep_apart()
    state, factor, left, width = f.state[0], f.factor, f.left, f.candidates.shape[1]
    if state.gene != gene or state.mask & ~mask:
        state.gene, state.mask, state.prior, state.log_determinant = gene, 0, 0.0, 0.0
        for part in range(2):
            row = f.scatter_row[gene, width + part] or _fill_scatter(f, gene, width + part)
            for j in range(width + 1):
                left[part, j] = scatter[row, j]
    while state.mask != mask:
        known = state.mask
        slot, size = _lowest(mask ^ known), popcount(known)
        row = f.scatter_row[gene, slot] or _fill_scatter(f, gene, slot)
        for j in range(width + 1):
            factor[size, j] = scatter[row, j] * (~known >> j & 1)
        for i in range(size):
            slope, factor[i, slot] = factor[i, slot] / f.pivots[i], 0.0
            for j in range(width + 1):
                factor[size, j] -= slope * factor[i, j]
        pivot, shared = max(left[1, slot], f.ridge), left[0, slot]
        f.pivots[size], factor[size, slot], left[0, slot], left[1, slot] = pivot, 1.0, 0.0, 0.0
        for j in range(width + 1):
            slope = factor[size, j] / pivot
            left[0, j] -= slope * shared
            left[1, j] -= slope * factor[size, j]
        state.mask |= 1 << slot
        state.prior += f.log_odds[gene, slot]
        state.log_determinant += log(pivot)


@leaf_kernel
def _bge_of_rows(f: Families, work: np.ndarray | None, gene: int, size: int, depth: int, rows: int) -> float:
    """BGe of the samples in `stack[depth]`, for the `size` continuous parents in `chosen[0]`."""
    if work is None:  # then the rest is not compiled
        return 0.0
    keep_small()
    stack, chosen, last = f.discrete.stack, f.discrete.chosen, len(work) - 1
    for i in range(size + 1):
        work[i, last] = 0.0
        for j in range(i + 1):
            work[i, j] = f.ridge * (i == j)
    for word in range(stack.shape[1]):
        bits = stack[depth, word]
        while bits:
            row = 64 * word + _lowest(bits)
            bits &= bits - 1
            for i in range(size + 1):  # the last row holds the sample, and the last column the totals
                work[last, i] = f.values[gene if i == size else chosen[0, i], row]
                work[i, last] += f.weight * work[last, i]
                for j in range(i + 1):
                    work[i, j] += f.weight * work[last, i] * work[last, j]
    for i in range(size + 1):
        for j in range(i + 1):
            work[i, j] -= work[i, last] * work[j, last] / (f.weight * rows + f.mean_weight)
    log_determinant = 0.0
    for i in range(size):
        pivot = max(work[i, i], f.ridge)
        log_determinant += log(pivot)
        for j in range(i + 1, size + 1):
            for m in range(i + 1, j + 1):
                work[j, m] -= work[j, i] / pivot * work[m, i]
    return _bge(f, rows, size, work[size, size], log_determinant)


@leaf_kernel
def _rising(table: np.ndarray, imaginary: float, weight: float, cells: float, count: int) -> float:
    if count == 0:
        return 0.0
    small = cells < table.shape[0] and count < table.shape[1]
    if small and table[int(cells), count] != 0:
        return table[int(cells), count]
    value = lgamma(imaginary / cells + weight * count) - lgamma(imaginary / cells)
    if small:
        table[int(cells), count] = value
    return value


@leaf_kernel
def _discrete_score(f: Families, discrete: Discrete | None, gene: int, mask: int) -> float:
    """Sum over the occupied configurations of the discrete parents, depth first, on bit sets.

    NaN for a family without a discrete member.
    """
    if discrete is None:  # then the rest is not compiled
        return nan
    stack, rows_at, chosen, rising = discrete.stack, discrete.rows_at, discrete.chosen, discrete.rising
    size, splits, configurations, total = 0, 0, 1.0, 0.0
    while mask:
        parent = f.candidates[gene, _lowest(mask)]
        total += f.log_odds[gene, _lowest(mask)]
        mask &= mask - 1
        if f.levels[parent]:
            chosen[1, splits] = parent
            splits += 1
            configurations *= f.levels[parent]
        else:
            chosen[0, size] = parent
            size += 1
    levels, words, depth, rows = f.levels[gene], stack.shape[1], 0, 0
    if not splits and not levels:
        return nan
    for word in range(words):
        stack[0, word] = rows_at[gene, word]
        rows += popcount(stack[0, word])
    chosen[2, 0] = 0
    while depth >= 0:
        if depth == splits:
            if levels:
                total -= _rising(rising, f.imaginary, f.weight, configurations, rows)
                for level in range(discrete.first_level[gene], discrete.first_level[gene] + levels - 1):
                    count = 0
                    for word in range(words):
                        count += popcount(stack[depth, word] & rows_at[level, word])
                    total += _rising(rising, f.imaginary, f.weight, configurations * levels, count)
                    rows -= count
                    if rows == 0:
                        break
                total += _rising(rising, f.imaginary, f.weight, configurations * levels, rows)
            else:
                total += _bge_of_rows(f, discrete.work, gene, size, depth, rows)
            depth -= 1
        elif chosen[2, depth] == f.levels[chosen[1, depth]]:
            depth -= 1
        else:
            level = discrete.first_level[chosen[1, depth]] + chosen[2, depth]
            chosen[2, depth] += 1
            rows = 0
            for word in range(words):
                both = stack[depth, word] & rows_at[level, word]
                stack[depth + 1, word] = both
                rows += popcount(both)
            if rows:
                depth += 1
                chosen[2, depth] = 0
    return total


@leaf_kernel
def _entry(f: Families, gene: int, mask: int) -> int:
    """A family's place in the cache."""
    return ((mask + gene * 0x9E3779B1) * -7046029254386353131 >> 36) & (len(f.cached) - 1)


@leaf_kernel
def _is_cached(f: Families, entry: int, gene: int, mask: int) -> bool:
    return f.keys[entry, 0] == gene + 1 and f.keys[entry, 1] == mask


@leaf_kernel
def _family_score(f: Families, gene: int, mask: int) -> float:
    """The log marginal likelihood of a gene given some parents, plus their prior log odds."""
    keep_small()
    keys, entry = f.keys, _entry(f, gene, mask)
    if _is_cached(f, entry, gene, mask):
        return f.cached[entry]
    size, score = popcount(mask), -inf
    if size <= f.most_parents or mask == f.required[gene]:
        score = _discrete_score(f, f.discrete, gene, mask)
    if score != score:
        _factorise(f, f.scatter, gene, mask)
        state = f.state[0]
        score = state.prior + _bge(f, _free_samples(f, gene), size, f.left[1, -1], state.log_determinant)
    keys[entry, 0], keys[entry, 1], keys[entry, 2], f.cached[entry] = gene + 1, mask, f.required[gene], score
    return score


@leaf_kernel
def _score_toggles(f: Families, gene: int, mask: int, bits: int) -> None:
    """Fill `toggled`: the score once each of `bits` has joined or left `mask`."""
    keep_small()
    state, left, samples, size = f.state[0], f.left, _free_samples(f, gene), popcount(mask)
    if bits and f.discrete is None:
        _factorise(f, f.scatter, gene, mask)
    while bits:
        slot = _lowest(bits)
        bits &= bits - 1
        step = 1 - 2 * (mask >> slot & 1)
        if f.discrete is not None:
            score = _family_score(f, gene, mask ^ 1 << slot)
        elif size + step > f.most_parents:
            score = -inf
        else:
            pivot = max(left[1, slot], f.ridge) if step > 0 else left[1, slot]
            residual = left[1, -1] - left[0, slot] * left[0, slot] / pivot
            score = _bge(f, samples, size + step, residual, state.log_determinant + log(step * pivot))
            score += state.prior + step * f.log_odds[gene, slot]
        f.toggled[slot] = score


@inner_kernel
def examine(
    families: Families, genes: np.ndarray, masks: np.ndarray, bits: np.ndarray, found: np.ndarray
) -> None:
    """Fill `found`, (families, 1 or 3, k + 1): the scores with each of `bits` toggled and, last, with none.

    Two further rows get `left`.
    """
    keep_small()
    f = by_reference(families)
    width = f.candidates.shape[1]
    for i in range(len(genes)):
        found[i, 0, width] = _family_score(f, genes[i], masks[i])
        _score_toggles(f, genes[i], masks[i], bits[i])
        for slot in range(width):
            found[i, 0, slot] = f.toggled[slot] if bits[i] >> slot & 1 else -inf
        for part in range(1, found.shape[1]):
            _factorise(f, f.scatter, genes[i], masks[i])
            for slot in range(width + 1):
                found[i, part, slot] = f.left[part - 1, slot]


# Order search


@leaf_kernel
def _climb(f: Families, gene: int, mask: int, allowed: int) -> int:
    """Add or drop the allowed parent that gains most, until none gains."""
    keep_small()
    before, last = mask, -inf
    while True:
        now, entry = _family_score(f, gene, mask) + TIE, _entry(f, gene, mask)
        if now <= last:  # the gain was an error of rounding
            return before
        bits = useless = allowed & ~f.keys[entry, 2]
        best, top = mask, now
        _score_toggles(f, gene, mask, bits)
        while bits:
            bit = bits & -bits
            bits ^= bit
            score = f.toggled[_lowest(bit)]
            if score > now:
                useless ^= bit
            if score > top:
                best, top = mask ^ bit, score
        if _is_cached(f, entry, gene, mask):
            f.keys[entry, 2] |= useless
        if best == mask:
            return mask
        before, last, mask = mask, now, best


@inlined
def _toggled(f: Families, gene: int, mask: int, allowed: int, bit: int) -> int:
    """A gene's parents once `bit` has just joined or left `allowed`. Mostly they stay as they are."""
    entry = _entry(f, gene, mask)
    if _is_cached(f, entry, gene, mask) and f.keys[entry, 2] & bit if allowed & bit else not mask & bit:
        return mask
    return _climb(f, gene, mask & allowed, allowed)


@leaf_kernel
def _enqueue(o: Ordering, gene: int) -> None:
    if not o.queued[gene] and o.start[gene] < o.start[gene + 1]:
        o.queued[gene] = 1
        o.queue[o.queued[-1]] = gene
        o.queued[-1] += 1


@leaf_kernel
def _adopt(f: Families, o: Ordering, gene: int, mask: int) -> None:
    """Give a gene new parents, and queue all whom that concerns."""
    keep_small()
    if mask != o.parents[gene]:
        bits = mask | o.parents[gene]
        o.parents[gene] = mask
        _enqueue(o, gene)
        while bits:
            _enqueue(o, f.candidates[gene, _lowest(bits)])
            bits &= bits - 1


@leaf_kernel
def _reinsert(f: Families, o: Ordering, gene: int, blindly: bool, roaming: bool) -> float:
    """Move a gene to its best place among its neighbours, or to a random one, and return the gain.

    A move between equivalent graphs starts no new work, unless the search is `roaming`.
    """
    keep_small()
    near, position, first, end = o.neighbours, o.position, o.start[gene], o.start[gene + 1]
    here = first
    for i in range(first, end):
        place = position[near[i, 0]]
        here += place < position[gene]
        j = i
        while j > first and position[near[j - 1, 0]] > place:
            for column in range(3):
                near[j - 1, column], near[j, column] = near[j, column], near[j - 1, column]
            j -= 1

    best, best_gain, best_merit = here, 0.0, -inf if blindly else TIE * _uniform(o.random)
    for step in (-1, 1):
        mask, allowed, gain = o.parents[gene], o.allowed[gene], 0.0
        i = here if step > 0 else here - 1
        while first <= i < end:
            other, its_bit, my_bit = near[i, 0], near[i, 1], near[i, 2]
            if f.required[gene] & its_bit or f.required[other] & my_bit:
                break
            before, theirs = mask, o.parents[other]
            if its_bit:
                allowed ^= its_bit
                mask = _toggled(f, gene, mask, allowed, its_bit)
                if mask != before:
                    gain += _family_score(f, gene, mask) - _family_score(f, gene, before)
            if my_bit:
                theirs = _toggled(f, other, theirs, o.allowed[other] ^ my_bit, my_bit)
                if theirs != o.parents[other]:
                    gain += _family_score(f, other, theirs) - _family_score(f, other, o.parents[other])
            o.trial[i - first, 0], o.trial[i - first, 1] = mask, theirs
            whim = _uniform(o.random) + (mask != before or theirs != o.parents[other])
            merit = whim if blindly else gain + TIE * whim
            roomy = not first <= i + step < end or abs(position[near[i + step, 0]] - position[other]) > 1e-7
            if merit > best_merit and roomy:
                best, best_gain, best_merit = i + (step > 0), gain, merit
            i += step
    if best == here:
        return 0.0

    for i in range(min(best, here), max(best, here)):
        o.allowed[gene] ^= near[i, 1]
        o.allowed[near[i, 0]] ^= near[i, 2]
    last = best - 1 if best > here else best
    was_queued = o.queued[-1]
    _adopt(f, o, gene, o.trial[last - first, 0])
    for i in range(min(best, here), max(best, here)):
        _adopt(f, o, near[i, 0], o.trial[i - first, 1])
    while not roaming and best_gain < 10 * TIE and o.queued[-1] > was_queued:
        o.queued[-1] -= 1
        o.queued[o.queue[o.queued[-1]]] = 0
    low = position[near[best - 1, 0]] if best > first else position[near[best, 0]] - len(position)
    high = position[near[best, 0]] if best < end else low + len(position)
    position[gene] = low + (high - low) * (0.25 + _uniform(o.random) / 2)
    return best_gain


@inlined
def _settle(f: Families, o: Ordering, blind_moves: int, roaming_moves: int) -> float:
    """Reinsert queued genes, in random order, until none is left; the first few blindly."""
    gain = 0.0
    while o.queued[-1]:
        pick = int(_uniform(o.random) * o.queued[-1])
        gene = o.queue[pick]
        o.queued[-1] -= 1
        o.queue[pick], o.queued[gene] = o.queue[o.queued[-1]], 0
        gain += _reinsert(f, o, gene, blind_moves > 0, roaming_moves > 0)
        blind_moves, roaming_moves = blind_moves - 1, roaming_moves - 1
    return gain


@inner_kernel
def order_search(families: Families, state: Ordering, saved: np.ndarray, kicks: np.ndarray) -> None:
    """Climb to a local optimum; then shake the order around each kicked gene, and keep what is no worse.

    `saved[0]` is the memory of `position`, `allowed` and `parents`, and `saved[1]` gets the best of them. A
    row of `kicks` holds a gene, and the numbers of blind and of roaming moves; the first row kicks no gene.
    """
    keep_small()
    f, o = by_reference(families), by_reference(state)
    for gene in range(len(o.position)):
        o.parents[gene] = _climb(f, gene, o.parents[gene], o.allowed[gene])
        _enqueue(o, gene)
    for kick in range(len(kicks)):
        if kick:
            _enqueue(o, kicks[kick, 0])
        worse = _settle(f, o, kicks[kick, 1], kicks[kick, 2]) <= -TIE and kick > 0
        for word in range(saved.shape[1]):
            saved[1 - worse, word] = saved[0 + worse, word]


# Greedy search


@leaf_kernel
def _is_ancestor(f: Families, parents: np.ndarray, gene: int, of: int, path: np.ndarray) -> bool:
    """`path` is scratch, (2, genes + 1): the genes to visit, and the number of the search that saw each."""
    path[1, -1] += 1
    path[0, 0], waiting = of, 1
    while waiting:
        waiting -= 1
        child = path[0, waiting]
        bits = parents[child]
        while bits:
            parent = f.candidates[child, _lowest(bits)]
            bits &= bits - 1
            if parent == gene:
                return True
            if path[1, parent] != path[1, -1]:
                path[1, parent], path[0, waiting] = path[1, -1], parent
                waiting += 1
    return False


@leaf_kernel
def _refresh_gains(f: Families, gene: int, mask: int, gains: np.ndarray) -> None:
    for slot in range(f.candidates.shape[1]):
        gains[gene, slot] = -inf
        if f.candidates[gene, slot] >= 0 and not f.required[gene] >> slot & 1:
            gains[gene, slot] = _family_score(f, gene, mask ^ 1 << slot) - _family_score(f, gene, mask)


@inner_kernel
def tabu_search(
    families: Families,
    parents: np.ndarray,
    best: np.ndarray,
    mirror: np.ndarray,
    gains: np.ndarray,
    barred: np.ndarray,
    path: np.ndarray,
    patience: int,
) -> None:
    """Add, drop or reverse the edge that gains most, until `patience` moves bring no new `best`.

    `mirror[gene, slot]` is the gene's slot among that candidate's candidates, or -1. `barred[0]` holds the
    step until which an edge is tabu; `barred[1]` and `barred[2]` the number of drops at which adding or
    reversing it was found to close a cycle, which only a further drop can change.
    """
    keep_small()
    f = by_reference(families)
    genes, width = f.candidates.shape
    for gene in range(genes):
        _refresh_gains(f, gene, parents[gene], gains)
    step, best_step, drops, height = 0, 0, 1, 0.0
    while step - best_step <= patience:
        top, child, slot, reverse = -inf, -1, 0, False
        for gene in range(genes):
            for j in range(width):
                gain, other = gains[gene, j], f.candidates[gene, j]
                if barred[0, gene, j] > step:
                    continue
                if parents[gene] >> j & 1:
                    if gain > top:
                        top, child, slot, reverse = gain, gene, j, False
                    if mirror[gene, j] < 0 or barred[2, gene, j] == drops:
                        continue
                    if gain + gains[other, mirror[gene, j]] > top:
                        parents[gene] ^= 1 << j
                        if _is_ancestor(f, parents, other, gene, path):
                            barred[2, gene, j] = drops
                        else:
                            top, child, slot, reverse = gain + gains[other, mirror[gene, j]], gene, j, True
                        parents[gene] ^= 1 << j
                elif gain > top and barred[1, gene, j] != drops:
                    if _is_ancestor(f, parents, gene, other, path):
                        barred[1, gene, j] = drops
                    else:
                        top, child, slot, reverse = gain, gene, j, False
        if child < 0:
            return
        step += 1
        drops += parents[child] >> slot & 1
        for _ in range(1 + reverse):
            parents[child] ^= 1 << slot
            barred[0, child, slot] = step + patience // 2
            _refresh_gains(f, child, parents[child], gains)
            child, slot = f.candidates[child, slot], mirror[child, slot]
        height += top
        if height > TIE:
            height, best_step = 0.0, step
            for gene in range(genes):
                best[gene] = parents[gene]
