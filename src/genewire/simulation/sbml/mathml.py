"""SBML's mathematics, translated into a `Graph`. What is not listed here is refused by name."""

import math
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import libsbml

from genewire.simulation.sbml import kernels as op
from genewire.simulation.sbml.graph import TIME, Graph


class Unsupported(Exception):
    """Completes the sentence 'The model cannot be simulated: ...'."""


def translate(
    math_node: Any, graph: Graph, symbol: Callable[[str], int], call: Callable[[str, tuple[int, ...]], int]
) -> int:
    """`symbol` looks up a name, and `call` applies one of the model's own functions."""
    if math_node is None:
        raise Unsupported("a formula is empty")
    kind = math_node.getType()
    if kind == libsbml.AST_NAME:
        return symbol(math_node.getName())
    if kind == libsbml.AST_NAME_TIME:
        return TIME
    if kind in _CONSTANTS or math_node.isNumber():
        return graph.number(_CONSTANTS[kind] if kind in _CONSTANTS else math_node.getValue())
    children = map(math_node.getChild, range(math_node.getNumChildren()))
    operands = tuple(translate(child, graph, symbol, call) for child in children)
    if kind == libsbml.AST_FUNCTION:
        return call(math_node.getName(), operands)
    if kind not in _FUNCTIONS or not math_node.hasCorrectNumberArguments():
        raise Unsupported(
            f"'{libsbml.formulaToL3String(math_node)[:60]}' uses a function that is not supported"
        )
    return _FUNCTIONS[kind](graph, *operands)


def _fold(operation: int, empty: float, graph: Graph, *operands: int) -> int:
    return reduce(partial(graph.apply, operation), operands) if operands else graph.number(empty)


def _direct(operation: int) -> Callable[..., int]:
    return lambda graph, *operands: graph.apply(operation, *operands)


def _chain(holds: Callable[[Graph, int, int], int]) -> Callable[..., int]:
    return lambda graph, *operands: _fold(op.LEAST, 1, graph, *(holds(graph, *p) for p in pairwise(operands)))


def _differ(graph: Graph, a: int, b: int) -> int:
    return graph.apply(op.MOST, graph.apply(op.LESS, a, b), graph.apply(op.LESS, b, a))


def _piecewise(graph: Graph, *operands: int) -> int:
    result = operands[-1] if len(operands) % 2 else graph.number(math.nan)
    for value, condition in reversed(list(zip(operands[::2], operands[1::2], strict=False))):
        result = graph.choose(condition, value, result)
    return result


def _cos(graph: Graph, a: int) -> int:
    return graph.apply(op.SIN, graph.apply(op.ADD, a, graph.number(math.pi / 2)))


def _ceiling(graph: Graph, a: int) -> int:
    return graph.negative(graph.apply(op.FLOOR, graph.negative(a)))


def _quotient(graph: Graph, a: int, b: int) -> int:
    ratio = graph.apply(op.DIVIDE, a, b)
    return graph.choose(
        graph.apply(op.LESS, ratio, graph.zero), _ceiling(graph, ratio), graph.apply(op.FLOOR, ratio)
    )


def _hyperbolic(operation: int, graph: Graph, a: int) -> int:
    both = graph.apply(operation, graph.apply(op.EXP, a), graph.apply(op.EXP, graph.negative(a)))
    return graph.apply(op.DIVIDE, both, graph.number(2))


_CONSTANTS = {
    libsbml.AST_CONSTANT_E: math.e,
    libsbml.AST_CONSTANT_PI: math.pi,
    libsbml.AST_CONSTANT_TRUE: 1,
    libsbml.AST_CONSTANT_FALSE: 0,
    libsbml.AST_NAME_AVOGADRO: 6.02214179e23,
}
_FUNCTIONS: dict[int, Callable[..., int]] = {
    libsbml.AST_PLUS: partial(_fold, op.ADD, 0),
    libsbml.AST_TIMES: partial(_fold, op.MULTIPLY, 1),
    libsbml.AST_MINUS: lambda g, a, b=None: g.negative(a) if b is None else g.apply(op.SUBTRACT, a, b),
    libsbml.AST_DIVIDE: _direct(op.DIVIDE),
    libsbml.AST_POWER: _direct(op.POWER),
    libsbml.AST_FUNCTION_POWER: _direct(op.POWER),
    libsbml.AST_FUNCTION_ROOT: lambda g, degree, a: g.apply(op.POWER, a, g.apply(op.DIVIDE, g.one, degree)),
    libsbml.AST_FUNCTION_EXP: _direct(op.EXP),
    libsbml.AST_FUNCTION_LN: _direct(op.LOG),
    libsbml.AST_FUNCTION_LOG: lambda g, base, a: g.apply(
        op.DIVIDE, g.apply(op.LOG, a), g.apply(op.LOG, base)
    ),
    libsbml.AST_FUNCTION_SIN: _direct(op.SIN),
    libsbml.AST_FUNCTION_COS: _cos,
    libsbml.AST_FUNCTION_TAN: lambda g, a: g.apply(op.DIVIDE, g.apply(op.SIN, a), _cos(g, a)),
    libsbml.AST_FUNCTION_SINH: partial(_hyperbolic, op.SUBTRACT),
    libsbml.AST_FUNCTION_COSH: partial(_hyperbolic, op.ADD),
    libsbml.AST_FUNCTION_TANH: _direct(op.TANH),
    libsbml.AST_FUNCTION_ABS: lambda g, a: _fold(op.MOST, 0, g, a, g.negative(a), g.zero),
    libsbml.AST_FUNCTION_FLOOR: _direct(op.FLOOR),
    libsbml.AST_FUNCTION_CEILING: _ceiling,
    libsbml.AST_FUNCTION_QUOTIENT: _quotient,
    libsbml.AST_FUNCTION_REM: lambda g, a, b: g.apply(
        op.SUBTRACT, a, g.apply(op.MULTIPLY, b, _quotient(g, a, b))
    ),
    libsbml.AST_FUNCTION_MIN: partial(_fold, op.LEAST, math.nan),
    libsbml.AST_FUNCTION_MAX: partial(_fold, op.MOST, math.nan),
    libsbml.AST_FUNCTION_PIECEWISE: _piecewise,
    libsbml.AST_RELATIONAL_LT: _chain(lambda g, a, b: g.apply(op.LESS, a, b)),
    libsbml.AST_RELATIONAL_GT: _chain(lambda g, a, b: g.apply(op.LESS, b, a)),
    libsbml.AST_RELATIONAL_LEQ: _chain(lambda g, a, b: g.complement(g.apply(op.LESS, b, a))),
    libsbml.AST_RELATIONAL_GEQ: _chain(lambda g, a, b: g.complement(g.apply(op.LESS, a, b))),
    libsbml.AST_RELATIONAL_EQ: _chain(lambda g, a, b: g.complement(_differ(g, a, b))),
    libsbml.AST_RELATIONAL_NEQ: _differ,
    libsbml.AST_LOGICAL_AND: partial(_fold, op.LEAST, 1),
    libsbml.AST_LOGICAL_OR: partial(_fold, op.MOST, 0),
    libsbml.AST_LOGICAL_XOR: lambda g, *operands: reduce(partial(_differ, g), operands, g.zero),
    libsbml.AST_LOGICAL_NOT: Graph.complement,
}
