from types import SimpleNamespace

import numpy as np
import pytest

from genewire.smoothing import fit_smoother, matern, rbf

TIMES = np.linspace(0, 12, 60)


@pytest.mark.parametrize("kernel", [matern, rbf])
def test_a_noisy_sine_with_gaps_gives_back_its_curve_slope_and_noise(kernel):
    random = np.random.default_rng(0)
    count = random.choice([0, 1, 3], (len(TIMES), 2), p=[0.1, 0.5, 0.4])
    mean = (
        5
        + np.sin(TIMES)[:, None]
        + random.normal(0, 0.1, count.shape) / np.sqrt(np.where(count, count, np.nan))
    )
    series = SimpleNamespace(times=TIMES, mean=mean, count=count)
    smoother = fit_smoother([series], kernel, np.geomspace(0.3, 10, 12), np.geomspace(1e-4, 1, 17))
    inner = np.linspace(1, 11, 37)
    level, slope = smoother.curves(series, inner)
    assert np.sqrt(np.mean((level.T - 5 - np.sin(inner)) ** 2)) < 0.055
    assert np.sqrt(np.mean((slope.T - np.cos(inner)) ** 2)) < 0.17
    assert smoother.noise_sd == pytest.approx(0.1, rel=0.35)
