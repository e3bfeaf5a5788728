import numpy as np
import pandas as pd
from scipy.optimize import milp

import evo


def test_the_load_fits_and_is_near_the_optimum(tmp_path):
    summary = evo.run("knapsack", runs=3, seed=1, jobs=1, out=tmp_path).summary
    sack, packed = evo.problems.random_knapsack(100, 1), pd.read_csv(tmp_path / "packed.csv")
    limit = (sack.weights[np.newaxis], 0, sack.capacity)
    assert summary["optimum"] == round(
        -milp(-sack.values, integrality=1, bounds=(0, 1), constraints=limit).fun
    )
    assert packed.weight.sum() <= sack.capacity
    assert 0.99 * summary["optimum"] <= packed.value.sum() == summary["best_value"]
