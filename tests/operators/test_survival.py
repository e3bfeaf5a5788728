import numpy as np
import pytest

from evo import operators as ops
from evo.operators.merit import merit_of

PARENTS, CHILDREN = np.array([5.0, 9, 1]), np.array([2.0, 5, 7])


@pytest.mark.parametrize(
    ("survive", "settings", "expected"),
    [
        (ops.generational, {}, {3, 4, 5}),
        (ops.generational, {"elites": 1}, {1, 4, 5}),
        (ops.generational, {"elites": 3}, {0, 1, 2}),
        (ops.elitist, {}, {1, 4, 5}),  # The child wins the tie at 5.
    ],
)
def test_who_survives(survive, settings, expected, rng):
    assert set(survive(PARENTS, CHILDREN, rng, **settings)) == expected


def test_copies_survive_only_when_different_genomes_run_out(rng):
    for genes, expected in (([5, 9, 1, 9, 5, 9], [9, 5, 1]), ([5, 9, 5, 9, 5, 9], [9, 5, 9])):
        merit, genomes = np.array(genes, dtype=float), np.array(genes)[:, np.newaxis]
        assert merit[ops.distinct_elitist(merit[:3], merit[3:], rng, genomes=genomes)].tolist() == expected


def test_nsga2_keeps_the_ends_of_a_front_and_then_the_least_crowded(rng):
    points = np.array([[0, 10], [1, 9], [1.5, 8.5], [0, 0], [6, 4], [10, 0], [5, 3], [2, 8]], dtype=float)
    merit = merit_of(points)
    assert set(ops.nsga2(merit[:4], merit[4:], rng)) == {0, 5, 4, 7}


def test_fronts_are_those_of_brute_force(rng):
    points = rng.integers(6, size=(80, 3)).astype(float)
    dominates = (points[:, None] >= points).all(axis=2) & (points[:, None] > points).any(axis=2)
    left, front = np.ones(80, dtype=bool), np.zeros(80)
    while left.any():
        left &= dominates[left].any(axis=0)
        front += left
    assert (np.floor(merit_of(points)) == front.max() - front).all()


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize("shift", [0, -10])
def test_merit_puts_feasible_above_infeasible_above_failed(scale, shift):
    best_first = np.array([np.inf, 3, 1, -np.inf, 2, 9, np.nan])
    merit = merit_of((best_first[:, None] + shift) * scale, np.array([0, 0, 0, 0, 1e-9, 4, 0]))
    assert np.isfinite(merit).all()
    assert (np.diff(merit) < 0).all()
