"""Which pairs an edge table lists, and in what order."""

import numpy as np
import pandas as pd
import pytest

from genewire import Dataset, edges


@pytest.mark.parametrize("most", [1, 17, 60, 1000])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("seed", range(3))
def test_the_best_allowed_pairs_are_listed_with_ties_by_name(monkeypatch, most, order, seed):
    monkeypatch.setattr(edges, "MOST_EDGES", most)
    random = np.random.default_rng(seed)
    data = Dataset.build(pd.DataFrame(random.random((5, 9)), columns=list("abcdefghi")))
    score = np.asarray(random.integers(8, size=(9, 9)) + 5 * (seed - 1) * np.eye(9), order=order)
    pairs = [
        (-score[i, j], a, b) for i, a in enumerate(data.genes) for j, b in enumerate(data.genes) if i != j
    ]
    table = edges.Ranked.of(data, score).table
    assert (
        list(zip(-table["score"], table["regulator"], table["target"], strict=True)) == sorted(pairs)[:most]
    )
