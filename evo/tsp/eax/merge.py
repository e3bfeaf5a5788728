"""Join a subtour to another by the cheapest exchange of two edges."""

import math
from typing import NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from evo.tsp.eax.child import Child, longest_span, relink
from evo.tsp.graph import Cities, Graph
from evo.tsp.inner import inlined, inner, signed, unsigned
from evo.tsp.metric import NO_CITY, distance

_ALWAYS_TRIED = 8
"""The farther neighbours are tried only from a city with a long edge to lose."""


class Exchange(NamedTuple):
    """Replace (a, b) inside a subtour and (c, d) outside it by (a, c) and (b, d)."""

    cost: float
    a: int
    b: int
    c: int
    d: int


@inlined
def merge(graph: Graph, child: Child, members: Cities, budget: float) -> Exchange:
    """Make the cheapest exchange that joins the subtour of `members` to another, and return it.

    If none costs less than `budget`, nothing changes, and its cities are NO_CITY.
    """
    # With nothing to be saved at a member, no exchange inside the subtour passes for cheap.
    for city in members:
        child.longest[city] = -math.inf
    best = Exchange(budget, NO_CITY, NO_CITY, NO_CITY, NO_CITY)
    best = _cheapest_with_neighbours(graph, child, members, best)
    if best.a == NO_CITY and _is_isolated(graph, child, members):
        best = _cheapest_across_cuts(graph, child, members, best)
    for city in members:
        child.longest[city] = longest_span(child.spans, city)
    if best.a != NO_CITY:
        _, a, b, c, d = best
        ac, bd = distance(graph.metric, a, c), distance(graph.metric, b, d)
        for city, old, new, span in ((a, b, c, ac), (b, a, d, bd), (c, d, a, ac), (d, c, b, bd)):
            relink(child, city, old, new, span)
    return best


@inlined
def _cheapest_with_neighbours(graph: Graph, child: Child, members: Cities, best: Exchange) -> Exchange:
    """The solver's hottest loop. It takes (a, c) for the shorter new edge, since b has its turn as a."""
    listed = graph.reach.shape[1]
    for a in members:
        longest, promising, tried = longest_span(child.spans, a), 0, 0
        if listed >= _ALWAYS_TRIED:
            # A bit for each neighbour costs less than a branch, which would be a toss-up.
            for near in range(_ALWAYS_TRIED):
                bound = 2 * graph.reach[a, near] - child.longest[graph.neighbours[a, near]]
                promising |= (bound < best.cost + longest) << near
            tried = _ALWAYS_TRIED
        for near in range(tried, listed):
            if 2 * (graph.reach[a, near] - longest) >= best.cost:
                break
            promising |= (child.longest[graph.neighbours[a, near]] > -math.inf) << near
        while promising:
            near = unsigned(trailing_zeros(promising))
            promising &= promising - 1
            best = _cheaper(graph, child, a, graph.neighbours[a, near], graph.reach[a, near], best)
    return best


@inlined
def _is_isolated(graph: Graph, child: Child, members: Cities) -> bool:
    """Whether the neighbour lists lead nowhere, as from a tight cluster."""
    for a in members:
        for c in graph.neighbours[a]:
            if child.longest[c] > -math.inf:
                return False
    return True


@inner
def _cheapest_across_cuts(graph: Graph, child: Child, members: Cities, best: Exchange) -> Exchange:
    """Try the cities outside that have lost an edge."""
    for c in child.edited[: child.edits[0]]:
        if child.longest[c] > -math.inf:
            for a in members:
                best = _cheaper(graph, child, a, c, distance(graph.metric, a, c), best)
    return best


@inlined
def _cheaper(graph: Graph, child: Child, a: int, c: int, ac: float, best: Exchange) -> Exchange:
    """The cheapest of `best` and the four exchanges that add the edge (a, c), of length `ac`."""
    for a_side in range(2):
        for c_side in range(2):
            b, d = child.links[unsigned(a), a_side], child.links[unsigned(c), c_side]
            saved = child.spans[unsigned(a), a_side] + child.spans[unsigned(c), c_side]
            cost = ac + distance(graph.metric, b, d) - saved
            if cost < best.cost:
                best = Exchange(cost, a, signed(b), c, signed(d))
    return best
