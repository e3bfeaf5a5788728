"""A tour as links: (cities, 2), each city's two neighbours in no particular order."""

import numpy as np

from evo.tsp.graph import Cities
from evo.tsp.inner import assume, entry, inlined, unsigned
from evo.tsp.metric import Indices


def to_links(tour: Indices | Cities) -> Cities:
    """The links of a `tour` of at least three cities."""
    links = np.empty((len(tour), 2), np.uint32)
    _link(tour.astype(np.uint32, copy=False), links)
    return links


@entry
def _link(tour: Cities, links: Cities) -> None:
    behind = tour[-1]
    for city in tour:
        links[city, 0], links[behind, 1] = behind, city
        behind = city


def to_tour(links: Cities) -> Indices:
    """The tour that `links` describe."""
    order, place = np.empty((2, len(links)), np.uint32)
    trace(links, order, place)
    return order.astype(np.int64)


@entry
def trace(links: Cities, order: Cities, place: Cities) -> None:
    """Walk round `links`, filling in the `order` of the cities and the `place` of each."""
    assume(links.shape[1] == 2)
    size = len(order)
    behind, ahead = unsigned(0), links[0, 1]
    last_behind, last_ahead = ahead, behind
    # Each step waits for the one before, so walking both ways at once takes half the time.
    for step in range((size + 1) // 2):
        front, back = unsigned(step), unsigned(size - 1 - step)
        order[front], place[ahead], order[back], place[behind] = ahead, front, behind, back
        last_ahead, ahead = ahead, unsigned(other_link(links, ahead, last_ahead))
        last_behind, behind = behind, unsigned(other_link(links, behind, last_behind))


@inlined
def other_link(links: Cities, city: int, known: int) -> int:
    """The neighbour of `city` that is not `known`."""
    return int(links[city, 0] ^ links[city, 1] ^ known)


@inlined
def is_linked(links: Cities, a: int, b: int) -> bool:
    """Whether the edge (a, b) is in the tour."""
    return bool((links[a, 0] == b) | (links[a, 1] == b))
