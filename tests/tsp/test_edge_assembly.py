import random
from collections import Counter

import numpy as np
import pytest

import evo
from evo import tsp
from evo.errors import InputError
from evo.tsp import Instance
from evo.tsp.eax.links import to_links, to_tour
from evo.tsp.eax.population import new_population
from evo.tsp.eax.run import Breeder
from evo.tsp.graph import tour_length
from evo.tsp.local_search import two_opt
from evo.tsp.problem import reduce


def edges(order):
    return {frozenset(edge) for edge in zip(order, np.roll(order, 1), strict=True)}


def circle(size):
    angles = 2 * np.pi * np.arange(size) / size
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("block2", [False, True])
@pytest.mark.parametrize("size", [9, 64, 200])
def test_heirs_are_tours_of_the_length_that_was_priced_and_their_edges_are_counted(size, block2, rng):
    centres = 20 * rng.random((4, 2))
    graph = reduce(Instance.from_points(centres[rng.integers(4, size=size)] + rng.random((size, 2)))).graph
    tours = evo.Permutation(size).sample(12, rng)
    first_lengths = np.array([tour_length(graph.metric, tour) for tour in tours])
    population = new_population(graph, np.array([to_links(tour) for tour in tours]))
    breeder = Breeder(graph, 12, rng)
    for _ in range(15):
        ring = rng.permutation(12)
        breeder.advance(population, np.column_stack([ring, np.roll(ring, 1)]), 10, block2=block2)
        for links, length in zip(population.links, population.lengths, strict=True):
            assert sorted(to_tour(links)) == list(range(size))
            assert tour_length(graph.metric, to_tour(links)) == pytest.approx(length)
        counted = {
            (city, other): copies
            for slot in population.census.tolist()
            for city, (other, copies) in enumerate(slot)
            if copies
        }
        assert counted == Counter(
            tuple(sorted(edge)) for links in population.links for edge in edges(to_tour(links))
        )
    assert population.lengths.sum() < first_lengths.sum()


def test_each_parent_takes_the_better_part_of_the_other(rng):
    first, second = np.arange(20)[None].repeat(2, axis=0)[:, None]
    first[0, 2:6], second[0, 12:16] = [5, 4, 3, 2], [15, 14, 13, 12]
    tsp.edge_assembly(first, second, rng, instance=circle(20))
    assert edges(first[0]) == edges(second[0]) == edges(np.arange(20))


def test_children_are_made_of_their_parents_edges_and_are_never_longer(rng):
    instance = Instance.from_points(rng.random((150, 2)))
    parents = evo.Permutation(150).sample(20, rng)
    two_opt(reduce(instance), parents)
    children = parents.copy()
    tsp.edge_assembly(children[:10], children[10:], rng, instance=instance)
    assert (instance.lengths(children) <= instance.lengths(parents) + 1e-12).all()
    origins = Counter()
    for child, a, b in zip(children, parents, np.roll(parents, 10, axis=0), strict=True):
        origins.update("b" if edge in edges(b) else "new" for edge in edges(child) - edges(a))
    assert origins["b"] > 3 * origins["new"]


@pytest.mark.parametrize("size", [1, 2, 3, 12])
def test_equal_parents_keep_their_edges(size, rng):
    parent = rng.permutation(size)
    first, second = np.array([[parent], [parent]])
    tsp.edge_assembly(first, second, rng, instance=rng.random((size, 2)))
    assert edges(first[0]) == edges(second[0]) == edges(parent)


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("symmetric", [True, False])
def test_a_toolbox_with_it_comes_near_the_optimum(symmetric, closed, rng):
    instance = (
        Instance.from_points(rng.random((30, 2))) if symmetric else Instance.from_matrix(rng.random((30, 30)))
    )
    instance = instance.with_route(closed=closed)
    toolbox = evo.make_toolbox(evo.Permutation(30), minimize=evo.vectorized(instance.lengths))
    toolbox.register("mate", tsp.edge_assembly, instance=instance)
    toolbox.mutpb = 0.1
    result = evo.evolve(toolbox, population=200, generations=40, seed=1)
    assert result.fitness <= (1.05 if symmetric else 1.15) * tsp.solve_exactly(instance).length


def test_children_keep_fixed_ends_and_edges(rng):
    instance = Instance.from_points(rng.random((30, 2))).with_route(start=4, end=9, fixed_edges=[(1, 2)])
    orders = evo.Permutation(30).sample(8, rng)
    tsp.edge_assembly(orders[:4], orders[4:], rng, instance=instance)
    for order in orders:
        assert (order[0], order[-1]) == (4, 9)
        assert {1, 2} in edges(order)


def test_it_answers_deaps_convention_and_reads_a_file(tmp_path):
    np.savetxt(tmp_path / "stops.csv", circle(8), delimiter=",", header="x,y", comments="")
    random.seed(1)
    crossed, other = [0, 1, 3, 2, 4, 5, 6, 7], [0, 1, 2, 3, 4, 5, 7, 6]
    child, _ = tsp.edge_assembly(crossed, other, instance=tmp_path / "stops.csv")
    assert child is crossed
    assert edges(child) == edges(range(8))


@pytest.mark.parametrize(
    "first", [[[0, 1, 2, 2]], [[0, 1, 2, 7]], [[0, 1, 2]], [[0.5, 1, 2, 3]], [0, 1, 2, 3]]
)
def test_parents_that_are_not_orders_are_refused(first, rng):
    with pytest.raises(InputError):
        tsp.edge_assembly(np.array(first), np.array([[0, 1, 2, 3]]), rng, instance=circle(4))
