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
_REBUILD = 8  # sweeps after which the model is built afresh, to shed rounding errors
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


class Model(NamedTuple):
    """The columns in the slots, in the form that rank-one updates need. Empty slots hold zeros."""

    products: np.ndarray  # (slots, columns) cross-products
    inverse: np.ndarray  # (slots, slots) of the posterior precision
    coefficient: np.ndarray  # (slots,)
    direction: np.ndarray  # (slots,) the part of the moving column that the others do not explain
    shared: np.ndarray  # (columns,) that part's cross-products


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
    """Of the columns `active`, by a Cholesky factorisation into `factor`. Its last row is the response's."""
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
def _entering(model: Model, slot: int, column: int, ridge: float, overlap: float) -> tuple[float, float]:
    """The pivot and the coefficient of `column`, were it to enter `slot`. Sets `model.direction`."""
    products, inverse, direction = model.products, model.inverse, model.direction
    pivot = 0.0 + products[slot, column]
    direction.fill(0)
    for i in range(len(direction)):
        if inverse[i, i]:
            overlap -= model.coefficient[i] * products[i, column]
            for j in range(len(direction)):
                direction[j] -= inverse[i, j] * products[i, column]
    for i in range(len(direction)):
        if direction[i]:
            pivot += direction[i] * products[i, column]
    direction[slot] = 1.0
    pivot = max(pivot, 0.0) + ridge
    return pivot, overlap / pivot


@kernel
def _leaving(model: Model, slot: int) -> tuple[float, float]:
    """The same for the column in `slot`, were it to leave: the update that undoes its entry."""
    for i in range(len(model.direction)):
        model.direction[i] = model.inverse[slot, i] / model.inverse[slot, slot]
    return -1 / model.inverse[slot, slot], -model.coefficient[slot]


@kernel
def _project(after: np.ndarray, before: np.ndarray, model: Model, pivot: float, step: float) -> None:
    """Each column's norm and overlap with the response, (2, columns), once the model takes this step."""
    shared = model.shared
    shared.fill(0)
    for slot, part in enumerate(model.direction):
        if part:
            _add(shared, part, model.products[slot])
    norms, overlaps, new_norms, new_overlaps = before[0], before[1], after[0], after[1]
    for column in range(len(shared)):
        new_norms[column] = norms[column] - _single(1 / pivot) * shared[column] * shared[column]
        new_overlaps[column] = overlaps[column] - _single(step) * shared[column]


@kernel
def _take_step(model: Model, slot: int, pivot: float, step: float) -> None:
    inverse, direction = model.inverse, model.direction
    for i in range(len(direction)):
        if direction[i]:
            model.coefficient[i] += step * direction[i]
            for j in range(len(direction)):
                inverse[i, j] += direction[i] / pivot * direction[j]
    if pivot < 0:
        model.coefficient[slot] = 0.0
        for i in range(len(direction)):
            inverse[i, slot] = inverse[slot, i] = 0.0


@kernel
def _weigh(
    weight: np.ndarray,
    left: np.ndarray,
    log_odds: np.ndarray,
    ridge: float,
    residual: float,
    half_freedom: float,
) -> tuple[float, float]:
    """Weights in proportion to each column's odds of entering. Returns their sum, and that of odds 1."""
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
        if rest >= float(total) - skipped:
            rest -= float(total) - skipped
            continue
        for column in range(start, start + len(block)):
            rest -= weight[column] if column != likely else 0.0
            if rest < 0:
                return column
    return likely


@kernel
def _offer(log_odds: np.ndarray, prior: Prior, column: int, offered: bool) -> None:
    """Offer or withhold all columns of the cause that owns `column`: a cause acts in one way at a time."""
    cause = prior.cause[column]
    for other in range(prior.first_column[cause], prior.first_column[cause + 1]):
        log_odds[other] = prior.log_odds[other] if offered else _single(EXCLUDED)


@kernel
def _move_on_grid(
    data: Regression,
    prior: Prior,
    state: np.ndarray,
    uniform: np.ndarray,
    active: np.ndarray,
    factor: np.ndarray,
) -> bool:
    """Metropolis moves, one of the slab and the rest of the grid point. Returns whether any changed it."""
    points, slabs = prior.log_weight.shape
    before, present = (state[0], state[1]), -np.inf
    for move in range(-1, GRID_MOVES):  # the first only scores the present state
        point = int(uniform[2 * move] * points) if move > 0 else state[0]
        slab = int(uniform[0] * slabs) if move == 0 else state[1]
        score = _log_evidence(data, point, prior.ridge[slab], prior.half_freedom, active, factor)
        score += prior.log_weight[point, slab]
        if np.log(1 - uniform[2 * move + 1]) < score - present:
            state[0], state[1], present = point, slab, score
    return before != (state[0], state[1])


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
    slots, size, width = state[2:], len(state) - 2, len(prior.log_odds)
    products, log_odds = np.zeros((size, width), _single), np.zeros(width, _single)
    model = Model(products, np.zeros((size, size)), np.zeros(size), np.zeros(size), np.zeros(width, _single))
    factor, active = np.zeros((size + 1, size)), np.zeros(size, np.int64)
    # What the model leaves of each column, and the same after a step that may not be taken.
    left, tried = np.zeros((2, width), _single), np.zeros((2, width), _single)
    # All empty slots share one set of weights for as long as the model stands.
    weight, empty_weight = np.zeros(width, _single), np.zeros(width, _single)
    fetched, residual, empty_sums = -1, 0.0, (0.0, 0.0)
    records, spacing = 0, (len(random) - burn) // len(tally.state)

    for sweep, uniform in enumerate(random):
        used = 0
        for column in slots:
            if column != EMPTY:
                active[used], used = column, used + 1
        moved = _move_on_grid(data, prior, state, uniform[size:], active[:used], factor)
        point, ridge = state[0], prior.ridge[state[1]]
        floor = _BEST_FIT * data.total[point]

        if moved or sweep % _REBUILD == 0:
            for array in (left[0], left[1], log_odds):
                array.fill(0)
            _add(left[0], 1.0, data.norm[point])
            _add(left[1], 1.0, data.overlap[point])
            _add(log_odds, 1.0, prior.log_odds)
            model.inverse.fill(0)
            model.coefficient.fill(0)
            residual, empty_sums = data.total[point], (0.0, 0.0)
            for slot, column in enumerate(slots):
                if column != EMPTY:
                    if fetched != point:
                        _fetch(products[slot], data, point, column)
                    pivot, step = _entering(
                        model, slot, column, ridge, np.float64(data.overlap[point, column])
                    )
                    _project(tried, left, model, pivot, step)
                    _take_step(model, slot, pivot, step)
                    _offer(log_odds, prior, column, False)
                    left, tried, residual = tried, left, residual - step * step * pivot
            fetched = point

        recorded = sweep >= burn and (sweep - burn + 1) % spacing == 0 and records < len(tally.state)
        for slot, before in enumerate(slots):
            pivot = step = 0.0
            if before != EMPTY:
                pivot, step = _leaving(model, slot)
                _project(tried, left, model, pivot, step)
                _offer(log_odds, prior, before, True)
            view, weights = (left, empty_weight) if before == EMPTY else (tried, weight)
            fit = max(residual - step * step * pivot, floor)
            if before != EMPTY or not empty_sums[0]:
                total, even = _weigh(weights, view, log_odds, ridge, fit, prior.half_freedom)
                empty_sums = (total, even) if before == EMPTY else empty_sums
            else:
                total, even = empty_sums
            empty = even * (
                size - used + (before != EMPTY)
            )  # a set of columns lies in the slots in many ways
            if sweep >= burn:
                _add(tally.inclusion, 1 / (total + empty), weights)
            if recorded:
                noise = fit / (2 * prior.half_freedom + 1e-6)
                _tally_moments(tally.moments, 1 / (total + empty), weights, view, ridge, noise, gain[point])

            rest = uniform[slot] * (total + empty) - empty
            column = _choose(weights, rest, before) if rest > 0 else EMPTY
            if column != EMPTY and log_odds[column] <= EXCLUDED:  # drawn by a rounding error
                column = before
            if column != EMPTY:
                _offer(log_odds, prior, column, False)
            if column == before:
                continue
            slots[slot], empty_sums = column, (0.0, 0.0)
            if before != EMPTY:
                _take_step(model, slot, pivot, step)
                left, tried, residual, used = tried, left, residual - step * step * pivot, used - 1
            if column != EMPTY:
                _fetch(products[slot], data, point, column)
                pivot, step = _entering(model, slot, column, ridge, np.float64(data.overlap[point, column]))
                _project(tried, left, model, pivot, step)
                _take_step(model, slot, pivot, step)
                left, tried, residual, used = tried, left, residual - step * step * pivot, used + 1

        if recorded:
            tally.residual[records] = max(residual, floor)
            for i, value in enumerate(state):
                tally.state[records, i] = value
            for i in range(size):
                tally.coefficient[records, i] = model.coefficient[i]
                for j in range(size):
                    tally.inverse[records, i, j] = model.inverse[i, j]
            records += 1
