"""From the edge table to what people are shown: directions, the run's own selection, and one row a link."""

import numpy as np
import pandas as pd

from genewire.result import Result

DECIDED = 0.75  # the share of a link's probability that one direction needs, to be shown as its direction
ENDS = ["regulator", "target"]


def run_fdr(result: Result) -> float:
    return result.settings.get("fdr", 0.1)


def q_value(edges: pd.DataFrame) -> pd.Series:
    """The column that links are selected by."""
    return edges["link_q_value" if "link_q_value" in edges else "q_value"]


def passing(edges: pd.DataFrame, fdr: float) -> pd.DataFrame:
    return edges[q_value(edges) <= fdr]


def strength(edges: pd.DataFrame) -> pd.Series:
    """The column that links are ranked by."""
    return edges[next(name for name in ("link_probability", "probability", "score") if name in edges)]


def with_directions(edges: pd.DataFrame) -> pd.DataFrame:
    """Add the column `decided`. An undecided link keeps both directions, a decided one only its own.

    Among scores, a link is undecided when its two directions tie. A score of zero is no edge.
    """
    if "link_probability" in edges:
        share = edges["probability"] / edges["link_probability"]
        return edges.assign(decided=share >= DECIDED)[share > 1 - DECIDED]
    if "probability" in edges:
        return edges.assign(decided=True)
    edges = edges[edges["score"] > 0]
    tied = edges[edges["score"].duplicated(keep=False)]
    mutual = _pairs(tied).assign(score=tied["score"]).duplicated(keep=False)
    return edges.assign(decided=~mutual.reindex(edges.index, fill_value=False))


def found(result: Result, edges: pd.DataFrame) -> pd.DataFrame:
    """Those of `edges` that the run reports.

    Without probabilities that is the method's one graph, or else as many of the best as there are genes.
    """
    if "q_value" in edges:
        return passing(edges, run_fdr(result))
    if "best_graph" in result.tables:
        graph = pd.MultiIndex.from_frame(_pairs(result.tables["best_graph"]))
        return edges[pd.MultiIndex.from_frame(_pairs(edges)).isin(graph)]
    return edges.head(len(result.data.genes))


def as_links(edges: pd.DataFrame, most: int | None = None) -> pd.DataFrame:
    """Each link of `with_directions` once, best first: an undecided one under its likelier direction."""
    if "link_probability" in edges:
        edges = edges.sort_values("link_probability", ascending=False, kind="stable")
    edges = edges.iloc[: most and 2 * most]
    repeats = _pairs(edges[~edges["decided"]]).duplicated()
    return edges.drop(repeats.index[repeats]).iloc[:most].reset_index(drop=True)


def _pairs(edges: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(np.sort(edges[ENDS].to_numpy(object), axis=1), edges.index)
