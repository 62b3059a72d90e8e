"""Responses, modules and drivers of ordinary time courses, each beside its trivial baseline.

python benchmarks/responses.py [genes] [modules] [drivers] [real] [speed]

`genes` and `real` also run limma-voom, if Rscript has limma and edgeR.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from datasets import DATA
from sklearn.metrics import adjusted_rand_score

import genewire
from genewire import response, runfolder
from genewire.running import Runner
from genewire.seeds import stream
from genewire.simulation import Cascade, random_cascade

REAL = DATA.parent / "real"
SEEDS = range(7100, 7110)
FDR = 0.1
VOOM = """
suppressMessages({library(limma); library(edgeR)})
files <- commandArgs(TRUE)
table <- read.delim(files[1], check.names = FALSE)
design <- model.matrix(~ factor(table$time))
fit <- eBayes(lmFit(voom(calcNormFactors(DGEList(t(table[, -1]))), design), design))
write.csv(topTable(fit, coef = 2:ncol(design), n = Inf), files[2])
"""


def analysed(table, **options) -> genewire.Network:
    return genewire.infer(table, method="response", **options)


def voom(data: genewire.Dataset, series: str) -> pd.Series:
    """The q-values of limma-voom's F test over time."""
    if not shutil.which("Rscript"):
        return pd.Series(np.nan, data.index)
    rows = (data.design["series"] == series).to_numpy()
    counts = pd.DataFrame(data.counts[rows], data.design["time"][rows], data.index)
    with tempfile.TemporaryDirectory() as folder:
        script, given, found = (Path(folder, name) for name in ("voom.R", "counts.tsv", "found.csv"))
        script.write_text(VOOM)
        counts.to_csv(given, sep="\t")
        subprocess.run(["Rscript", script, given, found], check=True)
        return pd.read_csv(found, index_col=0)["adj.P.Val"]


def changes(data: genewire.Dataset) -> pd.DataFrame:
    """Plain log2 fold changes from each series' first time."""
    means = data.frame().groupby([data.design["series"], data.design["time"]]).mean()
    return means - means.groupby(level=0).transform("first")


def called(table: pd.DataFrame) -> set[str]:
    return set(table.loc[table["q_value"] <= FDR, "gene"])


def genes() -> None:
    def noisy(one: Cascade) -> Cascade:
        return replace(one, dispersion=stream(0, "dispersion").lognormal(np.log(0.1), 0.8, len(one.genes)))

    cases = {
        "a fifth respond": (0.2, lambda one: one, {}),
        "one in twenty": (0.05, lambda one: one, {}),
        "a tenth of the reads": (0.2, lambda one: replace(one, reads=one.reads / 10), {}),
        "noisy replicates": (0.2, noisy, {}),
        "two in five, all up": (0.4, lambda one: replace(one, log2_fold=np.abs(one.log2_fold)), {}),
        "two replicates": (0.2, lambda one: one, {"replicates": 2}),
        "18 times, no replicates": (0.2, lambda one: one, {"replicates": 1, "times": np.arange(18) / 5}),
        "no response": (0.2, lambda one: one, {"doses": {"wt": 0}}),
    }
    rows = []
    for (case, (responding, changed, design)), seed in ((c, s) for c in cases.items() for s in SEEDS):
        cascade = changed(random_cascade(5000, seed, responding=responding))
        data = genewire.read(cascade.experiment(seed, **design), regulators=cascade.regulators)
        moved = cascade.changes(data.design["time"].unique(), "doses" not in design).abs().max()
        calls = {"genewire": called(analysed(data).responses)}
        if design.get("replicates") != 1:
            calls["limma-voom"] = set((q := voom(data, "wt")).index[q <= FDR])
        calls["twofold"] = set(data.index[changes(data).abs().max() >= 1])
        true = set(moved.index[moved > 0])
        rows += [(case, name, len(some & true), len(some - true)) for name, some in calls.items()]
    table = (
        pd.DataFrame(rows, columns=["case", "by", "true", "false"]).groupby(["case", "by"], sort=False).mean()
    )
    print(table.assign(false_share=table["false"] / table.sum(axis=1)).round(3).to_string())

    rows = []
    for seed, (case, dose) in ((s, c) for s in SEEDS for c in {"the same": 1, "half the dose": 0.5}.items()):
        cascade = random_cascade(5000, seed)
        whole = cascade.experiment(seed, doses={"control": 1, "treated": dose})
        gap = (cascade.changes() - cascade.changes(dose=dose)).abs().max()
        true = set(gap.index[gap > 0])
        for start, table in (("own", whole), ("shared", whole.query("series == 'control' or time > 0"))):
            data = genewire.read(table, regulators=cascade.regulators)
            plain = (changes(data).loc["treated"] - changes(data).loc["control"]).abs().max()
            calls = {"genewire": called(analysed(data).differences), "twofold": set(data.index[plain >= 1])}
            rows += [(case, start, name, len(some & true), len(some - true)) for name, some in calls.items()]
    table = pd.DataFrame(rows, columns=["two series", "time 0", "by", "true", "false"])
    print(table.groupby(["two series", "time 0", "by"], sort=False).mean().to_string())


def modules() -> None:
    """Against the true driver and sign, and between two experiments. The baseline groups by the peak."""
    rows = []
    for drivers, seed in ((drivers, seed) for drivers in (1, 3, 5) for seed in SEEDS):
        cascade = random_cascade(5000, seed, drivers=drivers)
        truth = cascade.edges.set_index("target").sum(axis=1)
        runs = [analysed(cascade.experiment(n), regulators=cascade.regulators).responses for n in (1, 2)]
        both = runs[0].merge(runs[1], on="gene", suffixes=("", "_again")).set_index("gene")
        both = both[(both[["q_value", "q_value_again"]] <= FDR).all(axis=1) & both.index.isin(truth.index)]
        peak, again = (both[f"peak_time{end}"] * np.sign(both[f"log2_change{end}"]) for end in ("", "_again"))
        labels = {
            "genewire": (both["module"], both["module_again"]),
            "peak": (peak.astype(str), again.astype(str)),
        }
        for name, (one, other) in labels.items():
            scores = adjusted_rand_score(truth[both.index], one), adjusted_rand_score(one, other)
            rows.append((drivers, name, one[one != ""].nunique(), *scores))
    table = pd.DataFrame(rows, columns=["drivers", "by", "modules", "Rand: truth", "Rand: repeat"])
    print(table.groupby(["drivers", "by"]).mean().round(2).to_string())


def drivers() -> None:
    """How often a driver that can be seen outranks a responding bystander, and whether probabilities hold."""
    cases = {
        "five drivers of 100": ({}, {}),
        "three of 300": ({"drivers": 3, "regulators": 300, "responding": 0.4}, {}),
        "no driver hidden": ({"hidden": 0}, {}),
        "every first driver hidden": ({"hidden": 1}, {}),
        "hourly times": ({}, {"times": range(6)}),
        "one knock-out": ({}, {"knockouts": 1}),
        "a prior, half false": ({}, {}),
    }
    ranks, stated = [], []
    for (case, (kind, design)), seed in ((c, s) for c in cases.items() for s in range(7200, 7230)):
        cascade = random_cascade(3000, seed, **kind)
        if "knockouts" in design:
            design = {"knockouts": [stream(seed, "choice").choice(cascade.drivers)]}
        prior = _prior(cascade, seed) if "prior" in case else None
        data = genewire.read(cascade.experiment(seed, **design), regulators=cascade.regulators, prior=prior)
        network = analysed(data)
        table = network.regulators.set_index("regulator")
        is_driver = table.index.isin(cascade.drivers)
        seen = is_driver & ~table.index.isin(np.array(cascade.drivers)[cascade.hidden & (prior is None)])
        bystander = ~is_driver & table.index.isin(called(network.responses))
        plain = changes(data).abs().max() if prior is None else linear_score(data, changes(data))
        if seen.any() and bystander.any():
            scores = (score[table.index].to_numpy() for score in (table["score"], plain))
            ranks.append((case, *((score[seen, None] > score[bystander]).mean() for score in scores)))
        if prior is None:
            stated += [
                ("a regulator drives", *row) for row in zip(table["probability"], is_driver, strict=True)
            ]
            groups = table.assign(true=is_driver)[table["group"] != ""].groupby("group")
            stated += [
                ("one of a group drives", one["group_probability"].iloc[0], one["true"].any())
                for _, one in groups
            ]
        members = network.responses.drop_duplicates("gene").merge(
            cascade.edges, left_on="gene", right_on="target"
        )
        shares = members.groupby("module")["regulator"].value_counts(normalize=True)
        for row in network.modules.query("basis != '' and basis != 'perturbation'").itertuples():
            share = shares.get((row.module, row.regulator), 0)
            claim = "its module, by mrna" if prior is None else "a tenth of its module, by targets"
            stated.append((claim, row.probability, share if prior is None else share >= 0.1))
    table = pd.DataFrame(ranks, columns=["case", "genewire", "fold change or linear score"])
    print(table.groupby("case", sort=False).mean().round(2).to_string())
    table = pd.DataFrame(stated, columns=["claim", "stated", "true"]).astype({"true": float})
    bins = table.groupby(
        ["claim", pd.cut(table["stated"], [0.05, 0.25, 0.5, 0.75, 1]).rename("")], observed=True
    )
    print(bins.mean().assign(number=bins.size()).round(2).to_string())


def _prior(cascade: Cascade, seed: int) -> pd.DataFrame:
    """A tenth of the true edges, as many false ones for each driver, and 30 for each other regulator."""
    random, known = stream(seed, "prior"), cascade.edges.sample(frac=0.1, random_state=seed)
    names = [*known["regulator"], *np.repeat(sorted(set(cascade.regulators) - set(cascade.drivers)), 30)]
    false = {
        "target": random.choice(cascade.genes, len(names)),
        "sign": random.choice(["+", "-"], len(names)),
    }
    return pd.concat([known, pd.DataFrame({"regulator": names, **false})])


def linear_score(data: genewire.Dataset, values: pd.DataFrame) -> pd.Series:
    """The largest correlation over genes, at any time, of the values with a regulator's signed targets."""
    signs = data.prior.assign(sign=data.prior["sign"].replace(0, 1))
    weights = (
        signs.pivot(index="target", columns="regulator", values="sign").reindex(values.columns).fillna(0)
    )
    values = values[values.std(axis=1) > 0].fillna(0)
    return pd.DataFrame({time: weights.corrwith(row) for time, row in values.iterrows()}).abs().max(axis=1)


def real() -> None:
    def show(case: str, network: genewire.Network, wanted: list[str], **plain: pd.Series) -> None:
        data, table = network.result.data, network.regulators.set_index("regulator")
        for name, score in {"genewire": table["score"], **plain}.items():
            ranks = score.reindex(table.index).rank(ascending=False).rename(data.label)
            print(f"{case}, by {name}, of {len(ranks)}:", ranks[wanted].astype(int).to_dict())

    folder = REAL / "fission"
    data = genewire.read(
        folder / "counts.tsv.gz", samples=folder / "samples.csv", regulators=folder / "regulators.txt"
    )
    network, plain = analysed(data), changes(data)
    show("fission", network, ["atf1", "pcr1", "atf21"], rise=plain.max(), change=plain.abs().max())
    theirs, ours = voom(data, "wt"), called(network.responses.query("series == 'wt'"))
    sure = set(theirs.index[theirs <= 0.01])
    print(
        f"fission, wild type: {len(ours)} respond, with {len(sure & ours)} of limma-voom's {len(sure)} at 1%"
    )

    folder = REAL / "liver_diets"
    data = genewire.read(folder / "counts.tsv.gz", prior=folder / "prior_dorothea.csv")
    linear = linear_score(data, changes(data))
    for method in ("auto", "response"):
        show(
            f"liver_diets ({method})",
            genewire.infer(data, method=method, jobs=1),
            ["Arntl", "Clock"],
            linear=linear,
        )

    whole = pd.read_csv(REAL / "gasch" / "expression.tsv.gz", sep="\t", low_memory=False)
    for series, driver in {"heat1": "YGL073W", "aa_starvation": "YEL009C", "nitrogen": "YER040W"}.items():
        data = genewire.read(whole[whole["series"] == series], prior=REAL / "gasch" / "gold_chip.tsv")
        linear = linear_score(data, data.frame())
        for method in ("auto", "response"):
            show(f"{series} ({method})", genewire.infer(data, method=method, jobs=1), [driver], linear=linear)


def speed() -> None:
    """CPU seconds that the analysis adds to a run, and that its tables add to saving one."""
    for size, listed in ((20_000, True), (20_000, False), (200_000, True)):
        cascade = random_cascade(size, regulators=1500)
        table = cascade.experiment(doses={"control": 1, "treated": 0.5})
        result = analysed(table, regulators=cascade.regulators if listed else None).result
        bare, clock = replace(result, tables={}), [time.process_time()]
        response.sections(response.with_responses(bare))
        for one in (bare, result):
            clock.append(time.process_time())
            with tempfile.TemporaryDirectory() as run, runfolder.claim(run, {}, True, (), ()) as folder:
                folder.publish(one, {}, Runner(jobs=1))
        analysis, without, whole = np.diff([*clock, time.process_time()])
        print(f"{size:,} genes x 36, regulators listed: {listed}: {analysis:.1f} s + {whole - without:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (genes, modules, drivers, real, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
