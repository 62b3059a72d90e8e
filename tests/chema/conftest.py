import numpy as np
import pytest


def draw_from_prior(prior, level, regulators, signs, count, rng, normalised=True):
    """The model as the paper states it, sampled by rejection alone: no formula of the library is used.

    Returns the parameters (decay, rates, constants, noise) and the noise-free gradients. Unless `normalised`,
    a negative rate discards the whole draw, which is the model of a sampler that forgets the cut's constant.
    """
    constants = rng.normal(1, np.sqrt(prior.nu), 4 * count * len(signs) + 50)
    constants = constants[constants > 0][: count * len(signs)].reshape(count, len(signs))
    noise = prior.noise[1] / rng.gamma(prior.noise[0], size=count)
    design = np.empty((count, len(level), len(signs) + 1))
    design[..., 0] = -level
    for j, (x, sign) in enumerate(zip(regulators, signs, strict=True)):
        k = constants[:, [j]]
        design[..., j + 1] = (x if sign == "+" else k) / (x + k)
    if prior.g_prior:
        root = np.linalg.cholesky(len(level) * np.linalg.inv(design.mT @ design))
    else:
        spread = np.full(count, prior.spread) if prior.spread else 0.2 / rng.gamma(2, size=count)
        root = np.sqrt(spread)[:, None, None] * np.eye(len(signs) + 1)
    root *= np.sqrt(noise)[:, None, None]
    rates, waiting = np.zeros((count, len(signs) + 1)), np.arange(count)
    while len(waiting):
        rates[waiting] = 1 + np.einsum("nij,nj->ni", root[waiting], rng.normal(size=rates[waiting].shape))
        waiting = waiting[(rates[waiting] < 0).any(axis=1) & normalised]
    kept = (rates >= 0).all(axis=1)
    return np.column_stack([rates, constants, noise])[kept], np.einsum("ntj,nj->nt", design, rates)[kept]


@pytest.fixture(scope="session")
def from_prior():
    return draw_from_prior
