"""A child of parent A: a copy of A's links that is edited, priced and restored, never copied again."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.tsp.eax.links import trace
from evo.tsp.graph import Cities, Graph, saving
from evo.tsp.inner import inlined, inner
from evo.tsp.metric import Floats, Indices


class Child(NamedTuple):
    """The links under edit, and where each city stands in A."""

    links: Cities
    order: Cities
    place: Cities
    longest: Floats
    """A bound on what cutting either of a city's edges saves, which spares merges most of their pricing."""
    longest_in_a: Floats
    edited: Cities
    """The cities whose links may differ from A's."""
    is_edited: NDArray[np.bool_]
    edits: Indices
    """(1,): how many cities are in `edited`."""


def new_child(size: int) -> Child:
    """Room for a child of `size` cities."""
    order, place, edited = np.empty((3, size), np.uint32)
    longest, longest_in_a = np.empty((2, size))
    links, is_edited = np.empty((size, 2), np.uint32), np.zeros(size, bool)
    return Child(links, order, place, longest, longest_in_a, edited, is_edited, np.zeros(1, np.int64))


@inner
def conceive(graph: Graph, child: Child, a: Cities) -> None:
    """Make `child` a copy of the parent with links `a`."""
    for city in range(len(a)):
        child.links[city, 0], child.links[city, 1] = a[city, 0], a[city, 1]
    trace(child.links, child.order, child.place)
    city = child.order[-1]
    behind = saving(graph, child.order[-2], city)
    for onward in child.order:
        ahead = saving(graph, city, onward)
        child.longest[city] = child.longest_in_a[city] = max(behind, ahead)
        city, behind = onward, ahead


@inlined
def relink(child: Child, city: int, old: int, new: int) -> None:
    """Have `city` link to `new` in place of `old`."""
    child.links[city, int(child.links[city, 1] == old)] = new
    child.longest[city] = np.inf
    if not child.is_edited[city]:
        child.is_edited[city] = True
        child.edited[child.edits[0]] = city
        child.edits[0] += 1


@inlined
def restore(child: Child, a: Cities) -> None:
    """Make `child` equal to its parent again."""
    for city in child.edited[: child.edits[0]]:
        child.links[city, 0], child.links[city, 1] = a[city, 0], a[city, 1]
        child.is_edited[city], child.longest[city] = False, child.longest_in_a[city]
    child.edits[0] = 0
