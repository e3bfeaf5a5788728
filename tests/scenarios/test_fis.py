from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import evo
from evo import fuzzy


def test_the_tipper_is_explained_and_drawn(tmp_path):
    study = evo.run("fis", at=(4, 5), out=tmp_path / "run")
    assert study.summary["explained_outputs"] == {"tip": pytest.approx(14.4585, abs=5e-5)}
    assert {path.stem for path in (tmp_path / "run").glob("*.png")} == {"terms", "rule_viewer", "surface"}


def test_a_table_is_matched_by_name_and_its_odd_rows_are_counted(tmp_path):
    tipper = fuzzy.tipper()
    food_only = replace(tipper, rules=[replace(tipper.rules[0], conditions=tipper.rules[0].conditions[1:])])
    fuzzy.write_fis(food_only, tmp_path / "own.fis")
    (tmp_path / "meals.csv").write_text("Food;guest;tip;Service\n0,5;Ann;1;3\n5;Bo;2;3\n1;Cy;3;12\n;Di;4;3\n")
    files = {"system": tmp_path / "own.fis", "data": tmp_path / "meals.csv"}
    for no_rule, stand_in in (("nan", np.nan), ("midpoint", 15)):
        summary = evo.run("fis", **files, no_rule=no_rule, out=tmp_path / no_rule, report=False).summary
        outputs = pd.read_csv(tmp_path / no_rule / "outputs.csv")
        assert list(outputs) == ["guest", "tip (given)", "service", "food", "tip"]
        np.testing.assert_allclose(outputs["tip"], [5, stand_in, 5, np.nan], atol=0.01)
        counts = [
            summary[f"rows{what}"] for what in ("", "_with_no_rule", "_out_of_range", "_with_missing_input")
        ]
        assert counts == [4, 1, 1, 1]


def test_a_missing_column_is_named(tmp_path):
    (tmp_path / "meals.csv").write_text("servise,food\n1,2\n")
    with pytest.raises(evo.InputError, match="'service'; did you mean servise"):
        evo.run("fis", data=tmp_path / "meals.csv", out=tmp_path / "run")


def test_the_explained_row_follows_no_rule_and_is_called_out_of_range(tmp_path):
    study = evo.run("fis", at=(-100, 5), no_rule="midpoint", out=tmp_path / "run")
    assert study.summary["explained_outputs"] == {"tip": 15}
    page = (tmp_path / "run" / "report.html").read_text()
    assert "tip = 15. Where no rule fires" in page
    assert "evaluated as given: service." in page
