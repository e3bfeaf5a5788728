"""AB-cycles: closed walks along edges that belong alternately to parent A alone and to parent B alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.tsp.eax.links import is_linked
from evo.tsp.graph import Cities
from evo.tsp.inner import assume, inlined, inner, signed, unsigned
from evo.tsp.metric import Indices
from evo.tsp.stream import Stream, below


class Cycles(NamedTuple):
    """The AB-cycles of one pair of parents."""

    cities: Cities
    """Cycle after cycle. Within each, (0, 1), (2, 3), ... are the edges of A."""
    starts: Indices
    """Cycle i is `cities[starts[i]:starts[i + 1]]`."""


class Walk(NamedTuple):
    """Room for the random walk that finds the cycles."""

    unused: NDArray[np.uint8]
    """For each city, bits 0 and 1: its links in A that B lacks and the walk has not used; 2 and 3: in B."""
    path: Cities
    last_step: Cities
    """(cities, 2): when the path last reached a city, at an even and at an odd step. May be stale."""


def new_cycles(size: int) -> Cycles:
    """Room for the cycles of tours of `size` cities. Each has at least four of the 2 × size edges."""
    return Cycles(np.empty(2 * size, np.uint32), np.zeros(size // 2 + 1, np.int64))


def new_walk(size: int) -> Walk:
    """Room for a walk over `size` cities."""
    path = np.empty(2 * size + 1, np.uint32)
    return Walk(np.empty(size, np.uint8), path, np.full((size, 2), len(path), np.uint32))


@inner
def find_cycles(a: Cities, b: Cities, walk: Walk, cycles: Cycles, most: int, stream: Stream) -> int:
    """Split the edges in which `a` and `b` differ into random cycles. Returns how many, up to `most`."""
    edges, count, step = _mark_differences(a, b, walk.unused), 0, 0
    while count < most and cycles.starts[count] < edges:
        if step == 0:
            _choose_origin(walk, stream)
        city = _follow_edge(b if step % 2 else a, walk.unused, walk.path[step], 2 * (step % 2), stream)
        step += 1
        # Only a return after an even number of edges closes an alternating cycle.
        earlier = signed(walk.last_step[city, step % 2])
        if earlier < step and walk.path[earlier] == city:
            walk.path[step] = city
            _store_cycle(walk.path, earlier + earlier % 2, step - earlier, cycles, count)
            count, step = count + 1, earlier
        else:
            walk.path[step], walk.last_step[city, step % 2] = city, step
    return count


@inner
def _mark_differences(a: Cities, b: Cities, unused: NDArray[np.uint8]) -> int:
    """Mark each edge that only one parent has, and return their number."""
    assume((a.shape[1] == 2) & (b.shape[1] == 2))
    ends = 0
    for city in range(len(a)):
        a0, a1 = not is_linked(b, city, a[city, 0]), not is_linked(b, city, a[city, 1])
        b0, b1 = not is_linked(a, city, b[city, 0]), not is_linked(a, city, b[city, 1])
        unused[city] = a0 | a1 << 1 | b0 << 2 | b1 << 3
        ends += a0 + a1
    # Each edge of A has two ends, and B has as many edges of its own as A.
    return ends


@inlined
def _choose_origin(walk: Walk, stream: Stream) -> None:
    """Start the path at the first city with unused edges, from a random one on."""
    city = below(stream, len(walk.unused))
    while not walk.unused[unsigned(city)]:
        city = city + 1 if city + 1 < len(walk.unused) else 0
    walk.path[0], walk.last_step[city, 0] = city, 0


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
def _store_cycle(path: Cities, first: int, length: int, cycles: Cycles, cycle: int) -> None:
    """Copy `length` cities of `path`, of which the `first` begins an edge of A."""
    start = cycles.starts[cycle]
    for offset in range(length):
        cycles.cities[unsigned(start + offset)] = path[unsigned(first + offset)]
    cycles.starts[cycle + 1] = start + length
