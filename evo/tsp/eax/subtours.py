"""Exchange an E-set's edges, and merge the subtours that result into one tour.

Removing k edges cuts parent A into k segments whose insides are unchanged, so the subtours are found
from the segments' ends alone, and only the smallest subtour's cities are ever listed.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from evo.tsp.eax.ab_cycles import Cycles
from evo.tsp.eax.child import Child, cut_place, relink
from evo.tsp.eax.links import other_link
from evo.tsp.eax.merge import merge
from evo.tsp.graph import Cities, Graph
from evo.tsp.inner import inlined, inner, unsigned
from evo.tsp.metric import NO_CITY, Indices, distance

_UNLABELLED = -1


class Subtours(NamedTuple):
    """The segments of A, and the subtours that they form in a child."""

    cut_bits: Indices
    """A bit for each place of A, set where the edge that leads to it is removed."""
    starts: Indices
    """Segment s covers the places from `starts[s]` up to `starts[s + 1]`."""
    segment_at: Cities
    """The segment at each place that begins or ends one."""
    labels: Indices
    """The subtour of each segment."""
    sizes: Indices
    """The number of cities in each subtour."""
    members: Cities
    """The cities of the subtour that is being merged."""


def new_subtours(size: int) -> Subtours:
    """Room for the subtours of `size` cities."""
    starts, labels, sizes = np.empty((3, size + 1), np.int64)
    segment_at, members = np.empty((2, size), np.uint32)
    cut_bits = np.zeros(size // 64 + 1, np.int64)
    return Subtours(cut_bits, starts, segment_at, labels, sizes, members)


@inner
def assemble(
    graph: Graph, child: Child, subtours: Subtours, cycles: Cycles, e_set: Indices, least_gain: float
) -> float:
    """Give `child` the B-edges of the cycles in `e_set`, mend it, and return how much shorter than A it is.

    A merge seldom pays for itself, so the child is left unfinished, with a gain of minus infinity,
    once no merge would keep it above `least_gain`.
    """
    gain = 0.0
    for cycle in e_set:
        start, stop = cycles.starts[cycle], cycles.starts[cycle + 1]
        gain += _exchange_edges(graph, child, subtours, cycles.cities[start:stop])
    segments = _list_segments(subtours, len(child.order))
    for count in range(_label_subtours(child, subtours, segments), 1, -1):
        smallest = _smallest(subtours.sizes, count)
        members = subtours.members[: _list_members(child, subtours, segments, smallest)]
        exchange = merge(graph, child, members, gain - least_gain)
        if exchange.c == NO_CITY:
            return -np.inf
        _unite(subtours, segments, count, smallest, _subtour_at(subtours, segments, child.place[exchange.c]))
        gain -= exchange.cost
    return gain


@inlined
def _exchange_edges(graph: Graph, child: Child, subtours: Subtours, cycle: Cities) -> float:
    """Put the B-edges of `cycle` in place of its A-edges, and return the gain."""
    gain, before = 0.0, cycle[-1]
    entering = distance(graph.metric, before, cycle[0])
    for index in range(0, len(cycle), 2):
        tail, head, after = cycle[index], cycle[index + 1], cycle[index + 2 - len(cycle)]
        leaving = distance(graph.metric, head, after)
        gain += relink(child, tail, head, before, entering) - entering
        relink(child, head, tail, after, leaving)
        cut = cut_place(child, tail, head)
        subtours.cut_bits[cut // 64] |= 1 << cut % 64
        before, entering = head, leaving
    return gain


@inlined
def _list_segments(subtours: Subtours, size: int) -> int:
    """Read the cuts in order, which clears them, and return the number of segments."""
    # With a cut at place 0, be it real or not, no segment runs over the end of the array.
    subtours.cut_bits[0] |= 1
    count = 0
    for word, bits in enumerate(subtours.cut_bits):
        subtours.cut_bits[word] = 0
        while bits:
            subtours.starts[count] = 64 * word + trailing_zeros(bits)
            bits &= bits - 1
            count += 1
    subtours.starts[count] = size
    for segment in range(count):
        subtours.segment_at[subtours.starts[segment]] = segment
        subtours.segment_at[subtours.starts[segment + 1] - 1] = segment
        subtours.labels[segment] = _UNLABELLED
    return count


@inlined
def _label_subtours(child: Child, subtours: Subtours, segments: int) -> int:
    """Hop from segment to segment round each subtour, and return the number of subtours."""
    count = 0
    for segment in range(segments):
        if subtours.labels[segment] == _UNLABELLED:
            subtours.sizes[count] = _label_subtour(child, subtours, segment, count)
            count += 1
    return count


@inlined
def _label_subtour(child: Child, subtours: Subtours, segment: int, label: int) -> int:
    place, size = subtours.starts[segment], 0
    behind = child.links[child.order[place], 0]
    while subtours.labels[segment] == _UNLABELLED:
        first, last = subtours.starts[segment], subtours.starts[segment + 1] - 1
        subtours.labels[segment] = label
        size += last - first + 1
        far_end, inward = (last, -1) if place == first else (first, 1)
        if first < last:
            behind = child.order[far_end + inward]
        place = child.place[other_link(child.links, child.order[far_end], behind)]
        segment, behind = subtours.segment_at[place], child.order[far_end]
    return size


@inlined
def _smallest(sizes: Indices, count: int) -> int:
    smallest = 0
    for label in range(1, count):
        if sizes[label] < sizes[smallest]:
            smallest = label
    return smallest


@inlined
def _list_members(child: Child, subtours: Subtours, segments: int, label: int) -> int:
    count = 0
    for segment in range(segments):
        if subtours.labels[segment] == label:
            for city in child.order[subtours.starts[segment] : subtours.starts[segment + 1]]:
                subtours.members[unsigned(count)] = city
                count += 1
    return count


@inlined
def _subtour_at(subtours: Subtours, segments: int, place: int) -> int:
    low, high = 0, segments
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if subtours.starts[middle] <= place else (low, middle)
    return int(subtours.labels[low])


@inlined
def _unite(subtours: Subtours, segments: int, count: int, merged: int, into: int) -> None:
    """Give subtour `merged` the label `into`. The last of the `count` takes the freed label."""
    subtours.sizes[into] += subtours.sizes[merged]
    subtours.sizes[merged] = subtours.sizes[count - 1]
    for segment in range(segments):
        label = into if subtours.labels[segment] == merged else subtours.labels[segment]
        subtours.labels[segment] = merged if label == count - 1 else label
