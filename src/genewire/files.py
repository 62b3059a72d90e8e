"""The one way to write a file: whole or not at all, and never over something that would be lost."""

import hashlib
import json
import os
import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

import numpy as np
from platformdirs import user_state_path

from genewire.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

StrPath = str | os.PathLike[str]
Arrays = dict[str, np.ndarray]
RECORD = "run.json"  # lists the files of a run


@dataclass(frozen=True)
class Output:
    """A file that a command is to write.

    An input, or a file of a run, is never replaced. Any other file is replaced if it has the same content, or
    is this `job`'s own earlier output, unedited; otherwise only with `force`.
    """

    path: Path
    job: str
    force: bool = False
    inputs: Collection[StrPath] = ()

    def __post_init__(self) -> None:
        refuse_input(self.path, self.inputs)
        path = self.path.resolve()
        record = read_record(path.parent / RECORD)
        if record and any(_same(path, path.parent / name) for name in (RECORD, *record["files"])):
            raise InputError(f"{self.path} belongs to the run in that folder. Name another file.")

    def check(self, content: str) -> None:
        """Refuse if a file with the checksum `content` may not be written here."""
        if self.force or not self.path.is_file() or not self.path.stat().st_size:
            return
        if (present := checksum(self.path)) != content and not self._receipt(present).exists():
            raise InputError(
                f"{self.path} exists and holds something else. Name another file, or pass --force."
            )

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """As `whole`."""
        with whole(self.path) as draft:
            yield draft
            if draft.is_file():
                self.check(content := checksum(draft))
                with suppress(OSError):  # without a receipt, replacing this file takes `force`
                    self._receipt(content).parent.mkdir(parents=True, exist_ok=True)
                    self._receipt(content).touch()

    def write_table(self, table: "pd.DataFrame", digits: int = 6) -> None:
        with self.draft() as draft:
            write_table(table, draft, float_format=f"%.{digits}g")

    def _receipt(self, content: str) -> Path:
        """An empty file, whose name says that this job wrote this content here."""
        name = hashlib.sha256(os.fsencode(f"{self.path.resolve()}\0{self.job}\0{content}")).hexdigest()
        return user_state_path("genewire") / "outputs" / name[:32]


def refuse_input(path: Path, inputs: Collection[StrPath]) -> None:
    if any(_same(path, one) for one in inputs):
        raise InputError(f"{path} is an input, which is never replaced. Write the output somewhere else.")


def _same(path: Path, other: StrPath) -> bool:
    """By any spelling, and through links."""
    with suppress(OSError, ValueError):
        return path.is_file() and path.samefile(other)
    return False


def read_record(path: Path) -> dict[str, Any] | None:
    """A run's record; None where the file is absent, or is not one."""
    try:
        record = json.loads(path.read_bytes())
    except OSError, ValueError:
        return None
    ours = isinstance(record, dict) and {"format_version", "genewire_version", "files"} <= record.keys()
    return record if ours else None


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_table(table: "pd.DataFrame", path: Path, **options: Any) -> None:
    """With commas in a .csv file, and tabs in any other."""
    separator = "," if ".csv" in map(str.lower, path.suffixes) else "\t"
    table.to_csv(path, **{"sep": separator, "index": False, "lineterminator": "\n", **options})


@contextmanager
def whole(path: StrPath, *, flush: bool = True) -> Iterator[Path]:
    """Yield a draft to write, with the same suffixes; it becomes `path` if the block ends without an error.

    `flush` waits for the disk, so that the file is also whole after a power cut.
    """
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout, is never replaced
        yield path
        return
    path = path.resolve()
    make_folder(path.parent)
    draft = path.with_name(f".draft-{secrets.token_hex(4)}-{path.name}")
    try:
        yield draft
        if flush:
            flush_to_disk(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def existing_files(*sources: object) -> tuple[str, ...]:
    """The full paths of those sources that are files, and of the files in those that are folders."""
    paths = [Path(os.path.expanduser(one)) for one in sources if isinstance(one, str | os.PathLike)]  # noqa: PTH111
    within = (path.rglob("*") if os.path.isdir(path) else [path] for path in paths)  # noqa: PTH112
    return tuple(str(path.resolve()) for found in within for path in found if os.path.isfile(path))  # noqa: PTH113


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def make_folder(folder: Path) -> None:
    """Make a folder for output, with its parents."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError(
            f"{folder} cannot be a folder: a file is in the way. Choose another name."
        ) from error
    except PermissionError as error:
        raise InputError(f"You may not write to {folder}. Choose another place for the output.") from error


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Write an .npz archive that holds no pickle."""
    with ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load_arrays(path: Path) -> Arrays:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return dict(archive)
