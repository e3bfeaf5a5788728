import csv
import json

import pytest

import evo

PATROL_OPTIMUM = 39240.38


def run(tmp_path, **parameters):
    options = {"runs": 1, "seed": 1, "jobs": 1, "report": False} | parameters
    return evo.run("tsp_anneal", out=tmp_path / "run", **options)


def test_the_textbooks_schedule_ends_far_above_the_patrols_optimum(tmp_path, shared):
    data = shared / "tsp/patrol100.txt"
    summary = run(tmp_path, data=data, base="70,40", schedule="textbook", runs=40).summary
    assert summary["median_length"] == pytest.approx(43_900, abs=700)
    assert summary["optimum"] == pytest.approx(PATROL_OPTIMUM, abs=0.01)


def test_auto_ends_close_to_the_patrols_optimum(tmp_path, shared):
    summary = run(tmp_path, data=shared / "tsp/patrol100.txt", base="70,40", runs=9, proof_time=0).summary
    assert PATROL_OPTIMUM - 0.01 < summary["median_length"] < 1.003 * PATROL_OPTIMUM
    assert summary["optimum"] is None


def test_the_default_study_writes_files_that_agree(tmp_path):
    study = run(tmp_path, runs=2, moves=100_000, report=True)
    best = study.summary["best_length"]
    assert study.summary["optimum_proven"]
    assert study.summary["optimum"] < best
    with (study.folder / "tour.csv").open(encoding="utf-8-sig") as file:
        visits = list(csv.DictReader(file))
    assert visits[0]["name"] == "base"
    assert sum(float(visit["leg_length"]) for visit in visits) == pytest.approx(best)
    order = evo.tsp.read(study.folder / "best.tour")
    assert [int(visit["stop"]) - 1 for visit in visits] == order.tolist()
    assert evo.tsp.read(evo.data_file("patrol.csv"), base=(70, 40)).length(order) == pytest.approx(best)
    line = json.loads((study.folder / "tour.geojson").read_text())["features"][0]["geometry"]["coordinates"]
    assert (line[0], line[-1], len(line)) == ([70, 40], [70, 40], 102)
    assert {"route.png", "lengths.png"} <= {path.name for path in study.folder.iterdir()}


def test_the_stored_optimum_is_not_claimed_for_another_route(tmp_path):
    assert run(tmp_path, moves=1000, open=True, proof_time=0).summary["optimum"] is None


def test_names_stay_text_and_a_guess_is_told(tmp_path):
    (tmp_path / "stops.csv").write_text("<script>,0,0\n=1+1,5,0\n$x_{,2,0\nD,9,0\n")
    study = run(tmp_path, data=tmp_path / "stops.csv", start="=1+1", end="4", report=True)
    assert study.summary["best_length"] == study.summary["optimum"] == 5 + 9
    page = (study.folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "assumed to be x and y" in page
    assert ",=1+1" not in (study.folder / "tour.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"start": "0"}, "--start must be .* from 1 to 101"), ({"end": "bsae"}, "did you mean base")],
)
def test_an_unknown_stop_is_named(tmp_path, parameters, message):
    with pytest.raises(evo.InputError, match=message):
        run(tmp_path, **parameters)
