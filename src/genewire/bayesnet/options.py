"""Checks of option values, shared by the methods and the tools."""

from collections.abc import Collection
from math import inf
from numbers import Integral, Real

from genewire.errors import InputError


def choice(name: str, value: object, offered: Collection[str]) -> None:
    if not isinstance(value, str) or value not in offered:
        raise InputError(f"There is no {name} '{value}'. Choose {', '.join(offered)}.")


def whole(name: str, value: object, low: int, high: float = inf) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        limits = f"from {low} to {high:,}" if high < inf else f"of at least {low}"
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}.")


def number(name: str, value: object, low: float, high: float = inf, *, above: bool = False) -> None:
    """`above` leaves `low` itself out; `high` is always left out."""
    if not isinstance(value, Real) or not low <= float(value) < high or (above and value == low):
        limits = f"{'above' if above else 'of at least'} {low}" + (f" and below {high}" if high < inf else "")
        raise InputError(f"{name} must be a number {limits}, not {value!r}.")
