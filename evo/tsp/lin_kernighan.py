"""Lin and Kernighan's variable-depth search (1973), with a sequential 3-opt move as its step.

One step covers 2-opt and Or-opt, with stretches of any length. As in the paper, the edges (t1, t2),
(t3, t4) and (t5, t6) leave the tour, (t2, t3) and (t4, t5) enter, and (t6, t1) would close it.

Removing (t1, t2) leaves a path, in which a city's *rank* counts from 0 at t2. A step reverses up to
three ranges of ranks. Most chains of steps fail, so the reversals are only noted, and ranks are
mapped through the notes: the ring is not touched until a shorter tour is certain.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evo.tsp.graph import ROUNDING, Graph, saving
from evo.tsp.inner import entry, inlined, inner
from evo.tsp.metric import NO_CITY, Indices, distance
from evo.tsp.ring import JOURNAL_LENGTH, Queue, Ring, beside, new_queue, next_awake, reverse, wake, wrapped

_CITIES_BETWEEN_CHECKS = 4000


class Chain(NamedTuple):
    """The steps tried so far from one city."""

    cities: Indices
    """t1, t2, t3, ...: edges alternately removed and added."""
    reversals: Indices
    """(3 × depth, 2): the lowest and highest rank of each."""
    depth: int
    """The most steps in a chain."""
    breadth: int
    """The most neighbours tried for each added edge but the first, which may go to any."""


class _Path(NamedTuple):
    """The tour less one edge: the ring read from `origin` in `direction`, after the noted reversals."""

    origin: int
    direction: int
    reversals: int
    cities: int


class _Step(NamedTuple):
    """The ranks of t3 to t6; the last two are NO_CITY in a 2-opt step."""

    gain: float
    """Removed less added length, before closing."""
    improves: bool
    r3: int
    r4: int
    r5: int
    r6: int


def new_chain(depth: int, breadth: int) -> Chain:
    """Room for chains of up to `depth` steps."""
    return Chain(np.empty(2 + 4 * depth, np.int64), np.empty((3 * depth, 2), np.int64), depth, breadth)


def optimise(graph: Graph, ring: Ring, chain: Chain, check_time: Callable[[], None] = lambda: None) -> float:
    """Improve the tour from every city until none is awake, and return the gain. `check_time` may raise."""
    queue, gain = new_queue(len(ring.order), ring.order), 0.0
    while queue.span[1]:
        check_time()
        ring.journalled[0] = 0
        gain += descend(graph, ring, queue, chain, _CITIES_BETWEEN_CHECKS)
    return gain


@entry
def descend(graph: Graph, ring: Ring, queue: Queue, chain: Chain, most_cities: int) -> float:
    """Improve the tour from the cities in `queue`, and return the gain.

    It stops early, with cities still waiting, after `most_cities` or before the journal overflows.
    """
    total = 0.0
    for _ in range(most_cities):
        if queue.span[1] == 0 or ring.journalled[0] + len(chain.reversals) > JOURNAL_LENGTH:
            break
        t1 = next_awake(queue)
        for direction in (1, -1):
            gain = _improve(graph, ring, queue, chain, t1, direction)
            if gain > 0:
                total += gain
                break
    return total


@inlined
def _improve(graph: Graph, ring: Ring, queue: Queue, chain: Chain, t1: int, direction: int) -> float:
    """Follow the best steps from one edge of `t1` until the tour is shorter. Returns the gain, or 0."""
    t2 = beside(ring, t1, direction)
    chain.cities[0], chain.cities[1] = t1, t2
    path = _Path(wrapped(ring.place[t1] + direction, len(ring.order)), direction, 0, 2)
    gain = saving(graph, t1, t2)
    for _ in range(chain.depth):
        step = _best_step(graph, ring, chain, path, gain)
        if step.r3 == NO_CITY:
            break
        path, gain = _take(ring, chain, path, step), step.gain
        if step.improves:
            return _commit(graph, ring, queue, chain, path)
    return 0.0


@inlined
def _best_step(graph: Graph, ring: Ring, chain: Chain, path: _Path, gain: float) -> _Step:
    """The first step that closes to a shorter tour, or else the one that leaves most gain."""
    t1, t2 = chain.cities[0], chain.cities[path.cities - 1]
    best = _Step(-math.inf, False, NO_CITY, NO_CITY, NO_CITY, NO_CITY)
    listed = graph.reach.shape[1]
    for near in range(listed if path.cities == 2 else min(chain.breadth, listed)):
        g1 = gain - graph.reach[t2, near]
        if g1 <= 0:
            break
        t3 = graph.neighbours[t2, near]
        r3 = _rank(ring, chain, path, t3)
        if r3 == 1 or t3 == t1:
            continue
        for r4 in range(r3 - 1, r3 + 2, 2):
            t4 = _city(ring, chain, path, r4)
            g2 = g1 + saving(graph, t3, t4)
            if r4 < r3 and _closes(graph, t4, t1, g2):
                return _Step(g2, True, r3, r4, NO_CITY, NO_CITY)
            best = _best_third_exchange(graph, ring, chain, path, _Step(g2, False, r3, r4, 0, 0), t4, best)
            if best.improves:
                return best
    return best


@inlined
def _best_third_exchange(
    graph: Graph, ring: Ring, chain: Chain, path: _Path, begun: _Step, t4: int, best: _Step
) -> _Step:
    """The best way to finish a step `begun` as far as `t4`, if it beats `best`."""
    t1, r3, r4 = chain.cities[0], begun.r3, begun.r4
    for near in range(min(chain.breadth, graph.reach.shape[1])):
        g3 = begun.gain - graph.reach[t4, near]
        if g3 <= 0:
            break
        t5 = graph.neighbours[t4, near]
        r5 = _rank(ring, chain, path, t5)
        # With t4 beyond t3, the ranks up to t3 have become a subtour, which t5 must break.
        if abs(r5 - r4) == 1 or t5 == t1 or r3 < r4 < r5:
            continue
        first = r5 + 1 if r5 < r3 else r5 - 1
        last = max(r5 - 1, 0) if r3 < r4 else first
        for r6 in range(first, last - 1, -2):
            t6 = _city(ring, chain, path, r6)
            g4 = g3 + saving(graph, t5, t6)
            if _closes(graph, t6, t1, g4):
                return _Step(g4, True, r3, r4, r5, r6)
            if g4 > best.gain and not _was_added(chain, path, t5, t6):
                best = _Step(g4, False, r3, r4, r5, r6)
    return best


@inlined
def _closes(graph: Graph, loose_end: int, t1: int, gain: float) -> bool:
    return gain - distance(graph.metric, loose_end, t1) > ROUNDING * abs(gain)


@inlined
def _was_added(chain: Chain, path: _Path, a: int, b: int) -> bool:
    for index in range(1, path.cities - 1, 2):
        c, d = chain.cities[index], chain.cities[index + 1]
        if (a == c and b == d) or (a == d and b == c):
            return True
    return False


@inlined
def _rank(ring: Ring, chain: Chain, path: _Path, city: int) -> int:
    rank = wrapped((ring.place[city] - path.origin) * path.direction, len(ring.order))
    for index in range(path.reversals):
        rank = _reflected(chain, index, rank)
    return rank


@inlined
def _city(ring: Ring, chain: Chain, path: _Path, rank: int) -> int:
    for index in range(path.reversals - 1, -1, -1):
        rank = _reflected(chain, index, rank)
    return int(ring.order[np.uint32(wrapped(path.origin + rank * path.direction, len(ring.order)))])


@inlined
def _reflected(chain: Chain, index: int, rank: int) -> int:
    """Where a noted reversal moves `rank`."""
    low, high = chain.reversals[np.uint32(index), 0], chain.reversals[np.uint32(index), 1]
    return low + high - rank if (low <= rank) & (rank <= high) else rank


@inlined
def _take(ring: Ring, chain: Chain, path: _Path, step: _Step) -> _Path:
    """Note the cities of `step`, and the reversals that bring its last city to rank 0."""
    _, _, r3, r4, r5, r6 = step
    cities = path.cities
    for rank in (r3, r4, r5, r6):
        if rank != NO_CITY:
            chain.cities[cities] = _city(ring, chain, path, rank)
            cities += 1
    if r4 < r3:
        count = _note(chain, path.reversals, 0, r4)
        if r6 != NO_CITY:
            count = _note(chain, count, 0, r4 - r6 if r6 < r4 else r6)
    else:
        count = _note(chain, path.reversals, 0, min(r5, r6))
        count = _note(chain, count, max(r5, r6), r3)
        if r5 < r6:
            count = _note(chain, count, 0, r3)
    return _Path(path.origin, path.direction, count, cities)


@inlined
def _note(chain: Chain, count: int, low: int, high: int) -> int:
    chain.reversals[count, 0], chain.reversals[count, 1] = low, high
    return count + 1


@inner
def _commit(graph: Graph, ring: Ring, queue: Queue, chain: Chain, path: _Path) -> float:
    """Make the noted reversals and return their gain, unless it is rounding, which could cycle."""
    gain = magnitude = 0.0
    for index in range(path.cities):
        length = distance(graph.metric, chain.cities[index], chain.cities[wrapped(index + 1, path.cities)])
        gain += -length if index % 2 else length
        magnitude += abs(length)
    if gain <= ROUNDING * magnitude:
        return 0.0
    origin, direction, size = path.origin, path.direction, len(ring.order)
    for index in range(path.reversals):
        low, high = chain.reversals[index, 0], chain.reversals[index, 1]
        first = wrapped(origin + low if direction > 0 else origin - high, size)
        if reverse(ring, first, high - low + 1):
            origin, direction = (origin + direction * (low + high)) % size, -direction
    for index in range(path.cities):
        wake(queue, chain.cities[index])
    return gain
