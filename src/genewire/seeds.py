"""Random streams keyed by name, so that no result depends on the order of work or the number of workers."""

import hashlib

import numpy as np


def stream(seed: int, *keys: str | int) -> np.random.Generator:
    """The generator for one purpose, such as `stream(seed, "bootstrap", 7)` or `stream(seed, gene)`."""
    digest = hashlib.sha256("\0".join(map(str, (seed, *keys))).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16]))
