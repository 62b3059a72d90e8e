import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, linalg

import genewire
from genewire.simulation.sbml import kernels

TIMES = np.array([1, 5, 6.5, 9, 11.0])
BIRTH_DEATH = {
    "birth": ("", "X", "cell * (0.1 + 2 * light)"),
    "death": ("X", "", "cell * (0.3 + 0.4 * light) * X"),
}


def counts(model, size, replicates=3000, column="X", **options):
    table = genewire.simulate(model, times=TIMES, size=size, replicates=replicates, jobs=1, **options)
    return np.round(table[column].to_numpy().reshape(replicates, -1) * size)


def deviation(samples, mean, variance):
    """The largest gap of the samples' means and variances from the truth, in standard errors."""
    gaps = [
        (values.mean(0) - truth) / values.std(0)
        for values, truth in ((samples, mean), ((samples - mean) ** 2, variance))
    ]
    return np.abs(gaps).max() * np.sqrt(len(samples))


def birth_death_moments(light, size, start):
    """The first molecules survive binomially, and the newborn are Poisson."""

    def slope(time, state):
        return np.array([size * (0.1 + 2 * light(time)), 0]) - (0.3 + 0.4 * light(time)) * state

    born, alive = integrate.solve_ivp(
        slope, (0, 11), [0, 1], t_eval=TIMES, rtol=1e-10, atol=1e-12, max_step=0.1
    ).y
    return born + start * alive, born + start * alive * (1 - alive)


def twilight(time):
    return (
        1 + np.tanh(time % 10 / 0.7) - np.tanh((time % 10 - 6) / 0.7) + np.tanh((time % 10 - 10) / 0.7)
    ) / 2


@pytest.mark.parametrize("size", [2, 50])
@pytest.mark.parametrize(("light", "smoothing"), [(lambda time: time % 10 < 6, 0), (twilight, 0.7)])
def test_birth_and_death_under_light_has_the_exact_moments(write_model, light, smoothing, size):
    model = write_model(BIRTH_DEATH, {"X": 3}, {"light": 1}, volume=1e-15)
    samples = counts(model, size, light="6:4", twilight=smoothing)
    assert deviation(samples, *birth_death_moments(light, size, 3 * size)) < 3.7
    late = birth_death_moments(lambda time: light(time - 0.15), size, 3 * size)
    assert deviation(samples, *late) > 5  # control
    solution = genewire.simulate(model, times=TIMES, ode=True, light="6:4", twilight=smoothing)["X"]
    assert solution.to_numpy() == pytest.approx(birth_death_moments(light, 1, 3)[0], rel=1e-5)


@pytest.mark.parametrize(
    ("formula", "light"),
    [
        ("sin(time)^2", lambda time: np.sin(time) ** 2),
        ("piecewise(0, time > 5.5, 1)", lambda time: time <= 5.5),
    ],
)
def test_a_models_own_function_of_time_is_exact_too(write_model, formula, light):
    laws = {name: (*sides, law.replace("light", formula)) for name, (*sides, law) in BIRTH_DEATH.items()}
    assert deviation(counts(write_model(laws), 5), *birth_death_moments(light, 5, 0)) < 3.7


@pytest.mark.parametrize("name", ["reversible", "not_marked_so"])
def test_a_net_rate_is_two_reactions(write_model, name):
    model = write_model({name: ("X", "Y", "(0.3 * X - 0.1 * Y) * 2 / 2")}, {"X": 1, "Y": 0})
    stays = 0.25 + 0.75 * np.exp(-0.4 * TIMES)
    assert deviation(counts(model, 40), 40 * stays, 40 * stays * (1 - stays)) < 3.7


def test_nonlinear_rates_match_the_master_equation(write_model):
    laws = {"birth": ("", "X", "4 / (1 + X^3)"), "pairing": ("XX", "", "0.5 * X^2 + X / (X + 0.2)")}
    states, generator = np.arange(80), np.zeros((80, 80))
    x = states / 10
    generator[states[:-1], states[1:]] = (40 / (1 + x**3))[:-1]
    generator[states[2:], states[:-2]] = (5 * x**2 + 10 * x / (x + 0.2))[2:]
    chances = np.array([linalg.expm((generator - np.diag(generator.sum(1))) * time)[0] for time in TIMES])
    mean = chances @ states
    assert deviation(counts(write_model(laws), 10), mean, chances @ states**2 - mean**2) < 3.7


def test_a_pole_in_the_bounds_but_not_in_the_rate_does_no_harm(write_model):
    model = write_model({"birth": ("", "X", "1 / (X - X + 0.5 + time - time)")})
    assert deviation(counts(model, 3, replicates=500), 6 * TIMES, 6 * TIMES) < 3.7


@given(
    st.lists(st.integers(-12, 12).map(lambda n: n / 4), min_size=3, max_size=3),
    st.lists(st.integers(-12, 12).map(lambda n: n / 4), min_size=3, max_size=3),
)
def test_bounds_enclose_every_value(a, b):
    (a_low, a, a_high), (b_low, b, b_high) = sorted(a), sorted(b)
    for operation in set(range(kernels.ADD, kernels.SIN + 1)) - {kernels.WHEN}:
        whole = operation == kernels.POWER and a < 0  # a negative base has only fixed powers
        for second in [(b, b)] if whole else [(b_low, b_high), (b, b)]:
            low, high = kernels.apply_range(operation, a_low, a_high, *second)
            value = kernels.apply(operation, a, b)
            assert np.isnan(value) or low - 1e-12 <= value <= high + 1e-12
