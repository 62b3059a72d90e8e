"""The Gibbs sampler against exact enumeration of a small problem."""

from itertools import pairwise, product

import numba
import numpy as np
import pytest
from scipy import special, stats

from genewire.selection import gibbs
from genewire.selection.posterior import sample, spike_and_slab
from genewire.selection.regression import Regressions, padded

WIDTHS = np.array([3, 2, 1, 2, 1])
FIRST = np.append(0, np.cumsum(WIDTHS))
ROWS, POINTS, SLOTS = 24, 3, 4
GAIN = np.array([1.0, 1.5, 2.0])
EFFORT = gibbs.Effort(chains=16, burn=20, records=400, sweeps=4000)


@pytest.fixture(scope="module")
def problem():
    """Correlated columns, of which two act, with two nuisance columns at each of three grid points."""
    random = np.random.default_rng(3)
    common = random.normal(size=(ROWS, FIRST[-1])) + random.normal(size=(ROWS, 1))
    columns = common + 0.3 * random.normal(size=(POINTS, *common.shape))
    response = 0.5 * common[:, 0] - 0.4 * common[:, 5] + random.normal(size=ROWS)
    basis = np.linalg.qr(random.normal(size=(POINTS, ROWS, 2)))[0]
    remove = np.eye(ROWS) - basis @ basis.mT
    prior = spike_and_slab(
        listed=random.permutation(FIRST[-1])[None],
        log_odds=random.normal(-1.2, 0.5, (1, FIRST[-1])),
        widths=WIDTHS,
        log_weight=random.normal(0, 0.3, (1, POINTS, 2)),
        ridge=np.array([0.5, 4.0]),
        half_freedom=9 + 0.2 * np.arange(SLOTS + 1)[None],
        log_size=random.normal(0.4, 0.3, SLOTS + 1).cumsum(),
    )
    left, stored = remove @ response, padded(columns[..., np.argsort(prior.listed[0])].mT)
    own, total = np.array([[0, 2]]), (left**2).sum(axis=1)[None]
    data = Regressions(stored, (stored**2).sum(axis=2), padded(basis.mT), own, padded(left[None]), total)
    return data, prior, remove @ columns, left


def enumerate_models(prior, columns, response):
    """Each cause's probability, and its expected sign and effect given that it acts."""
    log_weights, values = [], []
    options = [[None, *range(start, stop)] for start, stop in pairwise(FIRST)]
    for choice, point, slab in product(product(*options), range(POINTS), range(2)):
        chosen = [column for column in choice if column is not None]
        if len(chosen) > SLOTS:
            continue
        x, y, ridge = columns[point][:, chosen], response[point], prior.ridge[slab]
        covariance = np.eye(ROWS) + x @ x.T / ridge
        squares = y @ np.linalg.solve(covariance, y)
        evidence = -np.linalg.slogdet(covariance)[1] / 2 - prior.half_freedom[0, len(chosen)] * np.log(
            squares
        )
        log_weights.append(
            evidence
            + prior.log_size[len(chosen)]
            + prior.log_odds[0, chosen].sum()
            + prior.log_weight[0, point, slab]
        )
        inverse = np.linalg.inv(x.T @ x + ridge * np.eye(len(chosen)))
        mean, freedom = inverse @ x.T @ y, 2 * prior.half_freedom[0, len(chosen)]
        positive = stats.t.cdf(mean / np.sqrt(np.diag(inverse) * squares / freedom), freedom)
        value = np.zeros((3, len(WIDTHS)))
        value[:, prior.cause[chosen]] = np.ones(len(chosen)), positive, mean * GAIN[point]
        values.append(value)
    probability, sign, effect = np.tensordot(special.softmax(log_weights), values, 1)
    return probability, sign / probability, effect / probability


def run(data, prior, effort=EFFORT):
    found = sample(data, prior, effort, np.random.default_rng(0), GAIN)
    causes = np.append(prior.cause[np.argsort(prior.listed[0])], -1)[found.column[0]]
    return *found.summary[0], (causes[..., None] == np.arange(len(WIDTHS))).any(axis=1)


def proposing(prior, counts):
    return spike_and_slab(prior.listed, prior.log_odds, WIDTHS, *prior[4:8], proposals=np.array(counts))


@pytest.mark.parametrize(("stay", "proposals"), [(1, [1, 1, 1]), (3, [1, 1, 1]), (2, [1, 9, 2])])
def test_sampler_matches_enumeration(problem, stay, proposals):
    data, prior, columns, response = problem
    prior = proposing(prior, proposals)
    found, mc_error, positive, size, held = run(data, prior, EFFORT._replace(stay=stay))
    probability, sign, effect = enumerate_models(prior, columns, response)
    assert mc_error.max() < 0.004
    assert (np.abs(found - probability) < 4.5 * mc_error).all()
    assert positive == pytest.approx(sign, abs=0.02)  # a normal curve stands in for Student's
    assert size == pytest.approx(effect, abs=0.02)
    assert held.mean(axis=0) == pytest.approx(probability, abs=4.5 * 0.5 / np.sqrt(len(held)))


def test_a_slightly_wrong_prior_is_noticed(problem):
    data, prior, columns, response = problem
    found, mc_error, *_ = run(data, prior._replace(log_odds=prior.log_odds + np.float32(0.1)))
    assert (np.abs(found - enumerate_models(prior, columns, response)[0]) > 4.5 * mc_error).any()


def test_uneven_proposals_need_their_correction(problem):
    data, prior, columns, response = problem
    found, mc_error, *_ = run(data, proposing(prior, [1, 9, 2])._replace(log_proposals=np.zeros(POINTS)))
    assert (np.abs(found - enumerate_models(prior, columns, response)[0]) > 4.5 * mc_error).any()


def test_an_excluded_cause_is_never_drawn(problem):
    data, prior, *_ = problem
    log_odds = np.where(prior.cause == 0, np.float32(gibbs.EXCLUDED), prior.log_odds)
    found, *_, held = run(data, prior._replace(log_odds=log_odds))
    assert found[0] < 1e-12
    assert not held[:, 0].any()


def test_vectorised_log_and_exp_are_accurate():
    log, exp = numba.njit(lambda x: gibbs._log(x)), numba.njit(lambda x: gibbs._exp(x))
    for x in np.geomspace(1e-5, 1, 300, dtype=np.float32):
        assert log(x) == pytest.approx(np.log(float(x)), abs=2e-6)
    for x in np.linspace(-40, 2, 300, dtype=np.float32):
        assert exp(x) == pytest.approx(np.exp(float(x)), rel=2e-5, abs=0)
