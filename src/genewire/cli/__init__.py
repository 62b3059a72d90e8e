"""The command line: a file per command, which parses options, calls the library and prints."""

import pkgutil
import sys
from importlib import import_module

import typer

from genewire.errors import InputError, RunError

app = typer.Typer(
    help="Gene regulatory networks from expression tables, with a sign and a probability on every edge.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(lambda: None)
for module in pkgutil.iter_modules(__path__):
    if command := getattr(import_module(f"genewire.cli.{module.name}"), "command", None):
        app.command(module.name)(command)


def main() -> None:
    try:
        app()
    except (InputError, RunError) as error:
        print(f"genewire: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
