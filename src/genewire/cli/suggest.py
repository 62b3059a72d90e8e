"""`genewire suggest`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import genewire
from genewire.cli.predict import Force, Output, print_table
from genewire.cli.run_options import run_options

_SHOWN = 10


@run_options
def command(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder of the method kinetic.")],
    run_options: dict[str, Any],
    output: Output = None,
    force: Force = False,
) -> None:
    """Rank the knock-outs that would settle the most uncertain edges."""
    table = genewire.suggest(run, output, force=force, progress=True, **run_options)
    print(
        "The knock-outs that should teach the most. Settling one edge of probability 0.5 is a gain of 0.25."
    )
    print_table(table.head(_SHOWN), len(table), output)
