"""The one runner of work units."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

Arrays = dict[str, np.ndarray]
Shared = TypeVar("Shared")
Unit = TypeVar("Unit")


@dataclass(frozen=True)
class Runner:
    jobs: int | None = None  # threads; None: one per core
    progress: bool = False

    def map(
        self, stage: str, work: Callable[[Shared, Unit], Arrays], shared: Shared, units: Sequence[Unit]
    ) -> Iterator[Arrays]:
        """Yield `work(shared, unit)` for each unit, in order.

        `stage` names this step to the user, and is unique within a run. `work` is a pure, top-level function
        that returns plain arrays. `shared` holds the data; a unit is small, and its `str` names it.
        """
        with threadpool_limits(1), ThreadPoolExecutor(self.jobs or os.cpu_count()) as pool:
            yield from pool.map(partial(work, shared), units)
