"""The 63 entries of 1980, against moves and scores measured on the original program."""

import csv
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from evo import ipd

DATA = Path(__file__).parent / "data"
each_entry = pytest.mark.parametrize("entry", ipd.SECOND_TOURNAMENT, ids=lambda entry: entry.name)


def read_rows(name):
    with (DATA / name).open() as file:
        return list(csv.DictReader(file))


def uniform_numbers(seed, count):
    """The stream that the traces were made with."""
    numbers = []
    for _ in range(count):
        seed = (1664525 * seed + 1013904223) % 2**32
        numbers.append((2 * (seed >> 22) + 1) / 2048)
    return numbers


@each_entry
def test_entry_plays_its_traces_move_for_move(entry):
    traces = read_rows(f"traces/{entry.rank:02}.csv")
    assert traces
    for trace in traces:
        u = uniform_numbers(int(trace["seed"]), len(trace["opponent"]))
        assert ipd.replay(entry, trace["opponent"], u) == trace["moves"]


def test_entries_stand_in_the_order_of_1980():
    rows = read_rows("second_tournament_entries.csv")
    assert [entry.rank for entry in ipd.SECOND_TOURNAMENT] == list(range(1, 64))
    for entry, row in zip(ipd.SECOND_TOURNAMENT, rows, strict=True):
        assert entry.idea
        assert ipd.strategy(entry.name) is entry
        assert entry.name == "random" or row["author"].split()[-1] in entry.author


@each_entry
def test_entry_survives_long_noisy_games(entry):
    # Entries are compiled with bounds checks, so a stray index or a division by zero would raise.
    opponents = [entry, "always_cooperate", "always_defect", "tit_for_tat", "random"]
    for opponent, noise in zip(opponents * 2, [0] * 5 + [0.02, 1, 0.5, 0.1, 0.01], strict=True):
        moves, _ = ipd.play(entry, opponent, 100_000, noise, seed=1).moves
        assert moves.count("C") + moves.count("D") == 100_000


def test_noisy_openings_trouble_no_entry():
    scores = ipd.Tournament(rounds=40, noise=0.4).play(20, seed=1).games
    assert 0 <= scores.min() <= scores.max() <= 200


def test_william_adams_stops_cooperating_at_159_offences():
    assert ipd.replay("william_adams", "C" + "D" * 158 + "CC", np.zeros(161))[-1] == "C"
    assert ipd.replay("william_adams", "C" + "D" * 159 + "CC", np.zeros(162))[-1] == "D"


def test_dawes_and_batell_can_be_triggered_late():
    # After 4,000 cooperations, d ln(1.6667) + 4001 ln(0.882) first reaches ln(5) at d = 987.
    assert ipd.replay("dawes_batell", "C" * 4000 + "D" * 1000) == "C" * 4987 + "D" * 13


def test_whites_bar_sinks_on_round_2981():
    # 400 defections times floor(ln t) are 2,800 before that round, and 3,200 from then on.
    script = "D" * 398 + "C" * 2580 + "DDC"
    assert ipd.replay("white", script)[-2:] == "CD"


@pytest.fixture(scope="module")
def standings():
    return ipd.Tournament().play(200, seed=1)


def test_tournament_matches_the_original_cell_by_cell(standings):
    original = np.loadtxt(DATA / "second_tournament_scores_reproduced.csv", delimiter=",", skiprows=1)[:, 1:]
    fixed = np.array([entry.deterministic for entry in ipd.SECOND_TOURNAMENT])
    difference = standings.matrix - original
    assert np.abs(difference[np.ix_(fixed, fixed)]).max() < 1e-9
    # Both are means of 200 repetitions. A rare feud, which one sample may miss, can be worth a point.
    error = standings.games.std(axis=0, ddof=1) * np.sqrt(2 / 200)
    assert (np.abs(difference) <= 4.5 * error + 1).all()
    assert np.std(difference[error > 1e-6] / error[error > 1e-6]) == pytest.approx(1, abs=0.1)


def test_tit_for_tat_wins_and_the_order_is_nearly_that_of_1980(standings):
    assert (standings.winner, standings.settled) == ("tit_for_tat", True)
    assert standings.scores["tit_for_tat"] == pytest.approx(434.6, abs=0.2)
    assert standings.ranks["champion"] == 12
    assert spearmanr(standings.places, range(63)).statistic == pytest.approx(0.99, abs=0.005)


def test_in_the_ecology_tit_for_tat_leads_and_harrington_rises_then_falls(standings):
    shares = ipd.ecology(standings.matrix, 1000)
    assert shares[-1].argmax() == 0
    assert shares[-1, 0] == pytest.approx(0.18, abs=0.01)
    harrington = shares[:, standings.names.index("harrington")]
    assert harrington.max() > 4 * max(harrington[0], harrington[-1])
