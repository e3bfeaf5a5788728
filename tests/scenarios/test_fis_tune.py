import numpy as np
import pytest

import evo
from evo import fuzzy


def test_mackey_glass_is_predicted_far_better_than_by_a_plane(tmp_path):
    summary = evo.run("fis_tune", seed=1, out=tmp_path / "run", report=False).summary
    assert (summary["rules"], summary["train_rows"]) == (16, 500)
    assert summary["evaluations"] <= 5000
    assert summary["test_rmse"] < 0.8 * summary["untuned_test_rmse"] < 0.002
    assert summary["linear_test_rmse"] == pytest.approx(0.096, abs=5e-4)

    held_out = np.loadtxt(evo.data_file("mackey_glass.csv"), delimiter=",", skiprows=501)
    misses = fuzzy.read_fis(tmp_path / "run" / "tuned.fis").evaluate(held_out[:, :4])[:, 0] - held_out[:, 4]
    assert np.sqrt(np.mean(misses**2)) == pytest.approx(summary["test_rmse"])


def test_held_out_rows_do_not_shape_the_system(tmp_path):
    fuzzy.write_fis(fuzzy.tipper(), tmp_path / "start.fis")
    table = np.random.default_rng(0).uniform(0, 10, (80, 3))
    for name in ("first", "second"):
        table[60:] /= 2
        np.savetxt(tmp_path / "meals.csv", table, delimiter=",", header="tip,food,service", comments="")
        settings = {"data": tmp_path / "meals.csv", "system": tmp_path / "start.fis", "train_rows": 60}
        evo.run(
            "fis_tune",
            **settings,
            runs=2,
            jobs=1,
            generations=3,
            seed=1,
            out=tmp_path / name,
            report=name == "first",
        )
    assert (tmp_path / "first" / "tuned.fis").read_text() == (tmp_path / "second" / "tuned.fis").read_text()
    assert (tmp_path / "first" / "held_out.png").exists()


def test_a_starting_system_excludes_the_flags_of_a_learned_one(tmp_path):
    fuzzy.write_fis(fuzzy.tipper(), tmp_path / "start.fis")
    with pytest.raises(evo.InputError, match="--terms"):
        evo.run("fis_tune", system=tmp_path / "start.fis", terms=3, out=tmp_path / "run")
