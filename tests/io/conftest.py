import numpy as np
import pandas as pd
import pytest

from genewire import InputError, read


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or a DataFrame (without its index) to a file."""

    def write(content, name="table.csv", **options):
        path = tmp_path / name
        if isinstance(content, pd.DataFrame):
            content.to_csv(path, **{"index": False} | options)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def refusal():
    """The message with which `read` refuses."""

    def refusal(source, **options):
        with pytest.raises(InputError) as caught:
            read(source, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def course():
    """A time course in genewire's own table."""
    design = {
        "sample": [f"µ{n}" for n in range(12)],
        "series": ["wild"] * 6 + ["mutant"] * 6,
        "time": [0, 0.5, 1, 2, 4, 8] * 2,
        "knockout": [""] * 6 + ["LHY"] * 6,
    }
    values = np.random.default_rng(0).lognormal(6, 1, (4, 12)).round(2)
    values[2, 3] = np.nan
    return pd.DataFrame(design | dict(zip(["LHY", "TOC1", "GI", "TNF-ß"], values, strict=True)))


@pytest.fixture
def counts():
    """Genes in rows."""
    random = np.random.default_rng(1)
    means = random.lognormal(6, 1, (30, 1)) * random.uniform(0.5, 2, 12)
    genes = pd.Index([f"Abc{n}" for n in range(30)], name="gene_id")
    return pd.DataFrame(random.poisson(means), genes, [f"L{n}" for n in range(12)])


@pytest.fixture
def sheet(counts):
    times = [0, 0, 30, 30, 90, 90] * 2
    return pd.DataFrame({"sample": counts.columns, "condition": ["cool"] * 6 + ["heat"] * 6, "time": times})
