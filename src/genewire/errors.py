"""The two failures that users are told about without a traceback."""

from collections.abc import Iterable


class InputError(ValueError):
    """The input or an option is wrong. The message names the file, the place, the cause and the mend."""


class RunError(RuntimeError):
    """The input was fine, but the work could not be finished."""


def some(names: Iterable[object], most: int = 5) -> str:
    """A short list for a message: `A, B, C and 12 more`."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest
