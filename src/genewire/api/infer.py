"""`infer`: from a table to a network."""

from contextlib import ExitStack
from dataclasses import replace
from numbers import Integral
from typing import Any

from genewire import runfolder
from genewire.api import methods
from genewire.api.network import Network, pages, share
from genewire.api.options import take_dataset
from genewire.errors import InputError
from genewire.files import StrPath
from genewire.running import Checkpoints, Runner


def infer(
    data: Any,
    output: StrPath | None = None,
    *,
    method: str = "auto",
    fdr: float = 0.1,
    seed: int = 0,
    force: bool = False,
    report: bool = True,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
    **options: Any,
) -> Network:
    """Infer a network from a `Dataset`, or from anything that `genewire.read` takes.

    With `output`, the run is saved to that folder, and goes on from there if it was interrupted. `force` lets
    it replace a finished run of other input or settings, and `report=False` leaves out report.html.
    Work runs on `jobs` threads (by default one per
    core), or on `scheduler`: a Dask scheduler's address, a Dask client or any `concurrent.futures` executor.
    Further keywords are those of `genewire.read`, and the method's own options.
    """
    if not isinstance(seed, Integral):
        raise InputError(f"The seed must be a whole number, not {seed!r}.")
    fdr, runner = share("fdr", fdr), Runner(jobs, progress, scheduler)
    methods.check(method)
    data = take_dataset(data, options)
    method = methods.choose(method, data.has_times)
    settings = methods.settings(method, options)
    run: dict[str, Any] = {
        "input_hash": data.fingerprint(),
        "method": method,
        "settings": {**settings, "fdr": fdr},
        "seed": int(seed),
    }

    with ExitStack() as stack:
        runner = stack.enter_context(runner.connected())
        if output is not None:
            folder = stack.enter_context(
                runfolder.claim(output, runfolder.identity(**run), force, pages(report))
            )
            runner = replace(runner, checkpoints=Checkpoints(folder.units))
        result = replace(methods.function(method)(data, runner, int(seed), **settings), **run)
        if output is not None:
            folder.publish(result, pages(report))
    return Network(result)
