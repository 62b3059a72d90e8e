"""A round: some targets sampled once under the same priors, a block of them to a unit of work."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from genewire.files import Arrays
from genewire.running import Runner

_LARGEST_BLOCK = 100
_LEAST_BLOCKS = 4


def run_round[Shared, Record: NamedTuple](
    runner: Runner,
    name: str,
    sample: Callable[[Shared, range], Record],
    shared: Shared,
    targets: range,
    record: type[Record],
) -> Record:
    """`sample` gives a block's record, whose arrays have a first axis of targets. They come back as one."""
    size = min(_LARGEST_BLOCK, -(-len(targets) // _LEAST_BLOCKS))
    starts = range(0, len(targets), size)
    blocks = runner.map(name, partial(_as_arrays, sample), shared, [targets[at : at + size] for at in starts])
    found: Arrays = {}
    for start, arrays in zip(starts, blocks, strict=True):
        for field, array in arrays.items():
            if field not in found:
                found[field] = np.empty((len(targets), *array.shape[1:]), array.dtype)
            found[field][start : start + size] = array
    return record._make(found[field] for field in record._fields)


def _as_arrays(sample: Callable[[Any, range], Any], shared: Any, block: range) -> Arrays:
    return sample(shared, block)._asdict()
