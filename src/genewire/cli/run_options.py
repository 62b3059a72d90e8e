"""Where a command's work runs."""

from typing import Annotated

from typer import Option

from genewire.cli.groups import option_group


@option_group
def run_options(
    jobs: Annotated[
        int | None, Option("--jobs", "-j", help="Threads to use.  [default: one per core]")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None: ...
