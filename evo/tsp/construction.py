"""First tours: from a random city, go on to a near city not yet visited."""

import math

import numpy as np
from numpy.typing import NDArray

from evo.tsp.graph import Cities, Graph
from evo.tsp.inner import entry, inlined
from evo.tsp.metric import NO_CITY, distance
from evo.tsp.stream import Stream, below


def nearest_neighbour_tour(graph: Graph, stream: Stream, window: int, whim: int = 0) -> Cities:
    """A tour that holds the fixed edges.

    Each neighbour is passed over with a chance of `whim` percent. Where the list runs out, the nearest
    is taken of the `window` unvisited cities that are closest in number, on either side.
    """
    size = graph.metric.size
    tour, cities = np.empty(size, np.uint32), np.arange(size)
    unvisited = np.column_stack([(cities - 1) % size, (cities + 1) % size]).astype(np.uint32)
    _walk(graph, tour, unvisited, np.zeros(size, bool), window, whim, stream)
    return tour


@entry
def _walk(
    graph: Graph, tour: Cities, unvisited: Cities, visited: NDArray[np.bool_], window: int, whim: int, stream: Stream
) -> None:
    """`unvisited` (cities, 2) is a doubly linked ring, in order of number."""
    city = _first_city(graph, stream)
    for step in range(len(tour)):
        tour[step], visited[city] = city, True
        lower, higher = unvisited[city, 0], unvisited[city, 1]
        unvisited[lower, 1], unvisited[higher, 0] = higher, lower
        onward = _unvisited_partner(graph, visited, city)
        if onward == NO_CITY:
            onward = _listed_neighbour(graph, visited, city, whim, stream)
        if onward == NO_CITY:
            onward = _nearest_by_number(graph, unvisited, city, window, len(tour) - step - 1)
        city = onward


@inlined
def _first_city(graph: Graph, stream: Stream) -> int:
    size = graph.metric.size
    first = below(stream, size)
    for offset in range(size):
        if _can_enter(graph, (first + offset) % size):
            return (first + offset) % size
    return first


@inlined
def _can_enter(graph: Graph, city: int) -> bool:
    """A path of fixed edges can be entered at its ends only."""
    return len(graph.partners) == 0 or bool(graph.partners[city, 1] == NO_CITY)


@inlined
def _unvisited_partner(graph: Graph, visited: NDArray[np.bool_], city: int) -> int:
    if len(graph.partners):
        for partner in graph.partners[city]:
            if partner != NO_CITY and not visited[partner]:
                return int(partner)
    return NO_CITY


@inlined
def _listed_neighbour(graph: Graph, visited: NDArray[np.bool_], city: int, whim: int, stream: Stream) -> int:
    chosen = NO_CITY
    for near, other in enumerate(graph.neighbours[city]):
        if not visited[other] and _can_enter(graph, other) and graph.reach[city, near] < math.inf:
            chosen = other
            if below(stream, 100) >= whim:
                break
    return chosen


@inlined
def _nearest_by_number(graph: Graph, unvisited: Cities, city: int, window: int, remaining: int) -> int:
    nearest, least = NO_CITY, math.inf
    for side in range(2):
        other = np.int64(city)
        for tried in range(remaining):
            if tried >= window and nearest != NO_CITY:
                break
            other = unvisited[other, side]
            length = distance(graph.metric, city, other)
            if length < least and _can_enter(graph, other):
                nearest, least = other, length
    return nearest
