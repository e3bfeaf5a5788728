import itertools

import numpy as np
import pytest

from evo.errors import InputError
from evo.tsp.instance import Instance
from evo.tsp.local_search import or_opt, two_opt
from evo.tsp.problem import reduce


def random_tours(problem, rng, count=4):
    return problem.to_tours([rng.permutation(problem.instance.size) for _ in range(count)])


def best_reversal(instance, tour):
    """The most that any 2-opt move gains, over all pairs of edges."""
    onward, legs = np.roll(tour, -1), instance.legs(tour)
    added = instance.distance(tour[:, None], tour) + instance.distance(onward[:, None], onward)
    return np.triu(legs[:, None] + legs - added, 1).max()


def clustered(rng, size):
    return 50 * rng.random((6, 2))[rng.integers(6, size=size)] + rng.random((size, 2))


@pytest.mark.parametrize("improve", [two_opt, or_opt])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 30, 450])
def test_no_reversal_shortens_an_improved_tour(improve, size):
    rng = np.random.default_rng(size)
    instance = Instance.from_points(clustered(rng, size))
    problem = reduce(instance)
    tours = random_tours(problem, rng)
    improve(problem, tours)
    assert max(best_reversal(instance, tour) for tour in tours) < 1e-9


@pytest.mark.parametrize("symmetric", [True, False])
def test_no_moved_stretch_shortens_an_or_opt_tour(symmetric):
    rng = np.random.default_rng(2)
    costs = rng.integers(1, 100, (9, 9))
    instance = Instance.from_matrix(costs + costs.T if symmetric else costs)
    problem = reduce(instance)
    tours = random_tours(problem, rng, 10)
    or_opt(problem, tours)
    for tour in tours.tolist():
        for i, j, k in itertools.combinations(range(10), 3):
            assert instance.length(tour[:i] + tour[j:k] + tour[i:j] + tour[k:]) >= instance.length(tour)


@pytest.mark.parametrize("improve", [two_opt, or_opt])
@pytest.mark.parametrize("symmetric", [True, False])
def test_fixed_edges_and_ends_survive(improve, symmetric):
    rng = np.random.default_rng(3)
    free = (
        Instance.from_points(rng.random((60, 2))) if symmetric else Instance.from_matrix(rng.random((60, 60)))
    )
    edges = [(9, 4), (4, 30), (7, 12), (50, 51)]
    problem = reduce(free.with_route(start=7, end=2, fixed_edges=edges))
    tours = random_tours(problem, rng)
    before = [problem.instance.length(order) for order in problem.to_orders(tours)]
    improve(problem, tours)
    for order, length in zip(problem.to_orders(tours), before, strict=True):
        place = np.argsort(order)
        steps = [place[b] - place[a] for a, b in edges]
        assert (order[0], order[-1]) == (7, 2)
        assert set(steps) <= ({-1, 1} if symmetric else {1})
        assert problem.instance.length(order) < length / 2


def test_a_feasible_order_comes_back_from_its_tour_unchanged():
    points = np.random.default_rng(4).random((6, 2))
    problem = reduce(Instance.from_points(points).with_route(start=3, end=1, fixed_edges=[(0, 5), (3, 4)]))
    orders = [[3, 4, 5, 0, 2, 1], [3, 4, 2, 0, 5, 1]]
    assert problem.to_orders(problem.to_tours(orders)).tolist() == orders


@pytest.mark.parametrize(
    "tours", [[[0, 1, 2, 2]], [[0, 1, 2, 9]], [[0, 1, 2]], [0, 1, 2, 3], [[0.0, 1, 2, 3]]]
)
def test_rows_that_are_not_tours_are_refused(tours):
    with pytest.raises(InputError, match="0 to 3, once each"):
        two_opt(reduce(Instance.from_points(np.eye(4, 2))), np.array(tours))
