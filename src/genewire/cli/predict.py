"""`genewire predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import genewire
from genewire.cli.printing import SHOWN_EDGES, notice
from genewire.cli.run_options import run_options
from genewire.errors import some

if TYPE_CHECKING:
    import pandas as pd

Genes = list[str] | None
Output = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="The table to write.")]
Force = Annotated[bool, Option("--force", help="Replace a file that holds something else.")]


@run_options
def command(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    run_options: dict[str, Any],
    output: Output = None,
    knockout: Annotated[Genes, Option(metavar="GENE", help="Switch it off. Repeat for more genes.")] = None,
    knockdown: Annotated[Genes, Option(metavar="GENE", help="Hold it at half its level.")] = None,
    overexpress: Annotated[
        Genes, Option(metavar="GENE", help="Hold it at twice its level, or the highest seen if that is more.")
    ] = None,
    each_knockout: Annotated[
        bool, Option("--each-knockout", help="Knock out each regulator in turn.")
    ] = False,
    times: Annotated[
        str | None, Option(help="A time course: FIRST:LAST:STEP, or a list A,B,C.  [default: steady state]")
    ] = None,
    force: Force = False,
) -> None:
    """Predict what perturbing genes would change.

    All the genes named are perturbed together.
    """
    table = genewire.predict(
        run,
        output,
        knockout=knockout,
        knockdown=knockdown,
        overexpress=overexpress,
        each_knockout=each_knockout,
        times=times,
        force=force,
        progress=True,
        **run_options,
    )
    last = table[table["time"] == table["time"].max()] if "time" in table else table
    if each_knockout:
        last = last[last["gene"] != last["perturbation"]]
    clarity = (last["change"].abs() / (last["high"] - last["low"])).dropna()
    print(f"The clearest changes{' at the last time' if times else ''}, with 90% intervals:")
    print_table(last.loc[clarity.nlargest(SHOWN_EDGES).index], len(table), output)
    if "unsettled" in table and (unsettled := table[table["unsettled"] > 0]).size:
        worst = unsettled.sort_values("unsettled", ascending=False, kind="stable")
        notice(
            f"Warning: some draws reach no steady state under {some(worst['perturbation'].unique())}: they "
            f"oscillate or still drift (up to {worst['unsettled'].iloc[0]:.0%} of draws; see the column "
            "unsettled). Each counts with its last state. --times shows the course."
        )


def print_table(shown: "pd.DataFrame", rows: int, output: Path | None) -> None:
    if len(shown):
        print(f"\n{shown.to_string(index=False, float_format='{:.3g}'.format)}")
    if output is not None:
        print(f"\nAll {rows:,} rows: {output}")
    elif rows > len(shown):
        print(f"\n-o FILE writes all {rows:,} rows.")
