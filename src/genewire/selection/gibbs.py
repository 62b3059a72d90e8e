"""The collapsed Gibbs sampler over each target's causes (methods page: "Sampling").

The model has a fixed number of slots, each empty or holding a column. A step empties a slot, scores every
column for it at once, adds those probabilities to the tally, and draws the slot again. Columns are numbered
by their place in the target's own list.
"""

from typing import Any, NamedTuple

import numpy as np

from genewire.jit import by_reference, inlined, inner_kernel, keep_apart, keep_small, leaf_kernel
from genewire.selection.regression import Regressions

EMPTY = -1
EXCLUDED, REQUIRED = -1e6, 40.0  # as log odds
_GRID_MOVES = 4  # in a sweep
_BEST_FIT = 1e-5  # residual share of the response below which single precision says nothing
_REBUILD = 8  # sweeps after which the model is built afresh, to shed rounding errors
_single = np.float32


class SpikeAndSlab(NamedTuple):
    listed: np.ndarray  # (targets, columns) which of the shared columns each target is offered
    log_odds: np.ndarray  # (targets, columns)
    cause: np.ndarray  # (columns,)
    first_column: np.ndarray  # (causes + 1,)
    log_weight: np.ndarray  # (targets, grid, slabs) prior and Jacobian
    ridge: np.ndarray  # (slabs,)
    half_freedom: np.ndarray  # (targets, slots + 1) by the number of columns; tempered, like the two before
    log_size: np.ndarray  # (slots + 1,) a further prior weight of each number
    proposed: np.ndarray  # points of the grid, each as often as it is to be proposed
    log_proposals: np.ndarray  # (grid,) how often that is


class Effort(NamedTuple):
    chains: int
    burn: int
    records: int  # from each chain
    sweeps: int  # of each chain at first, a multiple of `records`; they double until the chains agree,
    most_sweeps: int = 0  # or would pass this
    tolerance: float = 0.0  # the Monte Carlo error at which they agree
    stay: int = 1  # sweeps between moves on the grid, after each of which the cross-products are new


class Tally(NamedTuple):
    """With a first axis of targets."""

    probability: np.ndarray  # (causes,)
    mc_error: np.ndarray  # (causes,)
    moments: np.ndarray  # (3, columns) sums of the probability times 1, the sign, and the gained slope
    sweeps: np.ndarray
    state: np.ndarray  # (records, 2 + slots) grid point, slab, and the columns in use, the empty slots last
    coefficient: np.ndarray  # (records, slots)
    log_density: np.ndarray  # (records,) of the posterior


class Work(NamedTuple):
    """Room for one target at a time."""

    random: np.ndarray  # (1,) the generator's state
    states: np.ndarray  # (chains, 2 + slots)
    inclusion: np.ndarray  # (chains, columns) sums over sweeps
    # What has been computed from the data.
    start: np.ndarray  # (grid, 2, columns) `left` of the empty model
    has_start: np.ndarray  # (grid,)
    cache: np.ndarray  # (lines, columns) cross-products
    cached: np.ndarray  # (lines,) of which point and column
    # The columns in the slots, in the form that rank-one updates need. Empty slots hold zeros.
    products: np.ndarray  # (slots, columns)
    inverse: np.ndarray  # (slots, slots) of the posterior precision
    coefficient: np.ndarray  # (slots,)
    left: np.ndarray  # (2, columns) each column's norm and overlap with the response, less what is explained
    log_odds: np.ndarray  # (columns,) the prior's, but EXCLUDED for causes that are in the model
    # A step that is being considered: one column enters or leaves.
    direction: np.ndarray  # (slots,) the part of that column that the others do not explain
    shared: np.ndarray  # (columns,) that part's cross-products
    tried: np.ndarray  # `left` after the step
    weights: np.ndarray  # (2, columns) for a slot in use, and for the empty ones
    # For scoring the model at another point of the grid.
    active: np.ndarray  # (slots,)
    factor: np.ndarray  # (slots + 1, slots) Cholesky; its last row is the response's
    vector: np.ndarray  # (rows,)


@leaf_kernel
def _log(x: np.float32) -> np.float32:
    """A logarithm that vectorises: the exponent's bits, and the atanh series of the rest. Error 2e-7."""
    bits = np.int32(_single(x).view(np.int32) - 0x3F3504F3)
    mantissa = np.int32((bits & 0x7FFFFF) + 0x3F3504F3).view(_single)  # between sqrt(1/2) and sqrt(2)
    z = (mantissa - _single(1)) / (mantissa + _single(1))
    series = _single(2) + z * z * (_single(2 / 3) + z * z * (_single(2 / 5) + z * z * _single(0.2987)))
    return _single(np.int32(bits >> 23)) * _single(np.log(2)) + z * series


@leaf_kernel
def _exp(x: np.float32) -> np.float32:
    """An exponential that vectorises, for x below 88. Relative error 1e-5; never below 2**-60."""
    power = max(x * _single(1 / np.log(2)), _single(-60))
    whole = np.floor(power)
    r = power - whole
    series = _single(0.693044) + r * (_single(0.241283) + r * (_single(0.052241) + r * _single(0.013427)))
    return (_single(1) + r * series) * np.int32((np.int32(whole) + 127) << 23).view(_single)


@leaf_kernel
def _uniform(random: np.ndarray) -> float:
    """From Knuth's 64-bit linear congruential generator; above 0 and at most 1."""
    random[0] = random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (np.float64(random[0] >> np.uint64(11)) + 1) * 2.0**-53


@leaf_kernel
def _below(random: np.ndarray, bound: int) -> Any:
    return np.int64((1 - _uniform(random)) * bound)


@leaf_kernel
def _copy(target: np.ndarray, values: np.ndarray) -> None:
    """Assigning to a slice takes seconds to compile."""
    keep_apart()
    for column in range(len(target)):
        target[column] = values[column]


@leaf_kernel
def _add(total: np.ndarray, factor: float, values: np.ndarray) -> None:
    keep_apart()
    for column in range(len(total)):
        total[column] += _single(factor) * values[column]


@leaf_kernel
def _dot(one: np.ndarray, other: np.ndarray) -> float:
    keep_apart()
    total = _single(0)
    for row in range(len(one)):
        total += one[row] * other[row]
    return np.float64(total)


@leaf_kernel
def _cross(products: np.ndarray, columns: np.ndarray, listed: np.ndarray, vector: np.ndarray) -> None:
    """Of a vector with the listed columns, four to a pass over it."""
    keep_apart()
    last = len(listed) - 1
    for first in range(0, len(listed), 4):
        i, j, k = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a, b, c, d = columns[listed[first]], columns[listed[i]], columns[listed[j]], columns[listed[k]]
        with_a = with_b = with_c = with_d = _single(0)
        for row in range(len(vector)):
            with_a += a[row] * vector[row]
            with_b += b[row] * vector[row]
            with_c += c[row] * vector[row]
            with_d += d[row] * vector[row]
        products[first], products[i], products[j], products[k] = with_a, with_b, with_c, with_d


@leaf_kernel
def _project(vector: np.ndarray, column: np.ndarray, nuisance: np.ndarray) -> None:
    keep_small()
    _copy(vector, column)
    for one in range(len(nuisance)):
        _add(vector, -_dot(nuisance[one], column), nuisance[one])


@leaf_kernel
def _log_density(
    data: Regressions, prior: SpikeAndSlab, work: Work, target: int, point: int, slab: int, used: int
) -> tuple[float, float]:
    """Of the first active columns at one point, and their residual sum of squares. Fills `work.factor`."""
    keep_small()
    columns, listed, factor, ridge = data.columns[point], prior.listed[target], work.factor, prior.ridge[slab]
    nuisance = data.nuisance[point, data.own[target, 0] : data.own[target, 1]]
    determinant, total = 1.0, data.total[target, point]
    residual, density = total, prior.log_weight[target, point, slab]
    for i in range(used):
        column = columns[listed[work.active[i]]]
        overlap = _dot(column, data.response[target, point])
        if len(nuisance):
            _project(work.vector, column, nuisance)
            column = work.vector
        for j in range(i + 1):
            product = _dot(column, columns[listed[work.active[j]]])
            for k in range(j):
                product -= factor[i, k] * factor[j, k]
            factor[i, j] = product / factor[j, j] if j < i else np.sqrt(max(product, 0.0) + ridge)
            overlap -= factor[i, j] * factor[-1, j] if j < i else 0.0
        factor[-1, i] = overlap / factor[i, i]
        residual -= factor[-1, i] * factor[-1, i]
        determinant *= factor[i, i] * factor[i, i] / ridge
        density += prior.log_odds[target, work.active[i]]
    residual = max(residual, _BEST_FIT * total)
    return density - 0.5 * np.log(determinant) - prior.half_freedom[target, used] * np.log(residual), residual


@leaf_kernel
def _fetch(data: Regressions, listed: np.ndarray, work: Work, target: int, point: int, column: int) -> int:
    """The line of the cache that holds one column's cross-products. EMPTY fetches only the point's start."""
    keep_small()
    columns, nuisance = data.columns[point], data.nuisance[point, data.own[target, 0] : data.own[target, 1]]
    if not work.has_start[point]:
        work.has_start[point], norms = True, work.start[point, 0]
        _cross(work.start[point, 1], columns, listed, data.response[target, point])
        for other in range(len(listed)):
            norms[other] = data.norm[point, listed[other]]
        for one in range(len(nuisance)):
            _cross(work.shared, columns, listed, nuisance[one])
            for other in range(len(listed)):
                norms[other] -= work.shared[other] * work.shared[other]
    key = point * len(listed) + column
    line = key % len(work.cached)
    if column != EMPTY and work.cached[line] != key:
        _project(work.vector, columns[listed[column]], nuisance)
        _cross(work.cache[line], columns, listed, work.vector)
        work.cached[line] = key
    return line


@leaf_kernel
def _try_step(
    tried: np.ndarray,
    left: np.ndarray,
    shared: np.ndarray,
    direction: np.ndarray,
    products: np.ndarray,
    pivot: float,
    step: float,
) -> None:
    for column in range(len(shared)):
        shared[column] = 0
    for slot in range(len(direction)):
        if direction[slot]:
            _add(shared, direction[slot], products[slot])
    norms, overlaps, new_norms, new_overlaps = left[0], left[1], tried[0], tried[1]
    for column in range(len(shared)):
        new_norms[column] = norms[column] - _single(1 / pivot) * shared[column] * shared[column]
        new_overlaps[column] = overlaps[column] - _single(step) * shared[column]


@leaf_kernel
def _take_step(work: Work, slot: int, pivot: float, step: float) -> float:
    """Returns the change of the residual sum of squares."""
    keep_small()
    inverse, direction = work.inverse, work.direction
    for i in range(len(direction)):
        if direction[i]:
            work.coefficient[i] += step * direction[i]
            for j in range(len(direction)):
                inverse[i, j] += direction[i] / pivot * direction[j]
    if pivot < 0:
        work.coefficient[slot] = 0.0
        for i in range(len(direction)):
            inverse[i, slot] = inverse[slot, i] = 0.0
    _copy(work.left[0], work.tried[0])
    _copy(work.left[1], work.tried[1])
    return -step * step * pivot


@leaf_kernel
def _enter(work: Work, slot: int, column: int, line: int, ridge: float) -> float:
    """Put in `column`, whose cross-products are in a `line` of the cache. Returns the change of the
    residual."""
    keep_small()
    products, inverse, direction = work.products, work.inverse, work.direction
    _copy(products[slot], work.cache[line])
    for i in range(len(direction)):
        direction[i] = i == slot
    for i in range(len(direction)):
        if inverse[i, i]:
            for j in range(len(direction)):
                direction[j] -= inverse[i, j] * products[i, column]
    pivot = max(0.0, np.float64(work.left[0, column])) + ridge
    step = work.left[1, column] / pivot
    _try_step(work.tried, work.left, work.shared, direction, products, pivot, step)
    return _take_step(work, slot, pivot, step)


@leaf_kernel
def _weigh(
    weight: np.ndarray,
    left: np.ndarray,
    log_odds: np.ndarray,
    ridge: float,
    residual: float,
    half_freedom: float,
) -> tuple[float, float]:
    """Weights in proportion to each column's odds of entering. Returns their sum, and that of odds 1."""
    keep_apart()
    norms, overlaps, largest = left[0], left[1], np.int32(0)
    for column in range(len(weight)):
        norm = max(norms[column], _single(0)) + _single(ridge)
        explained = overlaps[column] * overlaps[column] / (norm * _single(residual))
        unexplained = max(_single(1) - explained, _single(_BEST_FIT))
        weight[column] = log_odds[column] - _single(half_freedom) * _log(unexplained)
        largest = np.int32(max(largest, np.int32(weight[column])))  # of whole numbers, so that it vectorises
    total = _single(0)
    for column in range(len(weight)):
        norm = max(norms[column], _single(0)) + _single(ridge)
        weight[column] = _exp(weight[column] - _single(largest)) / np.sqrt(norm)
        total += weight[column]
    return np.float64(total), np.exp(-np.float64(largest)) / np.sqrt(ridge)


@leaf_kernel
def _count(
    inclusion: np.ndarray,
    moments: np.ndarray,
    share: float,
    weight: np.ndarray,
    left: np.ndarray,
    ridge: float,
    noise: float,
    gain: float,
) -> None:
    """A `gain` of zero skips the moments."""
    keep_apart()
    _add(inclusion, share, weight)
    norms, overlaps, mass, sign, size = left[0], left[1], moments[0], moments[1], moments[2]
    for column in range(len(weight) if gain else 0):
        chance = _single(share) * weight[column]
        mean = overlaps[column] / (max(norms[column], _single(0)) + _single(ridge))
        square = mean * overlaps[column] / _single(noise)
        odds = _exp(-np.sqrt(square) * (_single(1.5976) + _single(0.0706) * square))  # of the other sign
        mass[column] += chance
        sign[column] += np.copysign(chance * (_single(1) - odds) / (_single(1) + odds), mean)
        size[column] += chance * mean * _single(gain)


@leaf_kernel
def _choose(weight: np.ndarray, rest: float, likely: int) -> int:
    """The column at which the running sum of weights, starting with that of `likely`, passes `rest`."""
    keep_small()
    if likely != EMPTY:
        if rest < weight[likely]:
            return likely
        rest -= weight[likely]
    for column in range(len(weight)):
        rest -= weight[column] * (column != likely)
        if rest < 0:
            return column
    return likely


@leaf_kernel
def _offer(log_odds: np.ndarray, usual: np.ndarray, first: int, stop: int, offered: bool) -> None:
    """Offer or withhold all columns of a cause: it acts in one way at a time."""
    keep_small()
    for column in range(first, stop):
        log_odds[column] = usual[column] if offered else _single(EXCLUDED)


@inlined
def _sweep(
    data: Regressions,
    prior: SpikeAndSlab,
    work: Work,
    moments: np.ndarray,
    target: int,
    chain: int,
    residual: float,
    counted: float,
    gain: float,
) -> float:
    """Draw each slot again, and return the new residual. A negative one says that the model must be built."""
    state, inclusion, first = work.states[chain], work.inclusion[chain], prior.first_column
    point, ridge, slots, listed = state[0], prior.ridge[state[1]], state[2:], prior.listed[target]
    usual, half_freedom = prior.log_odds[target], prior.half_freedom[target]
    floor, freedom, used = _BEST_FIT * data.total[target, point], 2 * half_freedom[1] + 1e-6, 0
    stale = residual < 0
    if stale:
        _fetch(data, listed, work, target, point, np.int64(EMPTY))  # type: ignore[arg-type]  # no literal
        _copy(work.left[0], work.start[point, 0])
        _copy(work.left[1], work.start[point, 1])
        _copy(work.log_odds, usual)
        residual = data.total[target, point]
        for slot in range(len(slots)):
            work.coefficient[slot] = 0.0
            for other in range(len(slots)):
                work.inverse[slot, other] = 0.0
    for slot in range(len(slots)):
        column = slots[slot]
        if column != EMPTY:
            used += 1
            if stale:
                residual += _enter(
                    work, slot, column, _fetch(data, listed, work, target, point, column), ridge
                )
                _offer(
                    work.log_odds, usual, first[prior.cause[column]], first[prior.cause[column] + 1], False
                )

    # Empty slots share one set of weights while the model stands, so those are counted when it changes.
    total_if_empty = empty_if_empty = uncounted = 0.0
    for slot in range(len(slots)):
        before, pivot, step = slots[slot], 0.0, 0.0
        weight, left, others = work.weights[1], work.left, used
        total, empty = total_if_empty, empty_if_empty
        if before != EMPTY:
            pivot, step = -1 / work.inverse[slot, slot], -work.coefficient[slot]
            for other in range(len(slots)):
                work.direction[other] = -pivot * work.inverse[slot, other]
            _try_step(work.tried, work.left, work.shared, work.direction, work.products, pivot, step)
            _offer(work.log_odds, usual, first[prior.cause[before]], first[prior.cause[before] + 1], True)
            weight, left, others = work.weights[0], work.tried, used - 1
        fit = max(residual - step * step * pivot, floor)
        if before != EMPTY or not uncounted:
            total, empty = _weigh(weight, left, work.log_odds, ridge, fit, half_freedom[others + 1])
            staying = prior.log_size[others] - prior.log_size[others + 1]
            staying += (half_freedom[others + 1] - half_freedom[others]) * np.log(fit)
            empty *= np.exp(staying) * (len(slots) - others)  # a set lies in the slots in many ways
        if before == EMPTY:
            total_if_empty, empty_if_empty, uncounted = total, empty, uncounted + 1 / (total + empty)
        else:
            _count(inclusion, moments, counted / (total + empty), weight, left, ridge, fit / freedom, gain)

        rest = _uniform(work.random) * (total + empty) - empty
        column = _choose(weight, rest, before) if rest > 0 else EMPTY
        if column != EMPTY and work.log_odds[column] <= EXCLUDED:  # drawn by a rounding error
            column = before
        if column != EMPTY:
            _offer(work.log_odds, usual, first[prior.cause[column]], first[prior.cause[column] + 1], False)
        if uncounted and (column != before or slot == len(slots) - 1):
            noise = max(residual, floor) / freedom
            _count(inclusion, moments, counted * uncounted, work.weights[1], work.left, ridge, noise, gain)
            uncounted = 0.0
        if column != before:
            slots[slot], used = column, others + (column != EMPTY)
            if before != EMPTY:
                residual += _take_step(work, slot, pivot, step)
            if column != EMPTY:
                residual += _enter(
                    work, slot, column, _fetch(data, listed, work, target, point, column), ridge
                )
    return max(residual, 0.0)


@leaf_kernel
def _gather(active: np.ndarray, slots: np.ndarray) -> int:
    keep_small()
    used = 0
    for slot in range(len(slots)):
        active[slot] = EMPTY
        if slots[slot] != EMPTY:
            active[used], used = slots[slot], used + 1
    return used


@leaf_kernel
def _pool(
    probability: np.ndarray, mc_error: np.ndarray, inclusion: np.ndarray, first: np.ndarray, sweeps: int
) -> None:
    """Each cause's mean over the chains, and its standard error."""
    keep_small()
    chains = len(inclusion)
    for cause in range(len(probability)):
        mean = square = 0.0
        for chain in range(chains):
            own = 0.0
            for column in range(first[cause], first[cause + 1]):
                own += inclusion[chain, column] / sweeps
            mean, square = mean + own / chains, square + own * own / chains
        probability[cause] = min(mean, 1.0)
        mc_error[cause] = np.sqrt(max(square - mean * mean, 0.0) / max(chains - 1, 1))


@inner_kernel
def run_chains(
    regressions: Regressions,
    priors: SpikeAndSlab,
    effort: Effort,
    gain: np.ndarray,
    watched: int,
    noise: np.ndarray,
    room: Work,
    tally: Tally,
) -> None:
    """Sample each target until the chains agree on the first `watched` causes.

    `noise` (targets, records, slots) scatters the recorded coefficients, in units of the residual's root.
    """
    keep_small()
    data, prior, work = by_reference(regressions), by_reference(priors), by_reference(room)
    _, points, slabs = prior.log_weight.shape
    for target in range(len(prior.listed)):
        for point in range(points):
            work.has_start[point] = False
        for line in range(len(work.cached)):
            work.cached[line] = EMPTY
        for chain in range(effort.chains):
            for column in range(work.inclusion.shape[1]):
                work.inclusion[chain, column] = 0
            for slot in range(work.states.shape[1]):
                work.states[chain, slot] = EMPTY
        burn, sweeps, done = effort.burn, effort.sweeps, 0
        while True:
            for chain in range(effort.chains):
                state, residual, spacing = work.states[chain], -1.0, sweeps // effort.records
                for sweep in range(-burn, sweeps):
                    # Metropolis-Hastings moves, one of the slab and the rest of the point; or a new start.
                    used, present, fresh = _gather(work.active, state[2:]), -np.inf, state[0] == EMPTY
                    for move in range(-1, 0 if fresh or sweep % effort.stay else _GRID_MOVES * effort.stay):
                        point = state[0]
                        if move > 0 or fresh:
                            point = prior.proposed[_below(work.random, len(prior.proposed))]
                        slab = _below(work.random, slabs) if move == 0 or fresh else state[1]
                        density, _ = _log_density(data, prior, work, target, point, slab, used)
                        density -= prior.log_proposals[point]
                        if np.log(_uniform(work.random)) <= density - present:
                            if point != state[0] or slab != state[1] or sweep % _REBUILD == 0:
                                residual = -1.0
                            state[0], state[1], present = point, slab, density
                    recorded = sweep >= 0 and (sweep + 1) % spacing == 0
                    residual = _sweep(
                        data,
                        prior,
                        work,
                        tally.moments[target],
                        target,
                        chain,
                        residual,
                        1.0 * (sweep >= 0),
                        recorded * gain[state[0]],
                    )
                    if not recorded:
                        continue
                    record, used = chain * effort.records + sweep // spacing, _gather(work.active, state[2:])
                    density, fit = _log_density(data, prior, work, target, state[0], state[1], used)
                    kept, coefficient = tally.state[target, record], tally.coefficient[target, record]
                    kept[0], kept[1], tally.log_density[target, record] = state[0], state[1], density
                    for i in range(len(coefficient) - 1, -1, -1):
                        kept[2 + i], value = work.active[i], 0.0
                        if i < used:
                            value = work.factor[-1, i] + np.sqrt(fit) * noise[target, record, i]
                            for j in range(i + 1, used):
                                value -= work.factor[j, i] * coefficient[j]
                            value /= work.factor[i, i]
                        coefficient[i] = value
            done += sweeps
            _pool(tally.probability[target], tally.mc_error[target], work.inclusion, prior.first_column, done)
            agree = True
            for cause in range(watched):
                agree &= tally.mc_error[target, cause] <= effort.tolerance
            if agree or 2 * done > effort.most_sweeps:
                break
            burn, sweeps = 0, done
        tally.sweeps[target] = done
