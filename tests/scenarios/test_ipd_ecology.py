"""The ecology scenario, on the field of 1980 and on a pair whose fate is known."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import evo
from evo.ipd.dynamics_report import Shares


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


@pytest.mark.parametrize("draw", [Shares.draw_lines, Shares.draw_stack])
def test_the_key_has_every_name_and_stays_narrow(draw):
    axes = Figure().subplots()
    draw(Shares(["_private", "long " * 30 + "(2)"], np.full((2, 3, 2), 0.5)), axes)
    private, long = sorted(text.get_text() for text in axes.get_legend().get_texts())
    assert (private, long[-3:]) == ("_private", "(2)")
    assert len(long) < 30
