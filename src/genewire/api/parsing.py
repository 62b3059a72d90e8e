"""Lists, times and pairs, from what users write to values."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from genewire.errors import InputError

MOST_VALUES = 50_000_000  # in one simulated table


def listed(value: Any) -> list[Any]:
    return [] if value is None else [value] if isinstance(value, str | Mapping) else list(value)


def sampling_times(times: str | Iterable[float]) -> np.ndarray:
    """From 'first:last:step', 'a,b,c' or numbers."""
    found: np.ndarray
    try:
        if isinstance(times, str) and ":" in times:
            first, last, step = map(float, times.split(":"))
            count = math.floor((last - first) / step + 1e-9) + 1
            if count > MOST_VALUES:
                raise InputError(f"--times {times} asks for {count:,} times; the limit is {MOST_VALUES:,}.")
            found = np.round(first + step * np.arange(count), 12 - math.floor(math.log10(step)))
        else:
            found = np.unique(np.array(times.split(",") if isinstance(times, str) else list(times), float))
    except InputError:
        raise
    except ValueError, TypeError, ArithmeticError:
        found = np.empty(0)
    if not (len(found) and found[0] >= 0 and np.isfinite(found).all()):
        raise InputError(f"--times needs times from 0 on, as in 0:24:2 or 0,1,4,12, not {times!r}.")
    return found


def pairs(given: str | Mapping[str, Any] | Iterable[str], separator: str) -> list[tuple[str, Any]]:
    """From a mapping, or from items 'NAME=VALUE' and 'NAME', which stands for itself."""
    if isinstance(given, Mapping):
        return list(given.items())
    items = [item.partition("=") for text in listed(given) for item in text.split(separator) if item.strip()]
    return [(name.strip(), value.strip() or name.strip()) for name, _, value in items]


def parameter_values(given: Any) -> dict[str, float]:
    values = {}
    for name, value in pairs(given, ","):
        try:
            values[name] = float(value)
        except TypeError, ValueError:
            values[name] = math.nan
        if not math.isfinite(values[name]):
            raise InputError(f"--parameter needs a name and a number, as in k1=0.5, not {name}={value}.")
    return values
