import numpy as np
import pandas as pd
import pytest

from genewire.simulation import random_circuit


def test_a_seed_fixes_the_table_and_another_changes_it():
    table = random_circuit(seed=1).experiment(seed=4)
    pd.testing.assert_frame_equal(table, random_circuit(seed=1).experiment(seed=4))
    assert not table.equals(random_circuit(seed=1).experiment(seed=5))


def test_without_noise_or_stimulus_the_wild_type_stays():
    circuit = random_circuit(seed=3)
    table = circuit.experiment(stimulated=0, process_noise=0, measurement_noise=0)
    assert np.allclose(table[list(circuit.genes)], circuit.unit)


@pytest.mark.parametrize("seed", range(4))
def test_a_knockout_moves_a_lone_target_against_its_sign_and_only_reaches_descendants(seed):
    circuit = random_circuit(20, seed)
    changes, edges = circuit.knockout_changes(), circuit.edges
    for regulator, target, sign in edges.drop_duplicates("target", keep=False).to_numpy():
        assert (changes.loc[regulator, target] < 0) == (sign == "+")
    for leaf in set(circuit.genes) - set(edges["regulator"]):
        assert np.allclose(changes.loc[leaf].drop(leaf), 0)


def test_networks_have_hubs():
    assert random_circuit(200).edges["regulator"].value_counts().max() > 20
