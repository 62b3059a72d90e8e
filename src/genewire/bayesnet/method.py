"""`--method bayesnet`: the best graph, then pilots that learn the priors, then the bootstrap."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from genewire.bayesnet import fitted, missing, options, predict
from genewire.bayesnet.averaging import Average
from genewire.bayesnet.calibration import calibrated
from genewire.bayesnet.confidence import Confidence, class_table
from genewire.bayesnet.priors import MOST_CANDIDATES, Knowledge, Prior
from genewire.bayesnet.relevance import RELEVANCES, Features
from genewire.bayesnet.replicates import Bootstrap, Study, best_graph, replicate
from genewire.bayesnet.search import SEARCHES, Search
from genewire.bayesnet.table import Table, activities, choose_model, standardised, tabulate, usable
from genewire.dataset import Dataset
from genewire.result import Result
from genewire.running import Arrays, Runner

SPARSITY = 1.22  # of the best graph, and of the first pilots
MOST_REPLICATES = 50_000
MOST_DRAWS = 200  # graphs kept for predictions


def infer(
    data: Dataset,
    runner: Runner,
    seed: int,
    *,
    model: str = "auto",
    threshold: float = 0.5,
    bootstrap: int = 200,
    resampling: str = "nonparametric",
    search: str = "order",
    relevance: str = "shielding",
    candidates: int | None = None,
    max_parents: int = 10,
    restarts: int | None = None,
    sparsity: float | None = None,
    dominance_threshold: float = 0.5,
) -> Result:
    """Bayesian networks of steady states. The options are described in docs/methods/bayesnet.md."""
    options.number("threshold", threshold, 0)
    options.whole("bootstrap", bootstrap, 0, MOST_REPLICATES)
    options.choice("resampling", resampling, ("nonparametric", "parametric"))
    options.number("sparsity", sparsity or 0, 0, 10)
    options.number("dominance_threshold", dominance_threshold, 0, 1)
    data = usable(data)
    model = choose_model(data, model)
    thorough = _search(data, search, relevance, candidates, max_parents, restarts)
    table = tabulate(data, model, threshold)
    knowledge = Knowledge.of(data, table.levels, SPARSITY if sparsity is None else sparsity)
    tables = missing.completed(table, knowledge, runner, seed)
    study = Study(tables, _linear(data, tables), Prior(), knowledge, thorough, seed)

    [best] = runner.map("Best graph", best_graph, study, ["best"])
    graph, table = best["graph"].astype(int), tables[-1]
    replicates: Iterable[Arrays] = [best]
    if bootstrap:
        plain = replace(study, search=replace(thorough, rounds=3, kicks=min(thorough.kicks, 40)))
        study = calibrated(plain, runner, learn_edges=sparsity is None)
        source = (graph, fitted.fit_locals(table, graph)) if resampling == "parametric" else None
        replicates = runner.map("Bootstrap", replicate, Bootstrap(plain, study, source), range(bootstrap))
    average, confidence, draws = Average(data), Confidence(knowledge), list[Arrays]()
    for found in replicates:
        average.add(found)
        confidence.add(found["plain"].astype(int), found["directed"])
        if len(draws) < MOST_DRAWS:
            draws.append(predict.draw(found["graph"].astype(int), found["graph_slopes"]))

    features = Features.of(table)
    edges, genes = average.tables(study, fit=1 - features.share_in(features.given(graph, table)))
    del average
    effective = study.prior.weight * len(data.values)
    return Result(
        data,
        edges,
        genes,
        tables={
            **confidence.tables(data.index, dominance_threshold),
            "best_graph": class_table(data.index, graph, best["directed"]),
        },
        draws={**predict.stacked(draws, data), "best": best["graph"]},
        diagnostics={
            "model": model,
            "best_score": float(best["scores"][-1]),
            "score_by_round": best["scores"].tolist(),
            "effective_samples": round(float(effective), 1),
            "missing_values": int(np.isnan(data.values).sum()),
        },
        warnings=_warnings(data, table, bootstrap, effective, (edges["link_q_value"] <= 0.1).any()),
    )


def _search(
    data: Dataset, search: str, relevance: str, candidates: int | None, max_parents: int, restarts: int | None
) -> Search:
    options.choice("search", search, SEARCHES)
    options.choice("relevance", relevance, RELEVANCES)
    if candidates is None:
        candidates = 16 if search != "exact" else 12 if len(data.regulators) <= 16 else 2
    if restarts is None:
        restarts = int(np.clip(3 * len(data.regulators), 150, 400))
    options.whole("candidates", candidates, 1, MOST_CANDIDATES)
    options.whole("max_parents", max_parents, 1, MOST_CANDIDATES)
    options.whole("restarts", restarts, 0, 1_000_000)
    return Search(search, relevance, int(candidates), int(max_parents), kicks=int(restarts))


def _linear(data: Dataset, tables: tuple[Table, ...]) -> tuple[Table, ...]:
    values = standardised(activities(data))
    gaps, twin = np.isnan(values), partial(Table, levels=0 * tables[0].levels, free=tables[0].free)
    return tuple(
        twin(np.where(gaps, standardised(t.values), values) if gaps.any() else values) for t in tables
    )


def _warnings(data: Dataset, table: Table, bootstrap: int, effective: float, found: bool) -> tuple[str, ...]:
    samples = len(data.values)
    flat = int((np.ptp(table.values, axis=1) == 0).sum())
    said = {
        "Without the bootstrap, probabilities assume the best graph, and overstate what is known.": (
            not bootstrap
        ),
        f"The {samples} samples count as {effective:.0f} independent ones: genes vary together in ways that "
        "no network of them explains. Probabilities allow for that, but a sure link may still be two genes "
        "with a common regulator.": effective < 0.75 * samples,
        f"{flat} genes never cross the threshold, so the multinomial model sees nothing in them. Lower the "
        "threshold, or use model gaussian.": flat > len(data.genes) / 10,
        f"No link reaches a q-value of 0.1: these {samples} samples say little about the network.": not found,
    }
    return tuple(text for text, applies in said.items() if applies)
