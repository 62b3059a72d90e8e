"""Quick replicates share a unit: saving and handing over each one would take longer than its work."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from genewire.files import Arrays
from genewire.running import Runner

UNIT_SECONDS = 0.06
THREADED_SECONDS = 0.005  # a quicker replicate is mostly Python

Work = Callable[[Any, Any], Arrays]


def unthreaded(runner: Runner) -> Runner:
    """For work that is mostly Python, where threads only wait for each other. The user's choice stands."""
    return runner if runner.jobs or runner.scheduler is not None else replace(runner, jobs=1)


@dataclass(frozen=True)
class Batches:
    runner: Runner
    seconds: float  # that one replicate is expected to take

    def map(self, stage: str, work: Work, shared: Any, replicates: Sequence[Any]) -> Iterator[Arrays]:
        """As `Runner.map`."""
        runner = unthreaded(self.runner) if self.seconds < THREADED_SECONDS else self.runner
        size = max(round(UNIT_SECONDS / self.seconds), 1)
        units = [replicates[first : first + size] for first in range(0, len(replicates), size)]
        for joined in runner.map(stage, _joined, (work, shared), units):
            columns = {
                name: _split(joined[name], joined[f"{name}_shapes"]) for name in joined["names"].tolist()
            }
            yield from (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _joined(task: tuple[Work, Any], replicates: Sequence[Any]) -> Arrays:
    work, shared = task
    found = [work(shared, one) for one in replicates]
    joined = {"names": np.array(list(found[0]))}
    for name in found[0]:
        joined[name] = np.concatenate([one[name] for one in found], axis=None)
        joined[f"{name}_shapes"] = np.array([one[name].shape for one in found], int)
    return joined


def _split(joined: np.ndarray, shapes: np.ndarray) -> list[np.ndarray]:
    return list(map(np.reshape, np.split(joined, shapes.prod(axis=1).cumsum()[:-1]), shapes, strict=True))
