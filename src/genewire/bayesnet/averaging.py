"""The edge table: each edge's conditional probability, sign and slope, averaged over graphs."""

import numpy as np
import pandas as pd

from genewire.bayesnet.calibration import unseen_chance
from genewire.bayesnet.relevance import BLOCK, Features
from genewire.bayesnet.replicates import Replicate, Study
from genewire.bayesnet.table import has_order
from genewire.dataset import Dataset
from genewire.edges import Linked, activation_prior, weigh_sign
from genewire.result import gene_table
from genewire.selection.posterior import log_bayes_factors


class Average:
    """Sums over graphs, as (regulators, genes) matrices. `tables` turns them into means, in place."""

    def __init__(self, data: Dataset) -> None:
        shape = (len(data.regulators), len(data.genes))
        self.data, self.graphs = data, 0
        self.chance, self.square, self.positive, self.slope = (np.zeros(shape, np.float32) for _ in range(4))

    def add(self, found: Replicate) -> None:
        cells, chance = found.cells.astype(int), found.chance
        np.add.at(self.chance.ravel(), cells, chance)
        for total, value in (
            (self.square, chance),
            (self.positive, found.positive),
            (self.slope, found.slope),
        ):
            np.add.at(total.ravel(), cells, chance * value)
        self.graphs += 1

    def tables(self, study: Study, fit: np.ndarray) -> tuple[Linked, pd.DataFrame]:
        """The edge table and the gene table."""
        data, linear = self.data, study.linear[0]
        vectors, unseen = Features.of(linear).vectors, unseen_chance(study).astype(np.float32)
        low, high = np.quantile(linear.values, [0.1, 0.9], axis=1)
        span = np.where(high > low, high - low, np.ptp(linear.values, axis=1))
        ordered, signs = has_order(data), data.prior_signs()
        for first in range(0, len(unseen), BLOCK):
            block = slice(first, first + BLOCK)
            genes, shift = data.regulator_genes[block], study.knowledge.shift[:, block].T
            shift = np.where(
                (shift > 0) & (shift < np.inf), study.knowledge.trust * shift.clip(-1, 99), shift
            )
            self._finish(block, vectors[genes] @ vectors.T, unseen[block, None], shift)
            self.slope[block] *= span[genes, None]
            if signs[block].any():
                self.positive[block], _ = weigh_sign(self.positive[block], activation_prior(signs[block]))
            unsigned = ~(ordered[genes, None] & ordered)
            self.positive[block][unsigned] = self.slope[block][unsigned] = np.nan
        evidence = self._evidence(study) if (data.prior["log_odds"] > 0).any() else None
        edges = Linked.of(data, self.chance, self.positive, self.slope, self.square, evidence=evidence)
        return edges, gene_table(data, self.chance, fit=fit)

    def _evidence(self, study: Study) -> np.ndarray:
        """The log Bayes factors; NaN for a required edge."""
        evidence, genes = np.empty_like(self.chance), np.arange(len(self.data.genes))
        for row, regulator in enumerate(self.data.regulator_genes):
            log_odds = study.knowledge.log_odds(np.full_like(genes, regulator), genes)
            evidence[row] = np.where(log_odds < np.inf, log_bayes_factors(self.chance[row], log_odds), np.nan)
        return evidence

    def _finish(self, block: slice, correlation: np.ndarray, unseen: np.ndarray, shift: np.ndarray) -> None:
        """A pair that was never a candidate keeps a small chance, which follows its correlation."""
        mean = self.chance[block] / self.graphs
        variance = (self.square[block] / self.graphs - mean**2).clip(0)
        self.square[block] = np.sqrt(variance / (self.graphs - 1)) if self.graphs > 1 else np.nan
        floor = unseen * (0.25 + np.abs(correlation)) / 4
        if shift.any():
            floor = np.minimum(floor * np.exp(shift.clip(max=20)), 0.1) * (shift < np.inf)
        floor *= 1 - mean.clip(max=1)
        total = self.chance[block] + self.graphs * floor + 1e-30
        self.positive[block] += (self.graphs * floor + 1e-30) * (1 + correlation.clip(-1, 1)) / 2
        self.slope[block] += self.graphs * floor * correlation
        self.positive[block] = (self.positive[block] / total).clip(0, 1)
        self.slope[block] /= total
        self.chance[block] = mean + floor
