"""The one runner of work units."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from operator import call
from queue import Empty, SimpleQueue
from typing import Any, Self

from genewire.errors import InputError, RunError
from genewire.files import Arrays
from genewire.progress import Meter
from genewire.running.checkpoints import Checkpoints
from genewire.running.cluster import Cluster, connect
from genewire.running.options import RunOptions
from genewire.running.pools import Pool, Work, cores, executor_pool, one_blas_thread

QUEUED = 3  # per worker: units submitted and not finished
AHEAD = 16  # per worker: units started beyond the one whose turn it is; this bounds the results in memory
_TICK_SECONDS = 0.25


@dataclass(frozen=True)
class Runner:
    jobs: int | None = None  # threads; None: one per core
    progress: bool = False
    scheduler: Any = None  # in place of threads: an executor, a Dask client, or an address until `connected`
    checkpoints: Checkpoints | None = None
    meter: Meter | None = None  # of the whole run; without one, each stage has its own

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """From the keywords of `RunOptions`."""
        return cls(**RunOptions.of(options).to_dict())

    @contextmanager
    def connected(self) -> Iterator[Self]:
        """The same runner, with its cluster reached and checked."""
        if self._on_dask:
            with connect(self.scheduler) as client:
                yield replace(self, scheduler=client)
        else:
            yield self

    def map[Shared, Unit](
        self, stage: str, work: Callable[[Shared, Unit], Arrays], shared: Shared, units: Sequence[Unit]
    ) -> Iterator[Arrays]:
        """Yield `work(shared, unit)` for each unit, in order.

        `stage` names this step to the user. `work` is a pure, top-level function
        that returns plain arrays. `shared` holds the data, and never changes. A unit is small, and its `str`
        names it.
        """
        with ExitStack() as stack:
            stack.enter_context(one_blas_thread())
            meter = self.meter or stack.enter_context(closing(Meter(self.progress)))
            meter.begin(stage, len(units))
            stack.callback(meter.end)
            pool = stack.enter_context(self._pool(work, shared))
            flow = stack.enter_context(closing(_Flow(stage, units, pool, self.checkpoints, meter)))
            for turn in range(len(units)):
                yield flow.result(turn)

    def side_by_side(self, calls: Iterable[Callable[[], Any]]) -> Iterator[Any]:
        """The values of calls that are too short for units, in order. They run on this process's threads."""
        with ThreadPoolExecutor(self.jobs or cores(), "genewire") as threads:
            yield from threads.map(call, calls)

    @property
    def _on_dask(self) -> bool:
        return self.scheduler is not None and not isinstance(self.scheduler, Executor)

    def _pool(self, work: Work, shared: Any) -> AbstractContextManager[Pool]:
        if self._on_dask:
            return nullcontext(Cluster(self.scheduler, work, shared))
        return executor_pool(self.scheduler, self.jobs, work, shared)


class _Flow:
    """Keeps a pool busy, saves units as they finish, and hands them out in order."""

    def __init__(
        self, stage: str, units: Sequence[Any], pool: Pool, checkpoints: Checkpoints | None, meter: Meter
    ) -> None:
        self.stage, self.units, self.pool = stage, units, pool
        self.checkpoints, self.meter = checkpoints, meter
        self.prefix = checkpoints.begin(stage) if checkpoints else ""
        self.started = 0
        self.running: dict[int, Any] = {}  # futures, by the unit's number
        self.finished: SimpleQueue[int] = SimpleQueue()
        self.ready: dict[int, Arrays] = {}

    def result(self, turn: int) -> Arrays:
        while True:
            workers = self.pool.workers()
            self._start_more(turn, max(workers, 1))
            self.meter.show(workers)
            if turn in self.ready and self.finished.empty():
                return self.ready.pop(turn)
            with suppress(Empty):
                self._collect(self.finished.get(timeout=_TICK_SECONDS))

    def close(self) -> None:
        for future in self.running.values():
            with suppress(Exception):  # a lost cluster must not hide the error that ends the run
                future.cancel()

    def _start_more(self, turn: int, workers: int) -> None:
        while (
            self.started < min(len(self.units), turn + AHEAD * workers)
            and len(self.running) < QUEUED * workers
        ):
            number, self.started = self.started, self.started + 1
            saved = self.checkpoints.load(self._key(number)) if self.checkpoints else None
            if saved is None:
                self._submit(number)
            else:
                self.ready[number] = saved
                self.meter.stage.resumed += 1

    def _submit(self, number: int) -> None:
        with self._naming(number):
            self.running[number] = self.pool.submit(self.units[number])
        finished = self.finished
        self.running[number].add_done_callback(lambda _: finished.put(number))

    def _collect(self, number: int) -> None:
        with self._naming(number):
            arrays = self.pool.result(self.running.pop(number))
        if self.checkpoints:
            self.checkpoints.save(self._key(number), arrays)
        self.ready[number] = arrays
        self.meter.stage.computed += 1

    def _key(self, number: int) -> str:
        return f"{self.prefix}\0{number}/{len(self.units)}\0{self.units[number]}"

    @contextmanager
    def _naming(self, number: int) -> Iterator[None]:
        try:
            yield
        except InputError, RunError:
            raise
        except Exception as error:
            unit = f"unit {number + 1} of {len(self.units)} ({str(self.units[number])[:200]})"
            raise RunError(f"{self.stage}: {unit} failed. {type(error).__name__}: {error}") from error
