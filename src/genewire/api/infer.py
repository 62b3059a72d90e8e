"""`infer`: from a table to a network."""

from contextlib import ExitStack, closing
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from genewire import methods, response, runfolder
from genewire.api.network import Network, pages
from genewire.api.options import InferOptions
from genewire.api.planning import choose, closing_seconds, cost, prepared
from genewire.api.read import read_with
from genewire.files import StrPath
from genewire.io.options import ReadOptions
from genewire.options import takes
from genewire.preprocess import by_donor
from genewire.progress import Meter, named_if_slow
from genewire.result import Result
from genewire.running import Checkpoints, Runner
from genewire.running.options import RunOptions
from genewire.running.pools import one_blas_thread


@takes(InferOptions, ReadOptions, RunOptions, *methods.OPTIONS)
def infer(data: Any, output: StrPath | None = None, **options: Any) -> Network:
    """Infer a network from a `Dataset`, or from anything that `genewire.read` takes.

    With `output`, the run is saved to that folder, and goes on from there if it was interrupted.
    """
    own, runner = InferOptions.of(options), Runner.of(options)
    methods.check_name(own.method)
    with named_if_slow("Reading and preparing the data.", runner.progress):
        data = read_with(data, ReadOptions.of(options))
    method, warnings = choose(own.method, data)
    settings = methods.options_of(method, options)
    run: dict[str, Any] = {
        "input_hash": data.fingerprint(),
        "method": method.name,
        "settings": {**settings.to_dict(), "fdr": float(own.fdr)},
        "seed": int(own.seed),
    }
    control = None if own.control is None else response.controls_first(by_donor(data), str(own.control))[0]
    if response.is_time_course(data):
        run["settings"]["control"] = control
    data = prepared(data, method)

    with ExitStack() as stack:
        meter = Meter(runner.progress, cost(data, method).stages, closing_seconds(data, method))
        runner = replace(stack.enter_context(runner.connected()), meter=stack.enter_context(closing(meter)))
        if output is not None:
            claim = runfolder.claim(
                output, runfolder.identity(**run), own.force, data.files, pages(own.report)
            )
            folder = stack.enter_context(claim)
            runner = replace(runner, checkpoints=Checkpoints(folder.units))
        fit = resolve_name(method.fit)  # first, since it may load another BLAS
        stack.enter_context(one_blas_thread())
        result = replace(fit(data, runner, run["seed"], settings), **run)
        meter.finishing("Making the tables")
        result = _with_symbols(replace(result, warnings=(*warnings, *result.warnings)))
        result = replace(response.with_responses(result, control), data=replace(result.data, cells=None))
        if output is not None:
            folder.publish(result, pages(own.report), runner)
    return Network(result)


def _with_symbols(result: Result) -> Result:
    named = result.data.with_symbols
    edges = replace(result.edges, table=named(result.edges.table))
    tables = {stem: named(table) for stem, table in result.tables.items()}
    return replace(result, edges=edges, genes=named(result.genes), tables=tables)
