"""Users' own strategies: what they see, and that a faulty one is stopped."""

import os
import random
import subprocess
import sys
import weakref

import cloudpickle
import numba
import numpy as np
import pytest

from evo import InputError, ipd
from evo.ipd import C, D


@ipd.helper
def standard_points(mine, theirs):
    total = 0
    for played in range(len(mine)):
        total += (3, 0, 5, 1)[2 * mine[played] + theirs[played]]
    return total


@ipd.coded(memory={"calls": 0, "seen": np.zeros(2, int)})
def auditor(game, memory):
    """Plays at random, and checks all that it is shown against the histories."""
    memory.calls += 1
    memory.seen[0] += game.my_last
    memory.seen[1] += game.their_last
    if not (
        memory.calls == game.round == len(game.mine) + 1 == len(game.theirs) + 1
        and (game.my_last, game.their_last) == (ipd.ago(game.mine, 1), ipd.ago(game.theirs, 1))
        and (game.my_defections, game.their_defections) == (memory.seen[0], memory.seen[1])
        and game.my_score == standard_points(game.mine, game.theirs)
        and game.their_score == standard_points(game.theirs, game.mine)
    ):
        raise ValueError("the books do not balance")
    return C if game.u < 0.25 else D


def test_a_strategy_sees_the_game_as_played_with_a_fresh_memory_of_its_own():
    match = ipd.play(auditor, auditor, 400, noise=0.1, seed=1, payoffs=(0, 0, 1, 1))
    assert match.scores == tuple(side.count("D") for side in match.moves)
    defections = ipd.against(np.zeros((300, 6)), [auditor, auditor], 50, seed=1, payoffs=(0, 1, 0, 0))
    assert defections.mean() == pytest.approx(37.5, abs=0.5)
    assert ipd.replay(auditor, "CDC", [0.3, 0.2, 0.25]) == "DCD"
    assert (auditor.name, auditor.idea[:15], auditor.deterministic) == ("auditor", "Plays at random", False)


def test_an_edited_file_is_played_as_edited_whatever_its_size_and_date(tmp_path):
    file = tmp_path / "mine.py"
    for move in "CD":
        file.write_text(f"from evo import ipd\n@ipd.coded\ndef mine(game):\n    return ipd.{move}\n")
        os.utime(file, (0, 0))
        assert ipd.replay(f"{file}:mine", "CC", [0, 0]) == 2 * move


def test_strategies_from_one_factory_keep_their_own_settings():
    def turning_on(turn):
        return ipd.coded(lambda game: D if game.round >= turn else C)

    assert ipd.play(turning_on(2), turning_on(4), 4).moves == ("CDDD", "CCCD")


def test_strategies_that_have_played_can_be_sent_to_another_process():
    @ipd.helper
    def opposite(move):
        return 1 - move

    contrary = ipd.coded(lambda game: opposite(game.their_last))
    guest = ipd.PythonStrategy(lambda: lambda number, my_last, their_last, u: number % 2)
    tournament = ipd.Tournament([contrary, guest, "joss", "downing", "grudger"], 30)
    here = tournament.play(seed=1).scores
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).play(seed=1).scores)"
    there = subprocess.check_output([sys.executable, "-c", program], input=cloudpickle.dumps(tournament))
    assert there.decode().strip() == str(here)


def unmarked(move):
    return move


unchecked = numba.njit(unmarked)


@ipd.helper
def note(memory, place):
    memory.notes[place] = 1
    return C


def stores_a_fraction(game, memory):
    memory.count += 0.5
    return C


def rewrites_history(game, memory):
    game.theirs[0] = C
    return C


def rewrites_the_round(game, memory):
    game.round = 1
    return C


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda game, memory: game.theirs[-1], "failed on round 1: index is out of bounds"),
        (lambda game, memory: note(memory, game.round), "failed on round 3: index is out of bounds"),
        (lambda game, memory: game.round, "failed on round 2: .* neither C"),
        (lambda game, memory: game.u, "not float64"),
        (lambda game, memory: "C", "not text"),
        (lambda game, memory: game.u < 0.5, "True or False"),
        (lambda game, memory: C if game.round > 1 else None, "every path"),
        (lambda game, memory: int(game.their_last == "D"), "compares a number with text"),
        (lambda game, memory: game.turn, "game has no turn; it has .*round"),
        (lambda game, memory: memory.grudge, "'grudge' is not declared"),
        (lambda game, memory: unmarked(C), "cannot use unmarked.*helper"),
        (lambda game, memory: unchecked(C), "would not check its indices"),
        (lambda game, memory: memory.notes.flat[9], "would not check its indices"),
        (lambda game, memory: int(random.random() < 0.5), "use game.u"),
        (lambda round, mine, theirs: C, r"must take \(game, memory\)"),
        (stores_a_fraction, r"test_coding.py, line \d+: .* fraction"),
        (rewrites_history, "read-only"),
        (rewrites_the_round, "read-only"),
    ],
)
def test_a_faulty_strategy_is_stopped_with_the_reason(function, message):
    memory = {"count": 0, "notes": np.zeros(3, int)}
    with pytest.raises(InputError, match=message):
        ipd.play("random", ipd.coded(memory=memory, name="faulty")(function), 5)


def test_python_players_keep_a_state_for_each_seat_and_game():
    def new_grudger():
        seen = set()

        def step(number, my_last, their_last, u):
            seen.add(their_last)
            return D if D in seen or number == 3 else C

        return step

    guest = ipd.PythonStrategy(new_grudger, name="guest")
    assert ipd.play(guest, guest, 4).moves == ("CCDD", "CCDD")
    assert ipd.against([[1] * 6, [0] * 6], [guest], 4).tolist() == [[8], [9]]
    with pytest.raises(InputError, match="rude failed on round 1: it returned 'D'"):
        ipd.play(guest, ipd.PythonStrategy(lambda: lambda *_: "D", name="rude"))


def test_a_python_players_state_is_let_go_after_the_game():
    alive = weakref.WeakSet()

    def new_game():
        alive.add(step := lambda *_: C)
        return step

    guest = ipd.PythonStrategy(new_game)
    assert ipd.play(guest, guest, 2).scores == (6, 6)
    assert not alive


def test_a_python_player_may_play_games_of_its_own_while_it_thinks():
    defector = ipd.PythonStrategy(lambda: lambda *_: D)

    def ponder(*_):
        return C if ipd.play(defector, defector, 2).scores == (2, 2) else D

    assert ipd.play(ipd.PythonStrategy(lambda: ponder), defector, 4).moves == ("CCCC", "DDDD")
