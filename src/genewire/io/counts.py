"""Counts to log2 expression that does not depend on sequencing depth."""

from dataclasses import replace

import numpy as np

from genewire.dataset import Dataset
from genewire.errors import InputError, some
from genewire.io.options import Findings
from genewire.io.scale import FEWEST_COUNTED

ENOUGH_READS = 10
PSEUDOCOUNT = 5.0  # 1 / (4 dispersion) evens out the variance of counts whose dispersion is 0.05
MOST_REFERENCES = 2000  # genes that depth is estimated from


def is_expressed(counts: np.ndarray) -> np.ndarray:
    """Genes with enough reads in a twentieth of the samples, and in two at least.

    In shallow libraries, such as single cells, enough is what the best tenth of the genes reach, and
    at least as many as it takes to estimate depth.
    """
    needed = max(2, len(counts) // 20)
    for reads in range(ENOUGH_READS, 0, -1):
        expressed = (counts >= reads).sum(0) >= needed
        if expressed.sum() >= min(max(len(expressed) / 10, FEWEST_COUNTED), len(expressed)):
            break
    return expressed


def size_factors(counts: np.ndarray, names: list[str], source: str) -> np.ndarray:
    """Each sample's depth, relative to the typical one: the median ratio to the genes' geometric means."""
    seen = np.count_nonzero(counts > 0, axis=0)
    references = np.flatnonzero(seen >= np.median(seen))
    chosen = counts.take(references[:: -(-len(references) // MOST_REFERENCES)], axis=1)
    depth = np.nansum(chosen, axis=1)
    if empty := [name for name, reads in zip(names, depth, strict=True) if reads == 0]:
        raise InputError(f"{source}: these samples have no reads: {some(empty)}. Remove them.")
    if (chosen == 0).mean() < 0.1:  # among many zeros, a median of the rest would be biased
        logs = np.log(np.where(chosen > 0, chosen, np.nan))
        depth = np.exp(np.nanmedian(logs - np.nanmean(logs, 0), axis=1))
    return depth / np.exp(np.log(depth).mean())


def normalise(data: Dataset, source: str, findings: Findings) -> Dataset:
    counted = ~data.is_input & ~data.index.isin(list(data.levels))
    if not counted.any():
        return data
    names = [name or "one without a name" for name in data.design["sample"]]
    factors = size_factors(data.values if counted.all() else data.values[:, counted], names, source)
    values = data.values / factors[:, None]
    values += PSEUDOCOUNT
    values[:, ~counted] = 1
    np.log2(values, out=values)
    values[:, ~counted] = data.values[:, ~counted]
    silent = sum(reason == "not expressed" for reason in data.left_out.values())
    findings.detected["depth_range"] = round(float(factors.max() / factors.min()), 2)
    findings.say(
        "The values are counts. They were normalised for depth, "
        f"which varies {factors.max() / factors.min():.1f}-fold, "
        f"and put on a log2 scale. {silent:,} genes with too few reads were left out."
    )
    return replace(data, values=values)
