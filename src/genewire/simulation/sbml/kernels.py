"""An interpreter of expression graphs, at points and over intervals, and the Markov jump process on it.

`code` (nodes, 3) holds each node's operation and its two operands, which come before it. Node 0 is the time,
and the next nodes are the species' amounts. A model is only ever data for these kernels, never source code.
"""

import math

import numpy as np

from genewire.jit import kernel

LEAF, ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, LEAST, MOST, LESS, WHEN, EXP, LOG, TANH, FLOOR, SIN = range(15)
DONE, UNDEFINED, NEGATIVE, EXHAUSTED, TOO_BUSY = range(5)
MOST_REACTIONS = 1e10  # in one trajectory

_PER_WINDOW = 200  # candidate reactions between renewals of the bounds on time


@kernel
def apply(operation: int, a: float, b: float) -> float:
    if operation == MULTIPLY:
        return a * b
    if operation == ADD:
        return a + b
    if operation == DIVIDE:
        return a / b
    if operation == POWER:
        return a * a if b == 2 else a * a * a if b == 3 else a**b
    if operation == SUBTRACT:
        return a - b
    if operation == LEAST:
        return min(a, b)
    if operation == MOST:
        return max(a, b)
    if operation == LESS:
        return 1.0 if a < b else 0.0
    if operation == WHEN:
        return b if a else 0.0
    if operation == EXP:
        return math.exp(a)
    if operation == LOG:
        return math.log(a)
    if operation == TANH:
        return math.tanh(a)
    return np.floor(a) if operation == FLOOR else math.sin(a)


@kernel
def apply_range(
    operation: int, a_low: float, a_high: float, b_low: float, b_high: float
) -> tuple[float, float]:
    """Bounds on an operation over a box. Between its poles each one but the sine is extreme at a corner."""
    if operation == SIN:
        middle, reach = math.sin((a_low + a_high) / 2), (a_high - a_low) / 2
        return (max(middle - reach, -1.0), min(middle + reach, 1.0)) if reach < 2 else (-1.0, 1.0)
    whole_power = operation == POWER and b_low == b_high == np.floor(b_low)
    if operation == LOG or (operation == POWER and not whole_power):
        a_low = max(a_low, 0.0)
    through_zero = whole_power and a_low < 0 <= a_high
    first, second = apply(operation, a_low, b_low), apply(operation, a_high, b_high)
    third, fourth = first, second
    if through_zero:
        third = 0.0**b_low
    elif operation < EXP and a_low != a_high and b_low != b_high:
        third, fourth = apply(operation, a_low, b_high), apply(operation, a_high, b_low)
    pole = (operation == DIVIDE and b_low <= 0 <= b_high) or (through_zero and b_low < 0)
    if pole or math.isnan(first + second + third + fourth):
        return -np.inf, np.inf
    return min(min(first, second), min(third, fourth)), max(max(first, second), max(third, fourth))


@kernel
def evaluate(code: np.ndarray, nodes: np.ndarray, value: np.ndarray) -> None:
    for node in nodes:
        value[node] = apply(code[node, 0], value[code[node, 1]], value[code[node, 2]])


@kernel
def enclose(code: np.ndarray, nodes: np.ndarray, box: np.ndarray) -> None:
    """`box` (nodes, 2) holds lower and upper bounds."""
    for node in nodes:
        a, b = code[node, 1], code[node, 2]
        box[node, 0], box[node, 1] = apply_range(code[node, 0], box[a, 0], box[a, 1], box[b, 0], box[b, 1])


@kernel
def _stack(rates: np.ndarray, box: np.ndarray, stacked: np.ndarray) -> float:
    """Cumulative bounds on the rates. They bound the magnitude, so that a negative rate comes to light."""
    total = 0.0
    for reaction, node in enumerate(rates):
        total += max(box[node, 1], -box[node, 0])
        stacked[reaction + 1] = total
    return total


@kernel
def _first_unbounded(stacked: np.ndarray) -> int:
    reaction = 0
    while stacked[reaction + 1] < np.inf:
        reaction += 1
    return reaction


@kernel
def jump(
    code: np.ndarray,
    value: np.ndarray,
    rates: np.ndarray,
    lists: np.ndarray,
    starts: np.ndarray,
    changes: np.ndarray,
    size: float,
    times: np.ndarray,
    amounts: np.ndarray,
    rng: np.random.Generator,
) -> tuple[int, int, float, int]:
    """Fill amounts (times, species), exactly, by thinning; see docs/how-to/simulate.md.

    List i is lists[starts[i]:starts[i + 1]]: for each variable the nodes that depend on it, then for each
    reaction the nodes that its rate needs, then all of these.
    `changes` (reactions, slots, 2) holds (variable, step), ended by 0.
    Returns the outcome, the reaction at fault, the time reached and the number of reactions fired.
    """
    variables = amounts.shape[1] + 1
    box, stacked = np.empty((len(value), 2)), np.zeros(len(rates) + 1)
    count, every = np.empty(variables), lists[starts[-2] :]
    for node in range(len(value)):
        if 0 < node < variables:
            count[node] = np.floor(value[node] * size + 0.5)
            value[node] = count[node] / size
        box[node, 0] = box[node, 1] = value[node]
    enclose(code, every, box)
    total, now, fired, sample = _stack(rates, box, stacked), 0.0, 0, 0
    instant, loose = 1e-13 * times[-1], False

    while sample < len(times):
        if now >= times[sample]:
            for variable in range(1, variables):
                amounts[sample, variable - 1] = value[variable]
            sample += 1
            continue
        span = max(_PER_WINDOW / (size * total), 4 * instant) if 0 < total < np.inf else np.inf
        box[0, 0] = now
        box[0, 1] = end = min(now + span, times[sample])
        enclose(code, lists[starts[0] : starts[1]], box)
        total = _stack(rates, box, stacked)
        while loose or not total * size * (end - now) < 1e6:  # a pole may lie in the box: shrink it
            if end - now < instant and not total < np.inf:
                return UNDEFINED, _first_unbounded(stacked), now, fired
            for variable in range(1, variables):
                box[variable, 0] = box[variable, 1] = value[variable]
            box[0, 1] = end = end if end - now < instant else (now + end) / 2
            enclose(code, every, box)
            total, loose = _stack(rates, box, stacked), False
            if end - now < instant and total < np.inf:
                break
        surely = 0.0
        for node in rates:
            surely += max(box[node, 0], 0.0)
        if fired + surely * size * (times[-1] - now) > MOST_REACTIONS:
            return TOO_BUSY, 0, now, fired

        before = fired
        for _ in range(2 * _PER_WINDOW):
            now += rng.standard_exponential() / (size * total)
            if not now < end:
                now = end
                break
            mark, reaction = rng.random() * total, 0
            for i in range(1, len(rates)):
                reaction += stacked[i] <= mark
            mark -= stacked[reaction]
            if mark >= box[rates[reaction], 0]:
                value[0] = now
                evaluate(code, lists[starts[variables + reaction] : starts[variables + reaction + 1]], value)
                rate = value[rates[reaction]]
                if mark >= abs(rate):
                    continue
                if not rate > 0:
                    return NEGATIVE if rate < 0 else UNDEFINED, reaction, now, fired

            possible = True
            for slot in range(changes.shape[1]):
                variable, step = changes[reaction, slot, 0], changes[reaction, slot, 1]
                if step < 0 and count[variable] + step < 0:
                    if not count[variable]:
                        return EXHAUSTED, reaction, now, fired
                    possible = False  # a lone molecule cannot pair up
            if not possible:
                continue
            fired += 1
            for slot in range(changes.shape[1]):
                variable = changes[reaction, slot, 0]
                if not variable:
                    break
                count[variable] += changes[reaction, slot, 1]
                molecules = count[variable]
                value[variable] = molecules / size
                if not (molecules and box[variable, 0] <= value[variable] <= box[variable, 1]):
                    reach = min(2 + molecules / 7, molecules)
                    box[variable, 0], box[variable, 1] = (
                        (molecules - reach) / size,
                        (molecules + reach) / size,
                    )
                    enclose(code, lists[starts[variable] : starts[variable + 1]], box)
                    total = _stack(rates, box, stacked)
            if not total < np.inf:
                break
        loose = now < end and fired - before < _PER_WINDOW / 10
    return DONE, 0, now, fired
