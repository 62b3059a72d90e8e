"""`genewire check`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import genewire
from genewire.cli.infer import Method
from genewire.cli.input_options import input_options


@input_options
def command(
    table: Annotated[Path, Argument(metavar="TABLE", help="The expression table.")],
    input_options: dict[str, Any],
    method: Method = "auto",
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say what is understood of a table, and what a run would cost."""
    found = genewire.check(table, method=method, **input_options)
    for notice in found.notices:
        print(f"Note: {notice}", file=sys.stderr)
    print(json.dumps(found.to_dict(), indent=2) if as_json else found)
