"""Places where units run: this process's threads, or any `concurrent.futures` executor."""

import os
import pickle
import secrets
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from typing import Any, Protocol

from threadpoolctl import ThreadpoolController

import genewire
from genewire.errors import RunError
from genewire.files import Arrays

Work = Callable[[Any, Any], Arrays]

_held: dict[str, Any] = {}  # in a worker process: the data of the stage that it last served


class Pool(Protocol):
    """Runs the units of one stage."""

    def workers(self) -> int:
        """How many units can run at once."""

    def submit(self, unit: Any, again: bool) -> Any:
        """Start a unit, and return its future."""

    def result(self, future: Any) -> Arrays | None:
        """A finished unit's arrays, or None if the unit must be submitted `again`."""


class Threads:
    def __init__(self, executor: Executor, work: Work, shared: Any, workers: int) -> None:
        self._executor, self._work, self._shared, self._workers = executor, work, shared, workers

    def workers(self) -> int:
        return self._workers

    def submit(self, unit: Any, again: bool) -> Any:
        return self._executor.submit(self._work, self._shared, unit)

    def result(self, future: Any) -> Arrays | None:
        return future.result()


class Processes(Threads):
    """An executor cannot address its workers, so the first tasks carry the data, and each worker keeps it.

    Later tasks hold only a token. A worker that lacks the data says so, and the unit goes again, with it.
    """

    def __init__(self, executor: Executor, work: Work, shared: Any, workers: int) -> None:
        super().__init__(executor, work, pickle.dumps(shared), workers)
        self._token, self._submitted = secrets.token_hex(8), 0

    def submit(self, unit: Any, again: bool) -> Any:
        self._submitted += 1
        data = self._shared if again or self._submitted <= self._workers else None
        return self._executor.submit(_run_held, genewire.__version__, self._work, unit, self._token, data)


@contextmanager
def executor_pool(executor: Executor | None, jobs: int | None, work: Work, shared: Any) -> Iterator[Pool]:
    """A pool on the user's executor, which stays open, or else on threads of its own."""
    workers = jobs or getattr(executor, "_max_workers", None) or _cores()
    if executor is not None:
        yield (Threads if isinstance(executor, ThreadPoolExecutor) else Processes)(
            executor, work, shared, workers
        )
        return
    threads = ThreadPoolExecutor(workers, "genewire")
    try:
        yield Threads(threads, work, shared, workers)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for a long kernel


def run_remotely(version: str, work: Work, unit: Any, shared: Any) -> Arrays:
    """One unit in a worker process."""
    if version != genewire.__version__:
        raise RunError(
            f"A worker has genewire {genewire.__version__}, but this run uses {version}. "
            "Install the same version on every worker."
        )
    one_blas_thread()  # never undone: the worker's other threads may be in the middle of a unit
    return work(shared, unit)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Takes effect at once: units fill the cores, and sums must not depend on their number."""
    return _libraries(len(sys.modules)).limit(limits=1, user_api="blas")


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """The scan for loaded libraries is slow, and only an import can change what it finds."""
    return ThreadpoolController()


def _run_held(version: str, work: Work, unit: Any, token: str, data: bytes | None) -> Arrays | None:
    global _held
    held = _held
    if token not in held:
        if data is None:
            return None
        held = _held = {token: pickle.loads(data)}
    return run_remotely(version, work, unit, held[token])


def _cores() -> int:
    """The cores that this process may use, which on a cluster node are fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
