"""`Network`: the face of a `Result` that users hold."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from genewire import runfolder
from genewire.api.export import export, plot
from genewire.api.options import CutOptions, ExportOptions
from genewire.api.predict import predict
from genewire.export.activities import to_anndata
from genewire.files import StrPath
from genewire.options import takes
from genewire.result import Result
from genewire.running import Runner

if TYPE_CHECKING:
    import networkx as nx
    from anndata import AnnData
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Network:
    """An inferred network. Make one with `genewire.infer` or `genewire.load`."""

    result: Result

    @property
    def edges(self) -> pd.DataFrame:
        """Every candidate edge, best first."""
        return self.result.edges.table

    @property
    def genes(self) -> pd.DataFrame:
        """A row per gene: its fit, or why it was left out."""
        return self.result.genes

    @property
    def samples(self) -> pd.DataFrame:
        """A row per sample: its quality, its weight, and why it was left out."""
        return self.result.data.samples

    @property
    def cells(self) -> pd.DataFrame | None:
        """A row per cell: its sample, its labels, and why it was left out; None for bulk samples."""
        return self.result.data.about_cells

    @property
    def activities(self) -> pd.DataFrame | None:
        """Each regulator's activity in each sample, with its error; None if the method estimates none."""
        return self.result.activities

    @property
    def regulators(self) -> pd.DataFrame | None:
        """A row per regulator, likeliest driver first; None for steady states without a large prior."""
        return self.result.regulators

    @property
    def responses(self) -> pd.DataFrame | None:
        """How much, and when, each gene changes in each series; None without a time course."""
        return self.result.responses

    @property
    def differences(self) -> pd.DataFrame | None:
        """How differently each gene responds in two series; None unless two series share two times."""
        return self.result.differences

    @property
    def modules(self) -> pd.DataFrame | None:
        """A row per module and regulator that may drive it; None without a time course."""
        return self.result.modules

    @property
    def module_profiles(self) -> pd.DataFrame | None:
        """Each module's mean log2 change at each time of each series; None without a time course."""
        return self.result.module_profiles

    @property
    def parameters(self) -> pd.DataFrame | None:
        """The rates of the fitted equations, with intervals; None if the method fits none."""
        return self.result.parameters

    @property
    def perturbations(self) -> pd.DataFrame | None:
        """A row per target of a screen's guides: its cells, how many escaped, and how many genes changed."""
        return self.result.perturbations

    @property
    def effects(self) -> pd.DataFrame | None:
        """The changes that a screen's guides made, direct or not; None without guides."""
        return self.result.effects

    @property
    def fdr(self) -> float:
        """The share of false edges that the run was asked to accept."""
        return self.result.fdr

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
        if fdr is None and probability is None and top is None:
            fdr = self.fdr
        return self.result.edges.select(fdr, probability, top).table.reset_index(drop=True)

    def to_networkx(
        self, fdr: float | None = None, *, probability: float | None = None, top: int | None = None
    ) -> "nx.DiGraph":
        """Every gene, and the edges of `select`, with their columns as attributes."""
        from genewire.export.graphs import digraph

        return digraph(self.genes, self.select(fdr, probability=probability, top=top))

    def to_anndata(self, adata: "AnnData | None" = None) -> "AnnData":
        """Put the activities into `obsm["activities"]`, and their errors into `obsm["activity_errors"]`.

        Samples are matched by name, and `adata` is changed in place. Without one, a new one holds the values.
        """
        return to_anndata(self.result, adata)

    @takes(CutOptions)
    def plot(self, gene: str | None = None, *, ax: "Axes | None" = None, **options: Any) -> "Figure":
        """A matplotlib figure of the reported edges, or of those that pass the cuts, or of one gene's."""
        return plot(self.result, gene, ax, CutOptions.of(options))

    @takes(CutOptions, ExportOptions)
    def export(self, output: StrPath, format: str | None = None, **options: Any) -> list[str]:
        """Write a file for another tool, or a figure, and return notices such as the edges that BIF dropped.

        Without a cut, the formats scenic, beeline and dream hold the whole ranking, and the others the
        reported edges.
        """
        return export(
            self.result, output, ExportOptions.of(options | {"format": format}), CutOptions.of(options)
        )

    def predict(self, **options: Any) -> pd.DataFrame:
        """What knock-outs, knock-downs and overexpression would change; see `genewire.predict`."""
        return predict(self, **options)

    def save(self, run: StrPath, *, force: bool = False, report: bool = True) -> None:
        """Write a run folder. Another finished run there is replaced only with `force`."""
        result = self.result
        identity = runfolder.identity(result.input_hash, result.method, result.settings, result.seed)
        with runfolder.claim(run, identity, force, result.data.files, pages(report)) as folder:
            folder.publish(result, pages(report), Runner())

    def __repr__(self) -> str:
        found = f"{len(self.edges):,} candidate edges"
        if self.result.edges.has_probabilities:
            found = f"{len(self.select()):,} of {found} at fdr {self.fdr:g}"
        warned = f"; {len(self.warnings)} in .warnings" if self.warnings else ""
        return f"<Network by {self.result.method}: {len(self.result.data.genes):,} genes, {found}{warned}>"

    def _repr_html_(self) -> str:
        from genewire.report.html import summary

        return summary(self.result)


def load(run: StrPath) -> Network:
    """The network in a run folder."""
    return Network(runfolder.read_result(run))


def pages(report: bool) -> dict[str, runfolder.Page]:
    """The further files of a run folder, by name."""
    if not report:
        return {}
    from genewire.report.html import write

    return {"report.html": write}
