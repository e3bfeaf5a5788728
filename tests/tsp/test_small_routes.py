"""Annealing, the random-key parts and the exact solver against brute force, on every kind of route."""

import itertools

import numpy as np
import pytest

import evo
from evo.tsp import Instance

KINDS = {
    "plane": lambda rng, size: Instance.from_points(rng.random((size, 2)) * 1e-6),
    "duplicates": lambda rng, size: Instance.from_points(rng.integers(2, size=(size, 2))),
    "globe": lambda rng, size: Instance.from_globe(
        latitude=rng.uniform(-90, 90, size), longitude=rng.uniform(-180, 180, size)
    ),
    "asymmetric": lambda rng, size: Instance.from_matrix(rng.integers(30, size=(size, size))),
    "missing roads": lambda rng, size: Instance.from_matrix(
        np.where(rng.random((size, size)) < 0.2, 1e7, rng.random((size, size)))
    ),
}
ROUTES = [
    (1, {}),
    (1, {"closed": False}),
    (2, {}),
    (2, {"start": 1, "end": 0}),
    (3, {}),
    (3, {"end": 0}),
    (4, {"start": 2}),
    (7, {}),
    (6, {"closed": False}),
    (6, {"closed": False, "start": 3}),
    (6, {"start": 4, "end": 1}),
    (7, {"fixed_edges": [[5, 0], [0, 3]]}),
    (6, {"start": 2, "closed": False, "fixed_edges": [[2, 4], [1, 0]]}),
]


@pytest.fixture(params=list(itertools.product(KINDS, ROUTES)), ids=str)
def instance(request):
    kind, (size, route) = request.param
    return KINDS[kind](np.random.default_rng(size), size).with_route(**route)


def is_allowed(instance, order):
    order = list(order)
    legs = set(itertools.pairwise(order + order[: instance.closed]))
    legs |= {(b, a) for a, b in legs if instance.symmetric}
    ends_hold = instance.start in (None, order[0]) and instance.end in (None, order[-1])
    return ends_hold and all((a, b) in legs for a, b in instance.fixed_edges)


def shortest(instance):
    orders = np.array(
        [order for order in itertools.permutations(range(instance.size)) if is_allowed(instance, order)]
    )
    legs = instance.distance(orders, np.roll(orders, -1, axis=1))
    return legs[:, : None if instance.closed else -1].sum(axis=1).min()


def test_annealing_and_the_exact_solver_find_the_shortest_allowed_route(instance):
    annealed = evo.tsp.anneal(instance, moves=100_000, seed=1)
    proof = evo.tsp.solve_exactly(instance, order=range(instance.size))
    optimum = shortest(instance)
    assert proof.optimal
    for tour in (annealed, proof):
        assert is_allowed(instance, tour.order)
        assert tour.length == instance.length(tour.order) == pytest.approx(optimum, rel=1e-9, abs=0)
    assert is_allowed(instance, evo.tsp.anneal(instance, "textbook", moves=200, seed=1).order)


def test_any_keys_are_an_allowed_route_that_local_search_never_lengthens(instance):
    rng, routes = np.random.default_rng(1), evo.tsp.KeyedRoutes(instance)
    keys = routes.sample(4, rng)
    improved = routes.two_opt(keys)
    polished = improved.copy()
    routes.improve(polished, rng)
    sequences = routes.space.decode(np.vstack([keys, improved, polished]))
    lengths = routes.lengths(sequences)
    assert all(is_allowed(instance, routes.order(sequence)) for sequence in sequences)
    assert lengths[4:] == pytest.approx([instance.length(routes.order(row)) for row in sequences[4:]])
    assert (lengths[4:] <= lengths[:-4] * (1 + 1e-12)).all()
