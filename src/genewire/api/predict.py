"""`predict`: what knock-outs, knock-downs and overexpression would change."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from genewire.api.options import listed, sampling_times
from genewire.api.tables import Run, result_of, write_table
from genewire.bayesnet import steady_changes
from genewire.bayesnet.table import has_order
from genewire.dataset import Dataset, Perturbation
from genewire.errors import InputError
from genewire.files import StrPath
from genewire.kinetic.prediction import TAILS, Experiment, Predictor
from genewire.result import Result
from genewire.running import Arrays, Runner

Genes = str | Sequence[str] | None
MOST_ROWS = 50_000_000
_MOST_ROWS_EACH = 2_000_000  # of one perturbation, all of whose draws are in memory at once
_LONGEST_COURSE = 2000  # in sampling intervals
_LANES = 64  # perturbations in a work unit, if their rows stay below
_UNIT_ROWS = 400_000


def predict(
    run: Run,
    output: StrPath | None = None,
    *,
    knockout: Genes = (),
    knockdown: Genes = (),
    overexpress: Genes = (),
    each_knockout: bool = False,
    times: str | Iterable[float] | None = None,
    force: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Each gene's change from its unperturbed level, in the data's units, with a 90% interval.

    All the genes named are perturbed together. `each_knockout` adds the knock-out of each regulator in turn.
    The result is the steady state, where `unsettled` is the share of draws that reach none; or with `times`,
    the course from the moment of the perturbation.
    """
    result, runner = result_of(run), Runner(jobs, progress, scheduler)
    data, kinetic = result.data, result.method == "kinetic"
    if not kinetic and not (result.method == "bayesnet" and result.draws):
        raise InputError(
            f"The method {result.method} stores no model to predict from. "
            "Infer the network with --method kinetic (time courses) or bayesnet (steady states)."
        )
    named = {
        Perturbation.KNOCKOUT: knockout,
        Perturbation.KNOCKDOWN: knockdown,
        Perturbation.OVEREXPRESSION: overexpress,
    }
    experiments = _experiments(data, named, each_knockout)
    moments = None if times is None else _moments(result, times)
    axes = {
        "perturbation": [_label(data, experiment) for experiment in experiments],
        **({} if moments is None else {"time": moments}),
        "gene": data.index,
    }
    each = len(data.genes) * len(axes.get("time", [0]))
    if each > _MOST_ROWS_EACH or each * len(experiments) > MOST_ROWS:
        raise InputError(
            f"That makes {each * len(experiments):,} rows; the limit is {MOST_ROWS:,}, and "
            f"{_MOST_ROWS_EACH:,} for one perturbation. Ask for fewer times, or name the genes to knock out."
        )
    work, model = (_by_kinetics, Predictor.of(result)) if kinetic else (_by_intervention, result)
    with runner.connected() as runner:
        done = list(runner.map("Predicting", work, (model, moments), in_units(experiments, each)))
    table = pd.MultiIndex.from_product(axes.values(), names=list(axes)).to_frame(index=False)
    for name in done[0]:
        table[name] = np.concatenate([unit[name].ravel() for unit in done])
    write_table(table, output, force)
    return table


def in_units(experiments: Sequence[Experiment], rows_each: int) -> list[Sequence[Experiment]]:
    size = int(np.clip(_UNIT_ROWS // rows_each, 1, _LANES))
    return [experiments[start : start + size] for start in range(0, len(experiments), size)]


def _by_kinetics(shared: tuple[Any, np.ndarray | None], unit: Sequence[Experiment]) -> Arrays:
    predictor, times = shared
    return predictor.steady_states(unit) if times is None else predictor.courses(unit, times)


def _by_intervention(shared: tuple[Any, np.ndarray | None], unit: Sequence[Experiment]) -> Arrays:
    result, found = shared[0], []
    for experiment in unit:
        changes = steady_changes(result, {result.data.genes[gene]: kind for gene, kind in experiment.items()})
        mean, (low, high) = changes.mean(axis=0), np.quantile(changes, TAILS, axis=0)
        found.append([mean, np.minimum(low, mean), np.maximum(high, mean), np.zeros_like(mean)])
    return dict(zip(("change", "low", "high", "unsettled"), np.swapaxes(found, 0, 1), strict=True))


def _experiments(data: Dataset, named: dict[Perturbation, Genes], each_knockout: bool) -> list[Experiment]:
    common: dict[int, Perturbation] = {}
    for kind, names in named.items():
        for name in listed(names):
            if common.setdefault(_position(data, str(name)), kind) != kind:
                raise InputError(f"{name} is perturbed in two ways. Keep one, or predict them in turn.")
    if each_knockout:
        possible = np.flatnonzero(data.is_regulator & has_order(data)).tolist()
        others = [gene for gene in possible if gene not in common]
        if not others:
            raise InputError("--each-knockout finds no regulator left that can be knocked out.")
        return [{gene: Perturbation.KNOCKOUT, **common} for gene in others]
    if not common:
        raise InputError(
            "Nothing is perturbed. Use --knockout, --knockdown, --overexpress or --each-knockout."
        )
    return [common]


def _position(data: Dataset, name: str) -> int:
    if name in data.index:
        return data.index.get_loc(name)
    if name in data.left_out:
        raise InputError(f"{name} was left out of the network ({data.left_out[name]}), so it has no effects.")
    folded = {gene.lower(): gene for gene in data.genes}
    hint = "genes.tsv lists those that it has."
    if set(name) & set(",;"):
        hint = "Name each gene by itself, as in --knockout A --knockout B."
    elif close := get_close_matches(name.lower(), folded, 1):
        hint = f"Did you mean {folded[close[0]]}?"
    raise InputError(f"The network has no gene '{name}'. {hint}")


def _moments(result: Result, times: str | Iterable[float]) -> np.ndarray:
    if result.method != "kinetic":
        raise InputError("A Bayesian network knows nothing of time. Leave out --times for the steady state.")
    moments, longest = sampling_times(times), _LONGEST_COURSE * result.diagnostics["time_unit"]
    if moments[-1] > longest:
        raise InputError(
            f"--times goes on to {moments[-1]:g}; the limit is {longest:g}, or {_LONGEST_COURSE} sampling "
            "intervals. Give times in the data's own unit, or leave out --times for the steady state."
        )
    return moments


def _label(data: Dataset, experiment: Experiment) -> str:
    return ";".join(
        data.genes[gene] + ("" if kind == Perturbation.KNOCKOUT else f":{kind.name.lower()}")
        for gene, kind in sorted(experiment.items())
    )
