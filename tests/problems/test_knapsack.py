import itertools

import numpy as np
import pytest

import evo
from evo.problems import Knapsack, read_knapsack


@pytest.mark.parametrize("decimals", [0, 2])
def test_dynamic_programming_equals_brute_force(decimals, rng):
    loads = np.array(list(itertools.product((0, 1), repeat=10)))
    for _ in range(20):
        weights, values = rng.uniform(0, 9, 10).round(decimals), rng.uniform(-1, 9, 10)
        sack = Knapsack([""] * 10, weights, values, rng.integers(30))
        assert sack.optimum() == pytest.approx(
            (loads @ values)[(loads @ weights).round(6) <= sack.capacity].max()
        )


def test_decimal_weights_may_fill_the_sack_exactly():
    sack = Knapsack(["a", "b"], np.array([0.1, 0.2]), np.ones(2), 0.3)
    assert sack.excess(np.ones((1, 2), dtype=int)) <= 0
    assert sack.optimum() == 2


def test_a_table_of_items(tmp_path):
    (path := tmp_path / "items.csv").write_text("Item;Value;Weight\ntent;9;2,5\nrope;4;1,5\n")
    sack = read_knapsack(path)
    assert (sack.names, sack.weights.tolist(), sack.capacity) == (["tent", "rope"], [2.5, 1.5], 2)
    path.write_text("value,weight\n9,2\n4,-1\n")
    with pytest.raises(evo.InputError, match=r"line 3.*at least 0"):
        read_knapsack(path)
