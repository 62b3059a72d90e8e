from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genewire import InputError
from genewire.bayesnet import exact, graphs, score_graph
from genewire.bayesnet import families as fam
from genewire.bayesnet.priors import Hyperparameters, Knowledge
from genewire.bayesnet.relevance import Features, most_relevant
from genewire.bayesnet.search import SEARCHES, Search, learn
from genewire.bayesnet.table import tabulate
from genewire.dataset import Dataset


def problem(seed, genes, model="gaussian", samples=60):
    rng = np.random.default_rng(seed)
    mixing = np.eye(genes) + rng.normal(size=(genes, genes)) * (rng.random((genes, genes)) < 2 / genes)
    data = Dataset.build(pd.DataFrame(rng.normal(size=(samples, genes)) @ mixing), scale="log2")
    table = tabulate(data, model, 0.5)
    return table, Knowledge.of(data, table.levels, 0), rng


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(["gaussian", "multinomial"]))
def test_both_exact_solvers_equal_brute_force(seed, model):
    table, knowledge, rng = problem(seed, 6, model)
    candidates = np.array([rng.permutation(np.delete(np.arange(6), gene))[:2] for gene in range(6)])
    families = fam.build(table, candidates, Hyperparameters(), knowledge, slots=64)
    choices = np.array(list(product(range(4), repeat=6)))
    totals = (
        fam.scores(families, choices.ravel(), np.tile(np.arange(6), len(choices))).reshape(-1, 6).sum(axis=1)
    )
    acyclic = (
        i for i in np.argsort(-totals) if not len(graphs.on_cycles(fam.graph_of(families, choices[i])))
    )
    best = totals[next(acyclic)]
    for largest in (16, 1):  # over subsets, then on the cluster tree
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(exact, "LARGEST_BY_SUBSETS", largest)
            masks = exact.exactly(families, knowledge.required, 0, rng)
        assert not len(graphs.on_cycles(fam.graph_of(families, masks)))
        assert fam.scores(families, masks).sum() == pytest.approx(best, abs=1e-8)


def test_the_cluster_tree_of_a_long_ring_agrees_with_subsets(monkeypatch):
    table, knowledge, rng = problem(0, 14)
    families = fam.build(
        table, (np.arange(14)[:, None] + [-1, 1, 2]) % 14, Hyperparameters(), knowledge, slots=64
    )
    by_subsets = fam.scores(families, exact.exactly(families, knowledge.required, 0, rng)).sum()
    monkeypatch.setattr(exact, "LARGEST_BY_SUBSETS", 1)
    assert fam.scores(families, exact.exactly(families, knowledge.required, 0, rng)).sum() == pytest.approx(
        by_subsets
    )


def test_exact_search_refuses_what_it_cannot_finish():
    table, knowledge, rng = problem(0, 40)
    with pytest.raises(InputError, match="fewer candidates"):
        learn(table, Hyperparameters(), knowledge, Search("exact", candidates=10), rng)


@pytest.mark.parametrize("maximiser", ["order", "greedy"])
def test_heuristics_come_close_to_the_exact_optimum(maximiser):
    gaps = []
    for seed in range(8):
        table, knowledge, rng = problem(seed, 8)
        best, found = (
            learn(table, Hyperparameters(), knowledge, Search(m, kicks=200), rng)
            for m in ("exact", maximiser)
        )
        gaps.append(best.scores[-1] - found.scores[-1])
    assert min(gaps) > -1e-8
    assert np.median(gaps) < 1e-6


@pytest.mark.parametrize("relevance", ["shielding", "discrepancy", "information"])
@pytest.mark.parametrize("maximiser", SEARCHES)
@pytest.mark.parametrize("model", ["gaussian", "multinomial"])
def test_the_score_never_falls_and_is_that_of_the_graph(model, maximiser, relevance):
    table, knowledge, rng = problem(1, 14, model)
    found = learn(
        table, Hyperparameters(), knowledge, Search(maximiser, relevance, candidates=4, kicks=20), rng
    )
    frame = pd.DataFrame(table.values.T)
    frame = frame.astype(pd.CategoricalDtype([0, 1, 2])) if model == "multinomial" else frame
    assert np.diff(found.scores).min(initial=0) > -1e-6
    assert found.scores[-1] == pytest.approx(
        score_graph(frame, zip(*graphs.edges(found.graph), strict=True)).sum()
    )


@pytest.mark.parametrize(
    ("relevance", "finds"), [("shielding", True), ("discrepancy", True), ("information", False)]
)
def test_later_rounds_find_a_parent_that_relatives_crowd_out(run, linear_data, relevance, finds):
    slopes = {("A", "Y"): 2.0, ("W", "Y"): 0.6, **{("A", f"S{i}"): 2.0 for i in range(8)}}
    slopes |= {("W", f"T{i}"): 0.5 for i in range(8)}
    found = run(linear_data(slopes, 2000), bootstrap=0, candidates=4, relevance=relevance).tables[
        "best_graph"
    ]
    assert ({"W", "Y"} in list(map(set, found[["regulator", "target"]].to_numpy()))) == finds


@pytest.mark.parametrize("samples", [1e-3, 60, 1e7])  # below, within and above the range of the bisection
def test_the_most_relevant_regulators_are_those_of_a_full_sort(samples):
    table, knowledge, rng = problem(2, 90)
    knowledge, features = replace(knowledge, base=rng.normal(size=90)), Features.of(table)
    graph, genes = graphs.from_edges(np.arange(40), np.arange(1, 41), 90), np.arange(0, 90, 3)
    ours = most_relevant(features.only(genes), features, knowledge, 8, samples, graph, genes)
    merit = samples / 2 * np.corrcoef(table.values) ** 2 + knowledge.base + knowledge.shift
    merit[:41, :41][np.triu_indices(41)] = -np.inf
    np.testing.assert_array_equal(ours, np.argsort(-merit[genes])[:, :8])


def test_residuals_are_the_same_beside_a_discrete_gene():
    table, _, rng = problem(3, 12)
    table = replace(table, free=rng.random(table.free.shape) > 0.1)
    table.values[-1] = table.values[-1] > 0
    graph = np.where(np.tri(12, 11, -1, bool) & (rng.random((12, 11)) < 0.4), np.arange(11), -1)
    one, other = (
        Features.of(table).given(graph, replace(table, levels=np.r_[[0] * 11, levels]), np.arange(11))
        for levels in (0, 2)
    )
    np.testing.assert_allclose(one.vectors, other.vectors, atol=1e-5)
