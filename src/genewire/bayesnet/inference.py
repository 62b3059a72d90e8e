"""`--method bayesnet`: the best graph, then pilots that learn the priors, then the bootstrap."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from genewire.bayesnet import constants, distributions, missing
from genewire.bayesnet.adjustment import adjusted, choose_adjustments
from genewire.bayesnet.averaging import Average
from genewire.bayesnet.batches import Batches
from genewire.bayesnet.calibration import calibrated
from genewire.bayesnet.confidence import Confidence, class_table
from genewire.bayesnet.draws import Draw, Draws
from genewire.bayesnet.method import BEST, BOOTSTRAP, BayesnetOptions, replicate_seconds
from genewire.bayesnet.priors import Hyperparameters, Knowledge
from genewire.bayesnet.relevance import Features
from genewire.bayesnet.replicates import Bootstrap, Replicate, Study, best_graph, replicate
from genewire.bayesnet.search import Search
from genewire.bayesnet.table import Table, activities, choose_model, standardised, tabulate
from genewire.dataset import Dataset
from genewire.files import Arrays
from genewire.method import Size
from genewire.preprocess import replicate_groups
from genewire.result import Result, explained
from genewire.running import Runner


def infer(data: Dataset, runner: Runner, seed: int, options: BayesnetOptions) -> Result:
    """Bayesian networks of steady states."""
    model, thorough, bootstrap = choose_model(data, options.model), _search(data, options), options.bootstrap
    table = tabulate(data, model, options.threshold)
    sparsity = constants.DISCRETE_SPARSITY if table.levels.all() else constants.SPARSITY
    knowledge = Knowledge.of(data, table.levels, sparsity if options.sparsity is None else options.sparsity)
    tables = missing.completed(table, knowledge, runner)
    study = Study(tables, _linear(data, tables), Hyperparameters(), knowledge, thorough, seed)

    plain = replace(study, search=replace(thorough, rounds=3, thorough=False, kicks=min(thorough.kicks, 40)))
    openings, groups = {"best": partial(best_graph, study)}, np.zeros(0, int)
    if bootstrap and not table.levels.any():
        groups = replicate_groups(data)
        openings["factors"] = partial(choose_adjustments, plain, groups)
    arrays, *adjustments = runner.map(BEST, _opening, openings, list(openings))
    scores, best = arrays.pop("scores"), Replicate(**arrays)
    graph, table = best.graph.astype(int), tables[-1]
    replicates: Iterable[Replicate] = [best]
    if bootstrap:
        batches = Batches(
            runner, replicate_seconds(Size(len(data.genes), len(data.regulators), len(data.values)))
        )
        study = adjusted(plain, groups, *adjustments) if adjustments else plain
        study = calibrated(_discounted(study, data), batches, learn_edges=options.sparsity is None)
        source = (
            (graph, distributions.fit_locals(table, graph)) if options.resampling == "parametric" else None
        )
        units = batches.map(BOOTSTRAP, replicate, Bootstrap(plain, study, source), range(bootstrap))
        replicates = (Replicate(**arrays) for arrays in units)
    average, confidence, draws = Average(data), Confidence(knowledge), list[Draw]()
    for found in replicates:
        average.add(found)
        confidence.add(found.plain.astype(int), found.directed)
        if len(draws) < constants.MOST_DRAWS:
            draws.append(Draw.of(found.graph.astype(int), found.graph_slopes))

    kept = Draws.of(draws, data, best.graph)
    edges, genes = average.tables(study, fit=_fit(data, kept, graph, table))
    del average
    effective = study.prior.weight * study.tables[0].values.shape[1] / (constants.POWER if bootstrap else 1)
    return Result(
        data,
        edges,
        genes,
        tables={
            **confidence.tables(data.index, options.dominance_threshold),
            "best_graph": class_table(data.index, graph, best.directed),
        },
        draws=kept._asdict(),
        diagnostics={
            "model": model,
            "best_score": float(scores[-1]),
            "score_by_round": scores.tolist(),
            "effective_samples": round(float(effective), 1),
            "hidden_factors": 0 if study.factors is None else round(study.factors.anchors[:, -1].sum()),
            "missing_values": int(np.isnan(data.values).sum()),
        },
        warnings=_warnings(data, table, bootstrap, effective, bool(edges.select(0.1))),
    )


def _opening(calls: dict[str, partial[Arrays]], name: str) -> Arrays:
    return calls[name]()


def _fit(data: Dataset, draws: Draws, best: np.ndarray, table: Table) -> np.ndarray:
    """(genes,) what the draws' mean equations explain; among discrete genes, what the best graph does."""
    if not data.levels:
        return explained(data, draws.fitted_values(data, np.arange(len(data.values))))
    features = Features.of(table)
    return 1 - features.share_in(features.given(best, table))


def _search(data: Dataset, options: BayesnetOptions) -> Search:
    candidates = options.candidates or (
        16 if options.search != "exact" else 12 if len(data.regulators) <= 16 else 2
    )
    kicks = np.clip(3 * len(data.regulators), 150, 400) if options.restarts is None else options.restarts
    return Search(
        options.search,
        options.relevance,
        int(candidates),
        int(options.max_parents),
        kicks=int(kicks),
        thorough=options.candidates is None and options.search != "exact",
    )


def _discounted(study: Study, data: Dataset) -> Study:
    """Less the degrees of freedom that adjustments took. No number of samples makes the model exact."""
    samples, factors = len(data.values), 0 if study.factors is None else len(study.factors.mean)
    rows = study.tables[0].values.shape[1]
    weight = max(study.prior.weight - data.detected.get("adjusted", 0) / samples - factors / rows, 0.1)
    if not study.tables[0].levels.all():
        weight = min(weight, constants.MOST_WORTH / rows)
    return replace(study, prior=replace(study.prior, weight=weight))


def _linear(data: Dataset, tables: tuple[Table, ...]) -> tuple[Table, ...]:
    values = standardised(activities(data))
    gaps, twin = np.isnan(values), partial(Table, levels=0 * tables[0].levels, free=tables[0].free)
    return tuple(
        twin(np.where(gaps, standardised(t.values), values) if gaps.any() else values) for t in tables
    )


def _warnings(data: Dataset, table: Table, bootstrap: int, effective: float, found: bool) -> tuple[str, ...]:
    samples = len(data.values)
    expected = min(samples, constants.MOST_WORTH)
    flat = int((np.ptp(table.values, axis=1) == 0).sum())
    said = {
        "Without the bootstrap, probabilities assume the best graph, and overstate what is known.": (
            not bootstrap
        ),
        f"The {samples} samples count as {effective:.0f} independent ones: they are replicates, or genes "
        "vary together in ways that no network of them explains. Probabilities allow for that, but a sure "
        "link may still be two genes "
        "with a common regulator.": effective < 0.75 * expected,
        f"{flat} genes never cross the threshold, so the multinomial model sees nothing in them. Lower the "
        "threshold, or use model gaussian.": flat > len(data.genes) / 10,
        f"No link reaches a q-value of 0.1: these {samples} samples say little about the network.": not found,
    }
    return tuple(text for text, applies in said.items() if applies)
