"""A child of parent A: a copy of A's links that is edited, priced and restored, never copied again."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.tsp.eax.links import trace
from evo.tsp.graph import Cities
from evo.tsp.inner import assume, inlined, inner, signed
from evo.tsp.metric import Floats, Indices


class Parent(NamedTuple):
    """One tour of the population."""

    links: Cities
    spans: Floats
    """(cities, 2): what cutting each link saves."""


class Child(NamedTuple):
    """The links under edit, and where each city stands in A."""

    links: Cities
    spans: Floats
    longest: Floats
    """The greater of each city's spans."""
    order: Cities
    place: Cities
    edited: Cities
    """The cities whose links may differ from A's."""
    is_edited: NDArray[np.bool_]
    edits: Indices
    """(1,): how many cities are in `edited`."""


def new_child(size: int) -> Child:
    """Room for a child of `size` cities."""
    links, spans, longest = np.empty((size, 2), np.uint32), np.empty((size, 2)), np.empty(size)
    order, place, edited = np.empty((3, size), np.uint32)
    return Child(links, spans, longest, order, place, edited, np.zeros(size, bool), np.zeros(1, np.int64))


@inner
def conceive(child: Child, a: Parent) -> None:
    """Make `child` a copy of `a`."""
    assume(a.spans.shape[1] == 2)
    for end in range(a.links.size):
        child.links.flat[end], child.spans.flat[end] = a.links.flat[end], a.spans.flat[end]
    for city in range(len(a.links)):
        child.longest[city] = longest_span(a.spans, city)
    trace(child.links, child.order, child.place)


@inlined
def restore(child: Child, a: Parent) -> None:
    """Make `child` equal to its parent again."""
    for city in child.edited[: child.edits[0]]:
        _inherit(child, a, city)
        child.is_edited[city] = False
    child.edits[0] = 0


@inlined
def _inherit(child: Child, a: Parent, city: int) -> None:
    child.links[city, 0], child.links[city, 1] = a.links[city, 0], a.links[city, 1]
    child.spans[city, 0], child.spans[city, 1] = a.spans[city, 0], a.spans[city, 1]
    child.longest[city] = longest_span(a.spans, city)


@inlined
def longest_span(spans: Floats, city: int) -> float:
    """The most that cutting one of the links of `city` saves."""
    return float(spans[city, 0] if spans[city, 0] > spans[city, 1] else spans[city, 1])


@inlined
def relink(child: Child, city: int, old: int, new: int, span: float) -> float:
    """Have `city` link to `new`, at a distance of `span`, in place of `old`. Returns the old span."""
    side = int(child.links[city, 1] == old)
    saved = float(child.spans[city, side])
    child.links[city, side], child.spans[city, side] = new, span
    child.longest[city] = longest_span(child.spans, city)
    if not child.is_edited[city]:
        child.is_edited[city] = True
        child.edited[child.edits[0]] = city
        child.edits[0] += 1
    return saved


@inlined
def cut_place(child: Child, a: int, b: int) -> int:
    """The place that A's edge between `a` and `b` leads to."""
    one, other = signed(child.place[a]), signed(child.place[b])
    return max(one, other) if abs(one - other) == 1 else 0
