"""Edge tables, by kind: how each is made from matrices, and how people select from it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from genewire.dataset import Dataset
from genewire.errors import InputError
from genewire.options import SHARE, Range

ENDS = ["regulator", "target"]
MOST_EDGES = 1_000_000
DECIDED = 0.75  # the share of a link's probability that one direction needs, to be shown as its direction
LEAD = 0.5  # the probability from which an edge that is not reported is still worth naming
EXPECTED_SIGN = 0.9  # the probability that a sign stated by the prior is right
SUPPORTED, SILENT, NEW = "known and supported here", "known but silent here", "new"
_POWERS_OF_TEN = 10.0 ** np.arange(301)


@dataclass(frozen=True, eq=False, repr=False)
class Edges:
    """A row per candidate edge, best first."""

    table: pd.DataFrame

    noun: ClassVar[str] = "edge"  # what one call is
    weight_column: ClassVar[str]  # ranks the rows
    strength_column: ClassVar[str]  # ranks the calls
    q_column: ClassVar[str] = ""  # selects the calls; none without probabilities

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        """From a run's tables, by their stems."""
        return cls(tables["edges"])

    def __len__(self) -> int:
        return len(self.table)

    @property
    def weight(self) -> pd.Series:
        return self.table[self.weight_column]

    @property
    def strength(self) -> pd.Series:
        return self.table[self.strength_column]

    @property
    def has_probabilities(self) -> bool:
        return bool(self.q_column)

    @property
    def cut_at(self) -> float:
        """No pair that the table lacks weighs more. Only the prior's edges are listed beyond the cut."""
        return self.weight[~self.table.get("in_prior", self.weight.isna())].min()

    @property
    def is_confounded(self) -> pd.Series:
        """The rows whose two genes share a hidden cause, so that neither regulates the other."""
        return self.table.get("hidden_cause", pd.Series(False, self.table.index))

    @property
    def is_required(self) -> pd.Series:
        """The rows that the prior gives, and that the data was not asked about."""
        return self.table.get("required", pd.Series(False, self.table.index))

    @property
    def is_new(self) -> pd.Series:
        """The rows that the prior lacks; none without a prior."""
        return ~self.table.get("in_prior", pd.Series(True, self.table.index))

    def where(self, rows: pd.Series | np.ndarray | slice) -> Self:
        return replace(self, table=self.table[rows])

    def touching(self, gene: str) -> Self:
        return self.where((self.table[ENDS] == gene).any(axis=1))

    def select(
        self, fdr: float | None = None, probability: float | None = None, top: int | None = None
    ) -> Self:
        """The rows that pass every cut given."""
        edges = self
        if (fdr is not None or probability is not None) and not self.has_probabilities:
            raise InputError(
                "This method gives scores, not probabilities, so its edges have no false discovery rate. "
                "Take the best ones with top=N (--top N)."
            )
        if fdr is not None:
            SHARE.check("--fdr", fdr)
            edges = edges.where(edges.table[self.q_column] <= fdr)
        if probability is not None:
            SHARE.check("--probability", probability)
            edges = edges.where(edges.weight >= probability)
        if top is not None:
            Range(0).check("--top", top, int)
        return edges.where(slice(top))

    def reported(self, fdr: float, genes: int) -> Self:
        """The rows that a run stands by."""
        return self.select(fdr)

    def leads(self, most: int = 5) -> Self:
        """What to name where nothing is reported: the best rows that are more likely true than false."""
        return self.where(self.strength >= LEAD).select(top=most)

    def by_prior(self, fdr: float) -> dict[str, Self]:
        """Lists by their titles, clearest cases first; none unless the method gave each edge's evidence."""
        if "in_prior" not in self.table:
            return {}
        known, called = self.table["in_prior"], self.table[self.q_column] <= fdr
        given = self.is_required
        lists = {
            **({"required by the prior": given} if given.any() else {}),
            SUPPORTED: known & called & ~given,
            SILENT: known & ~called,
            NEW: self.is_new & called,
        }
        found = {title: self.where(rows) for title, rows in lists.items()}
        return found | {SILENT: found[SILENT].where(slice(None, None, -1))}

    def with_directions(self) -> Self:
        """Add the column `decided`. An undecided link keeps both directions, a decided one only its own."""
        return replace(self, table=self.table.assign(decided=True))

    def links(self, most: int | None = None) -> Self:
        """Each link of `with_directions` once, best first: an undecided one under its likelier direction."""
        table = self.table.iloc[: most and 2 * most]
        repeats = _pairs(table[~table["decided"]]).duplicated()
        return replace(self, table=table.drop(repeats.index[repeats]).iloc[:most].reset_index(drop=True))


class Directed(Edges):
    """Each direction has a probability of its own, so two genes may regulate each other."""

    weight_column = strength_column = "probability"
    q_column = "q_value"

    @classmethod
    def none(cls) -> Self:
        numbers = dict.fromkeys(["sign_probability", "effect", "mc_error", "q_value"], float)
        kinds = {**dict.fromkeys(ENDS, str), "probability": float, "sign": str, **numbers}
        return cls(pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in kinds.items()}))

    @classmethod
    def of(
        cls,
        data: Dataset,
        probability: np.ndarray,
        activation: np.ndarray,
        effect: np.ndarray,
        mc_error: Any,
        evidence: np.ndarray | None = None,
    ) -> Self:
        """From (regulators, genes) matrices, of which `mc_error` may be sparse.

        `activation` is the probability that an edge is positive, given that it exists; NaN if it has no sign.
        With `evidence`, the log Bayes factor from the data alone, known and new edges are judged apart.
        """
        cells, ends = _best_cells(data, probability)
        chance, positive, size, error = (
            one[cells].astype(float) for one in (probability, activation, effect, mc_error)
        )
        if np.isnan(chance).any():
            raise ValueError("A method returned edge probabilities that are not numbers.")
        chance = chance.clip(0, 1)
        columns = {
            "probability": chance,
            "sign": _signs(positive - 0.5),
            "sign_probability": np.clip(np.maximum(positive, 1 - positive), 0.5, 1),
            "effect": np.where((positive - 0.5) * size < 0, -size, size),  # one sign for an edge
            "mc_error": error,
            "q_value": q_values(chance),
        }
        if evidence is not None:
            columns |= _against_prior(chance, data.prior_log_odds()[cells], evidence[cells].astype(float))
        columns |= {name: rounded(column) for name, column in columns.items() if column.dtype == float}
        return cls(pd.DataFrame(ends | columns, copy=False))


class Linked(Directed):
    """Two directions exclude each other, and share the probability of their link. Selection goes by links."""

    noun = "link"
    strength_column, q_column = "link_probability", "link_q_value"

    @classmethod
    def of(
        cls,
        data: Dataset,
        probability: np.ndarray,
        *others: Any,
        both: np.ndarray | None = None,
        **named: Any,
    ) -> Self:
        """Where genes may regulate each other, `both` (regulators, regulators) is the probability of that."""
        table = Directed.of(data, probability, *others, **named).table
        names = data.index.append(data.regulator_index.difference(data.index))  # some may have no values
        sources, targets = (names.get_indexer(table[end]) for end in ENDS)
        row, measured = data.regulator_index.get_indexer(names), sources < len(data.genes)
        back = np.where((row[targets] >= 0) & measured, probability[row[targets], sources * measured], 0)
        forth = probability[row[sources], targets].astype(float)
        twice = 0 if both is None else both[row[sources], row[targets]].clip(max=np.minimum(forth, back))
        link = (forth + back - twice).clip(0, 1)
        pair = np.minimum(sources, targets) * len(row) + np.maximum(sources, targets)
        _, first, which = np.unique(pair, return_index=True, return_inverse=True)
        none = np.zeros(len(table), bool)
        known, required = (np.bincount(which, table.get(name, none)) > 0 for name in ("in_prior", "required"))
        q = _q_by_prior(link[first], known, required)
        return cls(table.assign(link_probability=link, link_q_value=q[which]))

    def by_prior(self, fdr: float) -> dict[str, Self]:
        """Each link stands once: as the prior has it, or else under its likelier direction."""
        if "in_prior" not in self.table:
            return {}
        table = self.table[self.table["in_prior"] | (self.table[self.q_column] <= fdr)]
        flags = list(table.filter(["required", "in_prior"]))
        repeats = _pairs(table.sort_values(flags, ascending=False, kind="stable")).duplicated()
        table = table[~repeats.reindex(table.index)]
        table = table.sort_values(self.strength_column, ascending=False, kind="stable")
        return Edges.by_prior(replace(self, table=table), fdr)

    @property
    def direction(self) -> pd.Series:
        """Each row's share of its link's probability."""
        return self.weight / self.strength

    def with_directions(self) -> Self:
        share = self.direction
        table = self.table.assign(decided=share >= DECIDED)[share > 1 - DECIDED]
        # Where both directions may hold, a sure one stands without a doubtful one beside it.
        back = pd.MultiIndex.from_frame(table.loc[table["decided"], ENDS[::-1]])
        return replace(
            self, table=table[table["decided"] | ~pd.MultiIndex.from_frame(table[ENDS]).isin(back)]
        )

    def links(self, most: int | None = None) -> Self:
        table = self.table.sort_values(self.strength_column, ascending=False, kind="stable")
        return Edges.links(replace(self, table=table), most)


class Ranked(Edges):
    """Scores, with no cut-off. A score of zero is no edge, and two directions that tie are undecided."""

    weight_column = strength_column = "score"

    @classmethod
    def of(cls, data: Dataset, score: np.ndarray, sign: np.ndarray | None = None) -> Self:
        """From (regulators, genes) matrices."""
        cells, ends = _best_cells(data, score)
        signs = "" if sign is None else _signs(sign[cells])
        return cls(pd.DataFrame({**ends, "score": score[cells].astype(float), "sign": signs}))

    def reported(self, fdr: float, genes: int) -> Self:
        return self.select(top=genes)

    def with_directions(self) -> Self:
        table = self.table[self.weight > 0]
        tied = table[table["score"].duplicated(keep=False)]
        mutual = _pairs(tied).assign(score=tied["score"]).duplicated(keep=False)
        return replace(self, table=table.assign(decided=~mutual.reindex(table.index, fill_value=False)))


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Ranked):
    """Scores, and one acyclic graph that the method stands by."""

    graph: pd.DataFrame

    @classmethod
    def from_tables(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        return cls(tables["edges"], tables["best_graph"])

    def reported(self, fdr: float, genes: int) -> Self:
        return self.where(_is_among(self.table, self.graph))

    def with_directions(self) -> Self:
        """Add the column `hidden_cause` too."""
        table, hidden = super().with_directions().table, self.graph[self.graph["kind"] == "hidden"]
        is_hidden = _is_among(table, hidden)
        return replace(
            self, table=table.assign(decided=table["decided"] & ~is_hidden, hidden_cause=is_hidden)
        )


KINDS: dict[str, type[Edges]] = {kind.__name__.lower(): kind for kind in (Directed, Linked, Ranked, Graph)}


def q_values(probability: np.ndarray) -> np.ndarray:
    """The expected share of false edges among those at least as probable as each one."""
    _, group, counts = np.unique(-probability, return_inverse=True, return_counts=True)
    false = np.bincount(group, 1.0 - probability)
    return (np.cumsum(false) / np.cumsum(counts))[group]


def benjamini_hochberg(p_values: np.ndarray) -> np.ndarray:
    """The q-values of tests. SciPy's is in `scipy.stats`, which takes longer to import than a run does."""
    order, q = np.argsort(-p_values), np.empty(len(p_values))
    q[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return q


def activation_prior(expected_sign: np.ndarray) -> np.ndarray:
    """The probability that an edge activates, given only the sign that the prior states: -1, 0 or 1."""
    return np.float32(0.5) + np.float32(EXPECTED_SIGN - 0.5) * expected_sign


def weigh_sign(activation: np.ndarray, prior: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """Put `prior` in place of even odds on the sign.

    Gives the new probability of activation, and the factor by which the edge's own odds change.
    """
    either = prior * activation + (1 - prior) * (1 - activation)
    return prior * activation / either, 2 * either


def _against_prior(chance: np.ndarray, log_odds: np.ndarray, evidence: np.ndarray) -> dict[str, np.ndarray]:
    known, required = log_odds > 0, log_odds == np.inf
    columns = {"q_value": _q_by_prior(chance, known, required), "in_prior": known, "evidence": evidence}
    return columns | {"required": required} if required.any() else columns


def _q_by_prior(chance: np.ndarray, known: np.ndarray, required: np.ndarray) -> np.ndarray:
    """Sure known edges buy no false new ones, nor a known one that is less likely than not."""
    q = np.zeros(len(chance))
    for rows in (known & ~required, ~known):
        q[rows] = q_values(chance[rows])
    return np.where(known & (chance <= 0.5), 1 - chance, q)


def _best_cells(data: Dataset, score: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], dict[str, Any]]:
    """The cells of the prior's edges and of the best other pairs, and their names. Ties go by name."""
    rows, columns, prior = data.prior_cells()
    known, others = np.zeros(score.shape, bool), data.allowed()
    known[rows, columns] = (prior["log_odds"].to_numpy() > 0) & others[rows, columns]
    others &= ~known
    if (surplus := np.count_nonzero(others) - MOST_EDGES) > 0:
        scores = score.flatten("K")
        scores.partition(surplus)  # of all cells, which is quicker than picking some, and keeps no fewer
        others &= score >= scores[surplus]
    rows, columns = np.divmod(np.flatnonzero(others | known), score.shape[1])
    order = _best_first(score[rows, columns])
    is_known = known[rows, columns][order]
    order = order[is_known | (np.cumsum(~is_known) <= MOST_EDGES)]
    rows, columns = rows[order], columns[order]
    return (rows, columns), {
        "regulator": data.regulator_index.array[rows],
        "target": data.index.array[columns],
    }


def _best_first(score: np.ndarray) -> np.ndarray:
    """A stable order from two unstable sorts, which NumPy vectorises."""
    rank = np.unique(-score, return_inverse=True)[1]
    return np.sort(rank * len(score) + np.arange(len(score))) % max(len(score), 1)


def rounded(values: np.ndarray) -> np.ndarray:
    """To seven significant digits. More would be noise, and slower to write."""
    values = np.asarray(values, float)
    size = np.log10(np.abs(values), where=np.abs(values) > 0, out=np.zeros_like(values))
    scale = _POWERS_OF_TEN[np.clip(6 - np.floor(size), 0, 300).astype(int)]
    return np.round(values * scale) / scale


def _signs(direction: np.ndarray) -> np.ndarray:
    return np.array(["", "+", "-"], object)[(direction > 0) + 2 * (direction < 0)]


def _is_among(table: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """In either direction."""
    return pd.MultiIndex.from_frame(_pairs(table)).isin(pd.MultiIndex.from_frame(_pairs(others)))


def _pairs(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(np.sort(table[ENDS].to_numpy(object), axis=1), table.index)
