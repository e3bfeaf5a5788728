"""Inequalities that every tour satisfies, found where a solution of the relaxed problem breaks them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from evo.compiled import kernel
from evo.tsp.metric import Floats, Indices

TOLERANCE = 1e-6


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
    return [_no_subtour(side) for side in _thinly_joined(used)] + _blossoms(used)


def _pieces(joined: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """(pieces, cities): the connected components."""
    count, piece = connected_components(coo_array(joined), directed=False)
    return np.asarray(piece == np.arange(count)[:, None])


def _no_subtour(cities: NDArray[np.bool_]) -> Cut:
    """Dantzig, Fulkerson and Johnson (1954). Either side gives the same cut; the smaller has fewer edges."""
    side = cities if 2 * cities.sum() <= len(cities) else ~cities
    return Cut(side[None], int(side.sum()) - 1)


def _thinly_joined(used: Floats) -> list[NDArray[np.bool_]]:
    """Sets that are entered and left less than once: the light cuts that Stoer and Wagner's method meets."""
    # Some lightest cut leaves each path of whole edges in one piece, or with just one end cut off.
    whole = used > 1 - TOLERANCE
    inner = whole.sum(axis=1) == 2
    groups = _pieces(whole & inner & inner[:, None])
    weights = groups @ used @ groups.T
    np.fill_diagonal(weights, 0)
    sides = []
    while len(groups) > 2:
        before, last = _last_two_reached(weights)
        if weights[last].sum() < 2 - 1000 * TOLERANCE:
            sides.append(groups[last].copy())
        groups[before] |= groups[last]
        weights[before] += weights[last]
        weights[:, before] += weights[:, last]
        weights[before, before] = 0
        kept = np.arange(len(groups)) != last
        groups, weights = groups[kept], weights[kept][:, kept]
    return sides + [groups[0]] * bool(len(groups) == 2 and weights[0, 1] < 2 - 1000 * TOLERANCE)


# The signature has it compiled on import, before any clock starts.
@kernel("(float64[:, :],)")
def _last_two_reached(weights: Floats) -> tuple[int, int]:
    """The last two groups, when always the one most tightly joined to those before comes next."""
    pull, before, last = np.zeros(len(weights)), 0, 0
    for _ in range(len(weights) - 1):
        pull[last] = -np.inf
        for group in range(len(weights)):
            pull[group] += weights[last, group]
        before, last = last, int(pull.argmax())
    return before, last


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
