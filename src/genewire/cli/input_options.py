"""The options of `genewire.read`, for every command that takes a table."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from genewire.cli.groups import option_group


def _column(what: str) -> Any:
    return Option(metavar="NAME", help=f"The column that holds {what}.")


@option_group
def input_options(
    samples: Annotated[Path | None, Option(help="Sample sheet, joined to the table by sample name.")] = None,
    regulators: Annotated[Path | None, Option(help="File of the only genes that may regulate.")] = None,
    inputs: Annotated[str | None, Option(help="Measured drivers, such as light: A,B. Never targets.")] = None,
    genes: Annotated[Path | None, Option(help="File of the genes to keep, besides the regulators.")] = None,
    top: Annotated[int | None, Option(help="Keep this many of the most variable genes.")] = None,
    prior: Annotated[Path | None, Option(help="Known edges: weights, signs, required, forbidden.")] = None,
    scale: Annotated[
        str | None, Option(metavar="auto|linear|log2|counts", help="What the values are.")
    ] = None,
    genes_in: Annotated[str | None, Option(metavar="auto|rows|columns", help="Where the genes are.")] = None,
    sample_column: Annotated[str | None, _column("the samples' names")] = None,
    series_column: Annotated[str | None, _column("the series; several as A,B; or none")] = None,
    time_column: Annotated[str | None, _column("the times, or none for steady states")] = None,
    replicate_column: Annotated[str | None, _column("the replicates")] = None,
    stimulus_column: Annotated[str | None, _column("the stimuli")] = None,
    batch_column: Annotated[str | None, _column("the batches, or none")] = None,
    gene_column: Annotated[str | None, _column("the genes' names")] = None,
    decimal: Annotated[str | None, Option(metavar="auto|point|comma", help="The decimal mark.")] = None,
    worksheet: Annotated[str | None, Option(metavar="NAME", help="The worksheet with the values.")] = None,
    layer: Annotated[str | None, Option(metavar="NAME", help="The h5ad layer with the values.")] = None,
) -> None: ...
