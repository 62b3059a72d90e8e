from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genewire.bayesnet import graphs, pdag
from genewire.bayesnet.causation import induce
from genewire.bayesnet.priors import Knowledge
from genewire.dataset import Dataset
from genewire.running import Runner


def random_dag(seed, genes, density=0.45):
    rng = np.random.default_rng(seed)
    order = rng.permutation(genes).tolist()
    return [pair for pair in combinations(order, 2) if rng.random() < density]


def colliders(edges):
    linked = set(map(frozenset, edges))
    pairs = ((a, b, c) for (a, c), (b, d) in product(edges, edges) if c == d and a < b)
    return {(a, b, c) for a, b, c in pairs if {a, b} not in linked}


@settings(max_examples=150)
@given(st.integers(0, 10**6))
def test_compelled_edges_are_those_common_to_the_enumerated_class(seed):
    edges = sorted(random_dag(seed, 5, 0.65), key=lambda edge: edge[1])
    known = np.random.default_rng(seed).random(len(edges)) < 0.2
    graph = graphs.from_edges(*np.array(edges, int).reshape(-1, 2).T, 5)
    common, ours = set(edges), colliders(edges)
    for member in product(
        *([edge] if sure else [edge, edge[::-1]] for edge, sure in zip(edges, known, strict=True))
    ):
        if colliders(member) == ours and nx.is_directed_acyclic_graph(nx.DiGraph(member)):
            common &= set(member)
    assert graphs.compelled(graph, known).tolist() == [edge in common for edge in edges]


@given(st.integers(0, 10**6), st.sampled_from([(20, 0.12), (70, 0.03)]), st.booleans())
def test_relatives_agree_with_networkx(seed, shape, below):
    edges, column = random_dag(seed, *shape), np.arange(shape[0])
    bits = graphs.relatives(
        graphs.from_edges(*np.array(edges, int).reshape(-1, 2).T, shape[0]), column, below
    )
    ours = np.argwhere(graphs.is_ancestor(bits, column, column[:, None], column))[:, :: -1 if below else 1]
    assert set(map(tuple, ours.tolist())) == set(nx.transitive_closure(nx.DiGraph(edges)).edges)


def test_an_intervention_directs_its_edges_and_what_follows():
    chain = [("A", "B"), ("B", "C"), ("C", "D")]
    assert not pdag(chain)["directed"].any()
    assert pdag(chain, interventions=["C"])["directed"].tolist() == [False, True, True]
    assert pdag(chain, interventions=["A"])["directed"].all()
    assert not pdag(chain[:1], interventions=[["A", "B"]])["directed"].any()


def pattern_by_oracle(edges, seen):
    """Inductive causation among the genes 0 to seen - 1, with d-separation in place of a test."""
    dag = nx.DiGraph(edges)
    dag.add_nodes_from(range(seen))

    def test(gene, others, given):
        return np.array(
            [0.0 if nx.is_d_separator(dag, gene, int(other), set(given)) else -99 for other in others]
        )

    knowledge = Knowledge.of(Dataset.build(pd.DataFrame(np.eye(seen))), np.zeros(seen, int), 1)
    return induce(test, knowledge, Runner(1), 0.01, seen - 2)[0].edges()


@given(st.integers(0, 10**6))
def test_inductive_causation_returns_the_true_pattern(seed):
    edges = random_dag(seed, 7, 0.35)
    found = pattern_by_oracle(edges, 7)
    arrows = {(a, b) for a, b, kind in found if kind != "undirected"}
    assert {frozenset(edge[:2]) for edge in found} == set(map(frozenset, edges))
    assert "hidden" not in [kind for *_, kind in found]
    assert arrows <= {(int(a), int(b)) for a, b, directed in pdag(edges).to_numpy() if directed}
    assert arrows >= {(end, middle) for *ends, middle in colliders(edges) for end in ends}


def test_marks_and_hidden_causes():
    # Pearl's example: only the edge out of the collider is certainly causal.
    assert pattern_by_oracle([(0, 1), (0, 2), (1, 3), (2, 3), (3, 4)], 5) == [
        (0, 1, "undirected"),
        (0, 2, "undirected"),
        (1, 3, "directed"),
        (2, 3, "directed"),
        (3, 4, "causal"),
    ]
    assert (1, 2, "hidden") in pattern_by_oracle([(0, 1), (4, 1), (4, 2), (3, 2)], 4)
    # An arrow into 2 marks 2 -> 3 only if it comes from a gene that is not adjacent to 3.
    assert "causal" not in [
        kind for *_, kind in pattern_by_oracle([(0, 2), (1, 2), (2, 3), (0, 3), (1, 3)], 4)
    ]


@pytest.mark.parametrize("model", ["gaussian", "multinomial", "hybrid"])
def test_inductive_causation_on_data(run, model):
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 2000))
    c = np.where(rng.random(2000) < 0.8, a | b, rng.integers(2, size=2000))
    table = pd.DataFrame({"A": a, "B": b, "C": c, "D": np.where(rng.random(2000) < 0.8, c, 1 - c)})
    fields = {"levels": dict.fromkeys("ABC" if model == "hybrid" else "ABCD", ("0", "1"))}
    found = run(table, method="ic", fields=fields, model=model).tables["best_graph"]
    assert found.to_numpy().tolist() == [
        ["A", "C", True, "directed"],
        ["B", "C", True, "directed"],
        ["C", "D", True, "causal"],
    ]


def test_inductive_causation_ignores_the_order_of_genes(run, linear_data):
    table = linear_data(
        {(f"G{a}", f"G{b}"): 0.4 for a, b in sorted(map(sorted, random_dag(3, 10, 0.35)))}, 80
    )
    names = dict(zip(table, table.columns[::-1], strict=True))

    def edges(table, rename):
        found = run(table, method="ic").tables["best_graph"].to_numpy()
        return {
            (kind, (tuple if directed else frozenset)(map(rename, ends))) for *ends, directed, kind in found
        }

    assert len(ours := edges(table, str)) > 5
    assert ours == edges(table.rename(columns=names), names.get)
