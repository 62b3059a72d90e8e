import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from genewire import InputError, infer
from genewire.bayesnet import batches, score_graph
from genewire.bayesnet import families as fam
from genewire.bayesnet.priors import Hyperparameters
from genewire.bayesnet.replicates import Seats
from genewire.bayesnet.table import Table, tabulate
from genewire.dataset import Dataset, Perturbation

COLLIDER = {("A", "C"): 0.8, ("B", "C"): -0.8, ("C", "D"): 0.9}


def by_pair(table):
    return table.set_index(list(table.columns[:2]))


def test_a_collider_is_found_with_signs_and_features(run, linear_data):
    result = run(linear_data(COLLIDER, others="XY"))
    edges, tables = by_pair(result.edges.table), result.tables
    assert set(edges.index[edges["probability"] > 0.8]) == set(COLLIDER)
    assert edges.loc[list(COLLIDER), "sign"].tolist() == ["+", "-", "+"]
    assert edges.loc[("A", "C"), "effect"] == pytest.approx(0.8 * 2.563 / np.sqrt(2.28), rel=0.2)
    assert tables["best_graph"].to_numpy().tolist() == [[*edge, True] for edge in COLLIDER]
    markov, order = (by_pair(tables[name])["confidence"] for name in ("markov", "order"))
    assert set(markov.index[markov > 0.8]) == {*COLLIDER, ("A", "B")}
    assert set(order.index[order > 0.8]) == {*COLLIDER, ("A", "D"), ("B", "D")}
    assert by_pair(tables["dominance"].assign(x=0)[["gene", "x", "score"]]).loc[
        ("A", 0), "score"
    ] == pytest.approx((order["A"][order["A"] > 0.5] ** 2).sum())


def test_an_undecided_direction_shares_a_sure_link(run, linear_data):
    result = run(linear_data({("A", "B"): 1.0}), bootstrap=40)
    assert result.edges.table["probability"].tolist() == pytest.approx([0.5, 0.5], abs=0.01)
    assert result.edges.table["link_q_value"].max() < 0.01
    assert result.tables["best_graph"].to_numpy().tolist() == [["A", "B", False]]
    assert result.tables["order"].empty
    assert 0.2 < result.draws["regulator"].mean() < 0.8


def test_interventions_decide_a_direction(run, linear_data):
    table, held = linear_data({("B", "A"): 1.0}), np.zeros((300, 2), np.int8)
    table.loc[:99, "A"], held[:100, 0] = np.random.default_rng(1).normal(size=100), Perturbation.INTERVENTION
    result = run(table, fields={"perturbed": held})
    assert result.tables["best_graph"].to_numpy().tolist() == [["B", "A", True]]
    assert by_pair(result.edges.table).loc[("B", "A"), "probability"] > 0.95


def test_chances_in_an_empty_seat_are_the_posterior_over_single_parents(linear_data):
    frame = linear_data({("A", "C"): 0.3, ("B", "C"): 0.3}, 40)
    table = Table((frame - frame.mean()).to_numpy().T.copy(), np.zeros(3, int), np.ones((3, 40), bool))
    families = fam.build(table, np.array([[-1, -1], [-1, -1], [0, 1]]), Hyperparameters())
    chance = Seats.of(families, np.zeros(3, int), np.array([0, 0, 3])).chance
    scores = [score_graph(frame, edges)["C"] for edges in ([("A", "C")], [("B", "C")], [])]
    np.testing.assert_allclose(chance[2], softmax(scores)[:2])


@pytest.mark.parametrize("model", ["gaussian", "multinomial"])
def test_unrelated_heavy_tailed_genes_give_no_links(run, model):
    result = run(pd.DataFrame(np.random.default_rng(0).standard_t(3, (60, 120))), model=model, bootstrap=30)
    assert result.edges.table["link_q_value"].min() > 0.1
    assert "say little" in result.warnings[-1]


def test_repeated_samples_are_not_counted_as_new_ones(run):
    rng = np.random.default_rng(0)
    repeated = np.repeat(rng.normal(size=(20, 150)), 5, axis=0) + 0.1 * rng.normal(size=(100, 150))
    result = run(pd.DataFrame(repeated), bootstrap=20)
    assert result.diagnostics["effective_samples"] < 35
    assert result.edges.table["link_q_value"].min() > 0.1


@pytest.mark.parametrize(
    "options", [{}, {"search": "greedy"}, {"search": "exact"}, {"resampling": "parametric"}]
)
def test_constraints_hold_in_every_replicate_and_output(run, linear_data, options):
    table = linear_data({**COLLIDER, ("D", "E"): 1.0}, others="X")
    prior = [("X", "A", np.inf), ("B", "C", -np.inf), ("C", "B", -np.inf)]
    fields = {"is_regulator": table.columns != "D", "is_input": table.columns == "E"}
    result = run(table, prior, fields=fields, bootstrap=6, **options)
    genes, draws = result.data.index, result.draws
    drawn = pd.DataFrame({end: genes[draws[end]] for end in ("regulator", "target")})
    for listed in (drawn, result.edges.table, result.tables["best_graph"]):
        assert "D" not in set(listed["regulator"]) and "E" not in set(listed["target"])
        assert not {("B", "C"), ("C", "B")} & set(by_pair(listed).index)
    assert "D" not in set(result.tables["order"]["ancestor"])
    assert drawn.value_counts()["X", "A"] == 6
    assert by_pair(result.edges.table).loc[[("X", "A"), ("A", "X")], "probability"].tolist() == pytest.approx(
        [1, 0], abs=1e-9
    )
    assert by_pair(result.tables["order"]).loc[("X", "A"), "confidence"] == 1
    assert by_pair(result.tables["best_graph"]).loc[("X", "A"), "directed"]


@pytest.mark.parametrize("method", ["bayesnet", "ic"])
def test_a_forbidden_pair_makes_no_false_collider(run, linear_data, method):
    prior = [("X", "Z", -np.inf), ("Z", "X", -np.inf)]
    best = run(linear_data({("X", "Y"): 1, ("Y", "Z"): 1}), prior, method=method).tables["best_graph"]
    assert best.iloc[:, :3].to_numpy().tolist() == [["X", "Y", False], ["Y", "Z", False]]


@pytest.mark.parametrize("method", ["bayesnet", "ic"])
def test_a_regulator_list_or_a_weight_directs_an_edge(run, linear_data, method):
    table = linear_data({("A", "B"): 1.0})
    for known in ({"fields": {"is_regulator": np.array([False, True])}}, {"prior": [("B", "A", 1.0)]}):
        result = run(table, method=method, **known)
        assert result.tables["best_graph"].iloc[:, :3].to_numpy().tolist() == [["B", "A", True]]
        assert result.edges.table.iloc[0, :2].tolist() == ["B", "A"]


@pytest.mark.parametrize("method", ["bayesnet", "ic"])
@pytest.mark.parametrize("model", ["gaussian", "multinomial"])
@pytest.mark.parametrize("samples", [3, 5, 40])
def test_wide_collinear_and_constant_data_give_finite_results(run, method, model, samples):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(samples, 20))).add_prefix("G")
    table = table.assign(
        twin=table["G0"], total=table["G1"] + table["G2"], flat=1.0, spike=np.eye(samples)[0]
    )
    table.iloc[0, 5] = np.nan
    result = run(table, method=method, model=model)
    assert np.isfinite(result.edges.table.select_dtypes("number")).all(axis=None)
    assert result.genes.set_index("gene").loc["flat", "left_out"] == "constant"
    assert samples < 40 or set(result.edges.table.iloc[:, :2].head(8).to_numpy().ravel()) >= {"G0", "twin"}


def test_gaps_in_a_mediator_do_not_link_its_neighbours(run, linear_data):
    table = linear_data({("X", "Y"): 1, ("Y", "Z"): 1}, 1000)
    table.loc[:149, "Y"] = np.nan
    assert by_pair(run(table).edges.table).loc[("X", "Z"), "link_probability"] < 0.3
    assert by_pair(run(table.fillna(0)).edges.table).loc[("X", "Z"), "link_probability"] > 0.9


def test_a_discrete_covariate_is_a_parent_and_never_a_child(run, linear_data):
    table = linear_data({("A", "B"): 1.0})
    table["tissue"] = np.arange(300) % 3
    table["C"] = np.random.default_rng(1).normal(size=300) + 2 * (table["tissue"] == 1)
    result = run(table, fields={"levels": {"tissue": ("leaf", "root", "stem")}})
    edges = by_pair(result.edges.table)
    assert result.diagnostics["model"] == "hybrid"
    assert edges.loc[("tissue", "C"), "probability"] > 0.95 and edges.loc[("tissue", "C"), "sign"] == ""
    assert edges.loc[("C", "tissue"), "probability"] == 0


def test_cutting_into_under_normal_and_over():
    def cut(values, scale):
        data = Dataset.build(pd.DataFrame({"G": values}), scale=scale)
        return tabulate(data, "multinomial", 0.5).values[0, np.argsort(data.values[:, 0])].tolist()

    assert cut([-2, -0.5, 0.6, 0.7, 0.8], "log2") == [0, 1, 2, 2, 2]
    assert cut([5, 7.6, 8, 8.4, 9], "log2") == cut([10, 90, 100, 110, 200], "linear") == [0, 1, 1, 1, 2]


def test_results_ignore_workers_order_and_units(linear_data):
    table = linear_data(COLLIDER, 50, others="XY")
    one, other = (
        infer(Dataset.build(frame), jobs=jobs, seed=3, bootstrap=8)
        for frame, jobs in ((table, 1), (table.iloc[::-1, ::-1], 2))
    )
    pd.testing.assert_frame_equal(one.edges, other.edges)
    best, scaled = (
        infer(Dataset.build(t), seed=3, bootstrap=0).result for t in (table, table * [1e6, 1, 1, 1e-6, 1, 1])
    )
    assert best.diagnostics["best_score"] == pytest.approx(scaled.diagnostics["best_score"])


def test_results_ignore_how_replicates_share_units(run, linear_data, monkeypatch):
    together = run(linear_data(COLLIDER, 50, others="XY"))
    monkeypatch.setattr(batches, "UNIT_SECONDS", 0)
    apart = run(linear_data(COLLIDER, 50, others="XY"))
    pd.testing.assert_frame_equal(together.edges.table, apart.edges.table, check_exact=True)
    pd.testing.assert_frame_equal(together.tables["order"], apart.tables["order"], check_exact=True)


@pytest.mark.parametrize(
    "wrong",
    [
        {"model": "linear"},
        {"search": "best"},
        {"relevance": 1},
        {"resampling": "jackknife"},
        {"bootstrap": -1},
        {"candidates": 61},
        {"threshold": np.nan},
        {"sparsity": -1},
        {"max_parents": 0},
        {"restarts": 1.5},
        {"prior": [("A", "B", np.inf), ("B", "A", np.inf)]},
    ],
)
def test_wrong_options_are_refused(run, linear_data, wrong):
    with pytest.raises(
        InputError, match="cycle" if "prior" in wrong else next(iter(wrong)).replace("_", "-")
    ):
        run(linear_data(COLLIDER, 10), **wrong)
