"""A discrete Bayesian network in the Bayesian Interchange Format, fitted to the data on the given edges."""

from collections.abc import Iterator
from itertools import product
from math import prod
from pathlib import Path
from urllib.parse import quote

import networkx as nx
import numpy as np
import pandas as pd

from genewire.bayesnet.fitted import Local
from genewire.bayesnet.table import Table, level_numbers, tabulate
from genewire.dataset import Dataset
from genewire.export.ids import free_id
from genewire.links import as_links, strength
from genewire.result import Result

MOST_ROWS = 20_000  # of one gene's table
_KEYWORDS = {"network", "variable", "probability", "property", "type", "discrete", "default", "table"}


def write(result: Result, edges: pd.DataFrame, path: Path) -> list[str]:
    data, threshold = result.data, result.settings.get("threshold", 0.5)
    table = tabulate(data, "multinomial", threshold)
    graph, notices = _acyclic(_oriented(as_links(edges)), dict(zip(data.genes, table.levels, strict=True)))
    taken = set(_KEYWORDS)
    ids = [free_id(gene, taken) for gene in data.genes]
    names = [_level_names(data, gene) for gene in data.genes]
    states = [_state_ids(levels) for levels in names]

    lines = ["network genewire {", "}"]
    for gene, own, levels, level_ids in zip(data.genes, ids, names, states, strict=True):
        lines += [f"variable {own} {{", f"  type discrete [ {len(levels)} ] {{ {', '.join(level_ids)} }};"]
        lines.append(f'  property label = "{_encoded(gene)}";')
        if list(levels) != level_ids:
            lines.append(f'  property levels = "{" ".join(map(_encoded, levels))}";')
        lines.append("}")
    for place, gene in enumerate(data.genes):
        parents = np.sort(data.index.get_indexer(list(graph.predecessors(gene))))
        given = f" | {', '.join(ids[parent] for parent in parents)}" if len(parents) else ""
        lines += [f"probability ( {ids[place]}{given} ) {{", *_rows(table, place, parents, states), "}"]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")

    if cut := len(data.genes) - len(data.levels):
        notices.append(
            f"BIF holds discrete networks, so {cut:,} continuous genes were cut into under, normal and over, "
            f"at log2 ratios of -{threshold:g} and {threshold:g}."
        )
    return notices


def _oriented(links: pd.DataFrame) -> pd.DataFrame:
    """Give undecided links directions that add no collider where that can be: maximum cardinality search."""
    open_links = nx.from_pandas_edgelist(links[~links["decided"]], "regulator", "target")
    parents = links.loc[links["decided"], "target"].value_counts()
    waiting = {gene: parents.get(gene, 0) for gene in open_links}
    turn: dict[str, int] = {}
    while waiting:
        gene = max(waiting, key=waiting.__getitem__)
        turn[gene] = len(turn)
        del waiting[gene]
        for other in waiting.keys() & open_links[gene]:
            waiting[other] += 1
    flip = ~links["decided"] & (links["regulator"].map(turn) > links["target"].map(turn))
    return links.assign(
        regulator=links["regulator"].mask(flip, links["target"]),
        target=links["target"].mask(flip, links["regulator"]),
    )


def _acyclic(links: pd.DataFrame, levels: dict[str, int]) -> tuple[nx.DiGraph, list[str]]:
    """Take the links best first, and name each one that cannot be kept."""
    graph, dropped = nx.DiGraph(), []
    graph.add_nodes_from(levels)
    for source, target, value in zip(links["regulator"], links["target"], strength(links), strict=True):
        edge = f"Dropped {source} -> {target} ({value:.2f})"
        if nx.has_path(graph, target, source):
            dropped.append(f"{edge}: it would close a cycle, which BIF cannot hold.")
        elif prod(int(levels[gene]) for gene in (source, *graph.predecessors(target))) > MOST_ROWS:
            dropped.append(f"{edge}: the target's table would have over {MOST_ROWS:,} rows.")
        else:
            graph.add_edge(source, target)
    return graph, dropped


def _level_names(data: Dataset, gene: str) -> tuple[str, ...]:
    """In the order of `tabulate`."""
    levels = data.levels.get(gene, ("under", "normal", "over"))
    return levels if level_numbers(levels) is None else tuple(sorted(levels, key=float))


def _state_ids(levels: tuple[str, ...]) -> list[str]:
    taken = set(_KEYWORDS)
    return [level if level.isascii() and level.isdigit() else free_id(level, taken) for level in levels]


def _encoded(name: str) -> str:
    """BIF has no escapes, and its readers take brackets and semicolons for syntax even inside quotes."""
    return quote(name, safe=":")


def _rows(table: Table, gene: int, parents: np.ndarray, states: list[list[str]]) -> Iterator[str]:
    """The gene's probabilities, from the samples in which it was free and its family complete."""
    family = [*parents, gene]
    seen = ~np.isnan(table.values[family]).any(axis=0)
    own = Table(table.values[family][:, seen], table.levels[family], table.free[family][:, seen])
    settings = np.array(list(product(*map(range, own.levels[:-1]))), int)
    local = Local.fit(own, len(parents), np.arange(len(parents)), imaginary=1.0)
    chances, _ = local.predict(settings.T.__getitem__, len(settings))
    for setting, row in zip(settings, chances, strict=True):
        given = ", ".join(states[parent][level] for parent, level in zip(parents, setting, strict=True))
        numbers = ", ".join(np.format_float_positional(chance, 12, trim="0") for chance in row)
        yield f"  {f'({given})' if given else 'table'} {numbers};"
