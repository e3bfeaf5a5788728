"""The ecology and the Moran process, against hand calculations and an explicit Markov chain."""

import numpy as np
import pytest
from scipy.special import logsumexp

from evo.errors import InputError
from evo.ipd.dynamics import ecology, fixation_probabilities, moran

DILEMMA = np.array([[3.0, 0], [5, 1]])


def chain(scores, population, mutation=0.0, intensity=1.0):
    """The chances of going from one count of strategy 0 to another in one birth, individual by individual."""
    steps = np.zeros((population + 1, population + 1))
    for count in range(population + 1):
        kinds = np.arange(population) >= count
        games = np.asarray(scores)[np.ix_(kinds.astype(int), kinds.astype(int))]
        fitness = 1 - intensity + intensity * (games.sum(axis=1) - games.diagonal()) / (population - 1)
        parent = fitness[~kinds].sum() / fitness.sum() if fitness.any() else count / population
        child = parent * (1 - mutation) + (1 - parent) * mutation
        up, down = child * (1 - count / population), (1 - child) * count / population
        steps[count, min(count + 1, population)] += up
        steps[count, max(count - 1, 0)] += down
        steps[count, count] += 1 - up - down
    return steps


def test_shares_grow_in_proportion_to_score():
    # Scores of 1.5 and 3 give 1/3 and 2/3; then 1 and 7/3 give 3/17 and 14/17.
    assert ecology(DILEMMA, 2) == pytest.approx(np.array([[1 / 2, 1 / 2], [1 / 3, 2 / 3], [3 / 17, 14 / 17]]))


def test_hawks_and_doves_settle_where_their_scores_are_equal():
    assert ecology([[0, 3], [1, 1]], shares=[1, 99])[-1] == pytest.approx([2 / 3, 1 / 3])


def test_shares_stand_still_where_nobody_scores():
    assert ecology([[1, 0], [2, 0]], 5, shares=[0, 1]).tolist() == [[0, 1]] * 6


@pytest.mark.parametrize("population", [2, 10, 1000])
def test_neutral_fixation_is_one_in_n(population):
    for scores, intensity in [(np.full((2, 2), 453), 1), (np.zeros((2, 2)), 1), (DILEMMA, 0)]:
        assert fixation_probabilities(scores, population, intensity=intensity) == pytest.approx(
            1 / population
        )


def test_constant_advantage_gives_morans_formula():
    chance = fixation_probabilities([[1.1, 1.1], [1, 1]], 50)[0, 1]
    assert chance == pytest.approx((1 - 1 / 1.1) / (1 - 1.1**-50))


@pytest.mark.parametrize("intensity", [0.2, 1])
@pytest.mark.parametrize("scores", [DILEMMA, DILEMMA[::-1, ::-1], [[30, 9], [14, 10]], [[1, 0], [1.9, 0]]])
def test_fixation_is_the_chains_absorption(scores, intensity):
    absorbed = np.linalg.matrix_power(chain(scores, 8, intensity=intensity), 2**16)[1, -1]
    assert fixation_probabilities(scores, 8, intensity=intensity)[0, 1] == pytest.approx(absorbed, abs=1e-9)


def test_fixation_survives_products_beyond_the_range_of_floats():
    population = 20_000
    mutants = np.arange(1, population)
    gain, loss = (mutants - 1) + 3 * (population - mutants), 3.001 * mutants + (population - mutants - 1)
    logs = np.cumsum(np.log(loss / gain))
    assert logs.min() < -1000
    expected = np.exp(-logsumexp([0, *logs]))
    assert fixation_probabilities([[1, 3], [3.001, 1]], population)[0, 1] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("scores", [np.ones((2, 2)), [[30, 9], [14, 10]], [[100, 1], [1, 1]]])
def test_simulated_fixation_agrees_with_the_exact(scores):
    rng = np.random.default_rng(1)
    fixed = np.mean([moran(scores, [1, 5], 300, seed=rng)[-1, 0] == 6 for _ in range(4000)])
    assert fixed == pytest.approx(fixation_probabilities(scores, 6)[0, 1], abs=0.025)


@pytest.mark.parametrize("scores", [DILEMMA, [[1, 0], [1.9, 0]], [[0.1, 0], [0, 0]]])
def test_with_mutation_the_process_visits_the_chains_stationary_distribution(scores):
    counts = moran(scores, [3, 3], 60_000, mutation=0.1, seed=1)
    stationary = np.linalg.matrix_power(chain(scores, 6, mutation=0.1), 2**12)[0]
    assert (counts.sum(axis=1) == 6).all()
    assert np.bincount(counts[:, 0], minlength=7) / len(counts) == pytest.approx(stationary, abs=0.015)


def test_mutants_take_each_other_strategy_alike():
    counts = moran(np.ones((4, 4)), [20, 0, 0, 0], 5000, mutation=0.5, seed=1)
    assert counts.mean(axis=0) == pytest.approx([5] * 4, abs=0.2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ecology([[1, -1], [0, 0]]), "add a constant"),
        (lambda: ecology([[1, np.nan], [0, 0]]), "finite"),
        (lambda: ecology([["a"]]), "array of numbers"),
        (lambda: ecology(DILEMMA, shares=[1, 2, 3]), "2 numbers"),
        (lambda: ecology(DILEMMA, shares=[0, 0]), "all zero"),
        (lambda: ecology(DILEMMA, 10**13), "memory"),
        (lambda: moran(DILEMMA, [0.5, 2]), "whole numbers"),
        (lambda: moran(DILEMMA, [1, 0]), "population"),
        (lambda: moran(DILEMMA, [2, 2], mutation=2), "mutation"),
        (lambda: fixation_probabilities(DILEMMA, 1), "population"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
