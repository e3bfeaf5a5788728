"""Inequalities that every tour satisfies, found where a solution of the relaxed problem breaks them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from evo.compiled import kernel
from evo.tsp.metric import Floats, Indices

TOLERANCE = 1e-6
_LEAST_BREACH = 0.01


class Cut(NamedTuple):
    """The edges of a tour that lie inside each of `sets` (sets, cities), added up, number `most` at most."""

    sets: NDArray[np.bool_]
    most: int


def broken_cuts(size: int, edges: Indices, shares: Floats) -> list[Cut]:
    """Cuts that are broken by using these `shares` of `edges` (edges, 2), whichever way they point."""
    used = np.zeros((size, size))
    used[*edges.T] = shares
    used += used.T
    pieces = _pieces(used > TOLERANCE)
    if len(pieces) > 1:
        return [_no_subtour(piece) for piece in pieces[: 1 if len(pieces) == 2 else None]]
    return [_no_subtour(cities) for cities in _thinly_joined(used)] + _blossoms(used)


def _pieces(joined: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """(pieces, cities): the connected components."""
    count, piece = connected_components(csr_array(joined), directed=False)
    return np.asarray(piece == np.arange(count)[:, None])


def _no_subtour(cities: NDArray[np.bool_]) -> Cut:
    """Dantzig, Fulkerson and Johnson (1954). Either side gives the same cut; the smaller has fewer edges."""
    side = cities if 2 * cities.sum() <= len(cities) else ~cities
    return Cut(side[None], int(side.sum()) - 1)


def _thinly_joined(used: Floats) -> NDArray[np.bool_]:
    """(sets, cities): some sets that are entered and left less than once, if there are any."""
    # No such set is lost by shrinking the inside of each path of whole edges to one city.
    whole = np.abs(used - 1) < TOLERANCE
    inner = whole.sum(axis=1) == 2
    groups = _pieces(whole & inner & inner[:, None])
    members = csr_array(groups, dtype=np.float64)
    sets, weights = _phase_cuts(np.ascontiguousarray(members @ used @ members.T))
    return np.asarray(sets[weights < 2 - _LEAST_BREACH] @ groups)


# The signature has it compiled on import, before any clock starts.
@kernel("(float64[:, ::1],)")
def _phase_cuts(joins: Floats) -> tuple[NDArray[np.bool_], Floats]:
    """The set that each phase of Stoer and Wagner's (1997) method cuts off, and the weight of that cut."""
    size = len(joins)
    sets, weights = np.zeros((size - 1, size), np.bool_), np.zeros(size - 1)
    leader, pull = np.arange(size), np.empty(size)
    for phase in range(size - 1):
        for city in range(size):
            pull[city] = 0.0 if leader[city] == city else -np.inf
        before = last = 0
        # Always the city most tightly joined to those before it comes next.
        for _ in range(size - phase - 1):
            pull[last] = -np.inf
            for city in range(size):
                pull[city] += joins[last, city]
            before, last = last, int(pull.argmax())
        weights[phase] = pull[last]
        for city in range(size):
            joins[before, city] += joins[last, city]
            joins[city, before] = joins[before, city]
            if leader[city] == last:
                sets[phase, city], leader[city] = True, before
    return sets, weights


def _blossoms(used: Floats) -> list[Cut]:
    """Edmonds's (1965) cuts: a handle of part-used edges, and an odd number of whole edges that leave it."""
    whole, cuts = used > 1 - TOLERANCE, []
    for handle in _pieces((used > TOLERANCE) & ~whole):
        if handle.sum() < 3:
            continue
        teeth = np.argwhere(whole & handle[:, None] & ~handle)
        if len(teeth) % 2:
            sets = np.zeros((1 + len(teeth), len(used)), bool)
            sets[0], sets[1 + np.arange(len(teeth))[:, None], teeth] = handle, True
            cuts.append(Cut(sets, int(handle.sum()) + len(teeth) // 2))
    return cuts
