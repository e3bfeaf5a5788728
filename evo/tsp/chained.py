"""Chained local search (Martin, Otto and Felten, 1991): kick the tour, mend it, keep it unless longer."""

import math

from numpy.random import Generator

from evo.tsp.graph import Graph, is_fixed
from evo.tsp.inner import entry, inlined
from evo.tsp.lin_kernighan import Chain, descend, new_chain
from evo.tsp.metric import distance
from evo.tsp.progress import Progress
from evo.tsp.ring import (
    Queue,
    Ring,
    beside,
    new_queue,
    new_ring,
    next_awake,
    reverse,
    take_back,
    wake,
    wrapped,
)
from evo.tsp.stream import Stream, below, streams

_KICKS_BETWEEN_CHECKS = 64
_STRIDE = 30
"""The steps of the random walk to each cut. Cuts that are closer together are mostly just undone."""


def chain_kicks(graph: Graph, progress: Progress, kicks: int, rng: Generator) -> None:
    """Try so many `kicks` on the best tour. It is a generation of `progress`, even if cut short."""
    size, stream = graph.metric.size, streams(rng, 1)[0]
    ring, queue, chain = (
        new_ring(progress.tour),
        new_queue(size, progress.tour[:0]),
        new_chain(depth=3, breadth=5),
    )
    length = progress.length
    try:
        for _ in range(0, kicks, _KICKS_BETWEEN_CHECKS):
            length -= _kick_and_descend(graph, ring, queue, chain, _KICKS_BETWEEN_CHECKS, stream)
            if length <= progress.target:
                progress.offer(ring.order)
            progress.check()
    finally:
        progress.offer(ring.order)
    progress.end_generation()


@entry
def _kick_and_descend(
    graph: Graph, ring: Ring, queue: Queue, chain: Chain, kicks: int, stream: Stream
) -> float:
    """Try so many `kicks` on a tour whose `queue` is empty, and return the gain."""
    total = 0.0
    for _ in range(kicks):
        ring.journalled[0] = 0
        cost = _double_bridge(graph, ring, queue, stream)
        if cost == math.inf:
            continue
        gain = descend(graph, ring, queue, chain, len(ring.order)) - cost
        while queue.span[1]:
            next_awake(queue)
        if gain >= 0:
            total += gain
        else:
            take_back(ring)
    return total


@inlined
def _double_bridge(graph: Graph, ring: Ring, queue: Queue, stream: Stream) -> float:
    """Cut the tour at four places near one another, and turn P Q R S into P S R Q.

    Returns the added length, or infinity, with nothing done, if the places will not serve.
    """
    size = len(ring.order)
    first = below(stream, size)
    p = _cut_near(graph, ring, first, stream)
    q = _cut_near(graph, ring, first, stream)
    r = _cut_near(graph, ring, first, stream)
    s = _cut_near(graph, ring, first, stream)
    p, q, r, s = min(p, q), max(p, q), min(r, s), max(r, s)
    p, q, r, s = min(p, r), min(max(p, r), min(q, s)), max(max(p, r), min(q, s)), max(q, s)
    if not 0 <= p < q < r < s:
        return math.inf
    cuts, cost = (p, q, r, s), 0.0
    for index in range(4):
        tail, head = ring.order[cuts[index] - 1], ring.order[cuts[index]]
        cost += distance(graph.metric, tail, ring.order[cuts[(index + 2) % 4]]) - distance(
            graph.metric, tail, head
        )
        wake(queue, tail)
        wake(queue, head)
    lengths = q - p, r - q, s - r, size + p - s
    longest = 0
    for index in range(1, 4):
        if lengths[index] > lengths[longest]:
            longest = index
    # Each of the three shorter stretches is under half the tour, so none of these reversals mirrors the ring.
    for index in range(4):
        if index != longest:
            reverse(ring, cuts[index], lengths[index])
    reverse(ring, cuts[longest], lengths[longest])
    return cost


@inlined
def _cut_near(graph: Graph, ring: Ring, city: int, stream: Stream) -> int:
    """The place after an edge that is a short random walk from `city`; -1 if only fixed edges are there."""
    for _ in range(_STRIDE):
        city = graph.neighbours[city, below(stream, graph.neighbours.shape[1])]
    if not is_fixed(graph, city, beside(ring, city, -1)):
        return int(ring.place[city])
    if not is_fixed(graph, city, beside(ring, city, 1)):
        return wrapped(ring.place[city] + 1, len(ring.order))
    return -1
