"""The engine as users meet it, on simulated circuits."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genewire
from genewire.kinetic import constants
from genewire.scoring import aupr
from genewire.selection.gibbs import Effort
from genewire.simulation import random_circuit

CIRCUIT = random_circuit(10, seed=2)
TABLE = CIRCUIT.experiment(series=6, knockouts=CIRCUIT.genes[:3])
GENES = list(CIRCUIT.genes)
PAIR = ["regulator", "target"]


def edges_of(table, **options):
    return genewire.infer(table, **options).edges.set_index(PAIR).sort_index()


def judged(edges, circuit=CIRCUIT):
    truth = circuit.edges.set_index(PAIR)["sign"].reindex(edges.index)
    return edges.assign(true=truth.notna(), true_sign=truth)


def precision(edges, circuit=CIRCUIT):
    edges = judged(edges, circuit)
    return aupr(edges["probability"].to_numpy(), edges["true"].to_numpy())


@pytest.fixture(scope="module")
def plain():
    return edges_of(TABLE)


def test_order_and_workers_change_nothing(plain):
    shuffled = TABLE.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    pd.testing.assert_frame_equal(edges_of(shuffled, jobs=1), plain)
    pd.testing.assert_frame_equal(edges_of(TABLE, jobs=3), plain)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (TABLE, {"seed": 1}),
        (TABLE.assign(time=TABLE["time"] * 60 + 7), {}),
        (TABLE.assign(**{gene: TABLE[gene] * 3.0**n for n, gene in enumerate(GENES)}), {"scale": "linear"}),
        (TABLE.assign(**np.log2(TABLE[GENES])), {"scale": "log2"}),
    ],
    ids=["seed", "unit of time", "units of genes", "logarithms"],
)
def test_seed_and_units_change_it_within_monte_carlo_error(plain, table, options):
    other = edges_of(table, **options)
    error = np.hypot(other["mc_error"], plain["mc_error"])
    assert ((other["probability"] - plain["probability"]).abs() < 5 * error + 0.02).all()


@pytest.mark.parametrize(("series", "length", "noise"), [(1, 3, 0.1), (3, 2, 0.3), (2, 4, 0.02)])
def test_unrelated_smooth_series_have_no_edges(series, length, noise):
    random, times = np.random.default_rng(series), np.arange(21)
    factor = np.linalg.cholesky(np.exp(-0.5 * ((times[:, None] - times) / length) ** 2) + 1e-8 * np.eye(21))
    values = (factor @ random.normal(size=(series, 21, 40))).reshape(-1, 40)
    table = pd.DataFrame(10 + values + random.normal(0, noise, values.shape)).add_prefix("g")
    table = table.assign(series=np.repeat(range(series), 21), time=np.tile(times, series))
    assert (edges_of(table)["q_value"] <= 0.1).sum() == 0


def test_one_curve_repeated_in_many_series_is_no_more_evidence():
    random = np.random.default_rng(0)
    values = np.tile(random.normal(size=(9, 20)), (6, 1)) + random.normal(8, 0.1, (54, 20))
    table = (
        pd.DataFrame(values).add_prefix("g").assign(series=np.repeat(range(6), 9), time=np.tile(range(9), 6))
    )
    assert (edges_of(table, scale="log2")["q_value"] <= 0.1).sum() == 0


def test_replicates_of_a_steady_state_are_one_row():
    steady = TABLE[TABLE["time"].isna()]
    again = steady.assign(**steady[GENES] * 1.01)
    tables = (TABLE, pd.concat([TABLE, again]), pd.concat([TABLE, again.assign(knockout="")]))
    once, replicated, unnamed = (genewire.infer(table).result.diagnostics["rows"] for table in tables)
    assert (replicated, unnamed) == (once, once + len(steady))


def test_an_input_stays_linear_in_a_table_of_logarithms():
    table = TABLE.assign(**np.log2(TABLE[GENES[1:]]))
    linear, logged = (edges_of(t, inputs=GENES[:1], scale=s) for t, s in ((TABLE, "linear"), (table, "log2")))
    assert logged.loc[GENES[0], "effect"].to_numpy() == pytest.approx(
        linear.loc[GENES[0], "effect"], abs=0.15
    )


def test_a_tiny_design_gives_no_edges_and_says_why():
    network = genewire.infer(random_circuit(30).experiment(series=1, times=[0, 1, 3, 6], replicates=3))
    assert network.edges["probability"].max() < 0.5
    assert any("says little" in warning for warning in network.result.warnings)


def test_gaps_and_lost_replicates_cost_little():
    table = CIRCUIT.experiment(series=6, times=[0, 0.5, 1, 2, 3, 4, 6, 7, 8, 10, 12, 15], replicates=2)
    gappy = table.assign(**table[GENES].mask(np.random.default_rng(0).random(table[GENES].shape) < 0.15))
    assert precision(edges_of(gappy.iloc[5:])) > precision(edges_of(table)) - 0.15 > 0.4


def test_a_knocked_out_gene_is_off_whatever_it_reads(plain):
    misread = TABLE.copy()
    for gene in GENES[:3]:
        misread.loc[misread["knockout"] == gene, gene] = TABLE[gene].median()
    assert (edges_of(misread)["probability"] - plain["probability"]).abs().max() < 0.1


@pytest.mark.parametrize("column", ["knockout", "knockdown", "overexpression", "intervention"])
def test_a_perturbed_gene_does_not_learn_from_those_samples(column):
    """B follows A only where B was set from outside."""
    random = np.random.default_rng(0)
    a = np.exp(random.normal(0, 0.5, 80))
    b = np.append(np.roll(a, 1)[:40] * random.lognormal(0, 0.05, 40), random.lognormal(0, 0.05, 40))
    table = pd.DataFrame(
        {"series": np.repeat(["set", "free"], 40), "time": np.tile(range(40), 2), "A": a, "B": b}
    )
    marked = table.assign(**{column: np.where(table["series"] == "set", "B", "")})
    blank = marked.assign(B=marked["B"].mask(table["series"] == "set"))
    found, without, unmarked = (
        edges_of(one, inputs=["A"])["probability"].item() for one in (marked, blank, table)
    )
    assert found == pytest.approx(without, abs=0.03)
    assert unmarked > 0.9 > found + 0.3


def test_regulators_and_inputs_bound_the_edges():
    edges = edges_of(TABLE, regulators=GENES[:3], inputs=[GENES[4]]).reset_index()
    assert set(edges["regulator"]) == {*GENES[:3], GENES[4]}
    assert set(edges["target"]) == set(GENES) - {GENES[4]}


def test_prior_knowledge_requires_forbids_weighs_and_signs(plain):
    ranked = plain.sort_values("probability")
    best, worst = ranked.index[-1], ranked.index[0]
    doubtful = ranked[ranked["probability"].between(0.1, 0.6) & (ranked["sign_probability"] > 0.85)]
    weighted, contradicted = doubtful.index[-2:]
    other_sign = -1 if plain.loc[contradicted, "sign"] == "+" else 1
    rows = [(*best, -np.inf, 0), (*worst, np.inf, 0), (*weighted, 3.0, 0), (*contradicted, 0.0, other_sign)]
    data = replace(genewire.read(TABLE), prior=pd.DataFrame(rows, columns=[*PAIR, "log_odds", "sign"]))
    result = genewire.infer(data).result
    edges = result.edges.table.set_index(PAIR)["probability"]
    assert best not in edges.index
    assert edges[worst] == 1
    assert edges[weighted] > plain.loc[weighted, "probability"] + 0.1
    assert edges[contradicted] < 0.7 * plain.loc[contradicted, "probability"]

    def share_of_draws(regulator, target):
        terms = np.flatnonzero(result.draws["term_regulator"] == GENES.index(regulator))
        return np.isin(result.draws["term"][GENES.index(target)], terms).any(axis=1).mean()

    assert (share_of_draws(*best), share_of_draws(*worst)) == (0, 1)


def test_decay_rate_and_fit_recover_a_known_response():
    random, times = np.random.default_rng(0), np.arange(0, 400, 10)
    light = np.repeat(random.uniform(0.2, 1, 10), 4)
    gene = np.full(len(times), 5.0)
    for step in range(1, len(times)):
        goal = 4 + 2 * light[step - 1]
        gene[step] = goal + (gene[step - 1] - goal) * np.exp(-0.06 * 10)
    table = pd.DataFrame({"time": times, "light": light, "gene": gene + random.normal(0, 0.02, len(times))})
    network = genewire.infer(table, inputs=["light"])
    found = network.genes.set_index("gene").loc["gene"]
    assert found["decay_rate"] == pytest.approx(0.06, rel=0.25)
    assert found["fit"] > 0.9
    rise = 2 * np.ptp(np.quantile(light, [0.1, 0.9])) / gene.std()
    assert network.edges["effect"].item() == pytest.approx(rise, rel=0.25)


def test_mc_error_is_the_spread_over_seeds():
    table = random_circuit(45, seed=1).experiment(series=4, times=11)
    runs = [edges_of(table, seed=seed) for seed in range(5)]
    spread = np.var([run["probability"] for run in runs], axis=0, ddof=1).sum()
    stated = np.mean([run["mc_error"] ** 2 for run in runs], axis=0).sum()
    assert 1 / 1.5 < np.sqrt(stated / spread) < 1.5


def test_chains_that_disagree_are_reported(monkeypatch):
    assert genewire.infer(TABLE).result.diagnostics["chains_agree"]
    monkeypatch.setattr(constants, "FINAL", {np.inf: Effort(chains=4, burn=0, records=2, sweeps=2)})
    result = genewire.infer(TABLE).result
    assert not result.diagnostics["chains_agree"]
    assert any("did not agree" in warning for warning in result.warnings)


def test_shortlists_keep_the_probabilities(monkeypatch):
    table = random_circuit(70, seed=5).experiment(series=6, times=11, stimulated=0.15)
    usual = edges_of(table)["probability"]
    monkeypatch.setattr(constants, "SHORTLIST", {np.inf: 70})
    short = edges_of(table)["probability"]
    monkeypatch.setattr(constants, "FINAL_SHORTLIST", {np.inf: 70})
    full = edges_of(table)["probability"]
    assert not short.equals(full)
    assert short.sum() == pytest.approx(full.sum(), rel=0.05)
    assert np.corrcoef([usual, short, full]).min() > 0.95


@pytest.mark.parametrize(
    ("table", "cause"),
    [(TABLE.assign(time=np.nan), "no sample has a time"), (TABLE[TABLE["time"] == 0], "single time point")],
)
def test_data_without_a_course_is_refused(table, cause):
    with pytest.raises(genewire.InputError, match=cause):
        genewire.infer(table, method="kinetic")


@pytest.mark.parametrize("seed", range(8))
def test_any_small_design_gives_finite_results(seed):
    random = np.random.default_rng(seed)
    samples = random.integers(4, 14)
    values = random.normal(0, 3, (samples, 4)) * (random.random((samples, 4)) < 0.8)
    values[2:][random.random((samples - 2, 4)) < 0.3] = np.nan
    times = np.append([0, 1], random.choice([0, 0.001, 1, 2, 500, np.nan], samples - 2))
    series = np.append(["a", "a"], random.choice(["a", "b", "c"], samples - 2))
    layout = pd.DataFrame({"series": series, "time": times})
    data = genewire.Dataset.build(pd.DataFrame(values), layout, scale=["linear", "log2"][seed % 2])
    result = genewire.infer(data).result
    assert np.isfinite(result.edges.table.select_dtypes(float)).all(axis=None)
    assert np.isfinite(result.draws["weight"]).all()
