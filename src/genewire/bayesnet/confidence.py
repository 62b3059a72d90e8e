"""The paper's features, counted over graphs: Markov relations, order relations and dominant genes."""

import numpy as np
import pandas as pd

from genewire.bayesnet import graphs
from genewire.bayesnet.priors import Knowledge
from genewire.bayesnet.relevance import BLOCK
from genewire.edges import MOST_EDGES


class Confidence:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.graphs = knowledge, 0
        self.markov: list[np.ndarray] = []  # each graph's pairs, coded
        self.order = np.zeros(knowledge.shift.shape, np.uint16)  # (descendants, regulators)

    def add(self, graph: np.ndarray, directed: np.ndarray) -> None:
        genes = len(graph)
        (parents, children), (one, other) = graphs.edges(graph), graphs.co_parents(graph)
        one, other = np.concatenate([parents, one]), np.concatenate([children, other])
        self.markov.append(graphs.distinct(np.minimum(one, other) * genes + np.maximum(one, other)))
        ancestors = graphs.relatives(
            graphs.from_edges(parents[directed], children[directed], genes), self.knowledge.column
        )
        count = len(self.knowledge.regulators)
        for first in range(0, genes, BLOCK):
            block = slice(first, first + BLOCK)
            self.order[block] += np.unpackbits(ancestors[block], axis=1, count=count, bitorder="little")
        self.graphs += 1

    def tables(self, genes: pd.Index, threshold: float) -> dict[str, pd.DataFrame]:
        """Dominance sums a gene's squared order confidences above `threshold`."""
        pairs, counts = np.unique(np.concatenate(self.markov), return_counts=True)
        one, other = np.divmod(pairs, len(genes))
        markov = self._best(counts, genes, gene_a=one, gene_b=other)

        descendants, columns = np.nonzero(self.order > threshold * self.graphs)
        squares = (self.order[descendants, columns] / self.graphs) ** 2
        score = np.bincount(self.knowledge.regulators[columns], squares, len(genes)).astype(float)
        dominance = pd.DataFrame({"gene": genes, "score": score})

        fewest = 1
        while np.count_nonzero(self.order > fewest) > MOST_EDGES:
            fewest += 1 + fewest // 8
        columns, descendants = np.nonzero(fewest <= self.order.T)
        ancestors = self.knowledge.regulators[columns]
        order = self._best(
            self.order[descendants, columns], genes, ancestor=ancestors, descendant=descendants
        )
        dominance = dominance.sort_values("score", ascending=False, kind="stable", ignore_index=True)
        return {"markov": markov, "order": order, "dominance": dominance}

    def _best(self, counts: np.ndarray, genes: pd.Index, **ends: np.ndarray) -> pd.DataFrame:
        best = np.argsort(-counts.astype(np.int32), kind="stable")[:MOST_EDGES]
        names = {name: genes[positions[best]] for name, positions in ends.items()}
        return pd.DataFrame({**names, "confidence": counts[best] / self.graphs})


def class_table(genes: pd.Index, graph: np.ndarray, directed: np.ndarray) -> pd.DataFrame:
    """An equivalence class. An undirected edge stands once, its ends in the order of `genes`."""
    sources, targets = graphs.edges(graph)
    turn = ~directed & (sources > targets)
    sources, targets = np.where(turn, targets, sources), np.where(turn, sources, targets)
    order = np.lexsort((targets, sources))
    return pd.DataFrame(
        {"regulator": genes[sources[order]], "target": genes[targets[order]], "directed": directed[order]}
    )
