"""Before a fit: what it would cost, and whether the data has what the method needs."""

import math

import psutil

from genewire import methods, response
from genewire.dataset import Dataset
from genewire.edges import MOST_EDGES
from genewire.errors import InputError, some
from genewire.method import Cost, Method, Size
from genewire.preprocess import drop_flat, within_types
from genewire.response.method import RESPONSE

_START = Cost(cpu_seconds=1.3, bytes=250e6)
_BYTES_PER_VALUE, _BYTES_PER_EDGE_ROW = 40, 200
_SECONDS_PER_VALUE, _SECONDS_PER_EDGE_ROW = 4e-7, 2e-6
_CELLS_PER_BIT = 35  # of the number of pairs, to tell a correlation of 0.2 from chance: 2 ln 2 / 0.2^2
_MOST_PAIRS_IN_VAIN = 20_000_000


def choose(name: str, data: Dataset) -> tuple[Method, list[str]]:
    """The method that `--method` stands for, and a warning if `auto` goes without edges."""
    method = methods.chosen(name, data)
    if data.cells is not None and method.needs.cells == "as samples":
        return method, [
            f"The method {method.name} takes cells for independent bulk samples, so it is surer of its edges "
            "than it should be. Leave out --method, or give --pseudobulk."
        ]
    if name != "auto" or not response.is_time_course(data):
        return method, []
    seen = as_seen_by(data, method)
    why = _too_large(seen, method) or _in_vain(seen, method)
    return (RESPONSE, [f"No edges were sought. {why}"]) if why else (method, [])


def observations(data: Dataset, method: Method) -> tuple[int, int]:
    """The steps from one time to the next and the steady states, and how many it takes to find edges."""
    design = data.design
    if data.cells is not None and method.needs.cells != "as samples":
        return len(data.cells), round(_CELLS_PER_BIT * math.log2(len(data.regulators) * len(data.genes)))
    steps = (design.groupby("series")["time"].nunique() - 1).clip(0).sum() + design["time"].isna().sum()
    # Choosing a few of n candidates takes observations in proportion to log n.
    wanted = round(10 + 4 * math.log2(len(data.regulators)))
    return len(design) if method.needs.times == "ignored" or method.needs.prior else int(steps), wanted


def as_seen_by(data: Dataset, method: Method) -> Dataset:
    data = drop_flat(data)
    if method.needs.prior and _has_known_edges(data):
        data = data.with_prior_regulators()
    return data.with_measured_regulators() if method.needs.measured_regulators else data


def cost(data: Dataset, method: Method) -> Cost:
    """Of the whole command."""
    size = _size(data)
    fit, tables = method.cost(size), _BYTES_PER_VALUE * data.values.size
    tables += _BYTES_PER_EDGE_ROW * min(size.pairs, MOST_EDGES) * method.needs.pairs
    seconds = _START.cpu_seconds + _SECONDS_PER_VALUE * data.values.size + closing_seconds(data, method)
    return Cost(seconds + fit.cpu_seconds, _START.bytes + fit.bytes + tables, fit.stages)


def closing_seconds(data: Dataset, method: Method) -> float:
    """To make and write the tables."""
    return _SECONDS_PER_EDGE_ROW * min(_size(data).pairs, MOST_EDGES) * method.needs.pairs


def prepared(data: Dataset, method: Method) -> Dataset:
    """The data as the method takes it, or a refusal."""
    data, needs, name = as_seen_by(data, method), method.needs, method.name
    if needs.times == "required" and not data.has_times:
        raise InputError(
            f"The method {name} needs a time course, but no sample has a time. "
            "Add a column 'time', or leave out --method for steady states."
        )
    if needs.prior and not _has_known_edges(data):
        raise InputError(f"The method {name} learns from known edges. Give them with --prior.")
    if needs.cells == "required" and data.cells is None:
        raise InputError(
            f"The method {name} needs single cells. If that is what the samples are, use --samples-are cells."
        )
    if needs.numbers and data.levels:
        raise InputError(
            f"The method {name} needs numbers, but these columns hold a few levels: {some(data.levels)}. "
            "Leave out --method, or give --scale linear if the levels are amounts."
        )
    if why := _too_large(data, method):
        rest = f" --method {RESPONSE.name} gives all but the edges." * response.is_time_course(data)
        raise InputError(why + rest * needs.pairs)
    if needs.pairs and not data.allowed().any():
        lost = f" Left out: {some(data.left_out)}." if data.left_out else ""
        raise InputError(
            f"No edge is possible: that takes a regulator and another gene, both of which vary.{lost}"
        )
    return within_types(data) if needs.cells == "as samples" else data


def _has_known_edges(data: Dataset) -> bool:
    return bool((data.prior["log_odds"] > 0).any())


def _size(data: Dataset) -> Size:
    return Size(len(data.targets), len(data.regulators), len(data.design), data.n_cells, data.has_times)


def _too_large(data: Dataset, method: Method) -> str:
    """Why, and what to do about it; nothing if the method can run."""
    size, needs, (seconds, needed, _) = _size(data), method.needs, cost(data, method)
    if size.pairs > needs.most_pairs:
        excess = f"make {size.pairs:,} pairs; the limit is {needs.most_pairs:,}"
    elif seconds > needs.most_seconds:
        excess = f"take about {seconds / 3600:,.1f} hours of CPU; the limit is {needs.most_seconds / 3600:g}"
    elif needed > (memory := psutil.virtual_memory().total):
        excess = f"take about {needed / 1e9:,.0f} GB; this machine has {memory / 1e9:,.0f}"
    else:
        return ""
    return (
        f"For the method {method.name}, {size.targets:,} targets, {size.regulators:,} regulators and "
        f"{size.samples:,} samples {excess}. Name the regulators with --regulators, or keep fewer genes with "
        "--top or --genes."
    )


def _in_vain(data: Dataset, method: Method) -> str:
    """Why a long search among all pairs of a genome would find nothing; nothing if it might."""
    found, wanted = observations(data, method)
    if (
        found >= wanted
        or data.cells is not None
        or not data.is_regulator.all()
        or _size(data).pairs <= _MOST_PAIRS_IN_VAIN
    ):
        return ""
    return (
        f"{found} time steps cannot choose among {len(data.regulators):,} possible regulators of each gene. "
        f"Name the regulators with --regulators, or insist with --method {method.name}."
    )
