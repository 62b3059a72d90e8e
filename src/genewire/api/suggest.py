"""`suggest`: the knock-outs that would settle the most uncertain edges."""

from typing import Any

import numpy as np
import pandas as pd

from genewire.api.predict import in_units
from genewire.api.tables import Run, result_of, write_table
from genewire.dataset import Perturbation
from genewire.errors import InputError
from genewire.files import StrPath
from genewire.kinetic.advice import lessons
from genewire.kinetic.prediction import Predictor
from genewire.running import Runner


def suggest(
    run: Run,
    output: StrPath | None = None,
    *,
    force: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Every regulator, best first, by what one steady state of its knock-out is expected to teach.

    `gain` is the expected fall in the sum of p (1 - p) over all edges: settling an edge of probability 0.5
    counts 0.25. `edges` names those that gain most.
    """
    result, runner = result_of(run), Runner(jobs, progress, scheduler)
    if result.method != "kinetic":
        raise InputError(
            f"suggest needs the equations of the method kinetic, but this run used {result.method}. "
            "Infer the network from time courses with --method kinetic."
        )
    data, names = result.data, result.data.genes
    genes = np.flatnonzero(data.is_regulator & ~data.is_input).tolist()
    if not genes:
        raise InputError("Only inputs may regulate in this run, so there is no gene to knock out.")
    units = in_units([{gene: Perturbation.KNOCKOUT} for gene in genes], len(names))
    with runner.connected() as runner:
        done = list(runner.map("Trying knock-outs", lessons, Predictor.of(result), units))
    gain, sources, targets = (
        np.concatenate([unit[name] for unit in done]) for name in ("gain", "regulator", "target")
    )
    edges = [
        "; ".join(f"{names[source]} -> {names[end]}" for source, end in zip(*pair, strict=True) if end >= 0)
        for pair in zip(sources, targets, strict=True)
    ]
    table = pd.DataFrame({"knockout": data.index[genes], "gain": gain, "edges": edges})
    table = table.sort_values("gain", ascending=False, kind="stable", ignore_index=True)
    write_table(table, output, force)
    return table
