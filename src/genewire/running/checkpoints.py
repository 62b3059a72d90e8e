"""Finished units on disk, from which an interrupted run goes on."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile

from genewire.files import Arrays, load_arrays, save_arrays, whole


@dataclass(frozen=True)
class Checkpoints:
    """`folder` is named by a hash of the input, the settings and the version, so it serves one run only."""

    folder: Path
    _begun: Counter[str] = field(default_factory=Counter)

    def begin(self, stage: str) -> str:
        """The prefix of a stage's units. A name used twice must not get the first stage's results."""
        self._begun[stage] += 1
        return f"{stage}\0{self._begun[stage]}"

    def load(self, unit: str) -> Arrays | None:
        try:
            return load_arrays(self._path(unit))
        except FileNotFoundError, BadZipFile, EOFError, ValueError:
            return None  # not done yet, or cut by a power failure

    def save(self, unit: str, arrays: Arrays) -> None:
        with whole(self._path(unit), flush=False) as draft:  # the archive's checksums expose a lost write
            save_arrays(draft, arrays)

    def _path(self, unit: str) -> Path:
        return self.folder / f"{hashlib.sha256(unit.encode()).hexdigest()[:32]}.npz"
