"""The solver: edge assembly with restarts where there is time for it, and otherwise chained local search."""

import math
import time
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from evo.errors import check_number
from evo.randomness import Seed, as_generator
from evo.search.result import History
from evo.threads import has_compiled
from evo.tsp.chained import chain_kicks
from evo.tsp.construction import nearest_neighbour_tour, random_tour
from evo.tsp.eax.run import evolve_tours
from evo.tsp.graph import ROUNDING, Graph, with_neighbours
from evo.tsp.instance import Instance, Tour, as_instance
from evo.tsp.layout import lay_out
from evo.tsp.problem import reduce
from evo.tsp.progress import Progress, Stop
from evo.tsp.rounds import rounds
from evo.tsp.stream import streams

_LEAST_SECONDS = 0.1
"""The time that is left for the search, however long the kernels take to load."""


class _Patience(NamedTuple):
    """A search has converged after so many `rounds` in a row that gain at most a `share` of the length."""

    rounds: int
    share: float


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
    at_least = seconds if has_compiled.is_set() else min(seconds, _LEAST_SECONDS)
    deadline = max(called + seconds, ready + at_least)
    return _solve(instance, deadline, goal, _patience(instance.size, time_limit, target), rng)


def _patience(size: int, time_limit: float | None, target: float | None) -> _Patience:
    if target is not None:
        return _Patience(20, ROUNDING)
    if time_limit is not None:
        return _Patience(8, ROUNDING)
    # A large tour can always be shortened a little more, and its rounds are long.
    return _Patience(3, min(1e-8 * size, 1e-4))


@cache
def _load_kernels() -> None:
    """Call each kernel once, so that none is loaded or compiled in the midst of a timed search."""
    rng = np.random.default_rng(0)
    instance = as_instance(rng.random((100, 2)))
    graph = with_neighbours(lay_out(reduce(instance)).graph)
    progress = _first_progress(graph, math.inf, -math.inf, rng)
    evolve_tours(graph, 2, random_tour, progress, rng)
    chain_kicks(graph, progress, 1, rng)
    instance.length(progress.tour)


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
    return Progress(graph.metric, tour, deadline, target)


def _search(graph: Graph, progress: Progress, patience: _Patience, rng: Generator) -> None:
    progress.check()
    idle, before = 0, progress.length
    for _ in rounds(graph, progress, rng):
        idle = idle + 1 if before - progress.length <= patience.share * abs(before) else 0
        before = progress.length
        if idle == patience.rounds:
            return
