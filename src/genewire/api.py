"""The verbs of the library."""

from dataclasses import replace
from typing import Any

from genewire import methods
from genewire.dataset import Dataset
from genewire.errors import InputError
from genewire.io import read
from genewire.network import Network
from genewire.running import Runner

__all__ = ["Dataset", "InputError", "Network", "infer", "read"]


def infer(
    data: Dataset,
    *,
    method: str = "auto",
    fdr: float = 0.1,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Network:
    """Infer a network. Further keywords are the method's own options."""
    method = methods.choose(method, data.has_times)
    settings = methods.settings(method, options)
    result = methods.function(method)(data, Runner(jobs, progress), seed, **settings)
    provenance = {"method": method, "settings": {**settings, "fdr": fdr}, "input_hash": data.fingerprint()}
    return Network(replace(result, seed=seed, **provenance))
