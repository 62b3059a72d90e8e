"""The options of `--method bayesnet` and `--method ic`."""

from typing import Annotated

from typer import Option

from genewire.cli.groups import option_group


@option_group
def bayesnet_options(
    model: Annotated[
        str | None, Option(help="bayesnet, ic: gaussian, multinomial or hybrid.  [default: by the columns]")
    ] = None,
    threshold: Annotated[
        float | None,
        Option(help="bayesnet, ic: log2 ratio at which multinomial cuts a gene into levels.  [default: 0.5]"),
    ] = None,
    bootstrap: Annotated[
        int | None, Option(help="bayesnet: replicates; 0 gives the best graph alone.  [default: 200]")
    ] = None,
    resampling: Annotated[
        str | None, Option(help="bayesnet: nonparametric or parametric.  [default: nonparametric]")
    ] = None,
    search: Annotated[str | None, Option(help="bayesnet: order, greedy or exact.  [default: order]")] = None,
    relevance: Annotated[
        str | None, Option(help="bayesnet: shielding, discrepancy or information.  [default: shielding]")
    ] = None,
    candidates: Annotated[
        int | None, Option(help="bayesnet: possible parents of a gene in one round.  [default: 16]")
    ] = None,
    max_parents: Annotated[
        int | None, Option(help="bayesnet, ic: most regulators of one gene.  [default: 10; ic 4]")
    ] = None,
    restarts: Annotated[
        int | None, Option(help="bayesnet: tries to better the best graph, per round.  [default: 150 to 400]")
    ] = None,
    sparsity: Annotated[
        float | None, Option(help="bayesnet: prior penalty on edges; 0 is flat.  [default: learnt]")
    ] = None,
    dominance_threshold: Annotated[
        float | None, Option(help="bayesnet: order confidence that counts for dominance.  [default: 0.5]")
    ] = None,
    alpha: Annotated[
        float | None, Option(help="ic: level of the independence tests.  [default: 0.01]")
    ] = None,
) -> None: ...
