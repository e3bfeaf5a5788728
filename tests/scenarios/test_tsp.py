import pytest

import evo


def run(tmp_path, **parameters):
    return evo.run("tsp", out=tmp_path / "run", **{"seed": 1, "jobs": 1, "report": False} | parameters)


def test_finds_the_default_patrols_optimum(tmp_path):
    summary = run(tmp_path).summary
    assert summary["best_length"] == pytest.approx(summary["optimum"])
    assert summary["stopped_by"] == {"converged": 1}


def test_stops_at_a_target(tmp_path, shared):
    summary = run(tmp_path, data=shared / "tsp/instances/berlin52.tsp", target=7542).summary
    assert (summary["best_length"], summary["stopped_by"]) == (7542, {"target": 1})


def test_a_path_through_a_one_way_matrix(tmp_path):
    (tmp_path / "roads.csv").write_text(",A,B,C,D\nA,0,9,1,9\nB,9,0,9,1\nC,9,1,0,9\nD,9,9,9,0\n")
    study = run(tmp_path, data=tmp_path / "roads.csv", open=True, time_limit=5, report=True)
    assert study.summary["best_length"] == 3
    assert evo.tsp.read(study.folder / "best.tour").tolist() == [0, 2, 1, 3]
