"""Take a batch of tours to a local optimum."""

from collections.abc import Callable

import numpy as np

from evo.threads import thread_map
from evo.tsp.graph import ROUNDING, Graph, saving, split_tour, unsplit_tour
from evo.tsp.inner import entry, inlined
from evo.tsp.lin_kernighan import new_chain, optimise
from evo.tsp.metric import NO_CITY, Indices, distance
from evo.tsp.neighbours import NEIGHBOURS, SURELY_NEAREST
from evo.tsp.problem import Problem, checked_tours
from evo.tsp.ring import Ring, beside, new_ring, reverse, wrapped

_LEAST_FOR_THREADS = 300


def two_opt(problem: Problem, tours: Indices) -> None:
    """Improve each row of `tours` in place, until no reversal of a stretch would shorten it.

    On an asymmetric problem, where a reversal changes every leg within it, this is `or_opt`.
    """
    _improve_each(problem, tours, _to_two_opt if problem.closed_metric.symmetric else _to_or_opt)


def or_opt(problem: Problem, tours: Indices) -> None:
    """As `two_opt`, and also move stretches of any length, either way round, to beside a near neighbour."""
    _improve_each(problem, tours, _to_or_opt)


def _improve_each(problem: Problem, tours: Indices, improve: Callable[[Graph, Ring], object]) -> None:
    starts, graph = checked_tours(tours, problem.size), problem.undirected_graph
    symmetric = problem.closed_metric.symmetric

    def improve_row(row: int) -> None:
        ring = new_ring(starts[row] if symmetric else split_tour(starts[row]))
        improve(graph, ring)
        tours[row] = ring.order if symmetric else unsplit_tour(ring.order.astype(np.int64))

    if problem.size >= _LEAST_FOR_THREADS:
        thread_map(improve_row, range(len(starts)))
    elif problem.size > 2:
        for row in range(len(starts)):
            improve_row(row)


def _to_or_opt(graph: Graph, ring: Ring) -> None:
    chain = new_chain(depth=1, breadth=NEIGHBOURS)
    while optimise(graph, ring, chain) > 0 or _to_two_opt(graph, ring):
        pass


def _to_two_opt(graph: Graph, ring: Ring) -> bool:
    """Returns whether the tour changed."""
    changed = False
    # The neighbour lists find nearly every move, and far sooner.
    for thorough in (False, True):
        while _two_opt_sweep(graph, ring, thorough):
            changed = True
    return changed


@entry
def _two_opt_sweep(graph: Graph, ring: Ring, thorough: bool) -> bool:
    """From each city, make the first 2-opt move that gains. Returns whether there was any."""
    changed = False
    for a in range(len(ring.order)):
        for direction in (1, -1):
            c = _two_opt_partner(graph, ring, a, direction, thorough)
            if c != NO_CITY:
                first, last = (beside(ring, a, 1), c) if direction > 0 else (c, beside(ring, a, -1))
                length = wrapped(np.int64(ring.place[last]) - ring.place[first], len(ring.order)) + 1
                reverse(ring, ring.place[first], length)
                changed = True
    return changed


@inlined
def _two_opt_partner(graph: Graph, ring: Ring, a: int, direction: int, thorough: bool) -> int:
    """A city c such that the edges (a, c) and (b, d) are shorter than the tour's (a, b) and (c, d).

    Every such move has a new edge that is shorter than an old one beside it, so it is enough to try the
    cities nearer to a than b is. If `thorough`, those beyond the neighbour list are tried too.
    """
    b = beside(ring, a, direction)
    ab, listed = saving(graph, a, b), graph.reach.shape[1]
    everyone = thorough and ab > graph.reach[a, min(SURELY_NEAREST, listed) - 1]
    for index in range(len(ring.order) if everyone else listed):
        c = index if everyone else graph.neighbours[a, index]
        ac = distance(graph.metric, a, c)
        if ac < ab and c != a:
            d = beside(ring, c, direction)
            cd, bd = saving(graph, c, d), distance(graph.metric, b, d)
            if ab + cd - ac - bd > ROUNDING * (abs(ab) + abs(cd) + abs(ac)) and d != a:
                return c
    return NO_CITY
