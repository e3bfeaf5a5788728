import numpy as np
import pandas as pd
import pytest

import evo


def regress(tmp_path, *, report=False, **options):
    return evo.run("regress", seed=1, jobs=1, out=tmp_path / "run", report=report, **options)


def test_the_default_table_is_what_its_label_says():
    frame = pd.read_csv(evo.data_file("generated_harvest.csv"))
    growth = 4 * np.exp(-(((frame.rain - 600) / 200) ** 2)) * frame.fertiliser / (frame.fertiliser + 50)
    noise = frame.harvest - 2 - growth - frame.soil.map({"clay": 0, "loam": 0.5, "sand": -0.5})
    assert noise.mean() == pytest.approx(0, abs=0.06)
    assert noise.std() == pytest.approx(0.2, abs=0.04)


def test_models_beat_a_line_on_the_default_table(tmp_path):
    study = regress(tmp_path, runs=2, report=True)
    assert 0.2 < min(study.summary["scores"].values()) <= max(study.summary["scores"].values()) < 0.7
    assert study.summary["baselines"]["linear"] > 0.8
    assert pd.read_csv(study.folder / "predictions.csv").mlp[0] == pytest.approx(5.5, abs=0.4)
    assert "generated, not measured" in (study.folder / "report.html").read_text(encoding="utf-8")


def test_drift_by_hand_on_unsorted_uneven_dates(tmp_path):
    (tmp_path / "data.csv").write_text(
        "day;x;y\n21.01.2024;1;9\n13.01.2024;2;1\n17.01.2024;4;6\n15.01.2024;3;5\n"
    )
    (tmp_path / "new.csv").write_text("day,x\n2024-01-24,1\n")
    study = regress(
        tmp_path,
        data=tmp_path / "data.csv",
        target=("y",),
        time="day",
        predict=tmp_path / "new.csv",
        model=("knn", "perceptron", "mlp", "rbf", "evolved"),
        generations=5,
        runs=1,
        report=True,
    )
    # From 1 and 5, drift expects 9 and meets 6; from 1 to 6 in four days, it expects 11 and meets 9.
    assert study.summary["baselines"]["drift"] == pytest.approx(np.sqrt((3**2 + 2**2) / 2))
    assert study.summary["targets"]["y"]["predictions"]["drift"] == pytest.approx([12])


def test_the_linear_baseline_matches_the_leave_one_out_formula(tmp_path):
    x, y = np.random.default_rng(1).normal(size=(2, 12))
    pd.DataFrame({"x": x, "y": y}).to_csv(tmp_path / "data.csv", index=False)
    design = np.column_stack([x, np.ones(12)])
    hat = design @ np.linalg.pinv(design)
    expected = np.sqrt(np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2))
    study = regress(tmp_path, data=tmp_path / "data.csv", target=("y",), folds=12, model=("knn",), runs=1)
    assert study.summary["baselines"]["linear"] == pytest.approx(expected)


def test_the_delta_rule_does_not_diverge_on_large_unscaled_numbers(tmp_path):
    x = np.random.default_rng(1).normal(0, 1000, 60)
    pd.DataFrame({"x": x, "y": 2 * x}).to_csv(tmp_path / "data.csv", index=False)
    options = {"model": ("perceptron",), "scaling": "none", "runs": 1}
    summary = regress(tmp_path, data=tmp_path / "data.csv", target=("y",), **options).summary
    assert summary["scores"]["perceptron"] < summary["baselines"]["mean"] / 100


def test_road_traffic_is_forecast_better_by_drift(tmp_path, shared):
    (tmp_path / "new.csv").write_text("73.39,3.9635,0.988\n75.55,4.0975,1.0268\n")
    targets = ("passengers_1e4_persons", "freight_1e4_tonnes")
    study = regress(
        tmp_path,
        data=shared / "learning/road_traffic.csv",
        target=targets,
        time="year",
        predict=tmp_path / "new.csv",
        model=("mlp",),
        runs=3,
        report=True,
    )
    scores = pd.read_csv(study.folder / "scores.csv").set_index(["target", "model"]).mean_percent_error
    assert scores[targets[0], "drift"] == pytest.approx(6.2, abs=0.05)
    assert scores[targets[0], "mlp"] > scores[targets[0], "drift"]
    page = (study.folder / "report.html").read_text(encoding="utf-8")
    assert "better than the drift baseline" in page
    assert "beyond the range of the data" in page
