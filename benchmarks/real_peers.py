"""The peers that may run in an environment of their own, which needs no genewire.

    python real_peers.py inferelator|decoupler|grnboost2|pybnesian FOLDER

FOLDER holds expression.tsv (samples x genes) and, as needed, prior.tsv (genes x regulators), regulators.txt
and targets.txt. The peer adds scores.tsv, and the CPU seconds of its search as seconds.txt.
"""

import subprocess
import sys
import time
from pathlib import Path

import pandas as pd


def inferelator(folder: Path) -> tuple[pd.DataFrame, float]:
    """Activities, BBSR and five bootstraps. Activities use every gene; only the scored ones are regressed."""
    from inferelator import MPControl, inferelator_workflow
    from inferelator.postprocessing.model_performance import RankSummingMetric

    MPControl.set_multiprocess_engine("local")
    MPControl.connect()
    regulators = pd.read_csv(folder / "prior.tsv", sep="\t", index_col=0, nrows=0).columns
    (folder / "regulators.txt").write_text("\n".join(regulators))
    run = inferelator_workflow(regression="bbsr", workflow="tfa")
    run.set_file_paths(
        input_dir=str(folder),
        output_dir=str(folder / "out"),
        expression_matrix_file="expression.tsv",
        tf_names_file="regulators.txt",
        priors_file="prior.tsv",
        gold_standard_file="prior.tsv",
    )
    run.set_file_properties(expression_matrix_columns_are_genes=True)
    run.set_run_parameters(num_bootstraps=5, random_seed=42)
    run.startup()
    run.response.trim_genes(trim_gene_list=(folder / "targets.txt").read_text().split())
    run.priors_data = run.priors_data.loc[run.response.gene_names]
    start = time.process_time()
    rescaled = run.run_regression()[1]
    return RankSummingMetric.compute_combined_confidences(rescaled), time.process_time() - start


def decoupler(folder: Path) -> tuple[pd.DataFrame, float]:
    """The t-values of the univariate linear model."""
    import decoupler as dc

    values, prior = (pd.read_csv(folder / f"{n}.tsv", sep="\t", index_col=0) for n in ("expression", "prior"))
    edges = prior.rename_axis(index="target", columns="source").stack().rename("weight").reset_index()
    start = time.process_time()
    return dc.mt.ulm(values, edges[edges["weight"] != 0], tmin=5)[0], time.process_time() - start


def grnboost2(folder: Path) -> tuple[pd.DataFrame, float]:
    """At arboreto's settings, target by target and so without Dask. Gaps get their gene's mean."""
    from arboreto.core import SGBM_KWARGS, infer_partial_network

    values = pd.read_csv(folder / "expression.tsv", sep="\t", index_col=0)
    values = values.fillna(values.mean())
    regulators, targets = (
        (folder / f"{name}.txt").read_text().split("\n") for name in ("regulators", "targets")
    )
    known, start = values[regulators].to_numpy(), time.process_time()
    edges = pd.concat(
        infer_partial_network("GBM", SGBM_KWARGS, known, regulators, gene, values[gene].to_numpy(), seed=0)
        for gene in targets
    )
    return edges.pivot(index="target", columns="TF", values="importance"), time.process_time() - start


def pybnesian(folder: Path) -> tuple[pd.DataFrame, float]:
    """The arcs of hill climbing on BIC, among discrete genes."""
    import pybnesian as pbn

    table = pd.read_csv(folder / "expression.tsv", sep="\t", index_col=0, dtype=str, keep_default_na=False)
    table, start = table.astype("category"), time.process_time()
    found = pbn.hc(table, bn_type=pbn.DiscreteBNType(), score="bic", operators=["arcs"])
    return pd.DataFrame(found.arcs(), columns=["regulator", "target"]), time.process_time() - start


def run(python: str, name: str, folder: Path) -> tuple[pd.DataFrame, float]:
    subprocess.run([python, __file__, name, folder], check=True, stdout=subprocess.DEVNULL)
    return pd.read_csv(folder / "scores.tsv", sep="\t", index_col=0), float(
        (folder / "seconds.txt").read_text()
    )


if __name__ == "__main__":
    place = Path(sys.argv[2])
    scores, seconds = {one.__name__: one for one in (inferelator, decoupler, grnboost2, pybnesian)}[
        sys.argv[1]
    ](place)
    scores.to_csv(place / "scores.tsv", sep="\t")
    (place / "seconds.txt").write_text(str(seconds))
