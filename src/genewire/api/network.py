"""`Network`: the face of a `Result` that users hold."""

from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import pandas as pd

from genewire import links, runfolder
from genewire.errors import InputError
from genewire.files import StrPath
from genewire.result import Result

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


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
        return links.run_fdr(self.result)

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
                "false discovery rate. Take the best ones with top=N (--top N)."
            )
        if fdr is not None:
            edges = links.passing(edges, share("fdr", fdr))
        if probability is not None:
            edges = edges[edges["probability"] >= share("probability", probability)]
        if top is not None and top < 0:
            raise InputError(f"top must not be negative, but is {top}.")
        return edges.iloc[:top].reset_index(drop=True)

    def to_networkx(
        self, fdr: float | None = None, *, probability: float | None = None, top: int | None = None
    ) -> "nx.DiGraph":
        """Every gene, and the edges of `select`, with their columns as attributes."""
        from genewire.export.graphs import digraph

        return digraph(self.genes, self.select(fdr, probability=probability, top=top))

    def plot(
        self,
        gene: str | None = None,
        *,
        fdr: float | None = None,
        probability: float | None = None,
        top: int | None = None,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """A matplotlib figure of the reported edges, or of those that pass the cuts, or of one gene's."""
        from genewire.api.export import plot

        return plot(self, gene, ax, fdr=fdr, probability=probability, top=top)

    def export(
        self,
        output: StrPath,
        format: str | None = None,
        *,
        fdr: float | None = None,
        probability: float | None = None,
        top: int | None = None,
        gene: str | None = None,
    ) -> list[str]:
        """Write a file for another tool, or a figure, and return notices such as the edges that BIF dropped.

        Without a cut of `select`, the formats scenic, beeline and dream hold the whole ranking, and the
        others the reported edges. `gene` keeps only the edges to and from it.
        """
        from genewire.api.export import export

        return export(self, output, format, gene, fdr=fdr, probability=probability, top=top)

    def predict(self, **options: Any) -> pd.DataFrame:
        """What knock-outs, knock-downs and overexpression would change; see `genewire.predict`."""
        from genewire.api.predict import predict

        return predict(self, **options)

    def save(self, run: StrPath, *, force: bool = False, report: bool = True) -> None:
        """Write a run folder. Another finished run there is replaced only with `force`."""
        result = self.result
        identity = runfolder.identity(result.input_hash, result.method, result.settings, result.seed)
        with runfolder.claim(run, identity, force, pages(report)) as folder:
            folder.publish(result, pages(report))

    def __repr__(self) -> str:
        found = f"{len(self.edges):,} candidate edges"
        if "q_value" in self.edges:
            found = f"{len(self.select()):,} of {found} at fdr {self.fdr:g}"
        warned = f"; {len(self.warnings)} in .warnings" if self.warnings else ""
        return f"<Network by {self.result.method}: {len(self.result.data.genes):,} genes, {found}{warned}>"

    def _repr_html_(self) -> str:
        from genewire.report.html import summary

        return summary(self.result)


def load(run: StrPath) -> Network:
    """The network in a run folder."""
    return Network(runfolder.read_result(run))


def share(name: str, value: float) -> float:
    """Check an option that lies between 0 and 1."""
    if not isinstance(value, Real) or not 0 <= value <= 1:
        raise InputError(f"{name} must lie between 0 and 1 (0.1 means 10%), not {value}.")
    return float(value)


def pages(report: bool) -> dict[str, runfolder.Page]:
    """The further files of a run folder, by name."""
    if not report:
        return {}
    from genewire.report.html import write

    return {"report.html": write}
