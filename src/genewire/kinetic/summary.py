"""The last round as a `Result`: tables, stored draws, diagnostics and warnings."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from genewire.dataset import Dataset
from genewire.edges import Directed
from genewire.errors import some
from genewire.kinetic import constants
from genewire.kinetic.amounts import Amounts
from genewire.kinetic.causes import Kind, stimulus_names
from genewire.kinetic.draws import Draws
from genewire.kinetic.problem import Problem
from genewire.kinetic.units import Final
from genewire.kinetic.worth import Worth
from genewire.result import Result, explained, gene_table
from genewire.running import Runner

_THIN_ROWS = 12
_SHARED_NOISE = 2.0


class Findings(NamedTuple):
    problem: Problem
    interval: float  # in the data's unit of time
    baseline: np.ndarray  # (points, genes) by which the roots were divided
    worth: Worth
    final: Final
    positive: np.ndarray  # (targets, causes) as in `Screen`, but from the last round where that sampled them
    effect: np.ndarray
    evidence: np.ndarray | None  # (targets, causes) log Bayes factors, where the user gave a prior


def summarise(data: Dataset, findings: Findings, runner: Runner) -> Result:
    problem, interval, _, worth, final, positive, effect, evidence = findings
    edges = problem.predictors.places[Kind.REGULATOR].causes
    probability, positive, effect = (
        _by_gene(data, one[:, edges]).T for one in (final.probability, positive, effect)
    )
    evidence = None if evidence is None else _by_gene(data, evidence[:, edges]).T
    target, place = sampled = np.nonzero(final.listed < edges.stop)
    mc_error = csr_array(
        (final.summary[target, 0, place], (final.listed[sampled], data.targets[target])), probability.shape
    )

    def of_genes() -> tuple[Draws, pd.DataFrame]:
        draws = _draws(data, findings)
        return draws, gene_table(data, probability, fit=explained(data, draws.fit))

    table, (draws, genes) = runner.side_by_side(
        [partial(Directed.of, data, probability, positive, effect, mc_error, evidence), of_genes]
    )
    unsettled = data.index[np.unique(mc_error.indices[mc_error.data > constants.UNSETTLED])].tolist()
    return Result(
        data,
        table,
        genes,
        draws=draws._asdict(),
        diagnostics={
            "interval": interval,
            "rows": len(problem.rows.end),
            "likelihood_power": worth.power,
            "residual_inflation": worth.inflation,
            "mean_sweeps_per_chain": float(final.sweeps.mean()),
            "largest_mc_error": float(mc_error.max()),
            "chains_agree": not unsettled,
        },
        warnings=_warnings(data, problem, worth, unsettled),
    )


def _by_gene(data: Dataset, array: np.ndarray, blank: float = 0) -> np.ndarray:
    """Rows for the inputs too, which are no targets."""
    if len(array) == len(data.genes):
        return array
    full = np.full((len(data.genes), *array.shape[1:]), blank, array.dtype)
    full[data.targets] = array
    return full


def _draws(data: Dataset, findings: Findings) -> Draws:
    problem, interval, baseline, _, final, *_ = findings
    rows, predictors = problem.rows, problem.predictors
    used = slice((final.column >= 0).any(axis=(0, 1)).sum() or 1)
    column, weight = final.column[..., used], final.weight[..., used]
    roots = _by_gene(data, final.roots, np.nan)
    decay, lasting = predictors.whitener.grid.decay[final.point].astype(np.float32), column < predictors.named
    shape = len(data.regulators), len(constants.TIMINGS), len(constants.SHAPES)
    regulator, timing, curve = np.indices(shape).reshape(3, -1)
    lags = [lag + 0.5 * held for lag, held in constants.TIMINGS]  # holding delays by half an interval
    fit = Amounts.of(data).to_values(np.maximum((roots.T * baseline)[rows.point], 0) ** (1 / constants.ROOT))
    return Draws(
        term=_by_gene(data, np.where(lasting, column, -1), -1),
        weight=_by_gene(data, lasting * weight),
        basal=_by_gene(data, final.basal),
        decay=_by_gene(data, decay / np.float32(interval)),
        root=np.array(constants.ROOT),
        interval=np.array(interval),
        term_regulator=data.regulator_genes[regulator],
        term_lag=np.array(lags)[timing] * interval,
        term_steepness=np.array(constants.SHAPES)[curve, 0],
        term_threshold=problem.threshold[regulator, curve],
        stimuli=stimulus_names(rows),
        stimulus_probability=_by_gene(
            data, final.probability[:, predictors.places[Kind.STIMULUS].causes].copy()
        ),
        fit=fit.astype(np.float32),
        drive=_by_gene(data, final.drive).T,
        baseline=(baseline ** (1 / constants.ROOT)).astype(np.float32),
    )


def _warnings(data: Dataset, problem: Problem, worth: Worth, unsettled: list[str]) -> tuple[str, ...]:
    rows, warnings = problem.rows, []
    if len(rows.end) < _THIN_ROWS:
        warnings.append(
            f"With {len(rows.end)} sampling intervals and steady states, the data says little about who "
            "regulates whom. More times or conditions would help more than more replicates."
        )
    elif worth.inflation > _SHARED_NOISE:
        warnings.append(
            f"What the model cannot explain is alike across genes ({worth.inflation:.1f} times more than by "
            "chance), as when many follow one cycle or one unmeasured driver. The probabilities are lowered "
            "for that."
        )
    unused = ~np.isin(rows.point, [rows.start, rows.end])
    if unused.any():
        names = data.design["series"][unused].unique()
        warnings.append(f"These series have a single time point, and were not used: {some(names)}.")
    if unsettled:
        warnings.append(
            f"The independent chains did not agree on the regulators of {some(unsettled)}. "
            f"Their probabilities may be off by more than {constants.UNSETTLED}: see the column mc_error."
        )
    return tuple(warnings)
