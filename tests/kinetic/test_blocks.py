"""What is made block by block, against the same made whole or step by step."""

import pickle

import numpy as np
import pytest
from scipy.special import logit

import genewire
from genewire.kinetic import odds as odds_module
from genewire.kinetic.causes import Kind
from genewire.kinetic.fit import Fit
from genewire.kinetic.knowledge import Knowledge
from genewire.kinetic.odds import Odds
from genewire.kinetic.problem import Measured, Problem
from genewire.running import Runner
from genewire.selection.gibbs import EXCLUDED, REQUIRED
from genewire.selection.hubs import rates_from_bayes_factors
from genewire.simulation import random_circuit

CIRCUIT = random_circuit(400, seed=5)
TABLE = CIRCUIT.experiment(series=3, times=7, knockouts=CIRCUIT.genes[:2])
REGULATORS = list(CIRCUIT.edges["regulator"].value_counts().index[:20])


def posed(**options):
    data = genewire.read(TABLE, regulators=REGULATORS, **options)
    known = Knowledge.of(data)
    return data, Problem.of(Measured.of(data), known.most_required), known


def learnt(problem, known, seen):
    usual, random = Odds.usual(problem.predictors.places, known), np.random.default_rng(0)
    shape = len(seen), len(usual.by_bin)
    log_factor, positive = random.normal(-2, 2, shape).astype("f"), random.random(shape, np.float32)
    return usual.after(seen, log_factor, positive, 0.7, Runner(2))


def test_odds_are_those_of_the_whole_matrix(monkeypatch):
    monkeypatch.setattr(odds_module, "_CELLS_AT_ONCE", 1)
    data, problem, known = posed()
    everyone, (causes, _, usual) = range(problem.targets), problem.predictors.places[Kind.REGULATOR]
    odds = learnt(problem, known, everyone)
    assert len(odds.blocks(everyone)) > 1
    rates = rates_from_bayes_factors(odds.log_factor[:, causes], usual, 0.7)
    expected = np.where(data.allowed().T, logit(rates * min(1, usual / rates.mean())), EXCLUDED)
    assert odds.of(everyone)[0][:, causes] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("block", [range(0, 50), range(130, 399), range(7, 399, 5)])
def test_a_block_gets_its_own_rows_of_the_users_prior(block):
    prior = CIRCUIT.edges.query("regulator in @REGULATORS and target not in @REGULATORS")
    prior = prior.sample(frac=1, random_state=0).assign(
        status=np.resize(["", "required", "forbidden"], len(prior))
    )
    data, problem, known = posed(prior=prior, inputs=REGULATORS[:1])
    odds = learnt(problem, known, range(0, problem.targets, 3))
    whole, stated = odds.of(range(problem.targets)), data.prior_log_odds().T[data.targets]
    assert np.array_equal(whole[0][:, :20] == REQUIRED, stated == np.inf) and (stated == np.inf).any()
    assert np.array_equal(whole[0][:, :20] == EXCLUDED, stated == -np.inf)
    assert np.array_equal(whole[1][::3], odds.log_factor) and not whole[1][1::3].any()
    for part, matrix in zip(odds.of(block), whole, strict=True):
        assert np.array_equal(part, matrix[block])


def test_the_fit_is_each_series_run_on_row_by_row():
    _, problem, _ = posed()
    rows, predictors, random = problem.rows, problem.predictors, np.random.default_rng(0)
    roots = problem.roots[:, :6].copy()
    roots[rows.start[0], 0] = np.nan
    point, column = random.integers(20, size=(6, 4)), random.integers(predictors.named, size=(6, 4, 2))
    weight = random.normal(0, 0.3, column.shape).astype("f")
    fit, decay = Fit.of(predictors, roots, point, column, weight), predictors.whitener.grid.decay[point]
    for row, (start, end) in enumerate(zip(rows.start, rows.end, strict=True)):
        goal = fit.basal + (weight * predictors.action[row, column]).sum(axis=2)
        if not rows.step[row]:
            root = np.where(np.isnan(roots[start, :, None]), goal, roots[start, :, None])
        root = goal + (root - goal) * np.exp(-decay * rows.duration[row])
        assert fit.roots[:, end] == pytest.approx(root.mean(axis=1), abs=1e-5)


def test_a_worker_makes_the_same_columns_from_a_fraction_of_their_bytes():
    predictors = posed()[1].predictors
    packed = pickle.dumps(predictors)
    assert len(packed) < predictors.columns.nbytes / 3
    assert np.array_equal(pickle.loads(packed).columns, predictors.columns)
