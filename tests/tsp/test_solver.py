import csv
import itertools
import math

import numpy as np
import pytest

from evo import data_file, tsp
from evo.errors import InputError
from evo.threads import limit_threads
from evo.tsp import Instance, rounds
from evo.tsp.metric import TSPLIB_KINDS, tsplib_metric
from evo.tsp.progress import Progress

ROUTES = [
    {},
    {"start": 3},
    {"closed": False},
    {"closed": False, "start": 2},
    {"end": 4},
    {"start": 5, "end": 1},
    {"fixed_edges": [(0, 4), (4, 2), (5, 6)]},
    {"start": 1, "end": 6, "fixed_edges": [(1, 3), (0, 5)]},
]


def obeys(instance, order):
    order = list(order)
    legs = set(itertools.pairwise(order + order[:1] * instance.closed))
    if instance.symmetric:
        legs |= {(b, a) for a, b in legs}
    ends_hold = instance.start in (None, order[0]) and instance.end in (None, order[-1])
    return ends_hold and legs >= set(map(tuple, instance.fixed_edges.tolist()))


def brute_force(instance):
    orders = np.array(list(itertools.permutations(range(instance.size))))
    lengths = instance.lengths(orders)
    return next(lengths[row] for row in np.argsort(lengths) if obeys(instance, orders[row]))


def check(instance, tour):
    assert sorted(tour.order) == list(range(instance.size))
    assert obeys(instance, tour.order)
    assert tour.length == instance.length(tour.order)


def grid(side, rng):
    """With an even side, the shortest tour has a leg of 1 for each point."""
    return rng.permutation(np.indices((side, side)).reshape(2, -1).T)


def random_instance(kind, size, rng):
    if kind == "plane":
        return Instance.from_points(rng.random((size, 2)))
    if kind == "twins":
        return Instance.from_points(rng.integers(1 + size // 4, size=(size, 2)))
    if kind == "globe":
        return Instance.from_globe(
            latitude=rng.uniform(-90, 90, size), longitude=rng.uniform(-180, 180, size)
        )
    if kind in TSPLIB_KINDS:
        return Instance(tsplib_metric(kind, rng.uniform(0, 80, (size, TSPLIB_KINDS[kind][1]))))
    costs = rng.integers(100, size=(size, size))
    return Instance.from_matrix(costs if kind == "asymmetric" else costs + costs.T)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("kind", ["plane", "twins", "matrix", "asymmetric"])
def test_each_kind_of_route_matches_brute_force(kind, route, rng):
    instance = random_instance(kind, 7, rng).with_route(**route)
    tour = tsp.solve(instance, seed=1)
    check(instance, tour)
    assert tour.length == pytest.approx(brute_force(instance))


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("kind", ["plane", "twins", "asymmetric"])
def test_the_smallest_instances_match_brute_force(kind, size, closed, rng):
    instance = random_instance(kind, size, rng).with_route(closed=closed)
    tour = tsp.solve(instance, seed=1)
    check(instance, tour)
    assert tour.length == pytest.approx(brute_force(instance))


@pytest.mark.parametrize("kind", ["plane", "twins", "globe", "matrix", "asymmetric", *TSPLIB_KINDS])
def test_each_metric_matches_the_exact_solver(kind, rng):
    instance = random_instance(kind, 30, rng)
    assert tsp.solve(instance, seed=1).length == pytest.approx(tsp.solve_exactly(instance).length)


@pytest.mark.parametrize("by_chaining", [False, True])
@pytest.mark.parametrize("kind", ["plane", "asymmetric"])
def test_many_fixed_edges_hold_in_a_long_path(kind, by_chaining, rng, monkeypatch):
    if by_chaining:
        monkeypatch.setattr(rounds, "MOST_CITIES_FOR_EAX", 0)
    hidden = rng.permutation(120)
    edges = np.column_stack([hidden[:-1], hidden[1:]])[rng.random(119) < 0.3]
    instance = random_instance(kind, 120, rng).with_route(start=hidden[0], end=hidden[-1], fixed_edges=edges)
    tour = tsp.solve(instance, seed=1)
    check(instance, tour)
    assert tour.length < 0.7 * instance.length(hidden)


@pytest.mark.parametrize("kind", ["plane", "asymmetric"])
def test_fixed_edges_may_leave_no_choice(kind, rng):
    only = rng.permutation(9)
    instance = random_instance(kind, 9, rng).with_route(
        fixed_edges=np.column_stack([only, np.roll(only, -1)])
    )
    assert tsp.solve(instance, seed=1).length == instance.length(only)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_the_unit_of_length_does_not_matter(scale, rng):
    assert tsp.solve(scale * grid(12, rng), seed=1).length == pytest.approx(144 * scale, rel=1e-9, abs=0)


@pytest.mark.parametrize("forbidden", [1e9, 1e18, 1e30])
@pytest.mark.parametrize("symmetric", [True, False])
def test_the_cost_that_forbids_a_leg_does_not_matter(symmetric, forbidden, rng):
    costs, allowed, hidden = rng.random((50, 50)), rng.random((50, 50)) < 0.06, rng.permutation(50)
    allowed[hidden, np.roll(hidden, 1)] = True
    if symmetric:
        costs, allowed = costs + costs.T, allowed | allowed.T
    optimum = tsp.solve_exactly(Instance.from_matrix(np.where(allowed, costs, 100))).length
    tour = tsp.solve(Instance.from_matrix(np.where(allowed, costs, forbidden)), seed=1)
    assert tour.length == pytest.approx(optimum)


def test_coincident_stops_are_visited_together(rng):
    points = rng.permutation(np.repeat(grid(6, rng), 20, axis=0))
    tour = tsp.solve(points, seed=1)
    assert tour.length == pytest.approx(36)
    assert np.count_nonzero(Instance.from_points(points).legs(tour.order)) == 36


def test_points_on_a_line_or_in_one_place(rng):
    assert tsp.solve(np.column_stack([rng.permutation(200), np.zeros(200)]), seed=1).length == 398
    assert tsp.solve(np.ones((200, 2)), seed=1).length == 0


def test_far_clusters_are_each_entered_once(rng):
    cluster = rng.integers(12, size=360)
    points = 1000 * rng.random((12, 2))[cluster] + 0.01 * rng.random((360, 2))
    visited = cluster[tsp.solve(points, seed=1).order]
    assert np.count_nonzero(visited != np.roll(visited, 1)) == 12


def test_the_patrol_reaches_its_proven_optimum():
    instance = tsp.read(data_file("patrol.csv"), base=(70, 40))
    tour = tsp.solve(instance, seed=1)
    assert tour.length == pytest.approx(instance.length(tsp.read_tour(data_file("patrol.opt.tour"))))
    assert tour.stopped_by == "converged"


@pytest.mark.parametrize("name", ["lin318.tsp", "gr431.tsp", "pcb442.tsp", "si175.tsp", "ftv170.atsp"])
def test_published_optima(name, shared):
    with (shared / "tsp/optima.csv").open() as file:
        optima = {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}
    instance = tsp.read_instance(shared / "tsp/instances" / name)
    assert tsp.solve(instance, seed=1).length == optima[name.partition(".")[0]]


@pytest.mark.parametrize("by_chaining", [False, True])
def test_the_tour_does_not_depend_on_the_number_of_threads(by_chaining, rng, monkeypatch):
    if by_chaining:
        monkeypatch.setattr(rounds, "MOST_CITIES_FOR_EAX", 0)
    points, tours = rng.random((500, 2)), []
    for threads in (1, 3):
        with limit_threads(threads):
            tours.append(tsp.solve(points, seed=5))
    assert tours[0].order.tolist() == tours[1].order.tolist()
    assert tours[0].history["best_so_far"].tolist() == tours[1].history["best_so_far"].tolist()


def test_chained_search_solves_a_grid(rng, monkeypatch):
    monkeypatch.setattr(rounds, "MOST_CITIES_FOR_EAX", 0)
    assert tsp.solve(grid(14, rng), seed=1).length == pytest.approx(196)


def test_a_target_ends_the_search_early(rng):
    points = rng.random((300, 2))
    full = tsp.solve(points, seed=1)
    early = tsp.solve(points, target=1.01 * full.length, seed=1)
    assert early.stopped_by == "target"
    assert early.length <= 1.01 * full.length
    assert len(early.history["generation"]) < len(full.history["generation"])


def test_an_impossible_target_does_not_hang(rng):
    assert tsp.solve(rng.random((30, 2)), target=0, seed=1).stopped_by == "converged"


def test_the_history_falls_to_the_length(rng):
    tour = tsp.solve(rng.random((150, 2)), seed=1)
    assert (np.diff(tour.history["best_so_far"]) <= 0).all()
    assert tour.history["best_so_far"][-1] == tour.length


@pytest.mark.parametrize("limit", [1e-9, 0.02])
@pytest.mark.parametrize(("kind", "size"), [("plane", 5000), ("asymmetric", 800)])
def test_any_time_limit_gives_a_valid_route(kind, size, limit, rng):
    instance = random_instance(kind, size, rng).with_route(start=7, end=3, fixed_edges=[(1, 2)])
    tour = tsp.solve(instance, time_limit=limit, seed=1)
    check(instance, tour)
    assert tour.stopped_by == "time_limit"


@pytest.mark.parametrize("checks", [0, 3, 20, 100])
def test_an_interrupt_returns_the_best_so_far(checks, rng, monkeypatch):
    instance, calls, best = random_instance("plane", 400, rng), itertools.count(), []
    tsp.solve(rng.random((5, 2)))

    def interrupt(progress):
        if next(calls) >= checks:
            best.append(progress.length)
            raise KeyboardInterrupt

    monkeypatch.setattr(Progress, "check", interrupt)
    tour = tsp.solve(instance, seed=1)
    check(instance, tour)
    assert tour.stopped_by == "interrupt"
    assert tour.length <= best[0] + 1e-9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"time_limit": 0}, "time_limit"),
        ({"time_limit": "1"}, "time_limit"),
        ({"target": math.nan}, "target"),
        ({"seed": -1}, "seed"),
        ({"instance_or_points": [[0, 0], [1, math.nan]]}, "finite"),
        ({"instance_or_points": np.ones((5, 5))}, "from_matrix"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        tsp.solve(**{"instance_or_points": np.eye(4, 2)} | arguments)
