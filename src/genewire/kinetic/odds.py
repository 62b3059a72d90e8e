"""Each target's prior odds of each cause. A genome has too many to hold, so they are made block by block."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.special import logit

from genewire.edges import weigh_sign
from genewire.kinetic import constants
from genewire.kinetic.causes import Kind
from genewire.kinetic.knowledge import Knowledge
from genewire.kinetic.predictors import Place
from genewire.running import Runner
from genewire.selection import hubs
from genewire.selection.gibbs import EXCLUDED, REQUIRED

_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Odds:
    """They go by how often the cause acts on other targets, by the sign that it shows, and by the user."""

    places: dict[Kind, Place]
    knowledge: Knowledge
    seen: range  # the targets that have been looked at
    log_factor: np.ndarray  # (seen, causes) the Bayes factors that were found,
    positive: np.ndarray  # and the probabilities of that sign
    by_bin: np.ndarray  # (causes, bins) log odds, by the target's own Bayes factor
    activation: float = 0.5  # the share of edges that activate
    hint_shift: float = 0.0  # what a hint of the user's adds to the log odds

    @classmethod
    def usual(cls, places: dict[Kind, Place], knowledge: Knowledge) -> Self:
        rates = np.concatenate([np.full(len(one.columns), one.usual_rate) for one in places.values()])
        by_bin, none = np.tile(logit(rates[:, None].astype(np.float32)), hubs.BINS), np.zeros((0, len(rates)))
        return cls(places, knowledge, range(0), none, none, by_bin)

    def of(self, block: range) -> tuple[np.ndarray, np.ndarray]:
        """(block, causes) twice: log odds between EXCLUDED and REQUIRED, and the Bayes factors so far."""
        known = self.knowledge.of_targets(block)
        log_factor, by_sign, counting, _ = self._evidence(block, known)
        log_odds = hubs.looked_up(self.by_bin, counting) + by_sign
        log_odds[known.hinted] = hubs.hinted_log_odds(log_odds[known.hinted], known.weight, self.hint_shift)
        log_odds[known.required], log_odds[known.excluded] = REQUIRED, EXCLUDED
        return log_odds, log_factor

    def blocks(self, targets: range) -> list[range]:
        size = max(_CELLS_AT_ONCE // len(self.by_bin), hubs.BINS)
        return [targets[at : at + size] for at in range(0, len(targets), size)]

    def after(
        self, seen: range, log_factor: np.ndarray, positive: np.ndarray, power: float, runner: Runner
    ) -> Self:
        """With a look at some targets, and the rates that all of those give."""
        odds = replace(self, seen=seen, log_factor=log_factor, positive=positive)
        counts, hinted_factors = np.zeros(self.by_bin.shape, int), []
        for found, hinted in runner.side_by_side(partial(odds._counted, one) for one in self.blocks(seen)):
            counts += found
            hinted_factors.append(hinted)
        by_bin = np.empty_like(self.by_bin)
        for kind, (causes, _, usual) in self.places.items():
            rates = hubs.rates_by_bin(counts[causes], usual, power)
            if kind == Kind.REGULATOR:  # misfit calls for ever more edges, so the network may only thin out
                rates *= min(1, usual / np.average(rates, weights=counts[causes]))
            by_bin[causes] = logit(rates)
        known = self.knowledge.of_targets(seen)
        [unhinted] = hubs.looked_up(by_bin, np.zeros((1, len(by_bin))))
        shift = hubs.hint_shift(
            unhinted[known.hinted[1]], known.weight, np.hstack(hinted_factors), constants.HINT_SHIFT, power
        )
        return replace(odds, by_bin=by_bin, hint_shift=shift)

    def _counted(self, block: range) -> tuple[np.ndarray, np.ndarray]:
        *_, counting, hinted = self._evidence(block, self.knowledge.of_targets(block))
        return hubs.counted(counting), hinted

    def _evidence(self, block: range, known: Knowledge) -> tuple[np.ndarray, ...]:
        """In logs: the Bayes factors; what the signs add; their sum, which counts toward the causes' rates;
        and that sum of the hinted pairs, which counts toward the hints' shift instead."""
        row, offset = np.divmod(np.array(block) - self.seen.start, self.seen.step)
        is_seen, edges = (offset == 0) & (row < len(self.seen)), self.places[Kind.REGULATOR].causes
        log_factor, positive, by_sign = np.zeros((3, len(block), len(self.by_bin)), np.float32)
        log_factor[is_seen], positive[is_seen] = self.log_factor[row[is_seen]], self.positive[row[is_seen]]
        by_sign[:, edges] = np.log(weigh_sign(positive[:, edges], self.activation)[1])
        by_sign[known.signed] = np.log(weigh_sign(positive[known.signed], known.activation)[1])
        by_sign[~is_seen] = 0
        counting = log_factor + by_sign
        hinted, counting[known.hinted] = counting[known.hinted], 0
        return log_factor, by_sign, counting, hinted
