import errno
import fcntl
import itertools
import json
import os
import shutil
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from genewire import InputError, Network, load
from genewire.api import network as api
from genewire.files import whole
from genewire.runfolder import plain


def changed(network, **fields):
    return Network(replace(network.result, **fields))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def assert_same(found, expected):
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(found, expected, strict=True)
    elif hasattr(expected, "__dataclass_fields__"):
        for field in fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, dict):
        assert found.keys() == expected.keys()
        for key in expected:
            assert_same(found[key], expected[key])
    else:
        assert found == expected


def test_load_gives_back_the_whole_result(network, tmp_path):
    network.save(tmp_path)
    assert_same(load(tmp_path), network)
    assert load(tmp_path).result.data.fingerprint() == network.result.input_hash


def test_the_files_are_as_documented(network, tmp_path):
    changed(network, diagnostics={"ess": np.float32("nan"), "rounds": np.arange(2)}).save(tmp_path)
    header = (tmp_path / "edges.tsv").read_text("utf-8").splitlines()[0].replace("\t", " ")
    assert header == "regulator target probability sign sign_probability effect mc_error q_value"
    assert (tmp_path / "best_graph.tsv").read_text() == "regulator\tdirected\tn\nNA\ttrue\t1\n007\tfalse\t2\n"
    record = json.loads((tmp_path / "run.json").read_text(), parse_constant=pytest.fail)
    assert record["format_version"] == 2
    assert record["diagnostics"] == {"ess": None, "rounds": [0, 1]}
    assert record["edges"] == {"allowed": 48, "listed": 48, "cut_at": None}


def test_a_cut_table_says_where(network, tmp_path):
    changed(network, edges=network.result.edges.select(top=5), tables={"empty": network.edges.head(0)}).save(
        tmp_path
    )
    cut = json.loads((tmp_path / "run.json").read_text())["edges"]
    assert cut == {"allowed": 48, "listed": 5, "cut_at": network.edges["probability"][4]}
    assert load(tmp_path).result.tables["empty"].empty


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ({"seed": 4}, "seed 3, not 4"),
        ({"settings": {"fdr": 0.1}}, "fdr 0.2, not 0.1"),
        ({"method": "chema"}, "method hbr, not chema"),
        ({"input_hash": "0"}, "other input"),
    ],
)
def test_another_run_is_replaced_only_by_force(network, tmp_path, other, said):
    network.save(tmp_path)
    network.save(tmp_path)
    (tmp_path / "notes.tsv").write_text("mine")
    before, second = contents(tmp_path), changed(network, tables={}, draws={}, **other)
    with pytest.raises(InputError, match=f"{said}.*--force"):
        second.save(tmp_path)
    assert contents(tmp_path) == before
    second.save(tmp_path, force=True)
    assert_same(load(tmp_path), second)
    assert before.keys() - contents(tmp_path).keys() == {"best_graph.tsv", "draws.npz"}


@pytest.mark.parametrize("name", ["genes.tsv", "run.json", "best_graph.tsv"])
def test_a_users_file_is_never_replaced(network, tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(InputError, match=name):
        network.save(tmp_path, force=True)
    assert contents(tmp_path) == {name: b'{"mine": 1}'}


def test_an_edited_file_is_replaced_only_by_force(network, tmp_path):
    network.save(tmp_path)
    (tmp_path / "edges.tsv").write_text("my notes\n")
    with pytest.raises(InputError, match=r"edges\.tsv has been edited"):
        network.save(tmp_path)
    with pytest.raises(InputError, match=r"damaged: edges\.tsv was cut, edited"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("name", "kept"),
    [("edges.tsv", 0.5), ("draws.npz", 0.5), ("data.npz", 0), ("run.json", 0.5), ("run.json", 0)],
)
def test_a_cut_file_is_named_and_force_replaces_it(network, tmp_path, name, kept):
    network.save(tmp_path)
    lines = (tmp_path / name).read_bytes().splitlines(keepends=True)
    (tmp_path / name).write_bytes(b"".join(lines[: int(kept * len(lines))]))
    with pytest.raises(InputError, match=f"damaged: {name}.*--force"):
        load(tmp_path)
    with pytest.raises(InputError, match=f"{name}.*--force"):
        network.save(tmp_path)
    network.save(tmp_path, force=True)
    assert_same(load(tmp_path), network)


def test_another_runs_draws_are_damage(network, tmp_path):
    network.save(tmp_path / "a")
    changed(network, draws={"parents": np.zeros(3)}).save(tmp_path / "b")
    shutil.copy(tmp_path / "b/draws.npz", tmp_path / "a")
    with pytest.raises(InputError, match=r"draws\.npz was cut, edited or taken from another run"):
        load(tmp_path / "a")


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_takes_runs(network, tmp_path, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", refuse)
    for _ in range(2):
        network.save(tmp_path)
    assert_same(load(tmp_path), network)


def test_a_record_cannot_have_a_file_outside_its_folder_deleted(network, tmp_path):
    network.save(run := tmp_path / "run")
    (tmp_path / "thesis.txt").touch()
    record = json.loads((run / "run.json").read_text())
    record["files"]["../thesis.txt"] = ""
    (run / "run.json").write_text(json.dumps(record))
    network.save(run, force=True)
    assert (tmp_path / "thesis.txt").exists()


def test_a_page_belongs_to_the_run_and_its_failure_costs_nothing(network, tmp_path, monkeypatch):
    pages = {"page.txt": lambda result, path: path.write_text(str(1 / result.seed))}
    monkeypatch.setattr(api, "pages", lambda report: pages)
    network.save(tmp_path)
    before = contents(tmp_path)
    assert before["page.txt"].startswith(b"0.33")
    with pytest.raises(ZeroDivisionError):
        changed(network, seed=0).save(tmp_path, force=True)
    assert contents(tmp_path) == before


def test_a_stop_at_any_step_of_replacing_never_mixes_two_runs(network, tmp_path, monkeypatch):
    new = changed(network, seed=4, edges=network.result.edges.select(top=3), tables={"other": network.genes})
    network.save(tmp_path / "old")
    for last in itertools.count():
        run, steps = shutil.copytree(tmp_path / "old", tmp_path / str(last)), itertools.count()

        def dying(real, steps=steps, last=last):
            def step(*arguments, **options):
                if next(steps) >= last:
                    raise KeyboardInterrupt
                return real(*arguments, **options)

            return step

        try:
            with monkeypatch.context() as patch:
                for name in ("rename", "replace", "unlink"):
                    patch.setattr(Path, name, dying(getattr(Path, name)))
                new.save(run, force=True)
            break
        except KeyboardInterrupt:
            if (run / "run.json").exists():
                assert_same(load(run), new if load(run).result.seed == 4 else network)
            new.save(run, force=True)
            assert_same(load(run), new)
            assert not (run / "best_graph.tsv").exists()
    assert last > 7


def test_load_explains_what_it_cannot_read(network, tmp_path):
    with pytest.raises(InputError, match="holds no finished run"):
        load(tmp_path / "absent")
    network.save(tmp_path)
    np.savez(tmp_path / "draws.npz", pickled=np.array([{}]))
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path)
    record = tmp_path / "run.json"
    record.write_text(record.read_text().replace('"format_version": 2', '"format_version": 99'))
    with pytest.raises(InputError, match="has format 99"):
        load(tmp_path)


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    with whole(path := tmp_path / "new" / "a.tsv.gz") as draft:
        assert draft.name.endswith(".tsv.gz")
        draft.write_text("first")
    with pytest.raises(KeyboardInterrupt), whole(path) as draft:
        draft.write_text("sec")
        raise KeyboardInterrupt
    assert contents(path.parent) == {"a.tsv.gz": b"first"}
    with pytest.raises(InputError, match="a file is in the way"), whole(path / "b"):
        pass


def test_a_link_or_a_pipe_stays_what_it_is(tmp_path):
    (link := tmp_path / "link").symlink_to("file")
    with whole(link) as draft:
        draft.write_text("text")
    assert link.is_symlink() and (tmp_path / "file").read_text() == "text"
    os.mkfifo(pipe := tmp_path / "pipe")
    with whole(pipe) as draft:
        assert draft == pipe
    assert pipe.is_fifo()


def test_a_long_table_reads_back_as_a_short_one_does(tmp_path, monkeypatch):
    table = pd.DataFrame(
        {
            "gene": ["NA", "007", 'a "b"', "tab\there", "", "é\nf"],
            "module": ["", None, "M1", np.nan, "M2", "M2"],
            "blank": [""] * 6,
            "kind": pd.Categorical(list("++--+-")),
            "probability": [1.0, 1e-5, 1 / 3, np.nan, -np.inf, 5e-324],
            "single": np.float32([0.1, 1e-7, 3, 1e10, np.nan, -2.5]),
            "count": range(6),
            "some": pd.array([1, None, 3, 4, 5, 6], "Int64"),
            "in_prior": [True, False] * 3,
        }
    )
    plain.write_table(tmp_path / "short.tsv", table, kinds := plain.kinds_of(table))
    monkeypatch.setattr(plain, "_LONG", 0)
    plain.write_table(tmp_path / "long.tsv", table, kinds)
    short, long = (plain.read_table(tmp_path / name, kinds) for name in ("short.tsv", "long.tsv"))
    pd.testing.assert_frame_equal(long, short, check_exact=True)
    assert long["gene"].tolist() == table["gene"].tolist()
    assert '\t""\t' not in (tmp_path / "long.tsv").read_text("utf-8")  # an empty cell is bare
