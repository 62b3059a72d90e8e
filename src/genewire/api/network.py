"""`Network`: the face of a `Result` that users hold."""

from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

import pandas as pd

from genewire import runfolder
from genewire.errors import InputError
from genewire.files import StrPath
from genewire.result import Result

if TYPE_CHECKING:
    import networkx as nx

PAGES: dict[str, runfolder.Page] = {}  # further files of every run folder, by name


@dataclass(frozen=True, repr=False)
class Network:
    """An inferred network. Make one with `genewire.infer` or `genewire.load`."""

    result: Result

    @property
    def edges(self) -> pd.DataFrame:
        """Every candidate edge, best first."""
        return self.result.edges

    @property
    def genes(self) -> pd.DataFrame:
        """A row per gene: its fit, or why it was left out."""
        return self.result.genes

    @property
    def fdr(self) -> float:
        """The share of false edges that the run was asked to accept."""
        return self.result.settings.get("fdr", 0.1)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What to know before trusting the edges."""
        return self.result.warnings

    def select(
        self, fdr: float | None = None, *, probability: float | None = None, top: int | None = None
    ) -> pd.DataFrame:
        """The edges that pass every cut given; with none, those at the run's own `fdr`.

        `fdr` is the expected share of false edges, `probability` the lowest kept, and `top` the most rows.
        Where a method tells links from directions, `fdr` judges links: a sure link of undecided direction
        passes, in both directions.
        """
        edges = self.edges
        if fdr is None and probability is None and top is None:
            fdr = self.fdr
        if (fdr is not None or probability is not None) and "probability" not in edges:
            raise InputError(
                f"The method {self.result.method} gives scores, not probabilities, so its edges have no "
                "false discovery rate. Take the best ones with top=N."
            )
        if fdr is not None:
            edges = edges[
                edges["link_q_value" if "link_q_value" in edges else "q_value"] <= share("fdr", fdr)
            ]
        if probability is not None:
            edges = edges[edges["probability"] >= share("probability", probability)]
        if top is not None and top < 0:
            raise InputError(f"top must not be negative, but is {top}.")
        return edges.iloc[:top].reset_index(drop=True)

    def to_networkx(
        self, fdr: float | None = None, *, probability: float | None = None, top: int | None = None
    ) -> "nx.DiGraph":
        """Every gene, and the edges of `select`, with their columns as attributes."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from((row.pop("gene"), row) for row in _records(self.genes))
        edges = _records(self.select(fdr, probability=probability, top=top))
        graph.add_edges_from((row.pop("regulator"), row.pop("target"), row) for row in edges)
        return graph

    def save(self, run: StrPath, *, force: bool = False) -> None:
        """Write a run folder. Another finished run there is replaced only with `force`."""
        result = self.result
        identity = runfolder.identity(result.input_hash, result.method, result.settings, result.seed)
        with runfolder.claim(run, identity, force, PAGES) as folder:
            folder.publish(result, PAGES)

    def __repr__(self) -> str:
        found = f"{len(self.edges):,} candidate edges"
        if "q_value" in self.edges:
            found = f"{len(self.select()):,} of {found} at fdr {self.fdr:g}"
        warned = f"; {len(self.warnings)} in .warnings" if self.warnings else ""
        return f"<Network by {self.result.method}: {len(self.result.data.genes):,} genes, {found}{warned}>"


def load(run: StrPath) -> Network:
    """The network in a run folder."""
    return Network(runfolder.read_result(run))


def share(name: str, value: float) -> float:
    """Check an option that lies between 0 and 1."""
    if not isinstance(value, Real) or not 0 <= value <= 1:
        raise InputError(f"{name} must lie between 0 and 1 (0.1 means 10%), not {value}.")
    return float(value)


def _records(table: pd.DataFrame) -> list[dict]:
    return [{name: cell for name, cell in row.items() if pd.notna(cell)} for row in table.to_dict("records")]
