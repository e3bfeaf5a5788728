import numpy as np
import pytest

from evo import operators as ops

SELECTIONS = [
    ops.roulette,
    ops.stochastic_universal,
    ops.sigma_scaling,
    ops.rank,
    ops.tournament,
    ops.truncation,
    ops.everyone,
]


def shares(select, merit, rng, **settings):
    chosen = select(np.array(merit, dtype=float), 60_000, rng, **settings)
    return np.bincount(chosen, minlength=len(merit)) / len(chosen)


@pytest.mark.parametrize(
    ("select", "merit", "settings", "expected"),
    [
        (ops.roulette, [1, 0, 3, 6], {}, [1, 0, 3, 6]),
        (ops.roulette, [-4, -3, 0, -4], {}, [0, 1, 4, 0]),
        (ops.stochastic_universal, [1, 0, 3, 6], {}, [1, 0, 3, 6]),
        # The mean is 5 and the standard deviation 2.
        (ops.sigma_scaling, [2, 4, 4, 4, 5, 5, 7, 9], {}, [0, 0.5, 0.5, 0.5, 1, 1, 2, 3]),
        (ops.sigma_scaling, [1, 3], {"sigmas": 2, "draws": "roulette"}, [0.5, 1.5]),
        (ops.sigma_scaling, [2, 4, 4, 4, 5, 5, 7, 9], {"cap": 1.5}, [0, 0.5, 0.5, 0.5, 1, 1, 1.5, 1.5]),
        (ops.rank, [1e9, -5, 0], {}, [2, 0, 1]),
        (ops.rank, [7, 7, 1], {"pressure": 1.5}, [1.25, 1.25, 0.5]),
        # The k-th worst of n wins k^size − (k − 1)^size of the n^size draws.
        (ops.tournament, [30, 10, 20], {"size": 3}, [19, 1, 7]),
        (ops.truncation, [4, 1, 3, 2], {}, [1, 0, 1, 0]),
    ],
)
def test_shares_follow_the_rule(select, merit, settings, expected, rng):
    assert shares(select, merit, rng, **settings) == pytest.approx(
        np.divide(expected, sum(expected)), abs=0.008
    )


@pytest.mark.parametrize("select", SELECTIONS[:-2])
@pytest.mark.parametrize("level", [0, 0.1, -3])
def test_equal_merits_get_equal_shares(select, level, rng):
    assert shares(select, [level] * 7, rng) == pytest.approx(1 / 7, abs=0.008)


@pytest.mark.parametrize("select", SELECTIONS)
@pytest.mark.parametrize(("size", "count"), [(1, 1), (1, 4), (5, 3), (5, 12)])
def test_the_number_asked_for_comes_back(select, size, count, rng):
    chosen = select(rng.normal(size=size), count, rng)
    assert len(chosen) == count
    assert set(chosen) <= set(range(size))


def test_universal_sampling_is_within_one_of_the_expected_numbers(rng):
    merit = rng.random(50)
    counts = np.bincount(ops.stochastic_universal(merit, 50, rng), minlength=50)
    assert np.abs(counts - merit / merit.mean()).max() < 1


@pytest.mark.parametrize("select", SELECTIONS)
def test_neighbours_in_the_answer_are_unrelated(select, rng):
    chosen = select(np.arange(4000.0), 4000, rng)
    assert abs(np.corrcoef(chosen[::2], chosen[1::2])[0, 1]) < 0.1


def test_everyone_is_taken_once(rng):
    assert sorted(ops.everyone(rng.random(9), 9, rng)) == list(range(9))
