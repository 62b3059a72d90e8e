"""`genewire infer`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import genewire
from genewire.api.methods import METHODS
from genewire.cli.bayesnet_options import bayesnet_options
from genewire.cli.chema_options import chema_options
from genewire.cli.groups import option_group
from genewire.cli.input_options import input_options
from genewire.cli.printing import print_network
from genewire.cli.run_options import run_options

Output = Annotated[Path, Option("--output", "-o", metavar="RUN", help="The run folder to write.")]
Method = Annotated[
    str, Option(help=f"auto (kinetic if the data has times, else bayesnet), {', '.join(METHODS)}.")
]
Force = Annotated[bool, Option("--force", help="Replace a finished run of other input or settings.")]
Report = Annotated[bool, Option(help="Write report.html.")]


@option_group
def forest_options(
    trees: Annotated[int | None, Option(help="forest: trees per target.  [default: 1000]")] = None,
) -> None: ...


@forest_options
@chema_options
@bayesnet_options
@input_options
@run_options
def command(
    table: Annotated[Path, Argument(metavar="TABLE", help="The expression table.")],
    output: Output,
    method: Method = "auto",
    fdr: Annotated[float, Option(help="Expected share of false edges among those selected.")] = 0.1,
    seed: Annotated[int, Option(help="Seed of all random numbers.")] = 0,
    force: Force = False,
    report: Report = True,
    **groups: dict[str, Any],
) -> None:
    """Infer a network from an expression table.

    If it is interrupted, repeat the command: it goes on where it stopped.
    """
    options = {name: value for group in groups.values() for name, value in group.items()}
    network = genewire.infer(
        table, output, method=method, fdr=fdr, seed=seed, force=force, report=report, progress=True, **options
    )
    print_network(network, output)
