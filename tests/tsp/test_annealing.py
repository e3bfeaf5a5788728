import itertools
import math
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

import evo
from evo.search.cooling import Cooling
from evo.tsp.metropolis import cool
from evo.tsp.problem import reduce
from evo.tsp.ring import new_ring
from evo.tsp.stream import streams

POINTS = np.random.default_rng(0).random((60, 2))


def test_reversals_at_one_temperature_visit_tours_by_boltzmanns_law():
    instance, temperature = evo.tsp.Instance.from_points(POINTS[:5]), 0.3
    ring, lengths = new_ring(np.arange(5)), np.empty((20_000, 2))
    (stream,) = streams(np.random.default_rng(1), 1)
    cool(
        reduce(instance).graph,
        ring,
        ring.order.copy(),
        stream,
        False,
        np.full(20_000, temperature),
        30,
        lengths,
    )
    seen = Counter(lengths[:, 0].round(6).tolist())
    tours = {round(instance.length([0, *rest]), 6) for rest in itertools.permutations(range(1, 5))}
    total = sum(math.exp(-length / temperature) for length in tours)
    assert seen.keys() == tours
    for length in tours:
        assert seen[length] / 20_000 == pytest.approx(math.exp(-length / temperature) / total, abs=0.01)


@pytest.mark.parametrize("schedule", ["auto", "textbook", Cooling(0.5, 0.0, 30, "linear")])
@pytest.mark.parametrize("symmetric", [True, False])
def test_the_prices_of_the_moves_add_up_to_the_routes_length(schedule, symmetric):
    costs = np.random.default_rng(2).random((60, 60))
    tour = evo.tsp.anneal(
        POINTS if symmetric else evo.tsp.Instance.from_matrix(costs), schedule, moves=12_345, seed=1
    )
    history = tour.history
    assert tour.moves == history["moves"][-1] == 12_345
    assert history["best_so_far"][-1] == pytest.approx(tour.length)
    assert (np.diff(history["best_so_far"]) < 1e-9).all()
    assert (history["best_so_far"] <= history["length"]).all()


@pytest.mark.parametrize("no_road", [1e12, 1e99])
@pytest.mark.parametrize("symmetric", [True, False])
def test_missing_roads_leave_no_rounding_in_the_length(rng, no_road, symmetric):
    costs = np.where(rng.random((30, 30)) < 0.3, no_road, rng.random((30, 30)))
    instance = evo.tsp.Instance.from_matrix(np.maximum(costs, costs.T) if symmetric else costs)
    tour = evo.tsp.anneal(instance, moves=100_000, seed=1)
    assert tour.history["length"][0] >= no_road
    assert tour.history["best_so_far"][-1] == pytest.approx(tour.length, rel=1e-9)
    assert tour.length < 1.5 * evo.tsp.solve_exactly(instance, order=tour.order).length


def test_the_textbooks_temperatures():
    history = evo.tsp.anneal(POINTS, "textbook", seed=1).history
    assert history["moves"][-1] == 20_000
    assert history["temperature"][1:] / 0.999 ** (history["moves"][1:] - 1) == pytest.approx(1)
    stopped = evo.tsp.anneal(POINTS, "textbook", moves=10**6, seed=1)
    assert 0.999**stopped.moves < 1e-30 <= 0.999 ** (stopped.moves - 1)


def test_the_start_is_the_best_of_a_thousand_random_tours():
    instance, rng = evo.tsp.Instance.from_points(POINTS), np.random.default_rng(1)
    random = [instance.length(rng.permutation(60)) for _ in range(2000)]
    starts = [evo.tsp.anneal(instance, moves=1, seed=seed).history["length"][0] for seed in range(30)]
    # The least of a thousand normal draws lies 3.24 deviations below their mean, on average.
    assert (np.mean(random) - np.mean(starts)) / np.std(random) == pytest.approx(3.24, abs=0.4)


@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_auto_finds_the_way_round_a_circle_at_any_scale(scale):
    angles = np.random.default_rng(1).permutation(200) * 2 * np.pi / 200
    tour = evo.tsp.anneal(scale * np.column_stack([np.cos(angles), np.sin(angles)]), moves=10**6, seed=1)
    assert tour.length / scale == pytest.approx(400 * np.sin(np.pi / 200))


def test_crowds_of_coincident_stops_are_each_visited_together():
    places = np.tile(np.arange(8), 15)
    tour = evo.tsp.anneal(POINTS[places], moves=10**6, seed=1)
    assert np.count_nonzero(places[tour.order] != np.roll(places[tour.order], 1)) == 8


def test_a_huge_instance_starts_from_a_rough_route_that_keeps_its_ends():
    points = np.random.default_rng(1).random((6000, 2))
    tour = evo.tsp.anneal(evo.tsp.Instance.from_points(points).with_route(start=5, end=9), moves=100, seed=1)
    assert (tour.order[0], tour.order[-1]) == (5, 9)
    # The shortest tour is about 0.71 √n long (Beardwood, Halton and Hammersley), and a random one 0.52 n.
    assert tour.length < 3 * 0.71 * math.sqrt(6000)


def test_a_seed_repeats_a_run():
    first, again, other = (evo.tsp.anneal(POINTS, moves=5000, seed=seed).order.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_under_a_time_limit_the_temperature_follows_the_clock(monkeypatch):
    monkeypatch.setattr("evo.tsp.annealing.time", SimpleNamespace(perf_counter=itertools.count().__next__))
    history = evo.tsp.anneal(POINTS, Cooling(1.0, 0.0, 101, "linear"), time_limit=11, seed=1).history
    # Getting ready takes one tick of this clock, which leaves ten.
    assert history["temperature"][1:] == pytest.approx(np.arange(10, 0, -1) / 10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"schedule": "textbok"}, "did you mean textbook"),
        ({"moves": 0}, "moves must be"),
        ({"time_limit": -1}, "time_limit must be"),
        ({"time_limit": 1, "moves": 5}, "cannot go with"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(evo.InputError, match=message):
        evo.tsp.anneal(POINTS, **options)
