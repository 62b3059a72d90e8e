"""Runs that are stopped, in real processes, and then repeated."""

import os
import random
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import genewire


@pytest.fixture
def start(toy, table, tmp_path):
    @contextmanager
    def start(*options, milliseconds=0, limit=None, **env):
        def prepare():
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits it ignored
            if limit:
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        command = [sys.executable, "-B", toy.__file__, "infer", table, "-o", tmp_path / "run", "-j", "2"]
        with subprocess.Popen(
            [*command, "--method", "toy", "--trees", str(milliseconds), *options],
            env=os.environ | {"TOY_LOG": str(tmp_path / "log")} | env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=prepare,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    (tmp_path / "log").touch()
    return start


@pytest.fixture
def answer(toy, table, tmp_path):
    genewire.infer(table, tmp_path / "undisturbed", method="toy")
    return (tmp_path / "undisturbed" / "edges.tsv").read_bytes()


def started(tmp_path):
    return len((tmp_path / "log").read_text().split())


def saved(tmp_path):
    return len(list(tmp_path.glob("run/.genewire/units/*/[!.]*")))


def test_killed_at_ten_random_moments(start, table, answer, tmp_path, wait_for, monkeypatch):
    chance, run, interrupted = random.Random(0), tmp_path / "run", 0
    for kill in range(10):
        (tmp_path / "log").write_text("")
        units = chance.randint(1, 39) if kill % 2 else 40  # half of the kills aim at the writing
        with start(milliseconds=5):
            wait_for(lambda units=units: started(tmp_path) >= units)
            time.sleep(chance.uniform(0, 0.03))
        assert not (run / "edges.tsv").exists() or (run / "edges.tsv").read_bytes() == answer
        kept = saved(tmp_path)
        interrupted += 0 < kept < 40

        (tmp_path / "log").write_text("")
        with monkeypatch.context() as patch:
            patch.setenv("TOY_LOG", str(tmp_path / "log"))
            committed = (run / ".genewire" / "ready").exists()
            genewire.infer(table, run, method="toy", trees=5, jobs=2)
        assert committed or started(tmp_path) == 40 - kept
        assert (run / "edges.tsv").read_bytes() == answer
        assert not saved(tmp_path)
    assert interrupted


def test_ctrl_c_does_not_wait_for_units_and_a_live_run_holds_its_folder(start, table, tmp_path, wait_for):
    with start(milliseconds=600_000) as process:
        wait_for(lambda: started(tmp_path))
        with pytest.raises(genewire.InputError, match="Another genewire run is writing"):
            genewire.infer(table, tmp_path / "run", method="toy", force=True)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert process.stderr.read() == "genewire: interrupted. Repeat the command to go on.\n"
    genewire.infer(table, tmp_path / "run", method="toy")


def test_a_failing_unit_exits_1_and_a_rerun_resumes(start, answer, tmp_path):
    with start(TOY_FAILS="G30") as process:
        assert process.wait() == 1
        message = "genewire: Drawing: unit 31 of 40 (G30) failed. ZeroDivisionError: no luck\n"
        assert process.stderr.read() == message
    assert (kept := saved(tmp_path))
    with start() as process:
        assert process.wait() == 0
        assert f"took {kept} of 40 units from an interrupted run" in process.stderr.read()
    assert (tmp_path / "run" / "edges.tsv").read_bytes() == answer


def test_a_disk_that_takes_no_more_costs_nothing(start, table, answer, tmp_path):
    run = tmp_path / "run"
    earlier = genewire.infer(table, run, method="toy", seed=1)
    with start("--force", limit=len(answer) // 2) as process:
        assert process.wait() == 1
        assert "repeat the command to go on" in process.stderr.read()
    assert genewire.load(run).edges.equals(earlier.edges)
    assert saved(tmp_path) == 40
    genewire.infer(table, run, method="toy", force=True)
    assert (run / "edges.tsv").read_bytes() == answer


@pytest.mark.parametrize("change", ["nothing", "value", "seed", "option", "version"])
def test_units_of_another_run_are_never_reused(change, toy, table, tmp_path, monkeypatch):
    data = genewire.read(table)
    monkeypatch.setenv("TOY_FAILS", "G39")
    with pytest.raises(genewire.RunError):
        genewire.infer(data, tmp_path / "run", method="toy", jobs=1)
    monkeypatch.delenv("TOY_FAILS")
    monkeypatch.setenv("TOY_LOG", str(tmp_path / "log"))
    if change == "value":
        data.values[3, 3] += 1e-9
    if change == "version":
        monkeypatch.setattr(genewire, "__version__", "99")
    genewire.infer(data, tmp_path / "run", method="toy", seed=change == "seed", trees=int(change == "option"))
    assert started(tmp_path) == (1 if change == "nothing" else 40)
