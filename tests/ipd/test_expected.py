"""Exact payoffs, against enumeration, sampling and published values."""

import itertools

import numpy as np
import pytest

from evo import InputError, ipd


def enumerated_points(a, b, rounds, noise):
    """The first of two memory-one strategies' expected points, summed over every possible game."""
    total = 0
    for game in itertools.product(itertools.product((0, 1), repeat=2), repeat=rounds):
        chance, intentions = 1, (a.opening, b.opening)
        for mine, theirs in game:
            for move, intention in zip((mine, theirs), intentions, strict=True):
                played_c = intention * (1 - noise) + (1 - intention) * noise
                chance *= 1 - played_c if move else played_c
            intentions = a.chances[2 * mine + theirs], b.chances[2 * theirs + mine]
        total += chance * sum((3, 0, 5, 1)[2 * mine + theirs] for mine, theirs in game)
    return total


@pytest.mark.parametrize("seed", range(3))
def test_expected_scores_are_the_sum_over_all_games(seed):
    a, b = (ipd.MemoryOne(row[:4], row[4]) for row in np.random.default_rng(seed).random((2, 5)))
    expected = enumerated_points(a, b, 5, 0.07), enumerated_points(b, a, 5, 0.07)
    assert ipd.expected_scores(a, b, 5, 0.07) == pytest.approx(expected)


@pytest.mark.parametrize("game", [{"rounds": 40}, {"end_chance": 0.1}])
def test_sampled_games_average_to_the_exact_points(game):
    table, rival = np.random.default_rng(1).integers(2, size=(2, 70))
    opponents = [rival, "tit_for_two_tats", "extortioner", "win_stay_lose_shift"]
    samples = ipd.against(np.tile(table, (10_000, 1)), opponents, seed=1, noise=0.05, **game)
    exact = ipd.against([table], opponents, noise=0.05, exact=True, **game)[0]
    assert (np.abs(samples.mean(axis=0) - exact) < 4 * samples.std(axis=0) / 100).all()


def test_an_exact_round_robin_is_the_mean_of_the_pairs():
    genomes = np.random.default_rng(1).random((4, 5))
    players = [ipd.MemoryOne(row[:4], row[4]) for row in genomes]
    pairs = [np.mean([enumerated_points(a, b, 3, 0.1) for b in players]) for a in players]
    scores = ipd.round_robin(genomes, 3, noise=0.1, representation="memory_one", exact=True)
    assert scores == pytest.approx(pairs)


def test_a_game_that_ends_by_chance_is_a_geometric_series():
    assert ipd.expected_scores("tit_for_tat", "always_defect", end_chance=0.01) == pytest.approx((99, 104))
    assert ipd.expected_scores("tit_for_tat", "always_defect", end_chance=1) == (0, 5)


def test_noise_ruins_tit_for_tat_but_not_win_stay_lose_shift():
    assert ipd.long_run_scores(*["win_stay_lose_shift"] * 2, noise=0.01)[0] == pytest.approx(2.951, abs=5e-4)
    for noise in (0.01, 1e-18):
        assert ipd.long_run_scores("tit_for_tat", "tit_for_tat", noise) == pytest.approx((2.25, 2.25))
    assert ipd.long_run_scores("tit_for_tat", "tit_for_tat") == (3, 3)


@pytest.mark.parametrize("seed", range(5))
def test_the_extortioner_enforces_its_share_against_anyone(seed):
    rng = np.random.default_rng(seed)
    for opponent in (ipd.MemoryOne(rng.random(4)), rng.integers(2, size=70), "always_cooperate", "grudger"):
        mine, theirs = ipd.long_run_scores("extortioner", opponent)
        assert mine - 1 == pytest.approx(3 * (theirs - 1), abs=1e-9)


def test_the_long_run_weighs_each_place_where_a_game_can_settle():
    # The openings decide between peace (1/4 × 1/2), war (3/4 × 1/2) and an endless echo (1/2).
    a, b = ipd.MemoryOne((1, 0, 1, 0), 0.25), ipd.MemoryOne((1, 0, 1, 0), 0.5)
    assert ipd.long_run_scores(a, b) == pytest.approx((3 / 8 + 3 / 8 + 2.5 / 2,) * 2)


def test_the_long_run_is_the_limit_of_long_games():
    rng = np.random.default_rng(2)
    a, b = rng.integers(2, size=264), rng.integers(2, size=70)
    late = np.subtract(ipd.expected_scores(a, b, 3000, 0.05), ipd.expected_scores(a, b, 2000, 0.05)) / 1000
    assert ipd.long_run_scores(a, b, 0.05) == pytest.approx(late)


def test_a_coded_strategy_has_no_exact_payoff():
    with pytest.raises(InputError, match="gladstein"):
        ipd.expected_scores("tit_for_tat", "gladstein")
