import io
import multiprocessing
import os
import pickle
import re
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from numba.extending import overload
from threadpoolctl import threadpool_info, threadpool_limits

import genewire.jit  # noqa: F401
from genewire import InputError, RunError, progress
from genewire.running import Checkpoints, Runner, pools, runner


def square(pause, unit):
    time.sleep(pause * (unit % 3))
    return {"value": np.array(unit**2)}


def values(results):
    return [int(result["value"]) for result in results]


@pytest.mark.parametrize("jobs", [1, 4])
@pytest.mark.parametrize("count", [0, 1, 100])
def test_results_come_in_order(jobs, count):
    assert values(Runner(jobs).map("s", square, 0.001, range(count))) == [n**2 for n in range(count)]


def test_a_slow_unit_does_not_let_results_pile_up():
    started, window, full = [], 2 * runner.AHEAD, threading.Event()

    def work(_, unit):
        started.append(unit)
        if unit == window - 1:
            full.set()
        if unit == 0:
            assert full.wait(60)
            time.sleep(0.1)
        return {"value": np.array(len(started))}

    assert values(Runner(2).map("s", work, None, range(1000)))[0] == window


def test_a_failing_unit_is_named_and_stops_the_rest():
    started = []

    def work(_, unit):
        started.append(unit)
        return {"value": np.array(1 // (unit != "G3"))}

    with pytest.raises(RunError, match=r"Fitting: unit 4 of 999 \(G3\) failed. ZeroDivisionError"):
        list(Runner(1).map("Fitting", work, None, [f"G{n}" for n in range(999)]))
    assert len(started) < 20


def test_bad_input_found_by_a_unit_stays_an_input_error():
    def work(*_):
        raise InputError("mend it")

    with pytest.raises(InputError, match=r"^mend it$"):
        list(Runner(1).map("s", work, None, [0]))


def test_units_get_one_blas_thread_and_the_caller_gets_its_own_back():
    def blas_threads(*_):
        return {"value": max(lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas")}

    with threadpool_limits(2):
        assert values(Runner(2).map("s", blas_threads, None, [0, 1])) == [1, 1]
        assert blas_threads() == {"value": 2}


def test_saved_units_serve_only_their_own_stage_and_damaged_ones_are_redone(tmp_path):
    done = []

    def work(offset, unit):
        done.append(unit)
        return {"value": np.array(unit + offset)}

    saving = Runner(1, checkpoints=Checkpoints(tmp_path))
    assert values(saving.map("first", work, 0, range(5))) == [0, 1, 2, 3, 4]
    cut, emptied, *_ = tmp_path.iterdir()
    cut.write_bytes(cut.read_bytes()[:-30])
    emptied.write_bytes(b"")
    saving = Runner(1, checkpoints=Checkpoints(tmp_path))
    assert values(saving.map("first", work, 0, range(5))) == [0, 1, 2, 3, 4]
    assert len(done) == 5 + 2
    assert values(saving.map("second", work, 10, range(5))) == [10, 11, 12, 13, 14]
    assert values(saving.map("first", work, 20, range(5))) == [20, 21, 22, 23, 24]


def test_a_users_thread_pool_is_used_and_left_open():
    def work(*_):
        return {"value": threading.current_thread().name.startswith("mine")}

    with ThreadPoolExecutor(2, "mine") as executor:
        for _ in range(2):
            assert values(Runner(scheduler=executor).map("s", work, None, range(3))) == [1, 1, 1]


def test_units_run_on_a_users_processes(toy, tmp_path):
    data = toy.Traced(tmp_path / "log", 100_000)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        results = list(Runner(scheduler=executor).map("s", toy.pick, data, range(100)))
    assert values(results) == list(range(100))
    assert os.getpid() not in {int(result["process"]) for result in results}


def test_a_worker_of_another_version_refuses_its_unit():
    with pytest.raises(RunError, match=r"A worker has genewire .* but this run uses 0\.0\.1"):
        pools.run_remotely("0.0.1", square, 1, 0)


def test_a_parcel_is_opened_once_and_passed_on_closed():
    parcel = pools.Parcel(pickle.dumps([1, 2]))
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(lambda _: parcel.opened(), range(8))
    assert first == [1, 2] and all(one is first for one in others)
    first.append(3)
    assert pickle.loads(pickle.dumps(parcel)).opened() == [1, 2]


def test_short_calls_run_together_and_come_in_order():
    both = threading.Barrier(2, timeout=10)
    assert list(Runner(2).side_by_side(lambda n=n: (both.wait(), n)[1] for n in range(6))) == list(range(6))
    assert len(set(Runner(1).side_by_side([threading.get_ident] * 5))) == 1


@pytest.mark.parametrize(("wait", "shown", "said"), [(0, True, "Reading.\n"), (0, False, ""), (60, True, "")])
def test_slow_reading_is_named(monkeypatch, capsys, wait, shown, said):
    monkeypatch.setattr(progress, "NAME_AFTER", wait)
    with progress.named_if_slow("Reading.", shown):
        for timer in threading.enumerate():
            if isinstance(timer, threading.Timer) and not wait:
                timer.join()
    assert capsys.readouterr().err == said


def test_a_log_gets_plain_lines_with_an_estimate(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LINE_EVERY", 0)
    list(Runner(1, progress=False).map("Fitting", square, 0.005, range(6)))
    assert capsys.readouterr() == ("", "")
    list(Runner(1, progress=True).map("Fitting", square, 0.005, range(6)))
    out, err = capsys.readouterr()
    assert re.search(r"^Fitting: 3/6 units, 0:00:\d\d elapsed, about 0:00:\d\d left$", err, re.MULTILINE)
    assert not out and "\r" not in err and "\x1b" not in err


def test_a_terminal_gets_a_bar_with_an_estimate(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(progress, "BAR_AFTER", 0)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    list(Runner(1, progress=True).map("Fitting", square, 0.005, range(6)))
    assert re.search(r"\r.*left.*Fitting: 6/6 units", terminal.getvalue())


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    return clock


def test_the_estimate_ignores_resumed_units(clock, capsys):
    meter = progress.Meter(shown=True)
    meter.begin("Fitting", 100)
    meter.stage.resumed, meter.stage.computed, clock.now = 70, 10, 60
    meter.show(workers=1)
    assert capsys.readouterr().err == "Fitting: 80/100 units, 0:01:00 elapsed, about 0:02:00 left\n"


def test_the_time_left_is_that_of_the_whole_run_at_its_true_pace(clock, capsys):
    meter = progress.Meter(shown=True, plan={"Screening": 1e3, "Sampling": 2e3}, closing=10)
    meter.begin("Screening regulators", 10)
    meter.stage.computed, clock.now = 5, 750  # three times as slow as planned, on two workers
    meter.show(workers=2)
    hours, minutes, seconds = map(int, re.search(r"about (.*) left", capsys.readouterr().err)[1].split(":"))
    assert 3600 * hours + 60 * minutes + seconds == pytest.approx(750 + 3000 + 10, rel=0.005)


def test_a_compilation_is_announced_once(capsys):
    meter = progress.Meter(shown=True)
    meter.begin("Fitting", 1)
    meter.show(workers=1)
    assert not capsys.readouterr().err

    def watch(number):
        pass

    @overload(watch)
    def while_compiling(number):
        meter.show(workers=1)
        meter.show(workers=1)
        return watch

    numba.njit(lambda: watch(1))()
    assert capsys.readouterr().err == progress.COMPILING + "\n"
    assert not progress.compiling.is_set()
