"""Progress on standard error: a bar on a terminal, and plain periodic lines in a log."""

import sys
import time
from datetime import timedelta
from typing import Any

BAR_AFTER = 0.3  # seconds; a quicker stage shows nothing
LINE_EVERY = 15.0


class Log:
    """Spaces the lines of a whole run, so that many short stages are heard from too."""

    def __init__(self) -> None:
        self._last_line = time.monotonic()

    def due(self, now: float) -> bool:
        if due := now - self._last_line > LINE_EVERY:
            self._last_line = now
        return due


class Meter:
    """Counts the units of one stage."""

    def __init__(self, stage: str, total: int, shown: bool, log: Log) -> None:
        self.stage, self.total, self.shown = stage, total, shown
        self.computed = self.resumed = 0
        self._start, self._log = time.monotonic(), log
        self._interactive = shown and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._bar: Any = None

    def show(self, workers: int) -> None:
        now = time.monotonic()
        if self._interactive:
            if now - self._start > BAR_AFTER:
                self._bar = self._bar or self._start_bar()
                done = self.computed + self.resumed
                self._bar.update(self._bar.task_ids[0], completed=done, status=self._status(workers))
        elif self.shown and self._log.due(now):
            self._line(self._status(workers))

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        if self.shown and self.resumed:
            self._line(f"took {self.resumed} of {self.total} units from an interrupted run")

    def _status(self, workers: int) -> str:
        done, elapsed = self.computed + self.resumed, time.monotonic() - self._start
        status = f"{done}/{self.total} units, {_clock(elapsed)} elapsed"
        if not workers:
            return f"{status}, waiting for workers"
        if self.computed:
            return f"{status}, about {_clock(elapsed / self.computed * (self.total - done))} left"
        return status

    def _line(self, text: str) -> None:
        print(f"{self.stage}: {text}", file=sys.stderr, flush=True)

    def _start_bar(self) -> Any:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(20), "{task.fields[status]}"
        bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        bar.add_task(self.stage, total=self.total, status="")
        bar.start()
        return bar


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
