"""A tour under local search: an array that is changed by reversals, which a journal can take back."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.tsp.graph import Cities
from evo.tsp.inner import inlined, inner
from evo.tsp.metric import Indices

JOURNAL_LENGTH = 1024


class Ring(NamedTuple):
    """A closed tour."""

    order: Cities
    place: Cities
    """Where each city stands in `order`."""
    journal: Indices
    """(JOURNAL_LENGTH, 2): the first place and the length of each reversal."""
    journalled: Indices
    """(1,): how many rows of the journal are in use."""


class Queue(NamedTuple):
    """The cities whose surroundings have changed: the complement of Bentley's don't-look bits."""

    cities: Cities
    holds: NDArray[np.bool_]
    span: Indices
    """(2,): the place of the first city, and the number of cities."""


def new_ring(tour: Indices | Cities) -> Ring:
    """A ring that holds a copy of `tour`."""
    place = np.empty(len(tour), np.uint32)
    place[tour] = np.arange(len(tour))
    return Ring(tour.astype(np.uint32), place, np.empty((JOURNAL_LENGTH, 2), np.int64), np.zeros(1, np.int64))


def new_queue(size: int, cities: Indices | Cities) -> Queue:
    """A queue for a tour of `size` cities, which holds these distinct `cities`."""
    queue = Queue(np.empty(size, np.uint32), np.zeros(size, bool), np.array([0, len(cities)]))
    queue.cities[: len(cities)] = cities
    queue.holds[cities] = True
    return queue


@inlined
def wrapped(place: int, size: int) -> int:
    """`place % size`, without the division, for a place less than one turn out."""
    if place < 0:
        return place + size
    return place - size if place >= size else place


@inlined
def beside(ring: Ring, city: int, direction: int) -> int:
    """The city after `city` (direction 1) or before it (-1)."""
    return int(ring.order[wrapped(ring.place[city] + direction, len(ring.order))])


@inner
def reverse(ring: Ring, first: int, length: int) -> bool:
    """Reverse `length` cities from place `first` on, or else all the others, if they are fewer.

    Either gives the same tour. Returns whether it was the others, which leaves the ring mirrored.
    """
    size = len(ring.order)
    mirrored = 2 * length > size
    if mirrored:
        first, length = wrapped(first + length, size), size - length
    _reverse(ring.order, ring.place, first, length)
    row = ring.journalled[0]
    if row < JOURNAL_LENGTH:
        ring.journal[row, 0], ring.journal[row, 1] = first, length
        ring.journalled[0] += 1
    return mirrored


@inner
def take_back(ring: Ring) -> None:
    """Undo the reversals in the journal."""
    for row in range(ring.journalled[0] - 1, -1, -1):
        _reverse(ring.order, ring.place, ring.journal[row, 0], ring.journal[row, 1])
    ring.journalled[0] = 0


@inner
def _reverse(order: Cities, place: Cities, first: int, length: int) -> None:
    size = len(order)
    left, right, swaps = first, wrapped(first + length - 1, size), length // 2
    while swaps:
        # Up to the point where either end would run off the array, the loop needs no test.
        run = min(swaps, size - left, right + 1)
        for step in range(run):
            low, high = np.uint32(left + step), np.uint32(right - step)
            a, b = order[low], order[high]
            order[low], order[high] = b, a
            place[b], place[a] = low, high
        left, right, swaps = wrapped(left + run, size), wrapped(right - run, size), swaps - run


@inlined
def wake(queue: Queue, city: int) -> None:
    """Have `city` looked at again."""
    if not queue.holds[city]:
        queue.holds[city] = True
        queue.cities[wrapped(queue.span[0] + queue.span[1], len(queue.cities))] = city
        queue.span[1] += 1


@inlined
def next_awake(queue: Queue) -> int:
    """Take the city that has waited longest."""
    city = queue.cities[queue.span[0]]
    queue.holds[city] = False
    queue.span[0] = wrapped(queue.span[0] + 1, len(queue.cities))
    queue.span[1] -= 1
    return int(city)
