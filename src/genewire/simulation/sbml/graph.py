"""Formulas as one graph of arithmetic, in which equal parts are shared and constant parts are worked out."""

import numpy as np

from genewire.simulation.sbml import kernels
from genewire.simulation.sbml.kernels import ADD, DIVIDE, LEAF, LESS, MULTIPLY, POWER, SUBTRACT, WHEN

TIME = 0
_TIME_ONLY = frozenset({TIME})


class Graph:
    """A node is a number. The first are the variables: the time, then each species' amount."""

    def __init__(self, species: int) -> None:
        self.code = [(LEAF, 0, 0)] * (species + 1)
        self.values = [0.0] * (species + 1)  # of the constants
        self.reads = [frozenset({variable}) for variable in range(species + 1)]
        self._known: dict[object, int] = {}
        self._parts: dict[int, tuple[int, int]] = {}
        self.zero, self.one = self.number(0), self.number(1)

    def number(self, value: float) -> int:
        return self._node(float(value), (LEAF, 0, 0), float(value), frozenset())

    def apply(self, operation: int, a: int, b: int | None = None) -> int:
        b = a if b is None else b
        reads = self.reads[a] | self.reads[b]
        if not reads:
            return self.number(kernels.apply(operation, self.values[a], self.values[b]))
        if (operation in (MULTIPLY, WHEN) and self.zero in (a, b)) or (operation, a) == (DIVIDE, self.zero):
            return self.zero
        if (operation, a) in ((ADD, self.zero), (MULTIPLY, self.one), (WHEN, self.one)):
            return b
        if b == (self.zero if operation <= SUBTRACT else self.one) and operation <= POWER:
            return a
        return self._node((operation, a, b), (operation, a, b), 0.0, reads)

    def negative(self, a: int) -> int:
        return self.apply(SUBTRACT, self.zero, a)

    def complement(self, a: int) -> int:
        return self.apply(SUBTRACT, self.one, a)

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        unless = self.apply(WHEN, self.complement(condition), otherwise)
        return self.apply(ADD, self.apply(WHEN, condition, then), unless)

    def before(self, moment: float) -> int:
        return self.apply(LESS, TIME, self.number(moment))

    def needs(self, *results: int) -> np.ndarray:
        """The nodes to work out for `results`, in order."""
        needed, waiting = set(), list(results)
        while waiting:
            operation, *operands = self.code[node := waiting.pop()]
            if operation != LEAF and node not in needed:
                needed.add(node)
                waiting += operands
        return np.array(sorted(needed), np.int64)

    def substitute(self, result: int, variable: int, by: int) -> int:
        new = {variable: by}
        for node in self.needs(result).tolist():
            operation, a, b = self.code[node]
            new[node] = self.apply(operation, new.get(a, a), new.get(b, b))
        return new.get(result, result)

    def parts(self, node: int) -> tuple[int, int]:
        """The added and the subtracted terms of a formula, multiplied out. A function of time alone, such as
        `1 - light`, stays whole."""
        if node not in self._parts:
            self._parts[node] = self._split(node)
        return self._parts[node]

    def _split(self, node: int) -> tuple[int, int]:
        operation, a, b = self.code[node]
        if not self.reads[node] and self.values[node] < 0:
            return self.zero, self.negative(node)
        if self.reads[node] <= _TIME_ONLY or operation not in (ADD, SUBTRACT, MULTIPLY, DIVIDE, WHEN):
            return node, self.zero
        (a_plus, a_minus), (b_plus, b_minus) = self.parts(a), self.parts(b)
        if operation == DIVIDE:
            return self.apply(DIVIDE, a_plus, b), self.apply(DIVIDE, a_minus, b)
        if operation == WHEN:
            return self.apply(WHEN, a, b_plus), self.apply(WHEN, a, b_minus)
        if operation == MULTIPLY:
            return (
                self.apply(ADD, self.apply(MULTIPLY, a_plus, b_plus), self.apply(MULTIPLY, a_minus, b_minus)),
                self.apply(ADD, self.apply(MULTIPLY, a_plus, b_minus), self.apply(MULTIPLY, a_minus, b_plus)),
            )
        if operation == SUBTRACT:
            b_plus, b_minus = b_minus, b_plus
        return self.apply(ADD, a_plus, b_plus), self.apply(ADD, a_minus, b_minus)

    def _node(self, key: object, code: tuple[int, int, int], value: float, reads: frozenset[int]) -> int:
        if key not in self._known:
            self._known[key] = len(self.code)
            self.code.append(code)
            self.values.append(value)
            self.reads.append(reads)
        return self._known[key]
