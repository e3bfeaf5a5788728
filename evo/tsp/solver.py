"""The solver: edge assembly with restarts where there is time for it, and otherwise chained local search."""

import math
import time
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from evo.errors import check_number
from evo.randomness import Seed, as_generator
from evo.search.result import History
from evo.threads import thread_count
from evo.tsp.chained import chain_kicks
from evo.tsp.construction import nearest_neighbour_tour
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
_LEAST_POPULATION = 8
_MOST_GENES = 20_000_000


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
    # Loading the kernels is part of the limit, but compiling them must not leave the search without time.
    ready = time.perf_counter()
    deadline = seconds + (called if ready - called < min(seconds / 2, 2.0) else ready)
    patience = 6 if time_limit is not None else 4 if target is not None else 2
    return _solve(instance, deadline, goal, patience, rng)


@cache
def _load_kernels() -> None:
    rng = np.random.default_rng(0)
    graph = with_neighbours(lay_out(reduce(Instance(plane_metric(rng.random((40, 2)))))).graph)
    progress = _first_progress(graph, math.inf, -math.inf, rng)
    evolve_tours(graph, 2, progress, rng)
    chain_kicks(graph, progress, 1, rng)


def _solve(instance: Instance, deadline: float, target: float, patience: int, rng: Generator) -> Solution:
    problem = reduce(instance)
    layout = lay_out(problem)
    progress = _first_progress(layout.graph, deadline, target - layout.extra_length, rng)
    stopped_by = "converged"
    try:
        if problem.size > 3 or (problem.size == 3 and not instance.symmetric):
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


def _search(graph: Graph, progress: Progress, patience: int, rng: Generator) -> None:
    progress.check()
    size = graph.metric.size
    if size <= 3:
        return
    graph = with_neighbours(graph, progress.check)
    began = time.perf_counter()
    ring = new_ring(nearest_neighbour_tour(graph, streams(rng, 1)[0], window=32))
    progress.offer(ring.order, tour_length(graph, ring.order))
    try:
        optimise(graph, ring, new_chain(2, 10), progress.check)
    finally:
        progress.offer(ring.order, tour_length(graph, ring.order))
    pace = (time.perf_counter() - began) * 3 * (size / 1000) ** 0.4 / thread_count()
    if size > MOST_CITIES_FOR_EAX or not _restart(graph, progress, pace, patience, rng):
        idle = 0
        while idle < patience:
            before = progress.length
            chain_kicks(graph, progress, size, rng)
            idle = idle + 1 if progress.length >= before * (1 - ROUNDING) else 0


def _restart(graph: Graph, progress: Progress, pace: float, patience: int, rng: Generator) -> bool:
    count, idle = 32, 0
    while idle < patience:
        affordable = 0.8 * progress.time_left / pace
        if affordable < _LEAST_POPULATION:
            return False
        count = int(min(affordable if affordable < 2 * count else count, _MOST_GENES / graph.metric.size))
        before, began = progress.length, time.perf_counter()
        evolve_tours(graph, count, progress, rng)
        pace = (time.perf_counter() - began) / count
        idle = idle + 1 if progress.length >= before * (1 - ROUNDING) else 0
        count *= 2
    return True
