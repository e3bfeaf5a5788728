import numpy as np
import pandas as pd
import pytest

import evo


def test_the_front_of_zdt1(tmp_path):
    summary = evo.run("pareto", runs=1, seed=1, out=tmp_path).summary
    front = pd.read_csv(tmp_path / "front.csv")
    assert summary["hypervolume"] == pytest.approx(np.diff(front.f1, append=1.1) @ (1.1 - front.f2))
    assert summary["hypervolume"] > 0.868
    assert front.f2.to_numpy() == pytest.approx(1 - np.sqrt(front.f1.to_numpy()), abs=0.02)
