"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., None]


def option_group(group: Callable[..., None]) -> Callable[[Command], Command]:
    """Make a decorator that gives a command the parameters of `group`.

    The command receives those that the user set as one dict, in its parameter named like `group`, or in its
    `**keywords` under that name.
    """
    shared = inspect.signature(group).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**given: Any) -> None:
            chosen = {name: value for name in shared if (value := given.pop(name)) is not None}
            command(**given, **{group.__name__: chosen})

        own = inspect.signature(command).parameters.values()
        kept = [p for p in own if p.name != group.__name__ and p.kind != p.VAR_KEYWORD]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*kept, *shared.values())]
        gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gathered.__annotations__ = {p.name: p.annotation for p in parameters}
        return gathered

    return decorate
