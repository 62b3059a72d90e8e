"""Who may write to a run folder, and how one run replaces another without losing anything.

New files are written to .genewire/draft. Renaming that to .genewire/ready commits the run, and its files are
then moved into place, run.json last. The next claim completes a move that was interrupted.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

import genewire
from genewire.errors import InputError, RunError, some
from genewire.files import RECORD, StrPath, make_folder, read_record, refuse_input
from genewire.result import Result
from genewire.runfolder.contents import (
    ALWAYS_WRITTEN,
    Page,
    changed_files,
    damaged,
    has_cut_record,
    write_result,
)
from genewire.running import Runner


@dataclass(frozen=True)
class RunFolder:
    """A folder that this process has claimed for one run."""

    path: Path
    identity: dict[str, Any]
    force: bool
    inputs: Collection[str]

    @property
    def private(self) -> Path:
        return self.path / ".genewire"

    @property
    def units(self) -> Path:
        """Where this run, and no other, keeps its finished units."""
        key = json.dumps([self.identity, genewire.__version__], sort_keys=True)
        return self.private / "units" / hashlib.sha256(key.encode()).hexdigest()[:32]

    def publish(self, result: Result, pages: Mapping[str, Page], runner: Runner) -> None:
        draft = self.private / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            write_result(draft, result, pages, runner)
            self.check([path.name for path in draft.iterdir()])
            draft.rename(self.private / "ready")
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self.move_into_place()

    def check(self, names: Collection[str]) -> None:
        """Refuse to replace an input, a file that no run wrote or, unless forced, another run."""
        record = read_record(self.path / RECORD)
        for name in (*names, *_files(record)):
            refuse_input(self.path / name, self.inputs)
        if has_cut_record(self.path):
            if not self.force:
                raise damaged(self.path, f"{RECORD} is cut short")
            return
        ours = {RECORD, *_files(record)} if record else set()
        if foreign := sorted(
            name for name in names if name not in ours and os.path.lexists(self.path / name)
        ):
            raise InputError(
                f"{self.path} holds {some(foreign)}, which no finished genewire run lists as its own, and "
                "which this run would replace. Choose another output folder, or move that out of the way."
            )
        if record is None or self.force:
            return
        mend = "Choose another output folder, or add --force to replace it."
        if differences := _differences(record, self.identity):
            raise InputError(f"{self.path} holds a finished run with {some(differences)}. {mend}")
        if edited := changed_files(self.path, _files(record)):
            raise InputError(f"{self.path / edited[0]} has been edited since genewire wrote it. {mend}")

    def move_into_place(self) -> None:
        """Each step may be repeated, so a kill at any point leaves a move that can be completed."""
        ready = self.private / "ready"
        if new := read_record(ready / RECORD):
            replaced = ready / f".replaced-{RECORD}"
            if read_record(self.path / RECORD):
                (self.path / RECORD).replace(replaced)
            for name in _files(read_record(replaced)).keys() - _files(new).keys():
                (self.path / name).unlink(missing_ok=True)
            for name in [*_files(new), RECORD]:
                if (ready / name).exists():
                    (ready / name).replace(self.path / name)
            shutil.rmtree(self.private / "units", ignore_errors=True)
        shutil.rmtree(ready, ignore_errors=True)


@contextmanager
def claim(
    run: StrPath, identity: dict[str, Any], force: bool, inputs: Collection[str], pages: Iterable[str]
) -> Iterator[RunFolder]:
    """Lock a folder for one run, and refuse at once if the run could not be saved there."""
    folder = RunFolder(Path(run), identity, force, inputs)
    made = [path for path in (folder.private, folder.path) if not path.exists()]
    make_folder(folder.path)
    make_folder(folder.private)
    try:
        with _locked(folder), _undone_on_refusal(folder, made):
            folder.move_into_place()
            folder.check([*ALWAYS_WRITTEN, *pages])
            yield folder
    except OSError as error:
        raise RunError(
            f"The run in {run} could not be finished: {error}. Earlier results and finished units are kept: "
            "mend the cause, and repeat the command to go on."
        ) from error


@contextmanager
def _locked(folder: RunFolder) -> Iterator[None]:
    """The system frees the lock when its process dies. Where it has no locks, the run goes without."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder.private / "lock", timeout=0, fallback_to_soft=False))
        except Timeout as error:
            raise InputError(
                f"Another genewire run is writing to {folder.path}. Wait for it, or choose another output "
                "folder."
            ) from error
        except OSError:
            pass
        yield


@contextmanager
def _undone_on_refusal(folder: RunFolder, made: list[Path]) -> Iterator[None]:
    """A refused run leaves no empty folder behind."""
    try:
        yield
    except InputError:
        with suppress(OSError):  # it is not empty
            if made and not folder.units.exists():
                (folder.private / "lock").unlink(missing_ok=True)
                for path in made:
                    path.rmdir()
        raise


def _files(record: dict[str, Any] | None) -> dict[str, str]:
    """The run's files and their checksums. A record from elsewhere cannot name a file outside the folder."""
    return {name: sha for name, sha in record["files"].items() if Path(name).name == name} if record else {}


def _differences(record: dict[str, Any], identity: dict[str, Any]) -> list[str]:
    if record.get("input_hash") != identity["input_hash"]:
        return ["other input data or input options"]
    if record["method"] != identity["method"]:
        return [f"method {record['method']}, not {identity['method']}"]
    old, new = ({**run["settings"], "seed": run["seed"]} for run in (record, identity))
    return [f"{name} {old[name]}, not {new[name]}" for name in old if old[name] != new.get(name, old[name])]
