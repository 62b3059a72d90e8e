"""Taking out what batches and covariates explain, but nothing that the design could account for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genewire.dataset import Dataset
from genewire.preprocess import constants
from genewire.preprocess.logs import logs, quantile, spread, well_measured
from genewire.preprocess.neighbours import Neighbours

TREND_DEGREE = 3


def remove_batches(data: Dataset) -> Dataset:
    """Shift each gene so that batches and covariates explain nothing that can be told from the design.

    `detected["adjusted"]` is the number of degrees of freedom that this uses up.
    """
    labels = data.design[["batch"]] if data.design["batch"].nunique() > 1 else data.design[[]]
    labels = labels if data.covariates is None else labels.join(data.covariates, suffixes=(" label", ""))
    if labels.empty:
        return data
    for title in labels if data.levels else ():
        data = _with_input(data, title, labels[title])
    genes, causes = (
        np.flatnonzero(data.is_expression),
        np.hstack([_columns(labels[title]) for title in labels]),
    )
    causes -= causes.mean(0)
    if not len(genes) or not (wanted := _rank(causes)):
        return data
    values, inputs = data.values[:, genes], data.values[:, data.is_input & ~data.index.isin(list(labels))]
    inputs = np.nan_to_num(inputs) / np.abs(np.nan_to_num(inputs)).max(0, initial=1e-30)
    multiplied = (data.scale == "linear") & ~(values <= 0).any(0)  # a batch scales an amount
    values[:, multiplied] = np.log(values[:, multiplied])

    design = _within_cultures(data, causes, inputs)
    values -= _explained(values, causes, design)
    separable = _rank(free := _residual(causes, design))
    if separable < wanted:
        confounded = causes @ np.linalg.svd(free, full_matrices=len(free) < free.shape[1])[2][separable:].T
        shifts, rank = _between_cultures(
            data, np.where(data.perturbed[:, genes], np.nan, values), confounded, inputs
        )
        values, separable = values - shifts, separable + rank

    values[:, multiplied] = np.exp(values[:, multiplied])
    corrected = data.values.copy()
    corrected[:, genes] = values
    what = " and ".join(f"the {labels[t].nunique()} batches" if t == "batch" else t for t in labels)
    said = [f"The effects of {what} were removed from each gene."] * bool(separable)
    if separable < wanted:
        said.append(
            f"The effects of {what} are {'partly ' * bool(separable)}confounded with time or condition. "
            "What cannot be told apart was left in, and edges may reflect it."
        )
    return replace(data, values=corrected).noting(*said, adjusted=separable)


def find_batches(data: Dataset) -> Dataset:
    """Label two batches that run across replicates: a split of most genes that no label explains."""
    near, genes = Neighbours.of(data), well_measured(data)
    rows = near.rows
    if (
        data.design["batch"].nunique() > 1
        or len(genes) < constants.FEWEST_JUDGED
        or (rows.replicates > 1).sum() < 4
    ):
        return data
    values = logs(data, genes)
    values = np.nan_to_num(values - quantile(values))
    within = (values - rows.means(values)[0][rows.point])[near.replicated][: constants.MOST_JUDGED]
    sizes, axes = np.linalg.eigh(within @ within.T)
    direction = within.T @ axes[:, -1] / np.sqrt(sizes[-1] + 1e-12)
    noise = (within - np.outer(within @ direction, direction)).std(axis=0) + 1e-12
    score = values @ direction
    order = np.sort(score)
    cut = np.diff(order)[1:-1].argmax() + 1
    later = score > order[cut]
    gap, difference = order[cut + 1] - order[cut], values[later].mean(axis=0) - values[~later].mean(axis=0)
    mixed = np.bincount(rows.point, later) % rows.replicates > 0
    width = spread(score - np.where(later, np.median(score[later]), np.median(score[~later])))
    if mixed.sum() < 3 or gap < 2 * width or (np.abs(difference) > noise).mean() < 0.6:
        return data
    batch = np.where(later == later[0], "found 1", "found 2")
    return (
        replace(data, design=data.design.assign(batch=batch))
        .describing_samples(batch=batch)
        .noting("Replicates fall into two groups that differ in most genes. They were taken for batches.")
    )


def _explained(values: np.ndarray, causes: np.ndarray, design: np.ndarray) -> np.ndarray:
    """(samples, genes) by the contrasts of `causes` that can be told from `design`, by least squares."""
    explained = np.zeros(values.shape)
    patterns = pd.Series([np.packbits(column).tobytes() for column in np.isnan(values).T])
    for alike in patterns.groupby(patterns).indices.values():
        seen = ~np.isnan(values[:, alike[0]])
        free = _residual(causes[seen], design[seen])
        if rank := _rank(free):
            left, size, right = np.linalg.svd(free, full_matrices=False)
            shifts = right[:rank].T / size[:rank] @ (left[:, :rank].T @ values[np.ix_(seen, alike)])
            explained[:, alike] = causes @ shifts
    return explained


def _between_cultures(
    data: Dataset, values: np.ndarray, causes: np.ndarray, inputs: np.ndarray
) -> tuple[np.ndarray, int]:
    """What `causes` explain that are the same throughout a series or condition, and their rank.

    Such cultures count as draws from one population, if there are two or more for each contrast. Times stay
    protected, and so do treatments that several cultures share. Of the differences, the share that chance
    would give is left in.
    """
    design = data.design.assign(marks=[marks.tobytes() for marks in data.perturbed])
    design.loc[design["time"].notna(), "stimulus"] = design.groupby("series")["stimulus"].transform("max")
    culture = design.groupby(["series", "stimulus", "marks"]).ngroup()
    protected = [_indicators(design["time"].fillna(np.inf)), inputs]
    for title in ("stimulus", "marks"):
        shared = culture.groupby(design[title]).transform("nunique") > 1
        protected.append(_indicators(design[title]) * shared.to_numpy()[:, None])
    kept = np.hstack(protected)
    rank, cultures = _rank(_residual(causes, kept)), culture.nunique()
    if not rank or cultures < 2 * (rank + 1):
        return np.zeros(values.shape), 0
    explained = _explained(values, causes, kept)
    left = _residual(np.nan_to_num(values - np.nanmean(values, axis=0) - explained), kept)
    chance = pd.DataFrame(left).groupby(culture).transform("mean").var(ddof=0) * rank / (cultures - rank - 1)
    share = 1 - np.median(chance) / (np.median(explained.var(axis=0)) + 1e-30)
    return explained * max(share, 0), rank


def _with_input(data: Dataset, name: str, labels: pd.Series) -> Dataset:
    """Levels cannot be shifted, so the network is given the cause to explain them by."""
    data = data.noting(f"Discrete genes cannot be corrected for {name}, so {name} takes part as an input.")
    if labels.dtype.kind == "f":
        labels = pd.qcut(labels, 3, duplicates="drop").astype(str)
    codes, levels = pd.factorize(labels, sort=True)
    at = int(data.index.searchsorted(name))
    return replace(
        data,
        values=np.insert(data.values, at, codes, axis=1),
        genes=(*data.genes[:at], name, *data.genes[at:]),
        perturbed=np.insert(data.perturbed, at, 0, axis=1),
        regulators=tuple(sorted((*data.regulators, name))),
        counts=None if data.counts is None else np.insert(data.counts, at, codes, axis=1),
        precision=None if data.precision is None else np.insert(data.precision, at, 1, axis=1),
        is_input=np.insert(data.is_input, at, True),
        levels={**data.levels, name: tuple(levels)},
    )


def _columns(labels: pd.Series) -> np.ndarray:
    """Of a regression on a covariate. Samples that lack it have a mean of their own."""
    if labels.dtype.kind != "f":
        return _indicators(labels)
    return np.column_stack([((labels - labels.mean()) / labels.std()).fillna(0), labels.isna()]).astype(float)


def _within_cultures(data: Dataset, causes: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """(samples, effects) that must survive: a mean for each series, time, stimulus and perturbation.

    Without replicates those leave nothing to estimate batches from. A smooth trend in each series then
    stands in, provided that the batches are well mixed along it.
    """
    design = data.design.assign(marks=[marks.tobytes() for marks in data.perturbed])
    cells = _indicators(design.groupby(["series", "time", "stimulus", "marks"], dropna=False).ngroup())
    cells = np.hstack([cells, inputs])
    if _rank(_residual(causes, cells)):
        return cells
    series = _indicators(design.groupby(["series", "stimulus", design["time"].isna()]).ngroup())
    order = design.groupby("series")["time"].rank(method="dense", pct=True).fillna(0).to_numpy()
    trends = np.hstack([series * order[:, None] ** power for power in range(TREND_DEGREE + 1)])
    mixed = (_residual(causes, trends) ** 2).sum() > 0.5 * (causes**2).sum()
    return trends if mixed else cells


def _indicators(labels: pd.Series) -> np.ndarray:
    codes, levels = pd.factorize(labels, sort=True)
    return (codes[:, None] == np.arange(len(levels))).astype(float)


def _residual(columns: np.ndarray, design: np.ndarray) -> np.ndarray:
    return columns - design @ np.linalg.lstsq(design, columns)[0]


def _rank(columns: np.ndarray) -> int:
    return int(np.linalg.matrix_rank(columns, tol=1e-6)) if columns.size else 0
