"""`simulate`: from an SBML model to a table that `infer` reads."""

import filecmp
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genewire.api import options
from genewire.dataset import DESIGN_DEFAULTS, Perturbation
from genewire.errors import InputError, some
from genewire.export.tables import separator_for
from genewire.files import StrPath, whole
from genewire.running import Arrays, Runner
from genewire.seeds import stream
from genewire.simulation.sbml.document import Document
from genewire.simulation.sbml.jumps import JumpProcess
from genewire.simulation.sbml.light import Light
from genewire.simulation.sbml.system import Experiment, System

Named = str | Sequence[str] | Mapping[str, Any]
_RESERVED = {*DESIGN_DEFAULTS, *(kind.name.lower() for kind in Perturbation)}
_PER_UNIT = 8  # replicates


def simulate(
    model: StrPath,
    output: StrPath | None = None,
    *,
    times: str | Iterable[float] = "0:24:2",
    ode: bool = False,
    size: float | None = None,
    replicates: int = 1,
    light: str | Sequence[str] = (),
    twilight: float = 0.0,
    light_symbol: str | None = None,
    settle: float = 0.0,
    settle_light: str | None = None,
    knockout: str | Mapping[str, str] | Sequence[str | Mapping[str, str]] = (),
    observe: Named = (),
    parameter: Named = (),
    seed: int = 0,
    force: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Simulate an SBML model exactly as a Markov jump process, or with `ode` in its deterministic limit.

    There is a series for each `light` schedule with each `knockout`. docs/how-to/simulate.md has the options.
    """
    runner, document = Runner(jobs, progress, scheduler), Document(Path(model))
    if output is not None and Path(output).exists() and Path(output).samefile(model):
        raise InputError(f"{output} is the model itself. Name another file for the table.")
    moments, settle = options.sampling_times(times), options.number("settle", settle)
    size = options.number("size", (1 if document.counts_molecules else 100) if size is None else size, 1e-9)
    replicates = int(options.number("replicates", replicates, 1))
    if ode and replicates > 1:
        raise InputError("With --ode all replicates would be equal. Leave out --replicates or --ode.")
    if not light and (settle_light or twilight or light_symbol):
        raise InputError("--settle-light, --twilight and --light-symbol describe a schedule. Add --light.")
    twilight = options.number("twilight", twilight)
    lights = [Light(one, settle_light or one, settle, twilight) for one in options.listed(light)]
    base = Experiment(
        _columns(document, observe), options.parameter_values(parameter), light_symbol=light_symbol
    )
    series = _series(base, lights, options.listed(knockout))
    if (values := len(series) * replicates * len(moments) * len(document.species)) > options.MOST_VALUES:
        raise InputError(
            f"That makes {values:,} values, over {options.MOST_VALUES:,}. Ask for fewer samples."
        )

    systems = {name: System(document, one.experiment) for name, one in series.items()}
    processes = {} if ode else {name: JumpProcess(system, size) for name, system in systems.items()}
    units = [
        (name, range(replicates)[i : i + _PER_UNIT])
        for name in series
        for i in range(0, replicates, _PER_UNIT)
    ]
    with runner.connected() as runner:
        done = runner.map("simulate", _trajectories, _Job(systems, processes, settle + moments, seed), units)
        table = pd.DataFrame(np.concatenate([unit["values"] for unit in done]), columns=list(base.observed))
    levels = {"series": list(series), "replicate": range(1, replicates + 1), "time": moments}
    design = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    design = design[["series", "time", "replicate"][: 2 + (replicates > 1)]]
    if any(one.marked for one in series.values()):
        design = design.assign(knockout=[series[name].marked for name in design["series"]])
    table = pd.concat([design, table], axis=1)
    if output is not None:
        _write(table, Path(output), force)
    return table


class _Series(NamedTuple):
    experiment: Experiment
    marked: str  # the knocked-out columns


@dataclass(frozen=True)
class _Job:
    systems: dict[str, System]
    processes: dict[str, JumpProcess]  # none for the rate equations
    times: np.ndarray
    seed: int


def _trajectories(job: _Job, unit: tuple[str, range]) -> Arrays:
    name, replicates = unit
    if job.processes:
        paths = [job.processes[name].run(job.times, stream(job.seed, name, one))[0] for one in replicates]
    else:
        from genewire.simulation.sbml.ode import solve

        paths = [solve(job.systems[name], job.times)]
    return {"values": np.concatenate([job.systems[name].observe(job.times, path) for path in paths])}


def _columns(document: Document, observe: Named) -> dict[str, str]:
    columns = options.pairs(observe, ",") or [(one.getId(), one.getId()) for one in document.species]
    names = [name for name, _ in columns]
    if wrong := [
        n for n in names if n.lower() in _RESERVED or not n[:1].replace("_", "a").isalnum() or ";" in n
    ]:
        raise InputError(
            f"{some(map(repr, wrong))} cannot name a gene's column. Rename with --observe NAME=FORMULA."
        )
    if len(set(names)) < len(names):
        raise InputError("--observe names a column twice. Give each its own name.")
    return dict(columns)


def _series(base: Experiment, lights: list[Light], knockouts: list[Any]) -> dict[str, _Series]:
    series = {}
    for light in lights or [None]:  # type: ignore[list-item]
        for knockout in knockouts or ["none"]:
            lost = [] if knockout == "none" else options.pairs(knockout, ";")
            labels = list(dict.fromkeys(label for label, _ in lost))
            if stray := [label for label, part in lost if label != part and label not in base.observed]:
                raise InputError(
                    f"--knockout marks {some(stray)}, but the columns are {some(base.observed)}."
                )
            parts = [light.name] if light else []
            name = "_".join([*parts, "ko", *labels] if labels else parts) or "wildtype"
            if name in series:
                raise InputError(f"The series {name} is asked for twice. Use --replicates to repeat it.")
            ids = tuple(part for _, part in lost)
            marked = [
                column for column, formula in base.observed.items() if column in labels or formula in ids
            ]
            series[name] = _Series(replace(base, light=light, knockouts=ids), ";".join(marked))
    return series


def _write(table: pd.DataFrame, output: Path, force: bool) -> None:
    with whole(output) as draft:
        table.to_csv(draft, sep=separator_for(output), index=False, float_format="%.10g")
        if not force and output.is_file() and not filecmp.cmp(draft, output, shallow=False):
            raise InputError(f"{output} exists and holds something else. Name another file, or pass --force.")
