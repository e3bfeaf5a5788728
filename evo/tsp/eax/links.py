"""A tour as links: (cities, 2), each city's two neighbours in no particular order."""

import numpy as np

from evo.tsp.graph import Cities
from evo.tsp.inner import entry, inlined, unsigned
from evo.tsp.metric import Indices


def to_links(tour: Indices | Cities) -> Cities:
    """The links of a `tour` of at least three cities."""
    links = np.empty((len(tour), 2), np.uint32)
    links[tour, 0], links[tour, 1] = np.roll(tour, 1), np.roll(tour, -1)
    return links


def to_tour(links: Cities) -> Indices:
    """The tour that `links` describe, from city 0."""
    order, place = np.empty((2, len(links)), np.uint32)
    trace(links, order, place)
    return order.astype(np.int64)


@entry
def trace(links: Cities, order: Cities, place: Cities) -> None:
    """Walk round `links`, filling in the `order` of the cities and the `place` of each."""
    previous, city = links[0, 0], unsigned(0)
    for step in range(len(order)):
        order[step], place[city] = city, step
        previous, city = city, unsigned(other_link(links, city, previous))


@inlined
def other_link(links: Cities, city: int, known: int) -> int:
    """The neighbour of `city` that is not `known`."""
    return int(links[city, 0] ^ links[city, 1] ^ known)


@inlined
def is_linked(links: Cities, a: int, b: int) -> bool:
    """Whether the edge (a, b) is in the tour."""
    return bool((links[a, 0] == b) | (links[a, 1] == b))
