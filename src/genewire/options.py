"""Typed options, declared once: a record feeds the command line, Python's keywords and the reference page.

This module imports nothing heavy, since `genewire --help` reads every record.
"""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import wraps
from math import inf
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self, cast, get_args

from genewire.errors import InputError, nearest


@dataclass(frozen=True)
class Range:
    """The numbers that an option takes."""

    least: float = 0
    most: float = inf
    open: bool = False  # the ends themselves are left out

    def check(self, name: str, value: Any, kind: type = float) -> None:
        number = float(value) if isinstance(value, Integral if kind is int else Real) else inf
        at_end = not self.open and abs(number) < inf and number in (self.least, self.most)
        if not (self.least < number < self.most or at_end):
            raise InputError(f"{name} must be a {'whole ' * (kind is int)}number {self}, not {value!r}.")

    def __str__(self) -> str:
        least, most = (f"{end:,}" for end in (self.least, self.most))
        if self.least == -inf:
            return "of any size"
        if self.most == inf:
            return f"above {least}" if self.open else f"of at least {least}"
        return f"above {least} and below {most}" if self.open else f"from {least} to {most}"


SHARE = Range(0, 1)


class Option(NamedTuple):
    name: str
    default: Any
    kind: Any  # its type on the command line; None if it is for Python only
    help: str
    takes: Range | Collection[str] | None = None
    metavar: str | None = None
    unset: str = ""  # what a default of None stands for
    short: str = ""
    main: bool = False  # among the few that a newcomer needs
    group: str = ""  # the title of its record

    @property
    def shown_default(self) -> str:
        return self.unset or ("" if self.kind is bool or self.default in (None, ()) else str(self.default))


def option(default: Any, help: str, takes: Range | Collection[str] | None = None, **details: Any) -> Any:
    """A field of an `Options` record. `details` are further fields of `Option`."""
    return field(default=default, metadata={"help": help, "takes": takes, **details})


@dataclass(frozen=True)
class Options:
    """The base of every record of options. Values are checked when a record is made."""

    title: ClassVar[str] = ""

    def __post_init__(self) -> None:
        for one in self.declared():
            value = getattr(self, one.name)
            if value is None and one.default is None:
                continue
            if isinstance(one.takes, Range):
                one.takes.check(flag(one.name), value, one.kind)
            elif one.takes is not None:
                check_choice(flag(one.name), value, one.takes)

    @classmethod
    def declared(cls) -> Iterator[Option]:
        for one in fields(cls):
            kind = next(iter(get_args(one.type)), one.type)
            yield Option(one.name, one.default, **{"kind": kind, "group": cls.title, **one.metadata})

    @classmethod
    def names(cls) -> list[str]:
        return [one.name for one in fields(cls)]

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From those of the keywords that are its own. None stands for the default."""
        return cls(**{name: given[name] for name in cls.names() if given.get(name) is not None})

    def changed(self) -> list[str]:
        """The names of the options that are not at their defaults."""
        pairs = ((one, getattr(self, one.name)) for one in self.declared())
        return [o.name for o, value in pairs if type(value) is not type(o.default) or value != o.default]

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.names()}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not '{value}'.")


def declared(*records: type[Options]) -> list[Option]:
    """Each option once. Where records that share one differ in its default, each default is shown."""
    found: dict[str, Option] = {}
    for record in records:
        for one in record.declared():
            first = found.setdefault(one.name, one)
            if first.default != one.default:
                found[one.name] = first._replace(
                    unset=f"{first.shown_default}; {record.title}: {one.default}"
                )
    return list(found.values())


def takes[Function: Callable[..., Any]](*records: type[Options]) -> Callable[[Function], Function]:
    """Let a function's `**options` be those of the records: show them in its help, and refuse any other."""
    options = declared(*records)

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
        added = [one for one in options if one.name not in signature.parameters]
        own += [
            inspect.Parameter(one.name, inspect.Parameter.KEYWORD_ONLY, default=one.default) for one in added
        ]
        known = [one.name for one in own]

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            if unknown := [name for name in keywords if name not in known]:
                raise InputError(
                    f"{function.__name__} has no option '{unknown[0]}'.{nearest(unknown[0], known)}"
                )
            return function(*arguments, **keywords)

        checked.__signature__ = signature.replace(parameters=own)  # type: ignore[attr-defined]
        checked.__doc__ = f"{inspect.getdoc(function)}\n" + "".join(
            f"\n:param {o.name}: {o.help}" for o in options
        )
        return cast(Function, checked)

    return decorate
