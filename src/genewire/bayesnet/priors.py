"""What is assumed before the data: about parameters (`Hyperparameters`) and about edges (`Knowledge`)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from genewire.bayesnet import graphs
from genewire.bayesnet.constants import MOST_CANDIDATES
from genewire.dataset import Dataset
from genewire.errors import InputError, some
from genewire.selection.hubs import hinted_log_odds


@dataclass(frozen=True)
class Hyperparameters:
    imaginary: float = 1.0  # BDeu's imaginary sample size
    mean_weight: float = 1.0  # BGe's imaginary sample size for the mean
    freedom: float = 2.0  # BGe's Wishart degrees of freedom, less the number of genes
    ridge: float = 0.5  # the diagonal of BGe's prior scatter
    weight: float = 1.0  # what one sample counts for


@dataclass(frozen=True, eq=False)
class Knowledge:
    regulators: np.ndarray  # positions of the genes that may regulate
    column: np.ndarray  # (genes,) each gene's place in `regulators`, or -1
    shift: np.ndarray  # (genes, regulators) the user's log odds; -inf forbidden, +inf required
    required: np.ndarray  # the graph of the required edges
    base: np.ndarray  # (genes,) the log odds of any one edge out of each gene
    weighted: bool  # `shift` holds more than zeros and bans
    trust: float = 1.0  # by which the user's finite, positive log odds are multiplied

    @classmethod
    def of(cls, data: Dataset, levels: np.ndarray, sparsity: float) -> Self:
        """The odds of an edge are the number of regulators to the power of minus `sparsity`."""
        regulators, genes = data.regulator_genes, len(data.genes)
        column = np.full(genes, -1)
        column[regulators] = np.arange(len(regulators))
        shift = np.ascontiguousarray(data.prior_log_odds().T)
        targets, sources = np.nonzero(shift == np.inf)
        sources = regulators[sources]
        if (wrong := (levels[targets] > 0) & (levels[sources] == 0)).any():
            edges = data.index[sources[wrong]] + " -> " + data.index[targets[wrong]]
            raise InputError(
                f"The prior requires {some(edges)}, but a discrete gene cannot have a continuous parent in "
                "the hybrid model. Use model multinomial, or give these edges a finite weight."
            )
        shift[np.ix_(levels > 0, levels[regulators] == 0)] = -np.inf
        required = graphs.from_edges(sources, targets, genes)
        if len(stuck := graphs.on_cycles(required)):
            raise InputError(
                f"The required edges form a cycle through {some(data.index[stuck])}, and a Bayesian network "
                "has none. Give one of them a finite weight."
            )
        if required.shape[1] > MOST_CANDIDATES // 2:
            crowded = data.genes[required[:, -1].argmax()]
            raise InputError(
                f"The prior requires {required.shape[1]} regulators of {crowded}; "
                f"the limit is {MOST_CANDIDATES // 2}. Give these edges a finite weight."
            )
        above = graphs.relatives(required, column)
        for gene in np.intersect1d(targets, regulators):  # an edge back up the required ones closes a cycle
            shift[regulators[graphs.is_ancestor(above, column, regulators, gene)], column[gene]] = -np.inf
        base = np.full(genes, -sparsity * np.log(len(regulators)))
        return cls(regulators, column, shift, required, base, bool((data.prior["log_odds"] > -np.inf).any()))

    def stated(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The user's log odds of some edges; a source of -1 is padding."""
        column = self.column.take(sources)
        return np.where(
            column | sources >= 0, self.shift.take(targets * len(self.regulators) + column), -np.inf
        )

    def log_odds(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The whole prior of allowed edges. Short of a requirement, the user's word never beats even odds."""
        if not self.weighted:
            return self.base.take(sources)
        stated, base = self.stated(sources, targets), self.base.take(sources)
        odds = base + stated
        if (hinted := (stated > 0) & (stated < np.inf)).any():
            odds[hinted] = hinted_log_odds(base[hinted], stated[hinted], self.trust)
        return odds

    def preference(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """How much the user favours each allowed edge over its reverse, in log odds."""
        forward, back = self.stated(sources, targets), self.stated(targets, sources).clip(max=1e30)
        return np.where(forward == np.inf, np.inf, max(self.trust, 1e-9) * (forward - back))

    def directed(self, graph: np.ndarray, free: np.ndarray, margin: float = 0) -> np.ndarray:
        """Which edges keep their direction in the equivalence class; a preference above `margin` decides."""
        sources, targets = graphs.edges(graph)
        known = self.preference(sources, targets) > margin
        return graphs.compelled(graph, known | graphs.decided_by_interventions(free, sources, targets))
