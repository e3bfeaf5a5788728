"""A closed-tour problem as the kernels see it: distances, each city's near neighbours, and fixed edges."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evo.tsp.inner import inlined
from evo.tsp.metric import NO_CITY, SPLIT, Floats, Indices, Metric, distance, distances, tabulated
from evo.tsp.neighbours import neighbour_lists

Cities: TypeAlias = NDArray[np.uint32]
"""Unsigned, which spares Numba a test for a negative index at each use."""

ROUNDING = 1e-13
"""A gain counts only above this share of the lengths that it was computed from."""

_MOST_TABULATED = 400
"""The matrix of this many cities still fits in a core's cache."""


class Graph(NamedTuple):
    """The cities and the edges worth trying."""

    metric: Metric
    neighbours: Cities
    """(cities, k), nearest first."""
    reach: Floats
    """(cities, k): the distance to each neighbour."""
    partners: Indices
    """(cities, 2): the other ends of a city's fixed edges, else NO_CITY. No rows if no edge is fixed."""


def bare_graph(metric: Metric, fixed_edges: Indices) -> Graph:
    """The graph with `fixed_edges` (edges, 2) and, so far, no neighbours."""
    partners = np.full((metric.size if len(fixed_edges) else 0, 2), NO_CITY)
    for a, b in fixed_edges.tolist():
        partners[a, int(partners[a, 0] != NO_CITY)] = b
        partners[b, int(partners[b, 0] != NO_CITY)] = a
    return Graph(metric, np.empty((metric.size, 0), np.uint32), np.empty((metric.size, 0)), partners)


def with_neighbours(
    graph: Graph, check_time: Callable[[], None] = lambda: None, *, wide: bool = False
) -> Graph:
    """`graph`, ready for search. `check_time` is called often, and may raise to abandon the work."""
    metric = graph.metric
    neighbours = neighbour_lists(metric, check_time, wide=wide)
    reach = distances(metric, np.arange(metric.size)[:, None], neighbours)
    # Rounding, and the dummy, can upset the order that the k-d tree gave.
    by_reach = np.argsort(reach, axis=1, kind="stable")
    return Graph(
        tabulated(metric) if metric.size <= _MOST_TABULATED else metric,
        np.take_along_axis(neighbours, by_reach, axis=1).astype(np.uint32),
        np.take_along_axis(reach, by_reach, axis=1),
        graph.partners,
    )


def tour_length(metric: Metric, tour: Indices | Cities) -> float:
    """The length of a closed `tour`."""
    return float(distances(metric, tour, np.roll(tour, 1)).sum())


def split_graph(metric: Metric, fixed_arcs: Indices) -> Graph:
    """An asymmetric problem as a symmetric one: each city is an entrance fixed to an exit."""
    halves = np.arange(2 * metric.size).reshape(-1, 2)
    split = metric._replace(kind=SPLIT, size=halves.size, symmetric=True, dummy=NO_CITY)
    return bare_graph(split, np.concatenate([halves, 2 * fixed_arcs + [1, 0]]))


def split_tour(tour: Indices) -> Indices:
    """A directed `tour` as a tour of the split graph."""
    return (2 * tour[:, None] + np.arange(2)).ravel()


def unsplit_tour(tour: Indices) -> Indices:
    """A `tour` of the split graph as the directed tour that passes each entrance before its exit."""
    entrances = np.flatnonzero(tour % 2 == 0)
    forward = tour[(entrances[0] + 1) % len(tour)] == tour[entrances[0]] + 1
    return tour[entrances if forward else entrances[::-1]] // 2


@inlined
def is_fixed(graph: Graph, a: int, b: int) -> bool:
    """Whether every tour must hold the edge between `a` and `b`."""
    return len(graph.partners) > 0 and bool(graph.partners[a, 0] == b or graph.partners[a, 1] == b)


@inlined
def saving(graph: Graph, a: int, b: int) -> float:
    """What removing an edge saves: its length, but minus infinity if it is fixed, so that no move gains."""
    return -math.inf if is_fixed(graph, a, b) else distance(graph.metric, a, b)
