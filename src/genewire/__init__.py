"""Gene regulatory networks from expression tables, with a sign and a probability on every edge."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # for editors and mypy; at run time, `__getattr__` imports them
    from genewire.api.check import check as check
    from genewire.api.compare import compare as compare
    from genewire.api.demo import demo as demo
    from genewire.api.infer import infer as infer
    from genewire.api.network import Network as Network
    from genewire.api.network import load as load
    from genewire.api.predict import predict as predict
    from genewire.api.robustness import robustness as robustness
    from genewire.api.score import score as score
    from genewire.api.simulate import simulate as simulate
    from genewire.api.suggest import suggest as suggest
    from genewire.dataset import Dataset as Dataset
    from genewire.errors import InputError as InputError
    from genewire.errors import RunError as RunError
    from genewire.io import read as read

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
