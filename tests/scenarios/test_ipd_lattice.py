"""The lattice scenario, against Nowak and May's figure and hand calculations."""

import pytest
from PIL import Image

import evo
from evo.errors import InputError


def run(tmp_path, **options):
    return evo.run("ipd_lattice", seed=1, jobs=1, out=tmp_path / "run", **options).summary


def test_cooperators_hold_nowak_and_mays_share(tmp_path):
    assert run(tmp_path, runs=3, size=100, report=False)["cooperator_share"] == pytest.approx(0.318, abs=0.01)


def test_a_lone_defector_takes_its_eight_neighbours_on_film(tmp_path):
    summary = run(tmp_path, runs=1, size=10, start="centre", generations=1)
    assert summary["final_shares"] == pytest.approx({"always_cooperate": 0.91, "always_defect": 0.09})
    with Image.open(tmp_path / "run" / "lattice.gif") as film:
        assert film.n_frames == 2
    assert "Nowak and May found" not in (tmp_path / "run" / "report.html").read_text()


def test_named_players_play_repeated_games(tmp_path):
    summary = run(
        tmp_path, runs=2, players=("always_defect", "tit_for_tat"), size=20, generations=20, report=False
    )
    assert summary["final_shares"]["tit_for_tat"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [({"shares": (1, 2, 3)}, "2 numbers"), ({"shares": (1, 2), "start": "centre"}, "random")],
)
def test_shares_must_fit(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path, **options)
