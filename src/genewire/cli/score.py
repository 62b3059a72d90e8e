"""`genewire score`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import genewire
from genewire.cli.printing import print_score


def command(
    network: Annotated[
        Path, Argument(metavar="RUN_OR_EDGES", help="A run folder, or any tool's edge table.")
    ],
    gold: Annotated[
        Path, Argument(metavar="GOLD", help="The true edges: regulator, target and perhaps sign.")
    ],
    partial: Annotated[
        bool, Option("--partial", help="Score only the regulators and targets that occur in the reference.")
    ] = False,
    fdr: Annotated[
        float | None, Option(help="The q-value to select at.  [default: the run's, or 0.1]")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Score a network against a reference."""
    figures = genewire.score(network, gold, partial=partial, fdr=fdr)
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        print_score(figures)
