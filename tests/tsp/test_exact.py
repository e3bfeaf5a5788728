import itertools
from types import SimpleNamespace

import numpy as np
import pytest

import evo
from evo.tsp.cuts import broken_cuts


def held_karp(costs):
    size = len(costs)
    best = np.full((1 << size, size), np.inf)
    best[1, 0] = 0
    for visited in range(1, 1 << size, 2):
        onward = (best[visited][:, None] + costs).min(axis=0)
        for city in range(size):
            if not visited >> city & 1:
                best[visited | 1 << city, city] = onward[city]
    return (best[-1] + costs[:, 0]).min()


@pytest.mark.parametrize("seed", range(24))
def test_agrees_with_dynamic_programming_from_a_poor_start(seed):
    rng = np.random.default_rng(seed)
    costs = rng.integers(1, 40, (12, 12)) * (1, 0.001, 1e10)[seed % 3]
    costs = costs + costs.T if seed % 2 else costs
    proof = evo.tsp.solve_exactly(evo.tsp.Instance.from_matrix(costs), order=range(12))
    assert proof.optimal
    assert proof.length == pytest.approx(held_karp(costs))


@pytest.mark.parametrize("no_road", [1e9, 1e12, 1e99])
@pytest.mark.parametrize("symmetric", [True, False])
def test_a_start_over_missing_roads_does_not_blur_the_proof(rng, no_road, symmetric):
    costs = np.where(rng.random((12, 12)) < 0.2, no_road, rng.random((12, 12)))
    costs[0, 1] = no_road
    costs = np.maximum(costs, costs.T) if symmetric else costs
    proof = evo.tsp.solve_exactly(evo.tsp.Instance.from_matrix(costs), order=range(12))
    assert proof.lower_bound == proof.length == pytest.approx(held_karp(costs))


@pytest.mark.parametrize(("name", "optimum"), [("st70.tsp", 675), ("gr48.tsp", 5046), ("ftv38.atsp", 1530)])
def test_proves_published_optima(shared, name, optimum):
    instance = evo.tsp.read(shared / "tsp/instances" / name)
    proof = evo.tsp.solve_exactly(instance, order=range(instance.size))
    assert (proof.length, proof.lower_bound, proof.optimal) == (optimum, optimum, True)


def test_the_default_patrols_stored_tour_is_optimal():
    instance = evo.tsp.read(evo.data_file("patrol.csv"), base=(70, 40))
    targets = np.random.default_rng(2).uniform(0, (60, 30), (100, 2))
    assert instance.coordinates[1:] == pytest.approx(targets, abs=5e-5)
    proof = evo.tsp.solve_exactly(instance)
    assert proof.optimal
    assert instance.length(evo.tsp.read(evo.data_file("patrol.opt.tour"))) == pytest.approx(
        proof.length, rel=1e-12
    )


def test_out_of_time_it_claims_no_proof_and_its_bound_holds(monkeypatch):
    instance = evo.tsp.Instance.from_points(np.random.default_rng(1).random((40, 2)))
    optimum = evo.tsp.solve_exactly(instance).length
    monkeypatch.setattr(
        "evo.tsp.exact.time", SimpleNamespace(perf_counter=itertools.count(step=100).__next__)
    )
    proof = evo.tsp.solve_exactly(instance, time_limit=150, order=range(40))
    assert not proof.optimal
    assert 0 < proof.lower_bound <= optimum < proof.length


def test_a_blossom_cuts_off_two_half_used_triangles_but_no_tour():
    edges = np.array([[0, 1], [1, 2], [0, 2], [3, 4], [4, 5], [3, 5], [0, 3], [1, 4], [2, 5]])
    shares = np.array([0.5] * 6 + [1.0] * 3)
    cut, *_ = broken_cuts(6, edges, shares)
    assert cut.sets[:, edges].all(axis=2).sum(axis=0) @ shares > cut.most
    for tour in itertools.permutations(range(6)):
        assert cut.sets[:, np.column_stack([tour, np.roll(tour, 1)])].all(axis=2).sum() <= cut.most


def test_too_many_stops_are_refused():
    with pytest.raises(evo.InputError, match="up to 1,000 stops"):
        evo.tsp.solve_exactly(np.zeros((1001, 2)))
