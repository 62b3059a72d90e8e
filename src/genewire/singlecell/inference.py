"""The fit of `--method singlecell`, step by step."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from genewire.cells import Cells
from genewire.dataset import Dataset
from genewire.edges import Linked, activation_prior, benjamini_hochberg, rounded, weigh_sign
from genewire.errors import some
from genewire.options import Options
from genewire.result import Result, gene_table
from genewire.running import Runner
from genewire.selection.hubs import rates_from_bayes_factors
from genewire.selection.posterior import log_bayes_factors
from genewire.selection.rounds import run_round
from genewire.singlecell import constants
from genewire.singlecell.links import Links, find_links, probabilities, usual_odds, with_prior
from genewire.singlecell.method import TELLING
from genewire.singlecell.screen import Direct, Screen, direct_effects


def infer(data: Dataset, runner: Runner, seed: int, options: Options) -> Result:
    assert data.cells is not None
    cells = data.cells.of_genes(data.index)
    cells = replace(cells, is_input=data.is_input)
    screen = Screen.of(cells) if (cells.about["target"] != "").any() else None
    data = data if screen is None else _with_targets(data, screen)
    measured = np.flatnonzero(data.regulator_genes >= 0)
    known, genes = data.prior_log_odds(), data.regulator_genes[measured]
    links, diagnostics = find_links(_undisturbed(cells, screen), genes, known[measured].T, runner, seed)
    if screen is not None:
        _orient(links, data.regulator_index[measured], screen)
    chance, mutual = probabilities(links, genes)
    found = [chance, links.activation, links.effect, links.mc_error]
    both = np.zeros((len(known),) * 2, np.float32)
    both[np.ix_(measured, measured)] = mutual
    del links, chance, mutual
    matrices = [_of_all(found.pop(0), measured, len(known)) for _ in range(4)]
    _add_input_effects(matrices[2], data)
    if screen is not None:
        tested = _add_direct_effects(matrices, data, screen, known, runner, seed)
        tested = np.intersect1d(tested, measured)
        own = data.regulator_genes[tested]
        apart = matrices[0][np.ix_(tested, genes)] * matrices[0][np.ix_(measured, own)].T
        both[np.ix_(tested, measured)], both[np.ix_(measured, tested)] = apart, apart.T
    if len(data.prior):
        usual = np.log(usual_odds(max(len(measured), 1)), dtype=np.float32)
        matrices.append(log_bayes_factors(matrices[0], with_prior(usual, known).clip(-30)))
        matrices[1] = weigh_sign(matrices[1], activation_prior(data.prior_signs()))[0]
    matrices[0][known == np.inf] = 1
    del known
    result = Result(
        data, Linked.of(data, *matrices, both=both), gene_table(data, matrices[0]), diagnostics=diagnostics
    )
    result = replace(result, warnings=_warnings(result, cells))
    return result if screen is None else _with_screen(result, cells, screen)


def _with_targets(data: Dataset, screen: Screen) -> Dataset:
    """A guide's target need not be measured to regulate. A list of regulators rules over these too."""
    absent, listed = screen.names[screen.genes < 0], data.detected.get("absent_regulators")
    absent = absent if listed is None else absent.intersection(listed)
    return replace(data, regulators=tuple(sorted({*data.regulators, *absent})))


def _undisturbed(cells: Cells, screen: Screen | None) -> Cells:
    """Where guides act in some cells and not in others, all that they change varies together."""
    if screen is None:
        return cells
    calm = np.flatnonzero(cells.targets()[1][screen.acts].sum(axis=0) == 0)
    return cells.of_cells(calm if len(calm) > 2 else np.arange(3))


def _of_all(matrix: np.ndarray, measured: np.ndarray, regulators: int) -> np.ndarray:
    """(regulators, genes), from (genes, measured regulators)."""
    whole = np.zeros((regulators, len(matrix)), np.float32)
    whole[measured] = matrix.T
    return whole


def _orient(links: Links, regulators: pd.Index, screen: Screen) -> None:
    """A link points away from a gene if its guides change the other one, and toward it if they do not."""
    column = regulators.get_indexer(screen.names)
    telling = screen.acts & (column >= 0)
    links.odds[:, column[telling]] *= np.exp(screen.evidence()[telling].T.clip(max=constants.SURE))


def _add_input_effects(effect: np.ndarray, data: Dataset) -> None:
    """In place. An input is the same for like cells, so its effect is taken across all of them."""
    for gene in np.flatnonzero(data.is_input & data.is_regulator):
        level = data.values[:, gene] - data.values[:, gene].mean()
        slope = level @ data.values / (level @ level)
        effect[data.regulator_index.get_loc(data.genes[gene])] = (
            slope * np.ptp(level) / data.values.std(axis=0)
        )


def _add_direct_effects(
    matrices: list[np.ndarray], data: Dataset, screen: Screen, known: np.ndarray, runner: Runner, seed: int
) -> np.ndarray:
    """In place. Gives the rows of the regulators that the guides have tested."""
    row, genes = data.regulator_index.get_indexer(screen.names), range(len(data.genes))
    evidence, usual = screen.evidence(), min(constants.MOST_ODDS, 3 / len(data.genes))
    evidence[np.flatnonzero(screen.genes >= 0), screen.genes[screen.genes >= 0]] = 0
    rates = rates_from_bayes_factors(evidence.T, usual, 1).T.clip(max=0.2)
    log_odds = np.log(rates / (1 - rates)) + np.where(row[:, None] >= 0, known[row].clip(max=1), 0)
    direct = run_round(runner, TELLING, direct_effects, (screen, log_odds, seed), genes, Direct)
    probability, activation, effect, mc_error = matrices
    tested = np.flatnonzero((row >= 0) & (screen.acts | (screen.genes < 0)))
    probability[row[tested]], mc_error[row[tested]], activation[row[tested]] = (
        one.T[tested] for one in direct
    )
    effect[row[tested]] = screen.push * (screen.ratio[tested] - 1) / screen.variation
    return row[tested]


def _with_screen(result: Result, cells: Cells, screen: Screen) -> Result:
    """What each target's guides did, to genes and to cells."""
    data, z, changes = result.data, screen.z, np.log2(screen.ratio)
    p_values = 2 * ndtr(-np.abs(z.astype(float)))
    q_values = benjamini_hochberg(p_values.ravel()).reshape(z.shape)
    target, gene = np.nonzero(q_values <= 0.1)
    errors = screen.error / np.sqrt(np.minimum(screen.ratio, 1)) / np.float32(np.log(2))
    effects = pd.DataFrame({"regulator": screen.names[target], "target": data.index[gene]}).assign(
        **{
            n: rounded(m[target, gene])
            for n, m in (("log2_change", changes), ("error", errors), ("q_value", q_values))
        }
    )
    carriers = cells.targets()[1]
    guides = cells.about["guide"].to_numpy()
    own = np.where(screen.genes >= 0, changes[np.arange(len(z)), screen.genes], np.nan)
    targets = pd.DataFrame(
        {
            "regulator": screen.names,
            "n_cells": carriers.sum(axis=1).astype(int),
            "n_guides": [len(set(guides[own])) for own in np.split(carriers.indices, carriers.indptr[1:-1])],
            "escaped": (1 - screen.hit).round(2),
            "own_log2_change": own.astype(float).round(2),
            "changed_genes": (q_values <= 0.1).sum(axis=1),
        }
    )
    idle = f"The guides against {some(screen.names[~screen.acts], 6)} changed no gene. They may have failed."
    assert data.about_cells is not None
    about = data.about_cells.assign(escaped=pd.Series(screen.escaped.round(3)))
    return replace(
        result,
        data=replace(data, about_cells=about),
        tables={
            "perturbations": targets.sort_values(
                "changed_genes", ascending=False, kind="stable", ignore_index=True
            ),
            "effects": effects.sort_values("q_value", kind="stable", ignore_index=True),
        },
        draws={
            "names": np.array(screen.names.tolist()),
            "change": changes,
            "error": errors,
            "hit": screen.hit,
        },
        warnings=(*result.warnings, *[idle] * (not screen.acts.all())),
    )


def _warnings(result: Result, cells: Cells) -> tuple[str, ...]:
    types = result.diagnostics["hidden_types"]
    said = {
        f"The cells fall into {types} groups that no column names. They were taken for cell types, and "
        "make no edges. If you have their labels, give --cell-type-column.": types > 1,
        "Without times or guides, cells show which genes are linked but not which way. A list of "
        "--regulators settles that for their targets.": cells.times.empty
        and not cells.perturbation
        and result.data.is_regulator.all(),
    }
    return tuple(text for text, applies in said.items() if applies)
