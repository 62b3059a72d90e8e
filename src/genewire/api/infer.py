"""`infer`: from a table to a network."""

from dataclasses import replace
from typing import Any

from genewire.api import methods
from genewire.api.network import Network
from genewire.dataset import Dataset
from genewire.running import Runner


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
