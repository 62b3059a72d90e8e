"""`genewire export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import genewire
from genewire.cli.printing import notice
from genewire.export.formats import FORMATS


def command(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")],
    format: Annotated[str | None, Option(help=f"{', '.join(FORMATS)}.  [default: the file's suffix]")] = None,
    fdr: Annotated[float | None, Option(help="Keep edges up to this expected share of false ones.")] = None,
    probability: Annotated[float | None, Option(help="Keep edges at least this probable.")] = None,
    top: Annotated[int | None, Option(help="Keep at most so many of the best edges.")] = None,
    gene: Annotated[str | None, Option(help="Keep only the edges to and from this gene.")] = None,
) -> None:
    """Write a network in another tool's format, or as a figure.

    Without a cut, scenic, beeline and dream hold the whole ranking, and the others the edges that the run
    reports.
    """
    network = genewire.load(run)
    for text in network.export(output, format, fdr=fdr, probability=probability, top=top, gene=gene):
        notice(f"Note: {text}")
    notice(f"Wrote {output}")
