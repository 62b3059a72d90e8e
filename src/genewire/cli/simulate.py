"""`genewire simulate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import genewire
from genewire.cli.groups import option_group
from genewire.cli.printing import notice
from genewire.cli.run_options import run_options

Several = list[str] | None


@option_group
def experiment_options(
    times: Annotated[str | None, Option(help="FIRST:LAST:STEP, or a list A,B,C.  [default: 0:24:2]")] = None,
    size: Annotated[
        float | None,
        Option(help="Molecules per unit of concentration.  [default: 100; 1 if the model counts them]"),
    ] = None,
    replicates: Annotated[int | None, Option(help="Independent trajectories of each series.")] = None,
    light: Annotated[
        Several,
        Option(help="LL, DD or LIGHT:DARK such as 16:8; repeat for more series.  [default: the model's]"),
    ] = None,
    twilight: Annotated[
        float | None, Option(help="Time scale of dawn and dusk.  [default: 0, a switch]")
    ] = None,
    light_symbol: Annotated[
        str | None, Option(help="The parameter or function that is light.  [default: light, L or lightfun]")
    ] = None,
    settle: Annotated[float | None, Option(help="Time to simulate before time 0.")] = None,
    settle_light: Annotated[
        str | None, Option(help="The schedule before time 0.  [default: --light]")
    ] = None,
    knockout: Annotated[
        Several,
        Option(help="Species or reactions, as ID or COLUMN=ID, joined by ';'; or none. Repeat for more."),
    ] = None,
    observe: Annotated[
        Several,
        Option(help="The columns, as ID or NAME=FORMULA, joined by commas.  [default: every species]"),
    ] = None,
    parameter: Annotated[Several, Option(metavar="ID=VALUE", help="Set a global parameter.")] = None,
) -> None: ...


@run_options
@experiment_options
def command(
    model: Annotated[Path, Argument(metavar="MODEL.xml", help="An SBML model.")],
    output: Annotated[Path, Option("--output", "-o", metavar="TABLE", help="The table to write.")],
    experiment_options: dict[str, Any],
    run_options: dict[str, Any],
    ode: Annotated[bool, Option("--ode", help="Solve the rate equations instead.")] = False,
    seed: Annotated[int, Option(help="Another seed gives other trajectories.")] = 0,
    force: Annotated[bool, Option("--force", help="Replace a table that holds something else.")] = False,
) -> None:
    """Simulate an SBML model, molecule by molecule, into a table that infer reads."""
    options = experiment_options | run_options
    table = genewire.simulate(model, output, ode=ode, seed=seed, force=force, progress=True, **options)
    notice(f"Wrote {len(table):,} samples in {table['series'].nunique()} series to {output}.")
