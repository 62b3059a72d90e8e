"""The command line: a file per command, which parses options, calls the library and prints."""

import atexit
import gc
import os
import signal
import sys
from typing import Annotated

import typer

from genewire import __version__
from genewire.cli import check, compare, demo, export, infer, predict, robustness, score, simulate, suggest
from genewire.cli.groups import Grouped
from genewire.errors import InputError, RunError

app = typer.Typer(
    help="Gene regulatory networks from expression tables, with a sign and a probability on every edge.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"genewire {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None: ...


for module in (demo, check, infer, score, predict, suggest, compare, export, robustness, simulate):
    app.command(module.__name__.rpartition(".")[2], cls=Grouped)(module.command)


def main() -> None:
    # Imports and compiling make many small objects that last. Searching those for cycles is time lost.
    gc.set_threshold(2_000_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # units fill the cores; its idle threads would spin
    try:
        app()
    except (InputError, RunError, OSError) as error:
        print(f"genewire: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except SystemExit as stop:
        if stop.code == 128 + signal.SIGINT:
            print("genewire: interrupted. Repeat the command to go on.", file=sys.stderr, flush=True)
            os._exit(128 + signal.SIGINT)  # Python would wait for the threads, and a kernel cannot be stopped
        raise
