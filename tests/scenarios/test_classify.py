import csv

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_wine

import evo

MODELS = ("knn", "perceptron", "mlp", "rbf", "evolved")


def classify(tmp_path, frame=None, *, report=False, **options):
    if frame is not None:
        frame.to_csv(tmp_path / "data.csv", index=False)
        options |= {"data": tmp_path / "data.csv", "target": "target"}
    return evo.run("classify", seed=1, jobs=1, out=tmp_path / "run", report=report, **options)


def test_the_midges(tmp_path):
    study = classify(tmp_path, model=("knn", "mlp"), report=True)
    assert study.summary["predictions"]["knn"] == ["Apf"] * 3
    assert study.summary["baselines"]["majority"] == pytest.approx(9 / 15)
    with (study.folder / "predictions.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["antenna"]) for row in rows] == [1.24, 1.28, 1.40]
    assert min(float(row["mlp_agreement"]) for row in rows) < 1
    assert "depends on the seed" in (study.folder / "report.html").read_text(encoding="utf-8")
    assert (study.folder / "regions.png").exists()


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_bundled_data_over_five_shuffles(tmp_path, load):
    """The evolved network, which takes longer, is scored in the tests of the estimators."""
    scores = classify(tmp_path, load(as_frame=True).frame, runs=5).summary["scores"]
    assert set(scores) == {"knn", "mlp", "rbf"}
    assert min(scores.values()) >= 0.95


def test_shuffled_labels_score_at_chance_with_selection_on(tmp_path):
    """Selecting among so many columns before the folds are cut would score about 0.75."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(100, 60))).add_prefix("x").assign(target=rng.permutation(100) % 2)
    summary = classify(tmp_path, frame, model=MODELS, select_features=True, generations=20, runs=2).summary
    assert all(abs(score - 0.5) < 0.13 for score in summary["scores"].values())


def test_a_lone_class_gaps_text_and_hostile_names(tmp_path):
    colours = ["$x_{", "<script>"] * 10
    frame = pd.DataFrame(
        {"size": [np.nan, *range(19)], "colour": colours, "target": ["=1+1", *["_a", "b"] * 9, "_a"]}
    )
    study = classify(tmp_path, frame, model=("knn",), neighbours=3, select_features=True, runs=2, report=True)
    assert study.summary["scores"]["knn"] >= 0.85
    assert any(name.startswith("colour") for name in study.summary["selected"])
    assert "<script>" not in (study.folder / "report.html").read_text(encoding="utf-8")


def test_a_class_first_met_later_in_time_cannot_be_foreseen(tmp_path):
    frame = pd.DataFrame({"t": range(20), "x": [0] * 15 + [1] * 5, "target": ["a"] * 15 + ["b"] * 5})
    summary = classify(tmp_path, frame, time="t", model=("knn",), runs=1).summary
    assert summary["scores"]["knn"] == summary["baselines"]["last class"] == pytest.approx(0.9)
