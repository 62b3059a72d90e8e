"""The steady-state benchmarks at default settings, beside the peers (`pip install ".[peers]"`).

python benchmarks/steady.py [ROW ...] [--no-peers] [--peers PYTHON]

Times are CPU seconds on one thread, from a table in memory, with the compile cached. `scale` runs only when
named, and on every core. The data is read from GENEWIRE_DATA. PyBNesian runs in the environment of PYTHON.
"""

import argparse
import resource
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import steady_peers as peers
from datasets import DATA, FAMILIES
from threadpoolctl import threadpool_limits

import genewire
from genewire.bayesnet import fit_graph, pdag, score_graph
from genewire.scoring import score_edges

SPELLMAN = DATA / "steady/spellman"
FOREST_TARGETS = 12
DENSE = ((120, 5, 1000), (120, 5, 1000), (60, 8, 2000), (200, 4, 300))  # genes, neighbours, samples
infer = partial(genewire.infer, method="bayesnet", jobs=1)


def timed(function, *arguments, **keywords):
    start = time.process_time()
    return function(*arguments, **keywords), time.process_time() - start


def text_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def gold(folder: str) -> pd.DataFrame:
    return text_table(DATA / folder / "gold.tsv")


def distance(one: pd.DataFrame, other: pd.DataFrame) -> int:
    """The structural Hamming distance between two equivalence classes."""
    first, second = (
        {frozenset((a, b)): (a, b) if directed else "undirected" for a, b, directed in table.to_numpy()}
        for table in (one, other)
    )
    return sum(first.get(pair) != second.get(pair) for pair in {*first, *second})


def links(network, reference: pd.DataFrame) -> str:
    figures = score_edges(network.edges, reference)
    false, found = figures["link_false_share"] or 0, figures["link_recall"]
    return f"{figures['link_selected']} links, {false:.0%} false, {found:.0%} of the true ones"


def best_graph(name: str, peer, with_peers: str):
    path, truth = DATA / f"networks/{name}/data.tsv.gz", pdag(gold(f"networks/{name}"))
    data = genewire.read(path)
    runs = [timed(infer, data, bootstrap=0, seed=seed) for seed in range(3)]
    distances = [distance(network.result.tables["best_graph"], truth) for network, _ in runs]
    seconds = np.median([seconds for _, seconds in runs])
    yield f"distance {distances} for seeds 0 to 2, {seconds:.3f} s"
    if with_peers:
        table = text_table(path) if data.levels else text_table(path).astype(float)
        if peer is peers.pybnesian:
            found, theirs = peer(table, with_peers)
        else:
            peer(table.iloc[:, :5])
            found, theirs = timed(peer, table)
        yield f"{peer.__name__}: distance {distance(found, truth)}, {theirs:.2f} s ({theirs / seconds:.1f}x)"


def gaussian_network(genes: int, neighbours: float, samples: int, seed: int):
    """Standardised samples of a random graph with weights of 0.25 to 1 and either sign, and its links."""
    rng, names = np.random.default_rng(seed), np.array([f"G{i}" for i in range(genes)])
    linked = np.triu(rng.random((genes, genes)) < neighbours / (genes - 1), 1)
    weights = linked * rng.uniform(0.25, 1, linked.shape) * rng.choice([-1, 1], linked.shape)
    values = rng.normal(size=(samples, genes)) @ np.linalg.inv(np.eye(genes) - weights)
    table = pd.DataFrame((values - values.mean(axis=0)) / values.std(axis=0), columns=names)
    return table[rng.permutation(names)], set(map(frozenset, names[np.argwhere(linked)]))


def dense(with_peers: str):
    """Missing and extra links of the best graph, in each of three random Gaussian networks."""
    finders = {
        "bayesnet": lambda table: infer(table, genes_in="columns", bootstrap=0).result.tables["best_graph"]
    }
    finders |= {"flop": peers.flop} if with_peers else {}
    for number, design in enumerate(DENSE):
        networks = [gaussian_network(*design, 3 * number + seed) for seed in range(3)]
        for name, find in finders.items():
            wrong, seconds = [], 0.0
            for table, truth in networks:
                found, taken = timed(find, table)
                wrong.append(len(truth ^ set(map(frozenset, found[["regulator", "target"]].to_numpy()))))
                seconds += taken
            yield (
                "{} genes, {} neighbours, {} samples, ".format(*design) + f"{name}: {wrong}, {seconds:.2f} s"
            )


def spellman(with_peers: str):
    """One fit beside one fit: the same table of levels, BDeu and a flat prior."""
    data = genewire.read(SPELLMAN / "expression.tsv")
    for model in ("gaussian", "multinomial"):
        yield f"{model}: {timed(infer, data, model=model)[1]:.0f} s for the whole run of 200 replicates"
    ratios = pd.read_csv(SPELLMAN / "expression.tsv", sep="\t", index_col=0)
    ratios = ratios.fillna(ratios.mean())
    cut = pd.DataFrame(
        np.select([ratios < -0.5, ratios > 0.5], ["under", "over"], "normal"), None, ratios.columns
    )
    network, ours = timed(infer, cut, genes_in="columns", bootstrap=0, sparsity=0)
    yield f"BDeu under a flat prior: {network.result.diagnostics['best_score']:,.0f} in {ours:.1f} s"
    if with_peers:
        arcs, theirs = timed(peers.agrum_climb, cut)
        yield f"pyAgrum: BDeu {score_graph(cut, arcs).sum():,.0f} in {theirs:.1f} s ({theirs / ours:.1f}x)"


def permuted(_: str):
    table = pd.read_csv(SPELLMAN / "expression.tsv", sep="\t", index_col=0)
    table[:] = np.random.default_rng(0).permuted(table.to_numpy(), axis=0)
    for model in ("gaussian", "multinomial"):
        selected = infer(table, genes_in="columns", model=model).select(0.1)
        yield f"{model}: {len(set(map(frozenset, selected[['regulator', 'target']].to_numpy())))} links"


def calibration(_: str):
    for name in ("ecoli70", "arth150", "alarm"):
        table, reference = text_table(DATA / f"networks/{name}/data.tsv.gz"), gold(f"networks/{name}")
        for rows in (len(table), 100):
            yield f"{name}, {rows} rows: {links(infer(table.head(rows), genes_in='columns'), reference)}"


def fresh(_: str):
    """Networks that no default was chosen on: random ones with hubs, and more genes than samples."""
    for genes, samples in ((60, 300), (300, 60)):
        rng, names = np.random.default_rng(genes), [f"G{i}" for i in range(genes)]
        values, edges, pull = rng.normal(size=(samples, genes)), [], rng.gamma(0.5, size=genes)
        for child in range(3, genes):
            for parent in rng.choice(
                child, min(3, rng.poisson(1.3)), False, pull[:child] / pull[:child].sum()
            ):
                slope = rng.choice([-1, 1]) * rng.uniform(0.4, 1.2)
                values[:, child] += slope * values[:, parent] / values[:, parent].std()
                edges.append((names[parent], names[child]))
        network = infer(pd.DataFrame(values, columns=names), genes_in="columns")
        truth = pd.DataFrame(edges, columns=["regulator", "target"])
        yield f"{genes} genes x {samples}: {links(network, truth)}"
    table, reference = text_table(DATA / "networks/insurance/data.tsv.gz"), gold("networks/insurance")
    drawn = fit_graph(table, reference).sample(500, seed=1).astype(str)
    yield f"insurance, 500 new rows: {links(infer(drawn, genes_in='columns'), reference)}"


def multifactorial_scores(**options) -> pd.DataFrame:
    cases = FAMILIES["dream4_multifactorial"].cases
    return pd.DataFrame([case.score(infer(case.read(), **options)) for case in cases])


def multifactorial(with_peers: str):
    settings = {"bayesnet": {}}
    if with_peers:
        settings["forest, 100 trees"] = {"method": "forest", "trees": 100}
    for name, options in settings.items():
        scores, seconds = timed(multifactorial_scores, **options)
        auprs = scores["aupr"].to_numpy(float)
        yield f"{name}: AUPR {auprs.mean():.3f} {auprs.round(3)}, {seconds / 3:.1f} s each"
        if "link_selected" in scores and (called := scores["link_selected"]).any():
            false = (scores["link_false_share"] * called).sum() / called.sum()
            yield f"{called.sum()} links, {false:.0%} false"


def bsubtilis(with_peers: str):
    [case] = FAMILIES["bsubtilis"].cases
    network, seconds = timed(infer, data := case.read())
    figures = case.score(network)
    yield f"AUPR {figures['aupr']:.3f}, {seconds:.0f} s"
    yield f"{figures['link_selected']} links, {figures['link_false_share']:.0%} not in the partial reference"
    if with_peers:
        others = np.random.default_rng(0).permutation(data.index[~data.is_regulator])
        few = data.without(dict.fromkeys(others[FOREST_TARGETS:], "not sampled"))
        sample = replace(few, is_input=few.is_regulator)
        theirs = timed(infer, sample, method="forest")[1] * len(data.targets) / FOREST_TARGETS
        yield f"forest: {theirs:.0f} s, extrapolated from {FOREST_TARGETS} targets ({theirs / seconds:.0f}x)"


def sachs(_: str):
    best = infer(DATA / "steady/sachs/expression.tsv").edges.head(20)
    yield f"{len(best.merge(gold('steady/sachs'), on=['regulator', 'target']))} of 17 edges among the best 20"


def scale(_: str):
    data, start = genewire.read(SPELLMAN / "all_genes.tsv.gz"), time.perf_counter()
    network, seconds = timed(infer, data, jobs=None)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    yield f"{network}: {seconds:.0f} s of CPU, {time.perf_counter() - start:.0f} s in all, {memory:.2f} GB"


ROWS = {
    "ecoli70": partial(best_graph, "ecoli70", peers.flop),
    "arth150": partial(best_graph, "arth150", peers.flop),
    "alarm": partial(best_graph, "alarm", peers.miic),
    "andes": partial(best_graph, "andes", peers.pybnesian),
    "pigs": partial(best_graph, "pigs", peers.pybnesian),
    **{
        row.__name__: row
        for row in (dense, spellman, permuted, calibration, fresh, multifactorial, bsubtilis, sachs, scale)
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--no-peers", dest="peers", action="store_const", const="")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no row {', '.join(unknown)}")
    with threadpool_limits(1):
        infer(DATA / "networks/ecoli70/data.tsv.gz", bootstrap=0)  # load the kernels
        for name in arguments.rows or [name for name in ROWS if name != "scale"]:
            for line in ROWS[name](arguments.peers):
                print(f"{name:15}{line}", flush=True)


if __name__ == "__main__":
    main()
