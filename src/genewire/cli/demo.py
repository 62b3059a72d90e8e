"""`genewire demo`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import genewire
from genewire.cli.infer import Force, Method, Output, Report, forest_options
from genewire.cli.printing import notice, print_network, print_score
from genewire.cli.run_options import run_options


@forest_options
@run_options
def command(
    run_options: dict[str, Any],
    forest_options: dict[str, Any],
    output: Output = Path("demo-run"),
    method: Method = "auto",
    seed: Annotated[int, Option(help="Another seed gives another circuit.")] = 0,
    force: Force = False,
    report: Report = True,
) -> None:
    """Simulate a small circuit, infer it and score the result."""
    notice("Simulating a circuit of 10 genes and inferring it. A first run also compiles the engine.")
    options = run_options | forest_options
    demo = genewire.demo(
        output, method=method, seed=seed, force=force, report=report, progress=True, **options
    )
    print_network(demo.network, output)
    print(f"Simulated input and true edges: {output / f'circuit{seed}_*.tsv'}\n")
    print_score(demo.score)
