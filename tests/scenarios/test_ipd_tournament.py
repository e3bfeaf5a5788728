"""The tournament scenario, from parameters to the files that a user opens."""

import csv

import pytest

import evo

WARY = """
from evo import ipd

@ipd.coded
def wary(game):
    return ipd.D if game.round == 1 else game.their_last
"""


def run(tmp_path, **options):
    return evo.run("ipd_tournament", seed=1, jobs=1, out=tmp_path / "run", **options)


def test_the_default_settles_the_tournament_of_1980(tmp_path):
    summary = run(tmp_path, report=False).summary
    assert (summary["winner"], summary["winner_settled"]) == ("tit_for_tat", True)
    assert len(summary["scores"]) == 63
    assert summary["scores"]["tit_for_tat"] == pytest.approx(434.6, abs=0.3)
    assert summary["rank_correlation_with_1980"] == pytest.approx(0.99, abs=0.005)


def test_users_enter_their_own_strategies(tmp_path):
    (tmp_path / "mine.py").write_text(WARY)
    evo.ipd.save_strategy(evo.ipd.Table("DDDDCC", name="=$x_{<b>"), tmp_path / "saved.json")
    added = f"{tmp_path / 'mine.py'}:wary", str(tmp_path / "saved.json")
    run(tmp_path, runs=2, players=("tit_for_tat", "grudger", "duisman"), add=added, rounds=(10,))
    with (tmp_path / "run" / "ranking.csv").open(encoding="utf-8-sig") as file:
        points = {row["player"]: float(row["points a game"]) for row in csv.DictReader(file)}
    # By hand, against tit for tat, the grudger, the alternator, itself and the defector.
    assert points["wary"] == pytest.approx((25 + 13 + 25 + 10 + 10) / 5)
    assert {path.stem for path in (tmp_path / "run").glob("*.png")} == {"ranking", "payoffs", "ranks_1980"}
    page = (tmp_path / "run" / "report.html").read_text()
    assert "wary comes" in page
    assert "{<b>" not in page


def test_a_tie_is_called_a_tie(tmp_path):
    summary = run(tmp_path, runs=1, players=("grudger", "tit_for_tat")).summary
    assert summary["scores"] == {"grudger": 453, "tit_for_tat": 453}
    assert (summary["winner_settled"], summary["rank_correlation_with_1980"]) == (False, None)
    assert "grudger ties with tit_for_tat" in (tmp_path / "run" / "report.html").read_text()
