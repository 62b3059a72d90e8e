"""Time `genewire.check` on a large count matrix, beside `pandas.read_csv`.

python benchmarks/reading.py [GENES SAMPLES]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

CALLS = {"pandas.read_csv": "pandas.read_csv(path, sep='\\t', index_col=0)", "genewire.check": "check(path)"}
MEASURE = """
import resource, sys, time, pandas
from genewire import check
path, start = sys.argv[1], time.process_time()
{call}
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)
"""


def write_counts(path: Path, genes: int, samples: int) -> None:
    """Negative binomial counts at depths that vary fourfold. About a third of the genes are near silent."""
    random = np.random.default_rng(0)
    depths = 2 ** random.uniform(-1, 1, samples)
    with path.open("w") as file:
        print("gene_id", *(f"S{sample}" for sample in range(samples)), sep="\t", file=file)
        for gene, mean in enumerate(random.lognormal(3, 2.5, genes)):
            counts = random.negative_binomial(10, 10 / (10 + mean * depths))
            print(f"ENSG{gene:011d}", "\t".join(map(str, counts.tolist())), sep="\t", file=file)


def measure(call: str, path: Path) -> tuple[float, float]:
    """CPU seconds and peak bytes, in a process of its own."""
    command = [sys.executable, "-c", MEASURE.format(call=call), str(path)]
    seconds, peak = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return float(seconds), float(peak)


def main(genes: int = 60_000, samples: int = 500) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "counts.tsv")
        write_counts(path, genes, samples)
        best = {name: min(measure(call, path) for _ in range(3)) for name, call in CALLS.items()}
    for name, (seconds, peak) in best.items():
        print(
            f"{name:16} {seconds:5.2f} s  {seconds / best['pandas.read_csv'][0]:4.2f}x  {peak / 1e9:4.2f} GB"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
