import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln
from scipy.stats import multivariate_t

from genewire.bayesnet import families as fam
from genewire.bayesnet import pdag, score_graph
from genewire.bayesnet.priors import Hyperparameters
from genewire.bayesnet.table import Table
from genewire.dataset import Dataset, Perturbation

BGE = {
    "bge_default": {},
    "bge_mu1_w48_numean": {},
    "bge_mu1_w48_nu0": {"prior_mean": 0},
    "bge_mu5_w56_nu0": {"prior_mean": 0, "mean_weight": 5, "freedom": 10},
}


def text(path):
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def oracle_data(folder, name, score):
    table = text(folder / f"{name}.tsv")
    if name == "ecoli100":
        return table.astype(float)
    if name == "alarm200":
        levels = text(folder / "alarm200_levels.tsv").to_numpy()
        return table.astype({node: pd.CategoricalDtype(named.split(",")) for node, named in levels})
    held = table.pop("INT").astype(int).to_numpy()[:, None] == np.arange(1, 12)
    return Dataset.build(
        table.astype(int) - 1,
        perturbed=held * score.startswith("mbde") * Perturbation.INTERVENTION,
        levels=dict.fromkeys(table, ("1", "2", "3")),
    )


def test_every_bde_mbde_and_bge_value_of_bnlearn(shared):
    folder, checked = shared / "oracle", 0
    for (name, dag, score), rows in text(folder / "node_scores.tsv").groupby(["data", "dag", "score"]):
        if score.startswith(("bde", "mbde", "bge")):
            prior = BGE[score] if score in BGE else {"imaginary": float(score.split("iss")[1])}
            ours = score_graph(
                oracle_data(folder, name, score), text(folder / f"{name}_dag_{dag}.tsv"), **prior
            )
            np.testing.assert_allclose(ours[rows["node"]], rows["value"].astype(float), rtol=0, atol=1e-8)
            checked += len(rows)
    assert checked == 3 * (2 * 37 + 4 * 46 + 4 * 11)


@pytest.mark.parametrize("name", ["alarm", "ecoli70", "sachs"])
def test_equivalence_classes_of_bnlearn(shared, name):
    def marks(rows):
        return {(a, b) if directed else frozenset((a, b)) for a, b, directed in rows}

    dag = {"alarm": "alarm200", "ecoli70": "ecoli100", "sachs": "sachs_int"}[name]
    theirs = text(shared / f"oracle/{name}_true_cpdag.tsv")
    ours = pdag(text(shared / f"oracle/{dag}_dag_true.tsv"))
    assert marks(ours.to_numpy()) == marks(theirs.assign(type=theirs["type"] == "directed").to_numpy())


def mixed_table(samples=70):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(samples, 3)) @ rng.normal(size=(3, 3)) + 1, columns=["X", "Y", "Z"])
    return table.assign(D=rng.choice(["a", "b", "c"], samples), E=rng.choice(["u", "v"], samples))


def sequential_evidence(points, mean_weight=1.0, freedom=2.0):
    """The normal-Wishart evidence as a product of Student's t predictions, one point at a time."""
    size, total = points.shape[1], 0.0
    mean, scatter = np.zeros(size), np.eye(size) * mean_weight * (freedom - 1) / (mean_weight + 1)
    for seen, point in enumerate(points):
        weight, degrees = mean_weight + seen, freedom + seen + 1
        total += multivariate_t(mean, scatter * (weight + 1) / (weight * degrees), degrees).logpdf(point)
        scatter = scatter + weight / (weight + 1) * np.outer(point - mean, point - mean)
        mean = mean + (point - mean) / (weight + 1)
    return total


def test_conditional_gaussian_equals_sequential_prediction():
    table = mixed_table()

    def expected(splits):
        groups = [rows for _, rows in table.groupby(splits)]
        joint, parents = (
            sum(sequential_evidence(g[list(c)].to_numpy()) for g in groups) for c in ("XYZ", "XY")
        )
        return joint - parents

    ours = score_graph(table, [(parent, "Z") for parent in "DEXY"], prior_mean=0)["Z"]
    assert ours == pytest.approx(expected(["D", "E"]), abs=1e-8)
    assert ours != pytest.approx(expected(["D"]), abs=0.1)


@pytest.mark.parametrize("kind", ["gaussian", "multinomial", "hybrid"])
def test_equivalent_graphs_score_the_same(kind):
    table = mixed_table()
    if kind == "multinomial":
        table[["X", "Y", "Z"]] = table[["X", "Y", "Z"]] > 1
    shared = [("D", gene) for gene in "XYZ"] if kind == "hybrid" else []
    chain, back, fork, collider = (
        score_graph(table, [*shared, *map(tuple, edges.split())]).sum()
        for edges in ("XY YZ DE", "ZY YX ED", "YX YZ DE", "XY ZY DE")
    )
    assert chain == pytest.approx(back, abs=1e-9) == fork
    assert abs(chain - collider) > 0.01


def test_a_sample_leaves_only_the_family_that_was_set():
    table, edges = mixed_table()[["X", "Y", "Z"]], [("X", "Y"), ("Y", "Z")]
    held = np.zeros(table.shape, np.int8)
    held[:20, 1] = Perturbation.INTERVENTION
    ours = score_graph(Dataset.build(table, perturbed=held), edges, prior_mean=0)
    assert ours["Y"] == pytest.approx(score_graph(table[20:], edges, prior_mean=0)["Y"])
    assert ours["Z"] == pytest.approx(score_graph(table, edges, prior_mean=0)["Z"])


def scattered(genes):
    """Dependent genes, each set from outside in some samples, and up to nine candidates for each."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(genes, 10)) @ rng.normal(size=(10, 200)) + rng.normal(size=(genes, 200))
    table = Table(values, np.zeros(genes, int), rng.random(values.shape) > 0.1)
    candidates = np.array([rng.permutation(np.delete(np.arange(genes), gene))[:9] for gene in range(genes)])
    return table, np.where(rng.random(candidates.shape) < 0.1, -1, candidates), rng


@pytest.mark.parametrize("genes", [10, 200])  # with the sources' Gram matrix, and without
def test_parents_are_toggled_alike_from_one_factorisation(genes):
    table, candidates, rng = scattered(genes)
    families = fam.build(table, candidates, Hyperparameters(), most_parents=7, slots=64)
    owners, bits = np.arange(10).repeat(3), fam.pack(candidates >= 0)
    masks = rng.integers(512, size=30) & bits[owners]
    for gene, mask, found in zip(
        owners, masks, fam.toggled(families, owners, masks, bits[owners]), strict=True
    ):
        for slot in [*np.flatnonzero(candidates[gene] >= 0), 9]:
            parents = candidates[gene, fam.unpack(np.array([mask ^ 1 << slot]), 9)[0]]
            points = table.values[[*parents, gene]][:, table.free[gene]].T
            expected = closed_evidence(points) - closed_evidence(points[:, :-1])
            assert found[slot] == pytest.approx(expected if len(parents) <= 7 else -np.inf, abs=1e-8)


def closed_evidence(points, ridge=0.5):
    """`sequential_evidence` in closed form."""
    (count, size), total = points.shape, points.sum(axis=0)
    scatter = ridge * np.eye(size) + points.T @ points - np.outer(total, total) / (count + 1)
    degrees, halves = size + 2, np.arange(size) / 2
    gamma = gammaln((degrees + count) / 2 - halves) - gammaln(degrees / 2 - halves)
    constant = gamma.sum() + size * (degrees * np.log(ridge) - count * np.log(np.pi) - np.log(count + 1)) / 2
    return constant - (degrees + count) * np.linalg.slogdet(scatter)[1] / 2


def test_partial_scatter_is_that_of_the_residuals():
    table, candidates, rng = scattered(10)
    families = fam.build(table, candidates, Hyperparameters(mean_weight=1e-9, ridge=1e-9))
    masks, (genes, slots) = (
        rng.integers(512, size=10) & fam.pack(candidates >= 0),
        np.nonzero(candidates >= 0),
    )
    found = np.transpose(fam.partial_scatter(families, np.arange(10), masks, genes, slots))
    for gene, slot, ours in zip(genes, slots, found, strict=True):
        values, others = table.values[:, table.free[gene]], fam.unpack(masks & ~(1 << slot), 9)[gene]
        design = np.vstack([np.ones(values.shape[1]), values[candidates[gene, others]]]).T
        pair = values[[candidates[gene, slot], gene]].T
        left = pair - design @ np.linalg.lstsq(design, pair)[0]
        np.testing.assert_allclose(ours, (left.T @ left)[[0, 0, 1], [1, 0, 1]], rtol=1e-6)
