"""AB-cycles: closed walks along edges that belong alternately to parent A alone and to parent B alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.tsp.eax.links import is_linked
from evo.tsp.graph import Cities
from evo.tsp.inner import inlined, inner, signed
from evo.tsp.metric import Floats, Indices, Metric, distance
from evo.tsp.stream import Stream, below


class Cycles(NamedTuple):
    """The AB-cycles of one pair of parents."""

    cities: Cities
    """Cycle after cycle. Within each, (0, 1), (2, 3), ... are the edges of A."""
    starts: Indices
    """Cycle i is `cities[starts[i]:starts[i + 1]]`."""
    gains: Floats
    """The length of a cycle's A-edges less that of its B-edges."""


class Walk(NamedTuple):
    """Room for the random walk that finds the cycles."""

    unused: NDArray[np.uint8]
    """For each city, bits 0 and 1: its links in A that B lacks and the walk has not used; 2 and 3: in B."""
    origins: Cities
    """Cities that may have unused edges."""
    path: Cities
    last_step: Cities
    """(cities, 2): when the path last reached a city, at an even and at an odd step. May be stale."""


def new_cycles(size: int) -> Cycles:
    """Room for the cycles of tours of `size` cities. Each has at least four of the 2 × size edges."""
    return Cycles(np.empty(2 * size, np.uint32), np.zeros(size // 2 + 1, np.int64), np.empty(size // 2))


def new_walk(size: int) -> Walk:
    """Room for a walk over `size` cities."""
    cities, path = np.empty(size, np.uint32), np.empty(2 * size + 1, np.uint32)
    return Walk(np.empty(size, np.uint8), cities, path, np.full((size, 2), len(path), np.uint32))


@inner
def find_cycles(
    metric: Metric, a: Cities, b: Cities, walk: Walk, cycles: Cycles, most: int, stream: Stream
) -> int:
    """Split the edges in which `a` and `b` differ into random cycles. Returns how many, up to `most`."""
    origins, count, step = _mark_differences(a, b, walk), 0, 0
    while count < most:
        if step == 0:
            origins = _choose_origin(walk, origins, stream)
            if origins == 0:
                break
        city = _follow_edge(b if step % 2 else a, walk.unused, walk.path[step], 2 * (step % 2), stream)
        step += 1
        # Only a return after an even number of edges closes an alternating cycle.
        earlier = signed(walk.last_step[city, step % 2])
        if earlier < step and walk.path[earlier] == city:
            walk.path[step] = city
            _store_cycle(metric, walk.path, earlier + earlier % 2, step - earlier, cycles, count)
            count, step = count + 1, earlier
        else:
            walk.path[step], walk.last_step[city, step % 2] = city, step
    return count


@inlined
def _mark_differences(a: Cities, b: Cities, walk: Walk) -> int:
    """Mark each edge that only one parent has, list the cities on them, and return their number."""
    count = 0
    for city in range(len(a)):
        shared = 0
        for side in range(2):
            shared |= (
                is_linked(b, city, a[city, side]) << side | is_linked(a, city, b[city, side]) << side + 2
            )
        walk.unused[city] = shared ^ 0b1111
        walk.origins[np.uint32(count)] = city
        count += shared != 0b1111
    return count


@inlined
def _choose_origin(walk: Walk, origins: int, stream: Stream) -> int:
    """Start the path at a random city with unused edges. Returns how many origins remain: 0 if it cannot."""
    while origins:
        index = below(stream, origins)
        city = walk.origins[index]
        if walk.unused[city]:
            walk.path[0], walk.last_step[city, 0] = city, 0
            break
        origins -= 1
        walk.origins[index] = walk.origins[origins]
    return origins


@inlined
def _follow_edge(links: Cities, unused: NDArray[np.uint8], city: int, first_bit: int, stream: Stream) -> int:
    """Use up one of a parent's edges at `city`, and return its other end."""
    choices = (unused[city] >> first_bit) & 0b11
    side = below(stream, 2) if choices == 0b11 else choices >> 1
    onward = links[city, side]
    unused[city] ^= 1 << first_bit + side
    unused[onward] ^= 1 << first_bit + (links[onward, 1] == city)
    return int(onward)


@inlined
def _store_cycle(metric: Metric, path: Cities, first: int, length: int, cycles: Cycles, cycle: int) -> None:
    """Copy `length` cities of `path`, of which the `first` begins an edge of A."""
    start, gain, previous = cycles.starts[cycle], 0.0, path[first + length - 1]
    for offset in range(0, length, 2):
        tail, head = path[first + offset], path[first + offset + 1]
        cycles.cities[start + offset], cycles.cities[start + offset + 1] = tail, head
        gain += distance(metric, tail, head) - distance(metric, previous, tail)
        previous = head
    cycles.starts[cycle + 1], cycles.gains[cycle] = start + length, gain
