import pytest

import evo

PATROL_OPTIMUM = 39240.379776


def run(tmp_path, **parameters):
    return evo.run("tsp_ga", out=tmp_path / "run", seed=1, jobs=1, report=False, **parameters)


@pytest.fixture
def patrol(shared):
    return {"data": shared / "tsp/patrol100.txt", "base": (70, 40), "optimum": PATROL_OPTIMUM}


def test_the_textbooks_recipe_owes_its_result_to_two_opt(tmp_path, patrol):
    summary = run(tmp_path, runs=15, **patrol).summary
    assert PATROL_OPTIMUM < summary["median_length"] <= 40_400
    assert summary["mean_gain_from_evolution"] < 0.001 * summary["mean_gain_from_local_search"]


def test_improve_reaches_the_optimum(tmp_path, patrol):
    assert run(tmp_path, runs=10, improve=True, **patrol).summary["runs_at_optimum"] >= 8


def test_evolution_is_credited_with_what_the_history_shows(tmp_path):
    study = run(tmp_path, runs=4, population=4, improve=True, mate="deap.tools.cxTwoPoint")
    curves = study.outcomes.curves("best_so_far")
    assert study.summary["mean_gain_from_evolution"] == pytest.approx((curves[:, 0] - curves[:, -1]).mean())
    assert study.summary["runs_improved_by_evolution"] > 0


@pytest.mark.parametrize(("points", "length"), [("1,1", 0), ("0,0\n3,4", 10), ("0,0\n3,4\n3,0", 12)])
def test_the_smallest_instances(tmp_path, points, length):
    (tmp_path / "stops.csv").write_text(f"x,y\n{points}")
    assert run(tmp_path, runs=1, data=tmp_path / "stops.csv", improve=True).summary["best_length"] == length
