"""The solver: edge assembly with restarts where there is time for it, and otherwise chained local search."""

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from evo.errors import check_number
from evo.randomness import Seed, as_generator
from evo.search.result import History
from evo.threads import has_compiled, thread_count
from evo.tsp.chained import chain_kicks
from evo.tsp.construction import nearest_neighbour_tour, random_tour, roving_tour
from evo.tsp.eax.run import evolve_tours
from evo.tsp.graph import ROUNDING, Graph, tour_length, with_neighbours
from evo.tsp.instance import Instance, Tour, as_instance
from evo.tsp.layout import lay_out
from evo.tsp.lin_kernighan import new_chain, optimise
from evo.tsp.metric import plane_metric
from evo.tsp.problem import reduce
from evo.tsp.progress import Progress, Stop
from evo.tsp.ring import new_ring
from evo.tsp.stream import streams

MOST_CITIES_FOR_EAX = 30_000

_LEAST_POPULATION = 12
"""A smaller one ends with a longer tour than chained local search finds in the same time."""
_MOST_POPULATION = 500
_MOST_GENES = 10_000_000
_FIRST_POPULATION = 1.7
"""Times the square root of the number of cities."""
_LEAST_FIRST_POPULATION = 32
_GROWTH = 1.3
_FIRST_TOURS = roving_tour, random_tour
"""Runs take turns with them, because each kind misses edges that the other finds."""
_LEAST_SECONDS = 0.1
"""The time that is left for the search, however long the kernels take to load."""


class _Patience(NamedTuple):
    """A search has converged after so many `rounds` in a row that gain next to nothing."""

    rounds: int
    share: float
    """Of the length, for each city: the gain that is not worth another round."""


_MOST_IDLE_GAIN = 1e-4
_BY_DEFAULT = _Patience(3, 1e-8)
_WITH_TIME_LIMIT = _Patience(8, 0)
_WITH_TARGET = _Patience(20, 0)


@dataclass(frozen=True, eq=False)
class Solution(Tour):
    """The best route found."""

    stopped_by: str
    """"converged", "target", "time_limit" or "interrupt"."""
    history: History = field(repr=False)
    """The columns generation and best_so_far. A round of chained local search counts as a generation."""


def solve(
    instance_or_points: Instance | ArrayLike,
    time_limit: float | None = None,
    target: float | None = None,
    seed: Seed = None,
) -> Solution:
    """Search for the shortest route through an instance, or through points (stops, 2 or 3) on a plane.

    The search ends when it has converged, after `time_limit` seconds, at a length of `target` or less, or
    on Ctrl-C. A limit or a target also makes it slower to accept that it has converged.
    """
    called = time.perf_counter()
    instance, rng = as_instance(instance_or_points), as_generator(seed)
    seconds = math.inf if time_limit is None else check_number("time_limit", time_limit, positive=True)
    goal = -math.inf if target is None else check_number("target", target)
    _load_kernels()
    ready = time.perf_counter()
    # Loading the kernels is part of the limit, but compiling them, once an installation, is not.
    deadline = max(
        called + seconds, ready + (seconds if has_compiled.is_set() else min(seconds, _LEAST_SECONDS))
    )
    patience = _WITH_TARGET if target is not None else _BY_DEFAULT if time_limit is None else _WITH_TIME_LIMIT
    return _solve(instance, deadline, goal, patience, rng)


@cache
def _load_kernels() -> None:
    rng = np.random.default_rng(0)
    graph = with_neighbours(lay_out(reduce(Instance(plane_metric(rng.random((40, 2)))))).graph)
    progress = _first_progress(graph, math.inf, -math.inf, rng)
    evolve_tours(graph, 2, random_tour, progress, rng)
    chain_kicks(graph, progress, 1, rng)


def _solve(
    instance: Instance, deadline: float, target: float, patience: _Patience, rng: Generator
) -> Solution:
    problem = reduce(instance)
    layout = lay_out(problem)
    progress = _first_progress(layout.graph, deadline, target - layout.extra_length, rng)
    stopped_by = "converged"
    try:
        if problem.size > 2 and layout.graph.metric.size > 3:
            _search(layout.graph, progress, patience, rng)
    except Stop as stop:
        stopped_by = str(stop)
    except KeyboardInterrupt:
        stopped_by = "interrupt"
    order = problem.to_order(layout.to_tour(progress.tour))
    length = instance.length(order)
    lengths = np.append(np.array(progress.lengths) + layout.extra_length, length)
    history = {"generation": np.arange(1, len(lengths) + 1), "best_so_far": np.maximum(lengths, length)}
    return Solution(order, length, stopped_by, history)


def _first_progress(graph: Graph, deadline: float, target: float, rng: Generator) -> Progress:
    """A rough tour, made before the neighbour lists, so that any limit can be kept."""
    tour = nearest_neighbour_tour(graph, streams(rng, 1)[0], window=8)
    return Progress(tour, tour_length(graph, tour), deadline, target)


def _search(graph: Graph, progress: Progress, patience: _Patience, rng: Generator) -> None:
    progress.check()
    idle, before = 0, progress.length
    share = min(max(patience.share * graph.metric.size, ROUNDING), _MOST_IDLE_GAIN)
    for _ in _rounds(graph, progress, rng):
        idle = idle + 1 if before - progress.length <= share * abs(before) else 0
        before = progress.length
        if idle == patience.rounds:
            return


def _rounds(graph: Graph, progress: Progress, rng: Generator) -> Iterator[None]:
    """Search for ever, and pause after each round: a run of the GA if there is time for one, then kicks."""
    size = graph.metric.size
    graph = with_neighbours(graph, progress.check, wide=size <= MOST_CITIES_FOR_EAX)
    pace = _guess_pace(size, _descend_once(graph, progress, rng))
    wanted = max(_FIRST_POPULATION * math.sqrt(size), _LEAST_FIRST_POPULATION)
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
        progress.offer(ring.order, tour_length(graph, ring.order))
    return time.perf_counter() - began


def _guess_pace(size: int, descent_seconds: float) -> float:
    """The seconds that a run of the GA takes for each individual. It errs long: a run cut short is wasted."""
    return float(3.2 * descent_seconds * max(size / 1000, 1) ** 0.6 / thread_count() ** 0.75)


def _population_size(size: int, wanted: float, affordable: float) -> int:
    """The `wanted` size; or, if that would leave no time for another run, all that the time allows."""
    if size > MOST_CITIES_FOR_EAX:
        return 0
    count = wanted if affordable > 2.5 * wanted else 0.8 * affordable
    return int(min(count, _MOST_POPULATION, _MOST_GENES / size))
