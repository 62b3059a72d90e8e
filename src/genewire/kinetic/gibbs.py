"""The collapsed Gibbs sampler over one target's causes (methods page: "Sampling").

The model has a fixed number of slots, each empty or holding a column. A step empties a slot, scores every
column for it at once, adds those probabilities to the tally, and draws the slot again.
"""

from typing import NamedTuple

import numpy as np

from genewire.jit import kernel
from genewire.kinetic.regression import Regression

EMPTY = -1
EXCLUDED = -1e6  # a log odds
GRID_MOVES = 4  # in a sweep; each uses two random numbers
_BEST_FIT = 1e-5  # residual share of the response below which single precision says nothing
_single = np.float32


class Prior(NamedTuple):
    log_odds: np.ndarray  # (columns,)
    cause: np.ndarray  # (columns,)
    first_column: np.ndarray  # (causes + 1,)
    log_weight: np.ndarray  # (grid, slabs) prior and Jacobian
    ridge: np.ndarray  # (slabs,)
    half_freedom: float  # tempered, like the two before it


class Tally(NamedTuple):
    """Sums over sweeps. All but `inclusion` are taken at the recorded sweeps only."""

    inclusion: np.ndarray  # (columns,)
    moments: (
        np.ndarray
    )  # (3, columns) probability, times 1, the expected sign and the steady-state coefficient
    state: np.ndarray  # (records, 2 + slots) grid point, slab, slots
    coefficient: np.ndarray  # (records, slots) posterior mean
    inverse: np.ndarray  # (records, slots, slots) of the posterior precision
    residual: np.ndarray  # (records,) sum of squares


@kernel
def _log(x: np.float32) -> np.float32:
    """A logarithm that vectorises: the exponent's bits, and the atanh series of the rest. Error 2e-7."""
    bits = np.int32(_single(x).view(np.int32) - 0x3F3504F3)
    mantissa = np.int32((bits & 0x7FFFFF) + 0x3F3504F3).view(_single)  # between sqrt(1/2) and sqrt(2)
    z = (mantissa - _single(1)) / (mantissa + _single(1))
    series = _single(2) + z * z * (_single(2 / 3) + z * z * (_single(2 / 5) + z * z * _single(0.2987)))
    return _single(np.int32(bits >> 23)) * _single(np.log(2)) + z * series


@kernel
def _exp(x: np.float32) -> np.float32:
    """An exponential that vectorises, for x below 88. Relative error 1e-5; never below 2**-60."""
    power = max(x * _single(1 / np.log(2)), _single(-60))
    whole = np.floor(power)
    r = power - whole
    series = _single(0.693044) + r * (_single(0.241283) + r * (_single(0.052241) + r * _single(0.013427)))
    return (_single(1) + r * series) * np.int32((np.int32(whole) + 127) << 23).view(_single)


@kernel
def _add(total: np.ndarray, factor: float, values: np.ndarray) -> None:
    for column in range(len(total)):
        total[column] += _single(factor) * values[column]


@kernel
def _add_products(total: np.ndarray, sign: float, matrix: np.ndarray, column: int) -> None:
    """Add `sign * matrix[:, column] @ matrix`, four rows to a pass over `total`."""
    whole = len(matrix) // 4 * 4
    for row in range(0, whole, 4):
        a, b, c, d = matrix[row], matrix[row + 1], matrix[row + 2], matrix[row + 3]
        factor = _single(sign)
        fa, fb, fc, fd = factor * a[column], factor * b[column], factor * c[column], factor * d[column]
        for other in range(len(total)):
            total[other] += fa * a[other] + fb * b[other] + fc * c[other] + fd * d[other]
    for row in range(whole, len(matrix)):
        _add(total, sign * matrix[row, column], matrix[row])


@kernel
def _fetch(products: np.ndarray, data: Regression, point: int, column: int) -> None:
    """The cross-products of one column with all."""
    products.fill(0)
    if len(data.gram):
        _add(products, 1.0, data.gram[point, column])
    else:
        _add_products(products, 1.0, data.columns[point], column)
    _add_products(products, -1.0, data.nuisance[point], column)


@kernel
def _log_evidence(
    data: Regression, point: int, ridge: float, half_freedom: float, active: np.ndarray, factor: np.ndarray
) -> float:
    """Of the columns `active`, by a Cholesky factorisation into `factor`, whose last row takes the response."""
    determinant, residual = 1.0, data.total[point]
    for i, one in enumerate(active):
        for j in range(i + 1):
            product, other = 0.0, active[j]
            if len(data.gram):
                product += data.gram[point, one, other]
            else:
                for row in range(data.columns.shape[1]):
                    product += data.columns[point, row, one] * data.columns[point, row, other]
            for row in range(data.nuisance.shape[1]):
                product -= data.nuisance[point, row, one] * data.nuisance[point, row, other]
            for k in range(j):
                product -= factor[i, k] * factor[j, k]
            factor[i, j] = product / factor[j, j] if j < i else np.sqrt(max(product, 0.0) + ridge)
        overlap = np.float64(data.overlap[point, one])
        for k in range(i):
            overlap -= factor[i, k] * factor[-1, k]
        factor[-1, i] = overlap / factor[i, i]
        residual -= factor[-1, i] * factor[-1, i]
        determinant *= factor[i, i] * factor[i, i] / ridge
    return -0.5 * np.log(determinant) - half_freedom * np.log(max(residual, _BEST_FIT * data.total[point]))


@kernel
def _pivot(
    slot: int,
    column: int,
    ridge: float,
    overlap: float,
    products: np.ndarray,
    inverse: np.ndarray,
    coefficient: np.ndarray,
    direction: np.ndarray,
    left: np.ndarray,
) -> float:
    """Put `column` into `slot`, or EMPTY it, by a rank-one update. Returns the change of the residual.

    `products` is (slots, columns). `left` is (3, columns): each column's norm and overlap with the response,
    less what the model explains, and a row to work in.
    """
    slots = len(direction)
    if column == EMPTY:
        sign, pivot = -1.0, 1 / inverse[slot, slot]
        step = coefficient[slot]
        for i in range(slots):
            direction[i] = inverse[slot, i] * pivot
    else:
        sign, pivot = 1.0, np.float64(products[slot, column])
        for i in range(slots):
            direction[i] = 0.0
            if inverse[i, i]:
                for j in range(slots):
                    direction[i] -= inverse[i, j] * products[j, column]
                pivot += direction[i] * products[i, column]
                overlap -= coefficient[i] * products[i, column]
        direction[slot] = 1.0
        pivot = max(pivot, 0.0) + ridge
        step = overlap / pivot

    norms, overlaps, shared = left[0], left[1], left[2]
    shared.fill(0)
    for i in range(slots):
        if direction[i]:
            _add(shared, direction[i], products[i])
            coefficient[i] += sign * step * direction[i]
            for j in range(slots):
                inverse[i, j] += sign * direction[i] * direction[j] / pivot
    for other in range(len(shared)):
        norms[other] -= _single(sign / pivot) * shared[other] * shared[other]
        overlaps[other] -= _single(sign * step) * shared[other]
    if column == EMPTY:
        coefficient[slot] = 0.0
        for i in range(slots):
            inverse[i, slot] = inverse[slot, i] = 0.0
    return -sign * step * step * pivot


@kernel
def _weigh(
    weight: np.ndarray,
    left: np.ndarray,
    log_odds: np.ndarray,
    ridge: float,
    residual: float,
    half_freedom: float,
) -> tuple[float, float]:
    """Each column's posterior odds of entering, in proportion. Returns their sum, and the weight of odds 1."""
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


@kernel
def _tally_moments(
    moments: np.ndarray,
    share: float,
    weight: np.ndarray,
    left: np.ndarray,
    ridge: float,
    noise: float,
    gain: float,
) -> None:
    norms, overlaps, mass, sign, size = left[0], left[1], moments[0], moments[1], moments[2]
    for column in range(len(weight)):
        chance = _single(share) * weight[column]
        mean = overlaps[column] / (max(norms[column], _single(0)) + _single(ridge))
        square = mean * overlaps[column] / _single(noise)
        odds = _exp(-np.sqrt(square) * (_single(1.5976) + _single(0.0706) * square))  # of the other sign
        mass[column] += chance
        sign[column] += np.copysign(chance * (_single(1) - odds) / (_single(1) + odds), mean)
        size[column] += chance * mean * _single(gain)


@kernel
def _choose(weight: np.ndarray, rest: float, likely: int) -> int:
    """The column at which the running sum of weights, starting with that of `likely`, passes `rest`."""
    if likely != EMPTY:
        if rest < weight[likely]:
            return likely
        rest -= weight[likely]
    for start in range(0, len(weight), 64):
        block, total = weight[start : start + 64], _single(0)
        for column in range(len(block)):
            total += block[column]
        skipped = weight[likely] if start <= likely < start + 64 else 0.0
        if rest >= total - skipped:
            rest -= total - skipped
            continue
        for column in range(start, start + len(block)):
            rest -= weight[column] if column != likely else 0.0
            if rest < 0:
                return column
    return likely


@kernel
def run_chain(
    data: Regression,
    prior: Prior,
    gain: np.ndarray,
    state: np.ndarray,
    random: np.ndarray,
    burn: int,
    tally: Tally,
) -> None:
    """Advance `state` (grid point, slab, slots) by a sweep for each row of the uniform numbers `random`."""
    slots, (points, slabs) = state[2:], prior.log_weight.shape
    size, width = len(slots), len(prior.log_odds)
    products, left = np.zeros((size, width), _single), np.zeros((3, width), _single)
    weight, log_odds = np.zeros(width, _single), np.zeros(width, _single)
    inverse, factor = np.zeros((size, size)), np.zeros((size + 1, size))
    coefficient, direction, active = np.zeros(size), np.zeros(size), np.zeros(size, np.int64)
    fetched, records, spacing = -1, 0, (len(random) - burn) // len(tally.state)

    for sweep in range(len(random)):
        uniform = random[sweep]
        used = 0
        for column in slots:
            active[used] = column
            used += column != EMPTY

        # Metropolis moves: the first proposal is the present state, the second another slab.
        best = -np.inf
        for move in range(-1, GRID_MOVES):
            point, slab, luck = state[0], state[1], uniform[size + 2 * move + 1]
            if move == 0:
                slab = int(uniform[size] * slabs)
            elif move > 0:
                point = int(uniform[size + 2 * move] * points)
            score = _log_evidence(data, point, prior.ridge[slab], prior.half_freedom, active[:used], factor)
            score += prior.log_weight[point, slab]
            if np.log(1 - luck) < score - best:
                state[0], state[1], best = point, slab, score
        point, ridge = state[0], prior.ridge[state[1]]

        # Build the model afresh, so that no rounding error outlives a sweep.
        inverse.fill(0)
        coefficient.fill(0)
        left.fill(0)
        log_odds.fill(0)
        _add(left[0], 1.0, data.norm[point])
        _add(left[1], 1.0, data.overlap[point])
        _add(log_odds, 1.0, prior.log_odds)
        residual = data.total[point]
        for slot, column in enumerate(slots):
            if column != EMPTY:
                if fetched != point:
                    _fetch(products[slot], data, point, column)
                overlap = np.float64(data.overlap[point, column])
                residual += _pivot(
                    slot, column, ridge, overlap, products, inverse, coefficient, direction, left
                )
                _offer(log_odds, prior, column, False)
        fetched = point

        counted = sweep >= burn
        recorded = counted and (sweep - burn + 1) % spacing == 0 and records < len(tally.state)
        stale, share, total, even, fit = True, 0.0, 0.0, 0.0, 0.0
        for slot in range(size + 1):
            # Empty slots in a row share their weights, which are tallied once they are about to change.
            before = slots[slot] if slot < size else EMPTY
            if share and (before != EMPTY or slot == size):
                _tally(tally, recorded, share, weight, left, ridge, fit, prior.half_freedom, gain[point])
                share = 0.0
            if slot == size:
                break
            if before != EMPTY:
                residual += _pivot(slot, EMPTY, ridge, 0.0, products, inverse, coefficient, direction, left)
                _offer(log_odds, prior, before, True)
                slots[slot], used, stale = EMPTY, used - 1, True
            if stale:
                fit = max(residual, _BEST_FIT * data.total[point])
                total, even = _weigh(weight, left, log_odds, ridge, fit, prior.half_freedom)
                stale = False
            empty = even * (size - used)  # a set of columns can lie in the slots in many ways
            share += counted / (total + empty)
            rest = uniform[slot] * (total + empty) - empty
            column = _choose(weight, rest, before) if rest > 0 else EMPTY
            if column != EMPTY and log_odds[column] > EXCLUDED:
                if share:
                    _tally(tally, recorded, share, weight, left, ridge, fit, prior.half_freedom, gain[point])
                if column != before:
                    _fetch(products[slot], data, point, column)
                overlap = np.float64(data.overlap[point, column])
                residual += _pivot(
                    slot, column, ridge, overlap, products, inverse, coefficient, direction, left
                )
                _offer(log_odds, prior, column, False)
                slots[slot], used, stale, share = column, used + 1, True, 0.0

        if recorded:
            tally.residual[records] = max(residual, _BEST_FIT * data.total[point])
            tally.state[records, 0], tally.state[records, 1] = state[0], state[1]
            for i in range(size):
                tally.state[records, 2 + i], tally.coefficient[records, i] = slots[i], coefficient[i]
                for j in range(size):
                    tally.inverse[records, i, j] = inverse[i, j]
            records += 1


@kernel
def _offer(log_odds: np.ndarray, prior: Prior, column: int, offered: bool) -> None:
    """Offer or withhold all columns of the cause that owns `column`: a cause acts in one way at a time."""
    cause = prior.cause[column]
    for other in range(prior.first_column[cause], prior.first_column[cause + 1]):
        log_odds[other] = prior.log_odds[other] if offered else _single(EXCLUDED)


@kernel
def _tally(
    tally: Tally,
    recorded: bool,
    share: float,
    weight: np.ndarray,
    left: np.ndarray,
    ridge: float,
    residual: float,
    half_freedom: float,
    gain: float,
) -> None:
    _add(tally.inclusion, share, weight)
    if recorded:
        _tally_moments(tally.moments, share, weight, left, ridge, residual / (2 * half_freedom + 1e-6), gain)
