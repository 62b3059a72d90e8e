"""`genewire robustness`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import genewire
from genewire.cli.bayesnet_options import bayesnet_options
from genewire.cli.input_options import input_options
from genewire.cli.run_options import run_options

Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FOLDER", help="Where to write the tables and the figure.")
]


@bayesnet_options
@input_options
@run_options
def command(
    table: Annotated[Path, Argument(metavar="TABLE", help="The expression table.")],
    output: Output = None,
    seed: Annotated[int, Option(help="Seed of all random numbers.")] = 0,
    force: Annotated[bool, Option("--force", help="Replace an analysis of other input or settings.")] = False,
    **groups: dict[str, Any],
) -> None:
    """See which features of a Bayesian network outlast changes to the data and the model."""
    options = {name: value for group in groups.values() for name, value in group.items()}
    print(genewire.robustness(table, output, seed=seed, force=force, progress=True, **options))
    if output is not None:
        print(f"\nTables and figure: {output}")
