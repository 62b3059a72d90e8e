"""Missing values, by stochastic structural EM: learn a network, redraw the gaps from it, and repeat."""

from dataclasses import replace

import numpy as np

from genewire.bayesnet import constants, distributions, graphs
from genewire.bayesnet.batches import unthreaded
from genewire.bayesnet.priors import Hyperparameters, Knowledge
from genewire.bayesnet.search import Search, learn
from genewire.bayesnet.table import Table
from genewire.files import Arrays
from genewire.running import Runner
from genewire.seeds import stream


def completed(table: Table, knowledge: Knowledge, runner: Runner) -> tuple[Table, ...]:
    """The table itself if it has no gaps; else several copies, each filled in its own way."""
    gaps = np.isnan(table.values)
    if not gaps.any():
        return (table,)
    tables = tuple(
        replace(table, values=table.values.copy())
        for _ in range(1 if gaps.mean() < constants.FEW_GAPS else constants.COMPLETIONS)
    )
    drawn = unthreaded(runner).map("Missing values", _draw_gaps, (table, knowledge), range(len(tables)))
    for copy, found in zip(tables, drawn, strict=True):
        copy.values[gaps] = found["gaps"]
    return tables


def _draw_gaps(shared: tuple[Table, Knowledge], chain: int) -> Arrays:
    table, knowledge = shared
    rng = stream(constants.PILOT_SEED, "missing values", chain)
    gaps, values = np.isnan(table.values), table.values.copy()
    incomplete = np.flatnonzero(gaps.any(axis=1)).tolist()
    for gene in incomplete:
        values[gene, gaps[gene]] = rng.choice(values[gene, ~gaps[gene]], gaps[gene].sum())
    for _ in range(constants.EM_STEPS):
        current = replace(table, values=values)
        graph = learn(current, Hyperparameters(), knowledge, Search(rounds=2), rng).graph
        local = distributions.fit_locals(current, graph)
        parents, children = graphs.edges(graph)
        for gene in incomplete:
            _redraw(current, local, gene, children[parents == gene], np.flatnonzero(gaps[gene]), rng)
    return {"gaps": values[gaps]}


def _redraw(
    table: Table,
    local: list[distributions.Local],
    gene: int,
    children: np.ndarray,
    samples: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Draw a gene's gaps given its Markov blanket. A Gaussian's log density shows itself at three points."""
    points = np.arange(table.levels[gene]) if table.levels[gene] else np.array([-1, 0, 1])
    columns, trial = np.tile(samples, len(points)), np.repeat(points, len(samples))

    def row(other: int) -> np.ndarray:
        return trial if other == gene else table.values[other, columns]

    density = local[gene].log_density(trial, row) * table.free[gene, columns]
    if not table.levels[gene]:
        density -= trial**2 / 2 * ~table.free[gene, columns]
    for child in children:
        density += local[child].log_density(row(child), row) * table.free[child, columns]
    density = density.reshape(len(points), -1)
    if table.levels[gene]:
        table.values[gene, samples] = distributions.draw(np.exp(density - density.max(axis=0)).T, None, rng)
    else:
        precision = np.maximum(2 * density[1] - density[0] - density[2], 1e-2)
        table.values[gene, samples] = rng.normal((density[2] - density[0]) / 2 / precision, precision**-0.5)
