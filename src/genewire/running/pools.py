"""Places where units run: this process's threads, or any `concurrent.futures` executor."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache, lru_cache, partial
from threading import Lock
from typing import Any, Protocol

from threadpoolctl import ThreadpoolController

import genewire
from genewire.errors import RunError
from genewire.files import Arrays

Work = Callable[[Any, Any], Arrays]


class Pool(Protocol):
    """Runs the units of one stage."""

    def workers(self) -> int:
        """How many units can run at once."""

    def submit(self, unit: Any) -> Any:
        """Start a unit, and return its future."""

    def result(self, future: Any) -> Arrays:
        """A finished unit's arrays."""


class Executing:
    """Each task holds the shared data. Threads see it in place, and processes get a copy."""

    def __init__(self, executor: Executor, task: Callable[[Any], Arrays], workers: int) -> None:
        self._executor, self._task, self._workers = executor, task, workers

    def workers(self) -> int:
        return self._workers

    def submit(self, unit: Any) -> Any:
        return self._executor.submit(self._task, unit)

    def result(self, future: Any) -> Arrays:
        return future.result()


class Parcel:
    """A stage's data on its way to other processes. It is pickled once, and unpickled by the first unit."""

    def __init__(self, packed: bytes) -> None:
        self._packed, self._lock, self._contents = packed, Lock(), cache(partial(pickle.loads, packed))

    def opened(self) -> Any:
        with self._lock:
            return self._contents()

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self._packed,)


@contextmanager
def executor_pool(executor: Executor | None, jobs: int | None, work: Work, shared: Any) -> Iterator[Pool]:
    """A pool on the user's executor, which stays open, or else on threads of its own."""
    workers = jobs or getattr(executor, "_max_workers", None) or cores()
    if executor is not None and not isinstance(executor, ThreadPoolExecutor):
        yield Executing(
            executor,
            partial(run_remotely, genewire.__version__, work, data=Parcel(pickle.dumps(shared))),
            workers,
        )
        return
    threads = executor or ThreadPoolExecutor(workers, "genewire")
    try:
        yield Executing(threads, partial(work, shared), workers)
    finally:
        if executor is None:
            threads.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for a long kernel


def run_remotely(version: str, work: Work, unit: Any, data: Parcel) -> Arrays:
    """One unit in a worker process."""
    if version != genewire.__version__:
        raise RunError(
            f"A worker has genewire {genewire.__version__}, but this run uses {version}. "
            "Install the same version on every worker."
        )
    one_blas_thread()  # never undone: the worker's other threads may be in the middle of a unit
    return work(data.opened(), unit)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Takes effect at once: units fill the cores, and sums must not depend on their number."""
    return _libraries(len(sys.modules)).limit(limits=1, user_api="blas")


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """The scan for loaded libraries is slow, and only an import can change what it finds."""
    return ThreadpoolController()


def cores() -> int:
    """The cores that this process may use, which on a cluster node are fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
