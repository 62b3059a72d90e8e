"""The options of `--method chema` and `--method ichema`."""

from typing import Annotated

from typer import Option

from genewire.cli.groups import option_group


@option_group
def chema_options(
    gradient: Annotated[
        str | None, Option(help="chema, ichema: numeric (chema's default) or gp (ichema's default).")
    ] = None,
    evidence: Annotated[
        str | None, Option(help="chema, ichema: fast (default), chib, chib-naive, ti4, ti8 or dic.")
    ] = None,
    fan_in: Annotated[
        int | None, Option(help="chema, ichema: most regulators of a gene (default 3).")
    ] = None,
    nu: Annotated[
        float | None, Option(help="chema, ichema: prior variance of the Michaelis constants (default 0.5).")
    ] = None,
    spread: Annotated[
        float | None, Option(help="ichema: fix the rates' prior variance factor (default: learnt).")
    ] = None,
    draws: Annotated[int | None, Option(help="chema, ichema: Monte Carlo draws per regulator set.")] = None,
) -> None: ...
