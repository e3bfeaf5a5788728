"""One run of the genetic algorithm, from locally optimal tours to a population that no longer improves."""

import numpy as np
from numpy.random import Generator

from evo.threads import thread_count, thread_map
from evo.tsp.construction import nearest_neighbour_tour
from evo.tsp.eax.generation import Pairing, breed, new_heirs, new_workspace, succeed
from evo.tsp.eax.links import to_links, to_tour
from evo.tsp.eax.population import Population, new_population
from evo.tsp.graph import Cities, Graph, tour_length
from evo.tsp.lin_kernighan import new_chain, optimise
from evo.tsp.metric import Indices
from evo.tsp.progress import Progress
from evo.tsp.ring import new_ring
from evo.tsp.stream import Stream, streams

_CHILDREN = 12, 20
_PATIENCE = 5, 8
_BUSY_SHARE = 0.1

_LEAST_WORK_FOR_THREADS = 8000
"""Pairs × cities. Below this, waking a thread takes longer than its share of a generation."""


class Breeder:
    """Breeds a fixed number of pairs, a generation at a time, on every core."""

    def __init__(self, graph: Graph, pairs: int, rng: Generator) -> None:
        size = graph.metric.size
        threads = min(thread_count(), 1 + pairs * size // _LEAST_WORK_FOR_THREADS)
        self.graph, self.heirs, self.streams = graph, new_heirs(pairs, size), streams(rng, pairs)
        self.workspaces = [new_workspace(size) for _ in range(threads)]

    def advance(self, population: Population, parents: Indices, children: int, *, block2: bool) -> int:
        """Breed each row (A, B) of `parents`. Returns how many A gave way to a shorter child."""
        pairing = Pairing(parents, self.streams, np.zeros(1, np.int64), children, block2)
        thread_map(lambda work: breed(self.graph, population, pairing, self.heirs, work), self.workspaces)
        return succeed(population, parents, self.heirs)


def evolve_tours(graph: Graph, count: int, progress: Progress, rng: Generator) -> None:
    """Evolve `count` fresh tours, offering the best to `progress`."""
    champion, champion_length = to_links(progress.tour), progress.length
    population, breeder = _first_population(graph, count, progress, rng), Breeder(graph, count, rng)
    _run_stage(breeder, population, progress, rng, block2=False)
    # Joining late, the best tour of earlier runs can pass on its edges but cannot take the population over.
    worst = population.lengths.argmax()
    if champion_length < population.lengths[worst]:
        population.links[worst], population.lengths[worst] = champion, champion_length
        population = new_population(population.links, population.lengths)
    _run_stage(breeder, population, progress, rng, block2=True)


def _first_population(graph: Graph, count: int, progress: Progress, rng: Generator) -> Population:
    def local_optimum(stream: Stream) -> tuple[Cities, float]:
        progress.check()
        ring = new_ring(nearest_neighbour_tour(graph, stream, window=32, whim=35))
        optimise(graph, ring, new_chain(2, 10), progress.check)
        return ring.order, tour_length(graph, ring.order)

    links, lengths = np.empty((count, graph.metric.size, 2), np.uint32), np.empty(count)
    for index, (tour, length) in enumerate(thread_map(local_optimum, streams(rng, count))):
        links[index], lengths[index] = to_links(tour), length
        progress.offer(tour, length)
    progress.end_generation()
    return new_population(links, lengths)


def _run_stage(
    breeder: Breeder, population: Population, progress: Progress, rng: Generator, *, block2: bool
) -> None:
    """Breed until the population's best has stood for some generations in which few tours improved."""
    lengths, stalled = population.lengths, 0
    best = lengths.min()
    while stalled < _PATIENCE[block2] and lengths.max() > best:
        ring = rng.permutation(len(lengths))
        heirs = breeder.advance(
            population, np.column_stack([ring, np.roll(ring, 1)]), _CHILDREN[block2], block2=block2
        )
        stalled = 0 if lengths.min() < best or heirs > _BUSY_SHARE * len(lengths) else stalled + 1
        best = lengths.min()
        if best < progress.length:
            progress.offer(to_tour(population.links[lengths.argmin()]), best)
        progress.end_generation()
