"""`check`'s estimates beside what the whole command takes, on simulated jobs whose sizes are drawn at random.

python benchmarks/estimates.py [--seed N] [METHOD ...]
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scale import TIMES, measure, row, write_job

import genewire
from genewire.simulation import cells, random_genome

JOBS = 6  # of each method
# The least and the most genes, regulators, and samples or cells.
SIZES = {
    "kinetic": ((20, 10, 24), (8_000, 800, 360)),
    "bayesnet": ((20, 10, 24), (3_000, 400, 500)),
    "regulon": ((800, 20, 24), (10_000, 400, 600)),
    "singlecell": ((30, 10, 500), (3_000, 300, 12_000)),
    "response": ((1_000, 50, 24), (30_000, 1_000, 120)),
}


def planned(
    folder: Path, method: str, genes: int, regulators: int, samples: int
) -> tuple[list[str], float, float]:
    """The command's arguments, and the CPU seconds and gigabytes that `check` expects."""
    table, option, listed = folder / "table.tsv", "regulators", folder / "regulators.txt"
    if method == "regulon":
        genome, option, listed = random_genome(genes, regulators), "prior", folder / "prior.tsv"
        genome.experiment(samples=samples)[0].to_csv(table, sep="\t", index=False, float_format="%.5g")
        genome.prior().to_csv(listed, sep="\t", index=False)
    elif method == "singlecell":
        counts = cells.population(0, genes=genes, cells=samples).table
        counts.to_csv(table, sep="\t")
        listed.write_text("\n".join(counts.columns[-genes:][:regulators]))
    else:
        write_job(folder, "kinetic" if method == "response" else method, genes, regulators, samples)
    found = genewire.check(table, method=method, **{option: listed})
    return (
        [str(table), f"--{option}", str(listed), "--method", method],
        found.cpu_seconds,
        found.memory_bytes / 1e9,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("methods", nargs="*", metavar="METHOD")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    row("Method", "Genes", "Regulators", "Samples", "CPU s", "Estimate over that", "GB", "Estimate over that")
    # Another process makes the jobs, since a child's peak memory counts that of its parent.
    with tempfile.TemporaryDirectory() as place, ProcessPoolExecutor(1) as maker:
        for method in given.methods or SIZES:
            drawn = np.exp(np.random.default_rng(given.seed).uniform(*np.log(SIZES[method]), (JOBS, 3)))
            for number, (genes, regulators, samples) in enumerate(drawn.astype(int).tolist()):
                size = genes, min(regulators, genes), samples // TIMES * TIMES
                job, seconds, memory = maker.submit(planned, Path(place), method, *size).result()
                if not number:
                    measure(job)  # compile
                _, cpu, peak = measure(job)
                row(
                    method, *size, f"{cpu:.1f}", f"{seconds / cpu:.2f}", f"{peak:.2f}", f"{memory / peak:.2f}"
                )
