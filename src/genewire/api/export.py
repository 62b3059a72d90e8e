"""`export` and `plot`: some of a network's edges in another tool's format, or as a figure."""

from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import pandas as pd

from genewire import links, runfolder
from genewire.api.network import Network
from genewire.errors import InputError, some
from genewire.export.formats import FORMATS, choose
from genewire.files import StrPath, whole
from genewire.report import layout
from genewire.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def export(network: Network, output: StrPath, format: str | None, gene: str | None, **cuts: Any) -> list[str]:
    """See `Network.export`."""
    result, output = network.result, Path(output)
    format = choose(format, output)
    write, holds = resolve_name(FORMATS[format].writer), FORMATS[format].holds
    if runfolder.owns(output):
        raise InputError(f"{output} belongs to the run in that folder. Choose another name for the export.")
    is_cut = any(cut is not None for cut in cuts.values())
    if holds == "model":
        if is_cut or gene is not None:
            raise InputError(
                "SBML is the fitted model of the edges above 0.5. It takes no cut and no --gene."
            )
        write(result, output)
        return []

    edges = result.edges if holds == "ranking" and not is_cut else links.with_directions(result.edges)
    edges = _chosen(result, edges, gene, cuts, whole_ranking=holds == "ranking")
    notices = []
    if holds != "ranking" and not is_cut and "q_value" not in edges and "best_graph" not in result.tables:
        notices.append(
            f"Scores have no cut-off, so the best {len(edges):,} edges were taken. Set --top for others."
        )
    if edges.empty:
        notices.append("No edge passes the cut. A looser one, such as --top 20, gives the best leads.")
    with whole(output) as draft:
        if holds == "figure":
            draft.write_bytes(write(_figure(result, edges, gene), format))
        else:
            notices += write(result, edges, draft)
    return notices


def plot(network: Network, gene: str | None, ax: "Axes | None", **cuts: Any) -> "Figure":
    """See `Network.plot`."""
    result = network.result
    return _figure(result, _chosen(result, links.with_directions(result.edges), gene, cuts), gene, ax)


def _chosen(
    result: Result, edges: pd.DataFrame, gene: str | None, cuts: dict[str, Any], whole_ranking: bool = False
) -> pd.DataFrame:
    if all(cut is None for cut in cuts.values()):
        return _touching(result, edges if whole_ranking else links.found(result, edges), gene)
    return Network(replace(result, edges=_touching(result, edges, gene))).select(**cuts)


def _touching(result: Result, edges: pd.DataFrame, gene: str | None) -> pd.DataFrame:
    if gene is None:
        return edges
    if gene in result.data.left_out:
        raise InputError(f"{gene} was left out of this network: {result.data.left_out[gene]}.")
    if gene not in result.data.index:
        spelt = {name.casefold(): name for name in result.data.genes}
        near = [spelt[name] for name in get_close_matches(str(gene).casefold(), spelt)]
        raise InputError(
            f"The network has no gene '{gene}'. Its genes include {some(near or result.data.genes)}."
        )
    return edges[(edges["regulator"] == gene) | (edges["target"] == gene)]


def _figure(result: Result, edges: pd.DataFrame, gene: str | None, ax: "Axes | None" = None) -> "Figure":
    from genewire.report.figure import draw

    chosen = links.as_links(edges)
    drawn = layout.drawable(chosen)
    note = f"The best {len(drawn):,} of {len(chosen):,} are drawn." if len(drawn) < len(chosen) else ""
    return draw(drawn, result.data, gene, ax, note)
