"""`--method regulon` on real data beside Inferelator and decoupler, with two controls; and on simulated data.

python benchmarks/regulon.py [--peers PYTHON] [PART ...]

The peers take about 15 minutes. They run in this environment, or in that of PYTHON; `none` skips them.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import real_peers
from datasets import DATA
from regulon_simulated import strains

import genewire
from genewire.edges import ENDS
from genewire.scoring import aupr
from genewire.simulation import random_genome

REAL = DATA.parent / "real"
COMPENDIA = ("bsubtilis", "precise", "gasch")


def reference(name: str, stem: str) -> pd.DataFrame:
    return pd.read_csv(REAL / name / f"{stem}.tsv", sep="\t", keep_default_na=False).query(
        "regulator != target"
    )


def read(name: str, prior: str, **options: bool) -> genewire.Dataset:
    return genewire.read(REAL / name / "expression.tsv.gz", prior=REAL / name / f"{prior}.tsv", **options)


def shuffled(data: genewire.Dataset, seed: int = 0) -> genewire.Dataset:
    return replace(data, values=data.values[:, np.random.default_rng(seed).permutation(len(data.genes))])


def matrix(edges: pd.DataFrame, column: str) -> pd.DataFrame:
    return edges.pivot(index="target", columns="regulator", values=column)


def peer(name: str, data: genewire.Dataset, targets: list[str], python: str) -> tuple[pd.DataFrame, float]:
    """Its scores, and the CPU seconds that they took."""
    prior = matrix(data.prior.assign(weight=data.prior["sign"].replace(0, 1)), "weight").fillna(0)
    with tempfile.TemporaryDirectory() as folder:
        place = Path(folder)
        data.frame().set_axis(data.sample_names).to_csv(place / "expression.tsv", sep="\t")
        (place / "regulators.txt").write_text("\n".join(data.regulators))
        prior.to_csv(place / "prior.tsv", sep="\t")
        (place / "targets.txt").write_text("\n".join(targets))
        return real_peers.run(python, name, place)


def command(*arguments: object, run: Path | None = None) -> tuple[float, float]:
    """The CPU seconds of a whole `genewire infer`, and the most GB that any command has taken so far."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "genewire", "infer", *map(str, arguments), "-o", run or folder]
        subprocess.run(line, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), after.ru_maxrss / 1e6


def ranking(python: str | None) -> pd.DataFrame:
    """AUPR on unseen operons, and that of the motif prior on the curated reference."""
    rows = {}
    for name, prior in [*((name, "known") for name in COMPENDIA), ("gasch", "prior_motifs")]:
        data, gold = read(name, prior), reference(name, "gold")
        if prior == "known":
            scored = matrix(gold.assign(true=1), "true").loc[reference(name, "unseen")["target"].unique()]
        else:
            scored = matrix(gold[gold["regulator"].isin(data.prior["regulator"])].assign(true=1), "true")
        scored = scored[scored.index.isin(data.genes)]
        sizes = pd.DataFrame(dict(data.prior["regulator"].value_counts()), scored.index)
        scores = {
            "genewire": matrix(genewire.infer(data).edges, "probability"),
            "Prior alone": matrix(data.prior, "log_odds"),
            "Regulon size alone": sizes,
            "Shuffled genes": matrix(genewire.infer(shuffled(data)).edges, "probability"),
        }
        speed = {}
        if python:
            as_given = read(name, prior, keep_all=True)  # it does worse on values that genewire has cleaned
            scores["Inferelator"], seconds = peer("inferelator", as_given, list(scored.index), python)
            ours = command(REAL / name / "expression.tsv.gz", "--prior", REAL / name / f"{prior}.tsv")[0]
            theirs = seconds / len(scored) * len(data.genes)
            speed = {
                "Our CPU s": round(ours, 1),
                "Its CPU s": round(theirs),
                "Speed": f"{theirs / ours:.0f}x",
            }
        rows[f"{name}, {prior}"] = {
            who: f"{aupr(score.reindex_like(scored).fillna(0).to_numpy(), scored.notna().to_numpy()):.3f}"
            for who, score in scores.items()
        } | speed
    return pd.DataFrame(rows).T


def calls(python: str | None) -> pd.DataFrame:
    """The unseen targets' edges at the run's own cut, and all calls where nothing is true."""
    rows = {}
    for name in COMPENDIA:
        data, unseen = read(name, "known"), reference(name, "unseen")
        called = genewire.infer(data).select().query("target in @unseen.target")
        true = called.merge(unseen, on=ENDS)
        signed = true[true["sign_y"] != ""]
        noise = replace(data, values=np.random.default_rng(0).normal(size=data.values.shape))
        rows[name] = {
            "Unseen": len(unseen),
            "Called": len(called),
            "True": len(true),
            "Signed": len(signed),
            "Right sign": (signed["sign_x"] == signed["sign_y"]).sum(),
            "Calls, shuffled genes": len(genewire.infer(shuffled(data)).select()),
            "Calls, noise": len(genewire.infer(noise).select()),
        }
    table = pd.DataFrame(rows).T
    table.loc["pooled"] = table.sum()
    shares = {
        "False": 1 - table["True"] / table["Called"],
        "Found": table["True"] / table["Unseen"],
        "Right sign": table["Right sign"] / table["Signed"],
    }
    return table.drop(columns="Signed").assign(**{k: v.map("{:.0%}".format) for k, v in shares.items()})


def later(python: str | None) -> pd.DataFrame:
    """Of the new edges from an old reference, the share that a later one has."""
    rows = {}
    for name, old, new in (("precise", "prior_2010", "gold"), ("bsubtilis", "gold", "gold_2020")):
        data, row = read(name, old), {}
        for who, table in (("genewire", data), ("Shuffled genes", shuffled(data))):
            edges = genewire.infer(table).edges.query("not in_prior")
            edges = edges.merge(reference(name, new)[ENDS].assign(true=1), how="left").fillna({"true": 0})
            row[f"Best 100, {who}"] = f"{edges['true'][:100].mean():.0%}"
            if who == "genewire":
                called = edges.query("q_value <= 0.1")["true"]
                row["Called"] = f"{called.mean():.0%} of {len(called)}"
                sizes = edges["regulator"].map(data.prior["regulator"].value_counts())
                row["Largest regulon's pairs"] = f"{edges['true'][sizes == sizes.max()].mean():.0%}"
        rows[name] = row
    return pd.DataFrame(rows).T


def perturbed(python: str | None) -> pd.DataFrame:
    """The mean reciprocal rank of the perturbed factor, among those with five targets or more."""
    rows = {}
    for name, prior in (
        ("yeast_deletions", "prior_chip"),
        ("yeast_deletions", "prior_yeastract"),
        ("a375", "prior_dorothea"),
    ):
        data, answers = read(name, prior), pd.read_csv(REAL / name / "perturbed.tsv", sep="\t")
        sizes = data.prior["regulator"].value_counts().loc[lambda size: size >= 5]
        answers = answers[answers["regulator"].isin(sizes.index)]
        scores = {"Regulon size alone": pd.DataFrame(dict(sizes), data.sample_names)}
        for who, table in (("Shuffled genes", shuffled(data)), ("genewire", data)):
            found = genewire.infer(table).activities.eval("z = activity / error")
            scores[who] = found.pivot(index="sample", columns="regulator", values="z")
        if python:
            scores["decoupler's ULM"] = peer("decoupler", read(name, prior, keep_all=True), [], python)[0]
        cells = list(zip(answers["sample"], answers["regulator"], strict=True))
        ranks = {who: z[sizes.index].abs().rank(axis=1, ascending=False).stack() for who, z in scores.items()}
        row = {who: f"{(1 / rank[cells]).mean():.3f}" for who, rank in ranks.items()}
        rows[f"{name}, {prior}"] = {"Samples": len(cells), **row}
    return pd.DataFrame(rows).T


def simulated(python: str | None) -> pd.DataFrame:
    """Simulated genomes, pooled over eight seeds."""
    return strains(range(200, 208))


def scale(python: str | None) -> pd.DataFrame:
    """20,000 genes, 1,000 regulators, 200 samples and a prior of a million edges."""
    genome = random_genome(20_000, 1000, regulated=0.9, further_regulators=3)
    prior = genome.prior(studied=1, complete=1, false=0.937)
    with tempfile.TemporaryDirectory() as folder:
        table, listed = Path(folder) / "table.tsv", Path(folder) / "prior.tsv"
        genome.experiment(samples=200)[0].to_csv(table, sep="\t", index=False, float_format="%.3f")
        prior.to_csv(listed, sep="\t", index=False)
        seconds, gigabytes = command(table, "--prior", listed, "--jobs", 2)
    return pd.DataFrame({"Prior edges": len(prior), "CPU s": round(seconds), "GB": f"{gigabytes:.1f}"}, [""])


PARTS = {part.__name__: part for part in (ranking, calls, later, perturbed, simulated, scale)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    given = parser.parse_args()
    for part in map(PARTS.__getitem__, given.parts or PARTS):
        print(
            f"\n{part.__doc__}\n{part(None if given.peers == 'none' else given.peers).to_string()}",
            flush=True,
        )
