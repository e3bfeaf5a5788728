"""The kernels against a game written in plain Python from the definitions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evo import InputError, ipd
from evo.threads import limit_threads

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
seeds = st.integers(0, 2**32)
payoff_sets = st.tuples(*[st.integers(-9, 9)] * 4)


def table_player(bits):
    """A function from the outcomes so far, as (mine, theirs), to a move."""
    memory = next(m for m in range(1, 7) if 4**m + 2 * m == len(bits))

    def move(outcomes):
        recent = [*bits[4**memory :], *(bit for outcome in outcomes[-memory:] for bit in outcome)]
        return bits[int("".join(map(str, recent[-2 * memory :])), 2)]

    return move


def machine_player(genes):
    def move(outcomes):
        state = 0
        for _, theirs in outcomes:
            state = genes[3 * state + 1 + theirs]
        return genes[3 * state]

    return move


def plain_game(first, second, rounds):
    outcomes = []
    for _ in range(rounds):
        outcomes.append((first(outcomes), second([outcome[::-1] for outcome in outcomes])))
    return outcomes


def points(outcomes, payoffs=(3, 0, 5, 1)):
    return sum(payoffs[2 * mine + theirs] for mine, theirs in outcomes)


def plain_matrix(players, rounds, payoffs):
    return np.array([[points(plain_game(a, b, rounds), payoffs) for b in players] for a in players])


def random_tables(count, memory, seed):
    return np.random.default_rng(seed).integers(2, size=(count, 4**memory + 2 * memory))


def random_machines(count, states, seed):
    return np.random.default_rng(seed).integers(
        np.tile([2, states, states], states), size=(count, 3 * states)
    )


@seeded
@given(st.integers(1, 6), st.integers(1, 6), st.integers(1, 120), payoff_sets, seeds)
def test_tables_of_any_two_memories_play_the_plain_game(memory, other_memory, rounds, payoffs, seed):
    (a,), (b,) = random_tables(1, memory, seed).tolist(), random_tables(1, other_memory, seed + 1).tolist()
    outcomes = plain_game(table_player(a), table_player(b), rounds)
    match = ipd.play(a, b, rounds, payoffs=payoffs)
    assert match.moves == tuple("".join("CD"[move] for move in side) for side in zip(*outcomes, strict=True))
    assert match.scores == (points(outcomes, payoffs), points([pair[::-1] for pair in outcomes], payoffs))


@seeded
@given(st.integers(1, 4), st.integers(1, 6), st.integers(1, 120), payoff_sets, seeds)
def test_populations_of_tables_score_as_in_plain_games(count, memory, rounds, payoffs, seed):
    genomes = random_tables(count, memory, seed)
    expected = plain_matrix([table_player(row) for row in genomes.tolist()], rounds, payoffs)
    assert ipd.against(genomes, genomes, rounds, payoffs=payoffs).tolist() == expected.tolist()
    assert ipd.round_robin(genomes, rounds, payoffs=payoffs) == pytest.approx(expected.mean(axis=1))


@seeded
@given(st.integers(1, 4), st.integers(1, 12), st.integers(1, 60), payoff_sets, seeds)
def test_machines_score_as_in_plain_games(count, states, rounds, payoffs, seed):
    genomes = random_machines(count, states, seed)
    expected = plain_matrix([machine_player(row) for row in genomes.tolist()], rounds, payoffs)
    scores = ipd.round_robin(genomes, rounds, payoffs=payoffs, representation="machine")
    assert scores == pytest.approx(expected.mean(axis=1))


def test_a_cycle_that_is_never_noticed_is_played_out():
    # Rings of 2 and 7 states: the first meets the second in a new state on each visit.
    short = [0, 1, 1, 1, 0, 0] + [0, 0, 0] * 5
    long = [gene for state in range(7) for gene in (int(state < 3), (state + 1) % 7, (state + 1) % 7)]
    period = plain_matrix([machine_player(short), machine_player(long)], 14, (3, 0, 5, 1))
    scores = ipd.round_robin([short, long], 14 * 5000, representation="machine")
    assert scores.tolist() == (5000 * period.mean(axis=1)).tolist()


def test_a_billion_rounds_are_counted_exactly():
    tit_for_tat, always_defect = [0, 1, 0, 1, 0, 0], [1, 1, 1, 1, 0, 0]
    n = 10**9
    assert ipd.round_robin([tit_for_tat, always_defect], n).tolist() == [(3 * n + n - 1) / 2, (n + 4 + n) / 2]


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_large_round_robin_is_the_same_on_any_number_of_threads(noise):
    genomes = random_tables(650, 3, 1)
    with limit_threads(1):
        alone = ipd.round_robin(genomes, 30, seed=1, noise=noise)
    with limit_threads(3):
        assert ipd.round_robin(genomes, 30, seed=1, noise=noise).tolist() == alone.tolist()
    played = ipd.against(genomes[::59], genomes, 30, seed=2, noise=noise).mean(axis=1)
    assert alone[::59] == pytest.approx(played, abs=3 if noise else 1e-9)


@pytest.mark.parametrize(
    ("name", "points_scored", "fitness"),
    [
        ("tit_for_tat", [453, 453, 453, 452, 444.0, 453, 453, 341.2], 428.2),
        ("always_cooperate", [453, 453, 453, 228, 383.0, 453, 453, 105], 391.8),
        ("always_defect", [155, 755, 159.2, 155, 155, 163, 167, 155], 305.0),
        ("win_stay_lose_shift", [453, 453, 453, 305, 438.7, 453, 453, 153.6], 405.4),
    ],
)
def test_the_representatives_give_the_points_measured_on_the_original_program(name, points_scored, fitness):
    copies = np.tile(ipd.strategy(name).genome, (2000, 1))
    games = ipd.against(copies, "representatives", seed=1)
    assert (np.abs(games.mean(axis=0) - points_scored) <= 4 * games.std(axis=0) / np.sqrt(len(games))).all()
    environment = ipd.Environment.named(["representatives"], ipd.GameParameters(memory=1), weighted=True)
    assert environment.score(copies, np.random.default_rng(1)).fitness.mean() == pytest.approx(
        fitness, abs=0.3
    )


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("tit_for_tat", "CCDCDDC"),
        ("always_cooperate", "CCCCCCC"),
        ("always_defect", "DDDDDDD"),
        ("grudger", "CCDDDDD"),
        ("win_stay_lose_shift", "CCDDCDD"),
        ("tit_for_two_tats", "CCCCCDC"),
        ("random", "CDDCCDC"),
        ("generous_tit_for_tat", "CCDCCDC"),
    ],
)
def test_the_classics_answer_as_worked_by_hand(name, moves):
    assert ipd.replay(name, "CDCDDCC", [0.1, 0.5, 0.9, 0.4, 0.3, 0.6, 0.0]) == moves


def test_noise_flips_each_side_independently_and_both_see_it():
    match = ipd.play("always_cooperate", "tit_for_tat", 200_000, noise=0.1, seed=1)
    mine, theirs = (np.array(list(side)) == "D" for side in match.moves)
    slips = theirs[1:] != mine[:-1]
    assert (mine.mean(), slips.mean(), (mine[1:] & slips).mean()) == pytest.approx((0.1, 0.1, 0.01), rel=0.07)
    assert ipd.play("always_cooperate", "tit_for_tat", 4, noise=1).moves == ("DDDD", "DCCC")


def test_a_seed_repeats_a_game_and_players_do_not_share_their_luck():
    first, again, other = (ipd.play("random", "random", seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert first.moves[0] != first.moves[1]


def test_games_that_end_by_chance_have_geometric_lengths():
    lengths = ipd.against(np.zeros((20_000, 6)), "always_cooperate", seed=1, end_chance=0.1) / 3
    assert (lengths.mean(), (lengths == 1).mean(), lengths.var()) == pytest.approx((10, 0.1, 90), rel=0.06)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ipd.strategy("tit_for_tad"), "did you mean tit_for_tat"),
        (lambda: ipd.against([[0] * 6], ["representative"]), "did you mean representatives"),
        (lambda: ipd.strategy(len), "@evo.ipd.coded"),
        (lambda: ipd.play("random", "random", 0), "rounds"),
        (lambda: ipd.play("random", "random", noise=1.5), "noise"),
        (lambda: ipd.play("random", "random", 10, end_chance=0.1), "not both"),
        (lambda: ipd.play("random", "random", end_chance=0), "end_chance"),
        (lambda: ipd.play("random", "random", payoffs=(3, 0, 5)), "R, S, T, P"),
        (lambda: ipd.play("random", "random", payoffs=(3, 0, np.nan, 1)), "payoff T"),
        (lambda: ipd.round_robin(np.zeros((3, 64))), "not 64"),
        (lambda: ipd.round_robin(np.zeros((0, 70))), "one or more"),
        (lambda: ipd.round_robin(np.zeros(70)), "a row for each"),
        (lambda: ipd.round_robin(np.full((3, 70), 256)), "0 .C. or 1"),
        (lambda: ipd.round_robin(np.full((3, 70), 0.5)), "0 .C. or 1"),
        (lambda: ipd.round_robin([[0] * 6, [0] * 20]), "different lengths"),
        (lambda: ipd.round_robin([[0, 0, 1]], representation="machine"), "out of bounds"),
        (lambda: ipd.round_robin([[0, 0, 0, 0, 1.5]], representation="memory_one"), "out of bounds"),
        (lambda: ipd.against([[0] * 6], []), "no strategies"),
        (lambda: ipd.replay("random", "CC"), "needs u"),
        (lambda: ipd.replay("random", "CC", [0.5]), "2 numbers"),
        (lambda: ipd.replay("random", "CC", [0.5, np.nan]), "2 numbers"),
        (lambda: ipd.replay("grudger", "CDX"), "letter 3"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_narrow_numpy_numbers_mean_what_python_numbers_do():
    tables = np.random.default_rng(0).integers(2, size=(7, 70))
    assert ipd.round_robin(tables, np.uint8(200)).tolist() == ipd.round_robin(tables, 200).tolist()
    pair = "tit_for_tat", "random"
    assert ipd.expected_scores(*pair, end_chance=np.float16(0.25)) == ipd.expected_scores(
        *pair, end_chance=0.25
    )


@pytest.mark.parametrize("spell", [list, np.array, lambda bits: np.array(bits, bool)])
def test_one_row_of_bits_is_one_opponent(spell):
    assert ipd.against([[1] * 6], spell([0, 1, 0, 1, 0, 0]), rounds=3).tolist() == [[7]]


@pytest.mark.parametrize("spell", [dict, pd.Series])
def test_named_payoffs_are_never_read_by_position(spell):
    named = spell({"R": 3, "P": 1, "S": 0, "T": 5})
    with pytest.raises(InputError, match="give named payoffs as"):
        ipd.play("grudger", "always_defect", 3, payoffs=named)
    assert ipd.play("grudger", "always_defect", 3, payoffs=ipd.Payoffs(**named)).scores == (2, 7)
