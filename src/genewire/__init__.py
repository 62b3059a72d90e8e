"""Gene regulatory networks from expression tables, with a sign and a probability on every edge."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Dataset": "dataset",
    "InputError": "errors",
    "Network": "api.network",
    "RunError": "errors",
    "check": "api.check",
    "compare": "api.compare",
    "demo": "api.demo",
    "infer": "api.infer",
    "load": "api.network",
    "predict": "api.predict",
    "read": "io",
    "robustness": "api.robustness",
    "score": "api.score",
    "simulate": "api.simulate",
    "suggest": "api.suggest",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """Import on first use, so that `genewire --help` does not wait for pandas."""
    if name in _HOMES:
        return getattr(import_module(f"genewire.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'genewire' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
