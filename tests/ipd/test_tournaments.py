"""Round robins and their standings, against hand calculations."""

import sys

import numpy as np
import pytest

from evo import ipd
from evo.errors import InputError
from evo.ipd.tournament_report import TournamentReport
from evo.threads import limit_threads

TRIO = ["tit_for_tat", "always_defect", "always_cooperate"]


def test_scores_are_means_over_opponents_and_lengths():
    standings = ipd.Tournament(TRIO, rounds=[10, 20]).play()
    assert standings.matrix.tolist() == [[45, 14, 45], [19, 15, 75], [45, 0, 45]]
    assert standings.scores == pytest.approx({"always_defect": 109 / 3, "tit_for_tat": 104 / 3, TRIO[2]: 30})
    assert standings.ranks == {"always_defect": 1, "tit_for_tat": 2, "always_cooperate": 3}
    assert standings.winner == "always_defect"


def test_other_payoffs_change_the_points_but_not_the_play_of_entries_that_read_scores():
    players = ["rowsam", "almy", "tideman_chieruzzi", "snodgrass"]
    usual, shifted = (
        ipd.Tournament(players, payoffs=p).play().matrix for p in ((3, 0, 5, 1), (0, -3, 2, -2))
    )
    assert shifted == pytest.approx(usual - 3 * 151)


def test_noise_and_random_endings_give_their_expected_scores():
    standings = ipd.Tournament(TRIO[1:], noise=0.1, end_chance=0.05).play(5000, seed=1)
    chances = np.array([[0.1, 0.9], [0.9, 0.1]])
    assert standings.matrix == pytest.approx(20 * chances @ [[3, 0], [5, 1]] @ chances.T, rel=0.03)


def test_all_pairs_of_a_repetition_play_the_same_random_lengths():
    games = ipd.Tournament(["tit_for_tat", "grudger", "cave"], end_chance=0.01).play(10, seed=1).games
    assert (games == games[:, :1, :1]).all()
    assert len(np.unique(games)) > 5


def test_results_depend_on_the_seed_alone():
    tournament = ipd.Tournament("representatives", noise=0.01)
    with limit_threads(1):
        alone = tournament.play(500, seed=1).games
    with limit_threads(3):
        assert (tournament.play(500, seed=1).games == alone).all()
    assert (tournament.play(500, seed=2).games != alone).any()


def test_deterministic_pairs_are_played_once():
    games = []

    class Counted(ipd.PythonStrategy):
        deterministic = True

    def new_game():
        games.append(1)
        return lambda *_: ipd.D

    tournament = ipd.Tournament([Counted(new_game), "tit_for_tat"], rounds=5)
    assert tournament.play(7).games[:, 0, 1].tolist() == [9] * 7
    tournament.play(7)
    assert len(games) == 3


def test_a_second_copy_gets_a_number_and_no_rank_of_1980():
    impostor = ipd.Table("DDDDCC", name="champion", rank=1)
    tournament = ipd.Tournament(["champion", impostor, "champion"])
    assert tournament.names == ["champion", "champion (2)", "champion (3)"]
    assert tournament.ranks_1980 == [2, 0, 0]


def test_equal_players_share_a_rank_and_settle_nothing():
    standings = ipd.Tournament(["grudger", "tit_for_tat", "always_defect"], payoffs=(0.3, 0, 0.5, 0.1)).play(
        3
    )
    assert standings.ranks == {"grudger": 1, "tit_for_tat": 1, "always_defect": 3}
    assert not standings.settled


@pytest.mark.parametrize(("leads", "settled"), [([1, 1.1, 0.9], True), ([1, 3, -1], False), ([5], False)])
def test_a_winner_is_settled_only_by_a_steady_lead(leads, settled):
    games = np.array([[[lead, lead], [0, 0]] for lead in leads], float)
    assert ipd.Standings(["a", "b"], games).settled is settled


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ipd.Tournament([]), "number of players"),
        (lambda: ipd.Tournament(["borufson"]), "did you mean borufsen"),
        (lambda: ipd.Tournament(TRIO, rounds=[]), "at least one length"),
        (lambda: ipd.Tournament(TRIO, rounds=[10, 0]), "rounds must be"),
        (lambda: ipd.Tournament(TRIO, rounds=151, end_chance=0.1), "not both"),
        (lambda: ipd.Tournament(TRIO).play(0), "repetitions"),
        (lambda: ipd.Tournament(TRIO).play(10**12), "memory"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_guest_without_the_axelrod_library_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "axelrod", None)
    with pytest.raises(InputError, match="pip install axelrod"):
        ipd.Tournament(["axelrod:Gradual"])


def test_a_length_given_as_text_is_quoted_whole():
    with pytest.raises(InputError, match="not '151'"):
        ipd.Tournament(TRIO, rounds="151")


def test_an_unsettled_report_names_the_rival_in_doubt():
    points = np.array([[10.0, 9, 12], [10, 9, 2]])
    report = TournamentReport(["a", "b", "c"], points[:, :, None].repeat(3, 2), [""] * 3, np.zeros(3, int))
    assert report.findings(added=[])[1].endswith("since its lead over c is less sure.")
