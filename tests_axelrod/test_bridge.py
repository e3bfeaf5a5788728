"""The bridge against the real library, whose own matches are the oracle. Run by `make test-axelrod`."""

import pickle

import axelrod
import numpy as np
import pytest

from evo import ipd
from evo.errors import InputError

# Entries of 1980 that the library has too, and plays without chance as the original program does.
SHARED_ENTRIES = {
    "borufsen": "SecondByBorufsen",
    "graaskamp_katzen": "SecondByGraaskampKatzen",
    "white": "SecondByWhite",
    "richard_hufford": "SecondByRichardHufford",
    "yamachi": "SecondByYamachi",
    "colbert": "SecondByColbert",
    "mikkelson": "SecondByMikkelson",
    "rowsam": "SecondByRowsam",
    "grisell": "GoByMajority",
    "grofman": "SecondByGrofman",
    "gladstein": "SecondByGladstein",
}


def library_moves(first, second, turns, **options):
    match = axelrod.Match((first, second), turns=turns, **options)
    return tuple("".join(map(str, moves)) for moves in zip(*match.play(), strict=True))


def scripted(letters):
    return axelrod.MockPlayer(actions=axelrod.action.str_to_actions(letters))


def random_script(rng, rounds):
    chances = rng.choice([0, 0.05, 0.3, 0.5, 0.9], 4).repeat(rounds // 4)
    return "".join("CD"[int(defects)] for defects in rng.random(len(chances)) < chances)


@pytest.mark.parametrize("kind", axelrod.all_strategies, ids=lambda kind: kind.__name__)
def test_every_player_of_the_library_plays_here(kind):
    guest = ipd.from_axelrod(kind.__name__, length=12)
    axelrod.Darwin.reset_genome()  # it keeps what it learns in its class
    moves = ipd.play(guest, "gladstein", rounds=12, seed=1).moves
    axelrod.Darwin.reset_genome()
    if guest.deterministic:
        assert moves == library_moves(kind(), axelrod.SecondByGladstein(), 12)
    else:
        assert moves == ipd.play(guest, "gladstein", rounds=12, seed=1).moves


def test_a_random_guest_keeps_its_settings_and_varies_with_the_seed():
    guest = ipd.from_axelrod(axelrod.Random(0.2))
    first, second = ipd.play(guest, guest, rounds=3000, seed=1).moves
    assert first.count("C") / 3000 == pytest.approx(0.2, abs=0.03)
    assert first not in (second, ipd.play(guest, guest, rounds=3000, seed=2).moves[0])


def test_a_guest_sees_moves_as_noise_left_them():
    moves, replies = ipd.play("axelrod:Tit For Tat", "always_cooperate", 4000, noise=0.1, seed=1).moves
    copied = np.mean([move == reply for move, reply in zip(moves[1:], replies, strict=False)])
    assert copied == pytest.approx(0.9, abs=0.02)


def test_a_guest_foresees_no_end_unless_told():
    assert ipd.play("axelrod:BackStabber", "tit_for_tat", 6).moves[0] == "CCCCCC"
    assert ipd.play(ipd.from_axelrod(axelrod.BackStabber, length=6), "tit_for_tat", 6).moves[0] == "CCCCDD"


def test_guests_enter_a_tournament():
    players = [axelrod.Gradual(), axelrod.Prober(), axelrod.Alternator()]
    ours = ipd.Tournament(map(ipd.from_axelrod, players), rounds=50).play().matrix
    for row, column in np.ndindex(3, 3):
        match = axelrod.Match((players[row].clone(), players[column].clone()), turns=50)
        match.play()
        assert ours[row, column] == match.final_score()[0]


@pytest.mark.parametrize("seed", range(20))
def test_exported_tables_and_machines_play_as_at_home(seed):
    rng = np.random.default_rng(seed)
    memory = 1 + seed % 4
    table = ipd.Table(rng.integers(0, 2, 4**memory + 2 * memory), name="table")
    machine = ipd.Machine([("CD"[rng.integers(2)], *rng.integers(0, 6, 2)) for _ in range(6)], name="machine")
    assert (
        library_moves(ipd.to_axelrod(table), ipd.to_axelrod(machine), 60)
        == ipd.play(table, machine, 60).moves
    )


def test_an_exported_table_answers_its_own_slips():
    exported, native = ipd.to_axelrod("win_stay_lose_shift"), axelrod.WinStayLoseShift()
    games = [
        library_moves(player, axelrod.TitForTat(), 200, noise=0.1, seed=1) for player in (exported, native)
    ]
    assert games[0] == games[1]


def test_an_exported_memory_one_strategy_keeps_its_chances():
    moves, _ = library_moves(ipd.to_axelrod("generous_tit_for_tat"), axelrod.Defector(), 3000, seed=1)
    assert moves.count("C") / 3000 == pytest.approx(1 / 3, abs=0.03)


def test_exported_players_survive_pickling_and_the_librarys_tournament():
    players = [pickle.loads(pickle.dumps(ipd.to_axelrod(name))) for name in ("grudger", "always_defect")]
    results = axelrod.Tournament([*players, axelrod.Cooperator()], turns=10, repetitions=2).play(
        progress_bar=False
    )
    assert results.players == ["grudger", "always_defect", "Cooperator"]
    assert results.scores == [[39, 39], [64, 64], [30, 30]]


@pytest.mark.parametrize(("ours", "theirs"), SHARED_ENTRIES.items())
def test_our_entries_agree_with_the_librarys_on_new_opponents(ours, theirs):
    rng = np.random.default_rng(1)
    for script in [random_script(rng, 200) for _ in range(40)]:
        assert ipd.replay(ours, script) == library_moves(getattr(axelrod, theirs)(), scripted(script), 200)[0]


def test_mistakes_are_named():
    with pytest.raises(InputError, match="did you mean Gradual"):
        ipd.strategy("axelrod:Gradul")
    with pytest.raises(InputError, match="expected an axelrod player"):
        ipd.from_axelrod(3)
    with pytest.raises(InputError, match="only tables"):
        ipd.to_axelrod("borufsen")
