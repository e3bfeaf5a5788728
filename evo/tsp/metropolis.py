"""The annealer's kernels: propose a move, price it in constant time, and accept it by the Metropolis rule."""

import math
from typing import NamedTuple

from evo.tsp.graph import Cities, Graph, saving
from evo.tsp.inner import entry, inlined, inner, signed, unsigned
from evo.tsp.metric import MATRIX, NO_CITY, Floats, Metric, distance
from evo.tsp.ring import Ring, beside, reverse, wrapped
from evo.tsp.stream import Stream, below

_SHORT_STRETCH = 3
_CHANCE_STEPS = 2**32 - 1
_LOST_DIGITS = 1e-3


class Move(NamedTuple):
    """Replace the edge (a, b) by (a, c), and make the tour whole again at this `cost`.

    Either the stretch b..c is reversed, or the stretch c..e, which runs `along` the ring, moves to between
    a and b.
    """

    cost: float
    a: int
    b: int
    c: int
    e: int
    along: int
    """1 or -1; 0 for a reversal."""


@entry
def shortest_shuffle(metric: Metric, tour: Cities, best: Cities, count: int, stream: Stream) -> None:
    """Shuffle `tour` `count` times, and leave the shortest in `best`."""
    shortest = math.inf
    for _ in range(count):
        for place in range(len(tour) - 1, 0, -1):
            other = below(stream, place + 1)
            tour[place], tour[other] = tour[other], tour[place]
        length = _length(metric, tour)
        if length < shortest:
            shortest = length
            _copy(tour, 1, best)


@entry
def cool(
    graph: Graph,
    ring: Ring,
    best: Cities,
    stream: Stream,
    nearby: bool,
    temperatures: Floats,
    moves: int,
    lengths: Floats,
) -> None:
    """Try `moves` moves at each of `temperatures`, and keep in `best` the shortest tour that is met.

    Each row of `lengths` (temperatures, 2) gets the current and the shortest length after its moves.
    """
    metric = graph.metric
    if metric.kind == MATRIX and metric.symmetric and metric.dummy == NO_CITY and len(graph.partners) == 0:
        # The same call, but inlined here, where the compiler can drop every test for the rarer cases.
        _walk(graph, ring, best, stream, nearby, temperatures, moves, lengths)
        return
    _walk(graph, ring, best, stream, nearby, temperatures, moves, lengths)


@inlined
def _walk(
    graph: Graph,
    ring: Ring,
    best: Cities,
    stream: Stream,
    nearby: bool,
    temperatures: Floats,
    moves: int,
    lengths: Floats,
) -> None:
    length, shortest, heading = _length(graph.metric, ring.order), _length(graph.metric, best), 1
    peak = length
    for step in range(len(temperatures)):
        coldness = 1 / temperatures[step]
        for turn in range(moves):
            move = _propose(graph, ring, stream, nearby, heading, turn)
            if _accepts(move.cost * coldness, stream):
                # A record need only be copied when the walk is about to leave it.
                if move.cost > 0 and length < shortest:
                    shortest = length
                    _copy(ring.order, heading, best)
                heading = _make(ring, move)
                length += move.cost
                peak = max(peak, length)
                # Once the huge legs that stand for missing roads are gone, the sum holds their rounding.
                if length < _LOST_DIGITS * peak:
                    _face_forward(ring, heading)
                    length = peak = _length(graph.metric, ring.order)
                    heading = 1
        lengths[step, 0], lengths[step, 1] = length, min(length, shortest)
    if length < shortest:
        _copy(ring.order, heading, best)
    _face_forward(ring, heading)


@inlined
def _accepts(excess: float, stream: Stream) -> bool:
    """True with chance min(1, exp(-excess))."""
    chance = (below(stream, _CHANCE_STEPS) + 0.5) / _CHANCE_STEPS
    # The start of exp's series is a bound that settles nearly every refusal without calling it.
    if chance * (1 + excess * (1 + excess * (1 / 2 + excess * (1 / 6)))) > 1:
        return False
    return excess <= 0 or chance < math.exp(-excess)


@inlined
def _propose(graph: Graph, ring: Ring, stream: Stream, nearby: bool, heading: int, turn: int) -> Move:
    a = unsigned(below(stream, len(ring.order)))
    # Some moves join any two cities, or else a cluster that its neighbour lists shut in would never open.
    c = _partner(graph, a, stream, nearby and turn & 15 > 1)
    if not graph.metric.symmetric:
        # Reversing would change every leg of a stretch, so stretches only move, however long they are.
        q = _partner(graph, beside(ring, c, -heading), stream, nearby)
        return _transfer(graph, ring, a, beside(ring, a, heading), c, beside(ring, q, -heading), heading)
    if not nearby:
        return _reversal(graph, ring, a, c, 1)
    # The kinds of move take turns, which a processor can predict.
    side, along = (turn & 2) - 1, (turn >> 1 & 2) - 1
    if turn & 1:
        return _reversal(graph, ring, a, c, side)
    e = beside(ring, c, along * below(stream, _SHORT_STRETCH))
    return _transfer(graph, ring, a, beside(ring, a, side), c, e, along)


@inlined
def _partner(graph: Graph, city: int, stream: Stream, nearby: bool) -> int:
    """Any other city or, if `nearby`, one of its neighbours."""
    if nearby:
        return int(graph.neighbours[city, unsigned(below(stream, graph.neighbours.shape[1]))])
    size = graph.metric.size
    return unsigned(wrapped(city + 1 + below(stream, size - 1), size))


@inlined
def _reversal(graph: Graph, ring: Ring, a: int, c: int, side: int) -> Move:
    b, d = beside(ring, a, side), beside(ring, c, side)
    added = distance(graph.metric, a, c) + distance(graph.metric, b, d)
    cost = added - saving(graph, a, b) - saving(graph, c, d)
    return _move((c != b) & (d != a), cost, a, b, c, d, 0)


@inlined
def _transfer(graph: Graph, ring: Ring, a: int, b: int, c: int, e: int, along: int) -> Move:
    p, q = beside(ring, c, -along), beside(ring, e, along)
    added = distance(graph.metric, a, c) + distance(graph.metric, e, b) + distance(graph.metric, p, q)
    cost = added - saving(graph, a, b) - saving(graph, p, c) - saving(graph, e, q)
    outside = (_steps(ring, c, a, along) > _steps(ring, c, e, along)) & (b != c) & (b != e)
    return _move(outside, cost, a, b, c, e, along)


@inlined
def _move(possible: bool, cost: float, a: int, b: int, c: int, e: int, along: int) -> Move:
    """A `Move` of one Numba type, whichever integers it is made of."""
    return Move(cost if possible else math.inf, signed(a), signed(b), signed(c), signed(e), along)


@inlined
def _steps(ring: Ring, first: int, last: int, along: int) -> int:
    """How far `last` is from `first`, going `along` the ring."""
    return wrapped(along * (signed(ring.place[last]) - ring.place[first]), len(ring.order))


@inner
def _make(ring: Ring, move: Move) -> int:
    """Make `move`. Returns the direction round the ring in which c now follows a."""
    _, a, b, c, e, along = move
    if along == 0:
        _exchange(ring, a, b, c)
    else:
        p, q = beside(ring, c, -along), beside(ring, e, along)
        met_first = a if beside(ring, a, along) == b else b
        _exchange(ring, p, c, met_first)
        _exchange(ring, p, met_first, q)
        if met_first == a:
            _exchange(ring, a, e, c)
    return 1 if beside(ring, a, 1) == c else -1


@inner
def _exchange(ring: Ring, a: int, b: int, c: int) -> None:
    """Join a to c by reversing the stretch b..c, which leads away from a."""
    first, last = (b, c) if beside(ring, a, 1) == b else (c, b)
    reverse(ring, ring.place[first], _steps(ring, first, last, 1) + 1)


@inner
def _length(metric: Metric, tour: Cities) -> float:
    length = distance(metric, tour[-1], tour[0])
    for place in range(1, len(tour)):
        length += distance(metric, tour[place - 1], tour[place])
    return length


@inner
def _copy(tour: Cities, heading: int, copy: Cities) -> None:
    for place in range(len(tour)):
        copy[place] = tour[place if heading > 0 else len(tour) - 1 - place]


@inner
def _face_forward(ring: Ring, heading: int) -> None:
    if heading < 0:
        for city in range(len(ring.order)):
            ring.place[city] = len(ring.order) - 1 - ring.place[city]
            ring.order[ring.place[city]] = city
