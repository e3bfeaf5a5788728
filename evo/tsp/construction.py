"""First tours that hold the fixed edges: by near neighbours, or at random."""

import math

import numpy as np
from numpy.typing import NDArray

from evo.tsp.graph import Cities, Graph
from evo.tsp.inner import entry, inlined, signed
from evo.tsp.metric import NO_CITY, distance
from evo.tsp.stream import Stream, below

_AT_RANDOM = 100


def nearest_neighbour_tour(graph: Graph, stream: Stream, window: int) -> Cities:
    """From a random city, go on to the nearest that is not yet visited.

    Where its list runs out, the nearest is taken of the `window` closest in number, on either side.
    """
    return _tour(graph, stream, window, whim=0)


def roving_tour(graph: Graph, stream: Stream) -> Cities:
    """As `nearest_neighbour_tour`, but more often than not it passes over a neighbour for the next."""
    return _tour(graph, stream, window=32, whim=60)


def random_tour(graph: Graph, stream: Stream) -> Cities:
    """The cities in a random order, as far as the fixed edges allow."""
    return _tour(graph, stream, window=0, whim=_AT_RANDOM)


def _tour(graph: Graph, stream: Stream, window: int, whim: int) -> Cities:
    size = graph.metric.size
    tour = np.arange(size, dtype=np.uint32)
    _walk(graph, tour, np.empty((size, 2), np.uint32), np.zeros(size, bool), window, whim, stream)
    return tour


@entry
def _walk(
    graph: Graph,
    tour: Cities,
    unvisited: Cities,
    visited: NDArray[np.bool_],
    window: int,
    whim: int,
    stream: Stream,
) -> None:
    """`unvisited` (cities, 2) is room for a doubly linked ring of the cities in `tour`."""
    if whim == _AT_RANDOM:
        _shuffle(tour, stream)
    for place, city in enumerate(tour):
        unvisited[city, 0], unvisited[tour[place - 1], 1] = tour[place - 1], city
    city = _first_city(graph, stream)
    for step in range(len(tour)):
        tour[step], visited[city] = city, True
        lower, higher = unvisited[city, 0], unvisited[city, 1]
        unvisited[lower, 1], unvisited[higher, 0] = higher, lower
        onward = _unvisited_partner(graph, visited, city)
        if onward == NO_CITY and whim != _AT_RANDOM:
            onward = _listed_neighbour(graph, visited, city, whim, stream)
        if onward == NO_CITY:
            onward = _nearest_in_ring(graph, unvisited, city, window, len(tour) - step - 1)
        city = onward


@inlined
def _shuffle(cities: Cities, stream: Stream) -> None:
    for place in range(len(cities)):
        other = below(stream, place + 1)
        cities[place], cities[other] = cities[other], cities[place]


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
    """Each unvisited neighbour but the last is passed over with a chance of `whim` percent."""
    chosen = NO_CITY
    for near, other in enumerate(graph.neighbours[city]):
        if not visited[other] and _can_enter(graph, other) and graph.reach[city, near] < math.inf:
            chosen = other
            if below(stream, 100) >= whim:
                break
    return chosen


@inlined
def _nearest_in_ring(graph: Graph, unvisited: Cities, city: int, window: int, remaining: int) -> int:
    nearest, least = NO_CITY, math.inf
    for side in range(2):
        other = signed(city)
        for tried in range(remaining):
            if tried >= window and nearest != NO_CITY:
                break
            other = unvisited[other, side]
            length = distance(graph.metric, city, other)
            if length < least and _can_enter(graph, other):
                nearest, least = other, length
    return nearest
