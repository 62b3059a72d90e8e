"""A run's progress on standard error: one bar on a terminal, and plain periodic lines in a log."""

import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

BAR_AFTER = 0.3  # seconds; a quicker run shows nothing
NAME_AFTER = 3.0
LINE_EVERY = 15.0
COMPILING = "Compiling for this machine. Later runs skip this step."
compiling = threading.Event()  # set while a kernel is compiled


@dataclass
class Stage:
    name: str
    units: int
    planned: float  # CPU seconds
    start: float
    computed: int = 0
    resumed: int = 0


class Meter:
    """Follows a run through its stages, and tells the time left of the whole.

    `plan` gives the CPU seconds that stages are expected to take, by how their names begin. They are scaled
    by how fast the work has gone so far. `closing` seconds follow the last stage, on one core.
    """

    def __init__(self, shown: bool, plan: Mapping[str, float] | None = None, closing: float = 0.0) -> None:
        self._shown, self._plan, self._closing = shown, dict(plan or {}), closing
        self._interactive = shown and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._start = self._last_line = time.monotonic()
        self._planned = self._taken = 1.0  # CPU seconds of finished stages; at first the plan is trusted
        self._workers, self._said_compiling = 1, False
        self._bar: Any = None
        self.stage = Stage("", 0, 0.0, self._start)

    def begin(self, name: str, units: int) -> None:
        planned = self._plan.pop(next(filter(name.startswith, self._plan), ""), 0.0)
        self.stage = Stage(name, units, planned, time.monotonic())

    def end(self) -> None:
        stage = self.stage
        self._planned, self._taken = self._so_far(time.monotonic())
        if self._shown and stage.resumed:
            _line(f"{stage.name}: took {stage.resumed} of {stage.units} units from an interrupted run")

    def show(self, workers: int) -> None:
        if not self._shown:
            return
        now, stage, self._workers = time.monotonic(), self.stage, workers
        if compiling.is_set():
            stage.start = now  # that time says nothing of the work's pace
            if not self._said_compiling:
                _line(COMPILING)
            self._said_compiling = True
        name = f"{stage.name}: {stage.computed + stage.resumed}/{stage.units} units"
        self._tell(name, now, self._left(now))

    def finishing(self, name: str) -> None:
        """Name the closing work."""
        if self._shown:
            self._tell(name, time.monotonic(), self._closing)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _so_far(self, now: float) -> tuple[float, float]:
        """The planned and the true CPU seconds of the work that is done."""
        stage = self.stage
        if not (stage.planned and stage.computed):
            return self._planned, self._taken
        done = stage.planned * stage.computed / stage.units
        return self._planned + done, self._taken + (now - stage.start) * self._workers

    def _left(self, now: float) -> float | None:
        stage, (planned, taken) = self.stage, self._so_far(now)
        if not (self._workers and (stage.computed or stage.planned or self._plan)):
            return None
        pace, waiting = taken / planned / self._workers, stage.units - stage.computed - stage.resumed
        each = (now - stage.start) / stage.computed if stage.computed else pace * stage.planned / stage.units
        return each * waiting + pace * sum(self._plan.values()) + self._closing

    def _tell(self, name: str, now: float, left: float | None) -> None:
        elapsed = now - self._start
        status = f"{_clock(elapsed)} elapsed"
        if not self._workers:
            status += ", waiting for workers"
        elif left is not None:
            status += f", about {_clock(left)} left"
        if self._interactive and elapsed > BAR_AFTER:
            self._bar = self._bar or _start_bar()
            [task] = self._bar.tasks
            done = max(task.completed, 0 if left is None else elapsed / (elapsed + left))
            self._bar.update(task.id, completed=done, description=name, status=status)
        elif not self._interactive and now - self._last_line > LINE_EVERY:
            self._last_line = now
            _line(f"{name}, {status}")


@contextmanager
def named_if_slow(work: str, shown: bool) -> Iterator[None]:
    """For work that comes before the run's size is known."""
    timer = threading.Timer(NAME_AFTER, _line, [work])
    if shown:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _line(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _start_bar() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(16), "{task.fields[status]}", TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=1, status="")
    bar.start()
    return bar


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
