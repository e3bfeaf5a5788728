import numpy as np
import pytest

import evo


def counts_and_bounds(folder, **parameters):
    summary = evo.run("schema", generations=8, seed=1, jobs=1, out=folder, **parameters).summary
    return np.array(summary["mean_count"][1:]), np.array(summary["mean_bound"][1:])


def test_the_mean_count_stays_above_the_bound(tmp_path):
    counts, bounds = counts_and_bounds(tmp_path)
    assert (counts > bounds).all()


def test_the_bound_is_exact_under_selection_alone(tmp_path):
    counts, bounds = counts_and_bounds(tmp_path, cxpb=0, pm=0, report=False)
    assert counts == pytest.approx(bounds, abs=1.5)
