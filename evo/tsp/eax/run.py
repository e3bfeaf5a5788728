"""One run of the genetic algorithm, from locally optimal tours to a population that no longer improves."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from evo.threads import thread_count, thread_map
from evo.tsp.eax.generation import Pairing, breed, new_heirs, new_workspace, succeed
from evo.tsp.eax.links import to_links, to_tour
from evo.tsp.eax.population import Population, admit, new_population
from evo.tsp.graph import Cities, Graph
from evo.tsp.lin_kernighan import new_chain, optimise
from evo.tsp.metric import Indices
from evo.tsp.progress import Progress
from evo.tsp.ring import new_ring
from evo.tsp.stream import Stream, streams

FirstTour: TypeAlias = Callable[[Graph, Stream], Cities]


class _Stage(NamedTuple):
    """It ends after `patience` generations in a row where the best tour stands and few others improve."""

    block2: bool
    children: int
    patience: int
    few: float
    """As a share of the population."""


_SINGLE_CYCLES = _Stage(block2=False, children=14, patience=1, few=0.6)
_BLOCKS = _Stage(block2=True, children=20, patience=8, few=0.2)

_BREADTH = 3
"""Of the first local search. A wider one makes the same mistakes in every tour, which no crossover mends."""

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
        return succeed(self.graph, population, parents, self.heirs)


def evolve_tours(graph: Graph, count: int, first_tour: FirstTour, progress: Progress, rng: Generator) -> None:
    """Evolve `count` tours that start from `first_tour`, offering the best to `progress`."""
    champion = to_links(progress.tour)
    population = _first_population(graph, count, first_tour, progress, rng)
    breeder = Breeder(graph, count, rng)
    _run_stage(_SINGLE_CYCLES, breeder, population, progress, rng)
    # Joining late, the best tour of earlier runs can pass on its edges but cannot take the population over.
    admit(graph, population, int(population.lengths.argmax()), champion)
    _run_stage(_BLOCKS, breeder, population, progress, rng)


def _first_population(
    graph: Graph, count: int, first_tour: FirstTour, progress: Progress, rng: Generator
) -> Population:
    def local_optimum(stream: Stream) -> Cities:
        ring = new_ring(first_tour(graph, stream))
        optimise(graph, ring, new_chain(depth=1, breadth=_BREADTH), progress.check)
        return to_links(ring.order)

    population = new_population(graph, np.array(thread_map(local_optimum, streams(rng, count))))
    _end_generation(population, progress)
    return population


def _run_stage(
    stage: _Stage, breeder: Breeder, population: Population, progress: Progress, rng: Generator
) -> None:
    lengths, quiet = population.lengths, 0
    places = np.arange(len(lengths))[:, None] - np.arange(2)
    while quiet < stage.patience and lengths.max() > (best := lengths.min()):
        parents = rng.permutation(len(lengths))[places]
        improved = breeder.advance(population, parents, stage.children, block2=stage.block2)
        quiet = 0 if lengths.min() < best or improved > stage.few * len(lengths) else quiet + 1
        _end_generation(population, progress)


def _end_generation(population: Population, progress: Progress) -> None:
    best = population.lengths.argmin()
    if population.lengths[best] < progress.length:
        progress.offer(to_tour(population.links[best]))
    progress.end_generation()
