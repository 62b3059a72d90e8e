"""Which genes take part, and in what role."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from genewire.dataset import Dataset
from genewire.errors import InputError, some
from genewire.io.names import match
from genewire.io.options import Findings, Options
from genewire.io.prior import read_prior


def find_genes(
    option: str, wanted: list[str], known: list[str], aliases: Mapping[str, str], findings: Findings
) -> list[str]:
    """The table's names for those that an option lists. Every input must be there; of the others, some."""
    found = match(wanted, known, aliases)
    missing = [name for name in wanted if name not in found]
    if not found or (missing and option == "inputs"):
        raise InputError(
            f"--{option}: {len(found)} of its {len(wanted)} names are in the table. Not found: "
            f"{some(missing)}. "
            f"The table has {some(known)}. Use the same kind of identifier in both."
        )
    if missing:
        findings.say(
            f"--{option}: {len(missing):,} of {len(wanted):,} names are not in the table: "
            f"{some(missing, 3)}. "
            f"The table has {some(known, 3)}."
        )
    if loose := [f"{name} = {gene}" for name, gene in found.items() if name != gene]:
        findings.say(
            f"--{option}: {len(loose):,} names matched by another spelling or name: {some(loose, 3)}."
        )
    findings.detected.setdefault("matches", {})[option] = {"listed": len(wanted), "found": len(found)}
    return list(found.values())


def drop_flat(data: Dataset, findings: Findings) -> Dataset:
    """Leave out genes that can tell nothing."""
    low, high = np.fmin.reduce(data.values), np.fmax.reduce(data.values)
    scant = (~np.isnan(data.values)).sum(0) < min(3, len(data.values))
    flat = high - low <= 1e-9 * np.abs(high)
    reasons = dict.fromkeys(data.index[flat], "constant") | dict.fromkeys(data.index[scant], "too few values")
    if reasons:
        findings.say(f"Left out, as constant or hardly measured: {some(reasons)}.")
    return data.without(reasons)


def select(data: Dataset, options: Options, aliases: Mapping[str, str], findings: Findings) -> Dataset:
    """Apply the lists, `top` and the prior. Inputs and listed regulators are never selected away."""
    known = [*data.genes, *data.left_out]

    def listed(option: str) -> np.ndarray:
        names = find_genes(option, getattr(options, option), known, aliases, findings)
        if lost := [f"{name} ({data.left_out[name]})" for name in names if name in data.left_out]:
            findings.say(f"--{option}: left out are {some(lost)}.")
        return data.index.isin(names)

    if options.inputs:
        is_input = data.is_input | listed("inputs")
        data = replace(data, is_input=is_input, is_regulator=data.is_regulator | is_input)
    if options.regulators is not None:
        data = replace(data, is_regulator=listed("regulators") | data.is_input)
    restricted = options.regulators is not None or not data.is_regulator.all()
    kept = data.is_regulator if restricted else data.is_input
    chosen = np.ones(len(data.genes), bool) if options.genes is None else listed("genes")
    reasons = dict.fromkeys(data.index[~chosen & ~kept], "not in the list of genes")
    if options.top is not None and data.genes:
        ranked = np.argsort(-_variability(data), kind="stable")
        rest = ranked[(chosen & ~data.is_input)[ranked]][options.top :]
        reasons |= dict.fromkeys(data.index[rest[~kept[rest]]], f"not among the {options.top} most variable")
    data = data.without(reasons)
    if len(data.genes) < 2 or not data.is_regulator.any() or data.is_input.all():
        left_out = some(f"{gene} ({why})" for gene, why in data.left_out.items()) or "none"
        raise InputError(
            f"{findings.detected.get('source', 'The data')}: "
            "a network needs a regulator and another gene that both "
            f"vary, but there remain: {some(data.genes) or 'none'}. Left out: {left_out}. "
            "Check the table and the lists."
        )
    if options.prior is not None:
        data = replace(data, prior=read_prior(options.prior, data, aliases, findings))
    return data


def _variability(data: Dataset) -> np.ndarray:
    """The variance on a log scale, where the most abundant genes are not also the most variable."""
    if data.scale == "log2":
        return np.nanvar(data.values, axis=0)
    typical = np.median(np.nanmean(np.abs(data.values), axis=0))
    return np.nanvar(np.arcsinh(data.values / typical), axis=0)
