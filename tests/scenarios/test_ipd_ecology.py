"""The ecology scenario, on the field of 1980 and on a pair whose fate is known."""

import pytest

import evo


def run(tmp_path, **options):
    return evo.run("ipd_ecology", seed=1, jobs=1, out=tmp_path / "run", **options).summary


def test_tit_for_tat_leads_and_harrington_rises_then_falls(tmp_path):
    summary = run(tmp_path, runs=4, report=False)
    assert summary["leader"] == "tit_for_tat"
    assert summary["final_shares"]["tit_for_tat"] == pytest.approx(0.18, abs=0.01)
    assert summary["peak_shares"]["harrington"] > 0.1 > 2 * summary["final_shares"]["harrington"]
    assert summary["fixation"]["grudger"]["tit_for_tat"] == pytest.approx(1 / 200)


def test_defectors_take_over_from_cooperators(tmp_path):
    players = "always_cooperate", "always_defect"
    summary = run(tmp_path, runs=2, players=players, generations=60, population=31, mutation=0)
    assert summary["final_shares"]["always_defect"] == pytest.approx(1)
    assert summary["moran_shares"]["always_defect"] == 1
    assert summary["resist_invasion"] == ["always_defect"]
    figures = {path.stem for path in (tmp_path / "run").glob("*.png")}
    assert figures == {"shares", "courses", "moran", "fixation"}
