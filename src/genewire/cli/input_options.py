"""The options of `genewire.read`, for every command that takes a table."""

from pathlib import Path
from typing import Annotated

from typer import Option

from genewire.cli.groups import option_group


@option_group
def input_options(
    regulators: Annotated[Path | None, Option(help="File of the only genes that may regulate.")] = None,
    inputs: Annotated[str | None, Option(help="Measured drivers, such as light: A,B. Never targets.")] = None,
) -> None: ...
