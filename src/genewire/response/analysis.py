"""The whole analysis, added to the `Result` of any method."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genewire import regulon
from genewire.dataset import Dataset
from genewire.edges import Directed, rounded
from genewire.errors import InputError
from genewire.options import Options
from genewire.preprocess import by_donor
from genewire.response import tables
from genewire.response.constants import FEWEST_TARGETS, MANY_GENES
from genewire.response.courses import Courses, has_course
from genewire.response.differences import controls_first, difference_table
from genewire.response.drivers import Drivers
from genewire.response.modules import Modules
from genewire.response.mrna import prior_weights
from genewire.response.perturbed import perturbed_in_series
from genewire.response.responses import response_table
from genewire.response.targets import known_targets
from genewire.result import Result, gene_table
from genewire.running import Runner


def is_time_course(data: Dataset) -> bool:
    return bool(has_course(data).any() and data.is_expression.any())


def without_edges(data: Dataset, runner: Runner, seed: int, options: Options) -> Result:
    """The fit of `--method response`."""
    if not is_time_course(data):
        raise InputError("No series has more than a single time. Check the columns 'time' and 'series'.")
    return Result(data, Directed.none(), gene_table(data))


def with_responses(result: Result, control: str | None = None) -> Result:
    """Add the tables of a time course. A method's own ranking of the regulators is kept."""
    bulk = replace(result, data=by_donor(result.data))
    return replace(_analysed(bulk, control), data=result.data) if is_time_course(bulk.data) else result


def _analysed(result: Result, control: str | None) -> Result:
    courses = Courses.of(result.data)
    responses = response_table(courses)
    differences = difference_table(courses, controls_first(result.data, control))
    responds = (responses["q_value"].to_numpy() <= result.fdr).reshape(len(courses.series), -1)
    modules = Modules.of(courses, responds.any(axis=0))
    drivers, regulators = _drivers(result, courses, modules, responses)

    responses.insert(5, "module", np.tile(np.append("", modules.names)[modules.number], len(courses.series)))
    found = {
        "responses": _best_first(responses),
        **({} if differences is None else {"differences": _best_first(differences)}),
        "modules": tables.module_table(result.data, modules, drivers),
        "module_profiles": tables.profile_table(courses, modules),
        "regulators": regulators,
    }
    found = {stem: result.data.with_symbols(_rounded(table)) for stem, table in found.items()}
    return replace(
        result,
        tables={**result.tables, **found},
        warnings=(*result.warnings, *_warnings(courses), *_of_pseudotime(result)),
    )


def _drivers(
    result: Result, courses: Courses, modules: Modules, responses: pd.DataFrame
) -> tuple[Drivers, pd.DataFrame]:
    data, ranked = result.data, result.regulators
    sizes = known_targets(courses.data).sum(axis=1)
    if ranked is None and len(data.genes) >= MANY_GENES and sizes.max(initial=0) >= FEWEST_TARGETS:
        ranked = regulon.rank_regulators(data)
    if ranked is not None and sizes.any():
        drivers = Drivers.by_targets(courses, modules).with_perturbations(courses, modules)
        return drivers, tables.with_modules(data, ranked, drivers)
    strongest = _strongest(responses, perturbed_in_series(courses), result.fdr)
    weight = prior_weights(strongest["log2_change"].to_numpy(), strongest["q_value"].to_numpy() <= result.fdr)
    drivers = Drivers.by_mrna(courses, modules, weight).with_perturbations(courses, modules)
    return drivers, tables.regulator_table(data, drivers, strongest)


def _strongest(responses: pd.DataFrame, perturbed: np.ndarray, fdr: float) -> pd.DataFrame:
    """Each gene's row of the series in which it responds most, of those in which it is free."""
    size = np.nan_to_num(np.abs(responses["log2_change"].to_numpy()))
    rank = size + (1 + size.max()) * ((responses["q_value"].to_numpy() <= fdr) + 2 * ~perturbed.ravel())
    genes = perturbed.shape[1]
    return responses.iloc[rank.reshape(perturbed.shape).argmax(axis=0) * genes + np.arange(genes)].set_index(
        "gene"
    )


def _best_first(table: pd.DataFrame) -> pd.DataFrame:
    """Each series or pair stays together."""
    block = np.arange(len(table)) // table["gene"].nunique()
    order = np.lexsort((-table["log2_change"].abs(), table["p_value"], block))
    return table.iloc[order].reset_index(drop=True)


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    """Sampled times stay as they are."""
    numbers = table.select_dtypes(float).columns.difference(["time", "peak_time"])
    return table.assign(**{name: rounded(table[name].to_numpy()) for name in numbers})


def _warnings(courses: Courses) -> list[str]:
    said = []
    if np.isnan(courses.variance.value).all():
        said.append(
            "Without replicates, so few times cannot tell a response from noise: responses.tsv has the "
            "changes, but no q-values. It takes replicates, or four times in a series."
        )
    if ratios := sum(one.is_from_reference for one in courses.series):
        said.append(
            f"In {ratios} series without a time 0, the values look like log ratios to the start, so "
            "responses are counted from zero. If the reference is something else, add samples of time 0."
        )
    return said


def _of_pseudotime(result: Result) -> list[str]:
    return [
        "The pseudotime was estimated from these same genes, so some follow it by construction: the q-values "
        "of responses.tsv are too small for genes that barely pass."
    ] * bool(result.data.detected.get("pseudotime"))
