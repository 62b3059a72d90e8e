"""Gene regulatory networks from expression tables, with a sign and a probability on every edge."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = ["Dataset", "InputError", "Network", "infer", "load", "read", "score"]

if TYPE_CHECKING:
    from genewire.api import Dataset, InputError, Network, infer, load, read, score


def __getattr__(name: str) -> Any:
    """Import on first use, so that `genewire --help` does not wait for pandas."""
    if name in __all__:
        return getattr(import_module("genewire.api"), name)
    raise AttributeError(f"module 'genewire' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
