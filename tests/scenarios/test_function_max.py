import pytest

import evo


def test_the_defaults_reach_the_highest_peak(tmp_path):
    study = evo.run("function_max", seed=1, jobs=1, out=tmp_path)
    assert study.replicates["best_fitness"].min() >= 4.0925
    assert study.summary["best_x"] == pytest.approx(3.093482, abs=1e-4)
    assert study.summary["maximum"] == pytest.approx(4.092994, abs=1e-6)
