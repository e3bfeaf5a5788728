import numpy as np

import evo


def test_the_textbook_points_and_xor(tmp_path):
    study = evo.run("perceptron", seed=1, runs=3, jobs=1, out=tmp_path / "run")
    summary = study.summary
    sums = np.array([(-0.5, -0.5), (-0.5, 0.5), (0.3, -0.5), (0, 1)]) @ summary["weights"] + summary["bias"]
    assert np.sign(sums).tolist() == [1, 1, -1, -1]
    assert summary["class"] == 1
    assert summary["xor_perceptron_accuracy"] <= 0.75
    assert summary["xor_evolved_accuracy"] == 1
    assert {"epochs.png", "xor.png", "activations.png"} <= {path.name for path in study.folder.iterdir()}


def test_one_epoch_is_too_few_and_linear_units_stay_a_line(tmp_path):
    summary = evo.run(
        "perceptron", seed=1, runs=1, out=tmp_path / "run", report=False, epochs=1, activation="linear"
    ).summary
    assert not summary["converged"]
    assert summary["xor_evolved_accuracy"] <= 0.75
