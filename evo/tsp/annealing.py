"""Simulated annealing of a tour (Kirkpatrick, Gelatt and Vecchi, 1983)."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from evo.errors import InputError, check_count, check_number, unknown_name
from evo.randomness import Seed, as_generator
from evo.search.cooling import Cooling, calibrate
from evo.search.result import History
from evo.tsp.graph import Graph, bare_graph
from evo.tsp.instance import Instance, Tour, as_instance
from evo.tsp.metric import Floats, Indices, Metric, tabulated
from evo.tsp.metropolis import cool, shortest_shuffle
from evo.tsp.neighbours import has_map, positions
from evo.tsp.problem import Problem, reduce
from evo.tsp.ring import new_ring
from evo.tsp.stream import Stream, streams

Schedule = Literal["auto", "textbook"]

RANDOM_STARTS = 1000
TEXTBOOK_MOVES = 20_000
MAX_MOVES = 10**13
STAGES = 200
"""The temperatures of the `auto` schedule, and about as many rows of history."""

_MOST_UNTANGLED = 5000
_MOST_SHUFFLED = 20_000_000
"""The cities of all random starts together."""
# Python regains control, and so sees Ctrl-C, at least this often.
_MOVES_A_CALL = 2**20
_FEWEST_MOVES = 100
_FIRST_ACCEPTANCE, _LAST_ACCEPTANCE = 0.3, 0.007
_CALIBRATION_CITIES = 500
_MOST_TABULATED = 2000


@dataclass(frozen=True, eq=False)
class Annealed(Tour):
    """The shortest route that annealing met in so many `moves`."""

    moves: int
    history: History = field(repr=False)
    """Columns `moves`, `temperature`, `length` and `best_so_far`. The first row is the start."""


def anneal(
    instance_or_points: Instance | ArrayLike,
    schedule: Schedule | Cooling = "auto",
    *,
    moves: int | None = None,
    time_limit: float | None = None,
    seed: Seed = None,
) -> Annealed:
    """Anneal the shortest of 1,000 random routes, over so many `moves` or over `time_limit` seconds.

    The "textbook" schedule reverses random stretches while T falls from 1 by a factor of 0.999 a move.
    "auto" suits the temperatures to the instance, joins near neighbours, and also moves short stretches.
    A `Cooling` gives other temperatures to the moves of "auto". Beyond 5,000 stops with coordinates, those
    moves start from a rough route instead.
    """
    called = time.perf_counter()
    _check(schedule, moves, time_limit)
    problem, (stream,) = reduce(as_instance(instance_or_points)), streams(as_generator(seed), 1)
    if problem.size < 3:
        order = problem.to_order(problem.to_tours([np.arange(problem.instance.size)])[0])
        length = problem.instance.length(order)
        return Annealed(order, length, 0, _history([np.array([[0, 0, length, length]])]))
    cooling, moves = _plan(problem, schedule, moves)
    nearby = schedule != "textbook"
    graph = _graph(problem, nearby)
    ring = new_ring(_start(problem, graph.metric, stream, nearby))
    best, blocks, made = ring.order.copy(), [], 0
    calls = _by_clock(cooling, called, time_limit) if time_limit else _by_count(cooling, moves)
    for temperatures, each in calls:
        lengths = np.empty((len(temperatures), 2))
        cool(graph, ring, best, stream, nearby, temperatures, each, lengths)
        blocks.append(np.column_stack([made + each * np.arange(1, len(lengths) + 1), temperatures, lengths]))
        made += each * len(lengths)
    order = problem.to_order(best)
    return Annealed(order, problem.instance.length(order), made, _history(blocks))


def _check(schedule: Schedule | Cooling, moves: int | None, time_limit: float | None) -> None:
    if not isinstance(schedule, Cooling) and schedule not in ("auto", "textbook"):
        raise unknown_name("schedule", schedule, ["auto", "textbook"])
    if moves is not None:
        check_count("moves", moves, most=MAX_MOVES)
    if time_limit is not None:
        check_number("time_limit", time_limit, positive=True)
        if moves is not None or schedule == "textbook":
            raise InputError(
                "a time limit sets the pace of cooling, so it cannot go with moves or 'textbook'"
            )


def _plan(problem: Problem, schedule: Schedule | Cooling, moves: int | None) -> tuple[Cooling, int]:
    """The temperatures, and the moves to share among them."""
    if schedule == "textbook":
        cooling = Cooling.by_factor(1.0, 0.999, moves or TEXTBOOK_MOVES, floor=1e-30)
        return cooling, cooling.steps
    moves = moves or max(int(400_000 * math.sqrt(problem.size)), 1000 * problem.size)
    if isinstance(schedule, Cooling):
        return schedule, moves
    # Near a good tour, a move costs about what it costs to pass over a nearest neighbour for another.
    reach = problem.graph.reach[:: math.ceil(problem.size / _CALIBRATION_CITIES)]
    detours = reach - reach[:, :1]
    first, last = calibrate(detours, _FIRST_ACCEPTANCE), calibrate(detours, _LAST_ACCEPTANCE)
    return Cooling(first, last, min(STAGES, moves)), moves


def _graph(problem: Problem, with_neighbours: bool) -> Graph:
    graph = problem.graph if with_neighbours else bare_graph(problem.closed_metric, problem.fixed_edges)
    # Millions of moves repay a table of distances that take trigonometry, even one too large for the cache.
    most = _MOST_TABULATED if problem.instance.geographic and with_neighbours else _MOST_TABULATED // 10
    return graph._replace(metric=tabulated(graph.metric)) if problem.size <= most else graph


def _start(problem: Problem, metric: Metric, stream: Stream, nearby: bool) -> Indices:
    if nearby and problem.size > _MOST_UNTANGLED and has_map(problem.closed_metric):
        # Untangling a random tour takes time that grows with the square of its size.
        leaf_order = KDTree(positions(problem.closed_metric), leafsize=2).indices
        return np.asarray(problem.to_tours([leaf_order])[0])
    cities = np.arange(problem.size, dtype=np.uint32)
    best = cities.copy()
    count = min(RANDOM_STARTS, _MOST_SHUFFLED // problem.size)
    shortest_shuffle(metric, cities, best, count, stream)
    if not problem.instance.closed:
        best = np.roll(best, -int(best.argmax()))[1:]
    return np.asarray(problem.to_tours([best])[0])


def _by_count(cooling: Cooling, moves: int) -> Iterator[tuple[Floats, int]]:
    """For each call of the kernel, its temperatures and the moves at each. The first measures the start."""
    yield cooling.at([0]), 0
    made = 0
    each = min(max(moves // cooling.steps, 1), _MOVES_A_CALL)
    while made + each <= moves:
        firsts = np.arange(made, min(made + _MOVES_A_CALL, moves - each + 1), each)
        yield cooling.at(np.floor((firsts + each / 2) * (cooling.steps / moves))), each
        made += each * len(firsts)
    if made < moves:
        yield cooling.at([cooling.steps - 1]), moves - made


def _by_clock(cooling: Cooling, called: float, limit: float) -> Iterator[tuple[Floats, int]]:
    """As `_by_count`, with the temperature following the clock, and calls of about a stage's time."""
    yield cooling.at([0]), 0
    start = now = time.perf_counter()
    # Getting ready is part of the limit, but compiling kernels must not leave the search without time.
    seconds = max(called + limit - start, limit / 2)
    each, quickest = _FEWEST_MOVES, math.inf
    while now < start + seconds:
        yield cooling.at([(now - start) / seconds * (cooling.steps - 1)]), each
        before, now = now, time.perf_counter()
        # A call first measures the whole tour, which on a huge instance takes longer than a stage.
        quickest = min(quickest, now - before)
        is_short = now - before < max(seconds / STAGES / 2, 5 * quickest)
        each = min(2 * each, _MOVES_A_CALL) if is_short else max(each * 3 // 4, _FEWEST_MOVES)


def _history(blocks: list[Floats]) -> History:
    rows = np.vstack(blocks)
    kept = np.unique(np.linspace(0, len(rows) - 1, STAGES + 1).round().astype(int))
    moves, temperature, length, shortest = rows[kept].T
    return {
        "moves": moves.astype(np.int64),
        "temperature": temperature,
        "length": length,
        "best_so_far": shortest,
    }
