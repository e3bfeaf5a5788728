"""How the solver spends its time: in rounds, each a run of the GA if there is time for one, then kicks."""

import itertools
import math
import time
from collections.abc import Iterator

from numpy.random import Generator

from evo.threads import thread_count
from evo.tsp.chained import chain_kicks
from evo.tsp.construction import nearest_neighbour_tour, random_tour, roving_tour
from evo.tsp.eax.run import evolve_tours
from evo.tsp.graph import Graph, with_neighbours
from evo.tsp.lin_kernighan import new_chain, optimise
from evo.tsp.progress import Progress
from evo.tsp.ring import new_ring
from evo.tsp.stream import streams

MOST_CITIES_FOR_EAX = 30_000

_LEAST_POPULATION = 12
"""A smaller one ends with a longer tour than kicks find in the same time."""
_MOST_POPULATION = 500
_MOST_GENES = 10_000_000
_GROWTH = 1.3

_FIRST_TOURS = roving_tour, random_tour
"""Runs take turns with them, because each kind misses edges that the other finds."""


def rounds(graph: Graph, progress: Progress, rng: Generator) -> Iterator[None]:
    """Search a `graph` that has no neighbours yet, pausing after each round, until `progress` raises Stop."""
    size = graph.metric.size
    graph = with_neighbours(graph, progress.check, wide=size <= MOST_CITIES_FOR_EAX)
    pace = _guess_pace(size, _descend_once(graph, progress, rng))
    wanted = max(1.7 * math.sqrt(size), 32)
    for first_tour in itertools.cycle(_FIRST_TOURS):
        count = _population_size(size, wanted, progress.time_left / pace)
        if count >= _LEAST_POPULATION:
            began = time.perf_counter()
            evolve_tours(graph, count, first_tour, progress, rng)
            pace, wanted = (time.perf_counter() - began) / count, _GROWTH * count
        # Kicks bring in the odd edge that no tour of the population had.
        chain_kicks(graph, progress, size, rng)
        yield


def _descend_once(graph: Graph, progress: Progress, rng: Generator) -> float:
    """Offer a first local optimum, and return the seconds that it took."""
    began = time.perf_counter()
    ring = new_ring(nearest_neighbour_tour(graph, streams(rng, 1)[0], window=32))
    try:
        optimise(graph, ring, new_chain(depth=2, breadth=5), progress.check)
    finally:
        progress.offer(ring.order)
    return time.perf_counter() - began


def _guess_pace(size: int, descent_seconds: float) -> float:
    """The seconds that a run of the GA takes for each individual. It errs long: a run cut short is wasted."""
    return float(3.2 * descent_seconds * max(size / 1000, 1) ** 0.6 / thread_count() ** 0.75)


def _population_size(size: int, wanted: float, affordable: float) -> int:
    """The `wanted` size; or, if that would leave no time for another run, all that the time allows."""
    if size > MOST_CITIES_FOR_EAX:
        return 0
    count = wanted if affordable > (1 + _GROWTH) * wanted else 0.8 * affordable
    return int(min(count, _MOST_POPULATION, _MOST_GENES / size))
