"""Nearest neighbours: SciPy's k-d tree, the linear search that checks it, and the textbook's tree to draw."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from evo.errors import InputError, check_count, check_memory
from evo.randomness import Seed, as_generator
from evo.threads import thread_count

Floats = NDArray[np.float64]

# Beyond this, squared distances overflow.
_LARGEST_SUM_OF_SQUARES = 1e300
# Up to here, sorting the queries and starting threads cost more than they save.
_FEW_QUERIES = 1000
_LEAF_SIZE = 16


class Neighbours(NamedTuple):
    """For each query, the `distances` and `indices` (queries × k) of its neighbours, nearest first."""

    distances: Floats
    indices: NDArray[np.intp]


class NeighbourIndex:
    """A k-d tree over `points` (points × dimensions), built once for any number of queries."""

    def __init__(self, points: ArrayLike) -> None:
        # The tree reads the points in place, so a caller's later edits would corrupt it.
        self.points = _as_points("points", points).copy()
        self._tree = _build_tree(self.points, _LEAF_SIZE)

    def query(self, queries: ArrayLike, k: int = 1) -> Neighbours:
        """The `k` nearest points to each of `queries` (queries × dimensions)."""
        queries = self._checked(queries, k)
        if len(queries) <= _FEW_QUERIES:
            # SciPy answers one flat query sooner than one row.
            distances, indices = self._tree.query(queries[0] if len(queries) == 1 else queries, k)
        else:
            # Taken in the order of a tree of their own, queries find most of their nodes in the cache.
            order = _build_tree(queries, leafsize=64).indices
            distances, indices = self._tree.query(queries[order], k, workers=thread_count())
            distances[order], indices[order] = distances.copy(), indices.copy()
        return Neighbours(np.asarray(distances).reshape(-1, k), np.asarray(indices, np.intp).reshape(-1, k))

    def linear_search(self, queries: ArrayLike, k: int = 1) -> Neighbours:
        """`query`, by measuring every distance."""
        queries = self._checked(queries, k)
        found = Neighbours(np.empty((len(queries), k)), np.empty((len(queries), k), np.intp))
        for row, query in enumerate(queries):
            distances = cdist(query[None], self.points)[0]
            nearest = np.argpartition(distances, k - 1)[:k]
            found.indices[row] = nearest[np.argsort(distances[nearest])]
            found.distances[row] = distances[found.indices[row]]
        return found

    def _checked(self, queries: ArrayLike, k: int) -> Floats:
        check_count("the number of neighbours", k, most=len(self.points))
        rows = _as_points("queries", queries, lone=True)
        if rows.shape[1] != self.points.shape[1]:
            raise InputError(f"a query has {rows.shape[1]} coordinates, and a point {self.points.shape[1]}")
        check_memory("the neighbours", 16 * k * len(rows))
        return rows


def _build_tree(points: Floats, leafsize: int) -> cKDTree:
    # Sliding-midpoint splits build in half the time of median splits, and answer as fast.
    return cKDTree(points, leafsize, balanced_tree=False, compact_nodes=False)


def _as_points(name: str, values: ArrayLike, *, lone: bool = False) -> Floats:
    """`values` as rows. A flat list could be points on a line, so it is one point only if `lone`."""
    try:
        points = np.array(values, np.float64, copy=None, ndmin=2 if lone else 0)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be rows of numbers, all of one length") from None
    if points.ndim != 2 or not points.size:
        raise InputError(f"{name} must be rows of coordinates, not the shape {points.shape}")
    if not np.vdot(points, points) < _LARGEST_SUM_OF_SQUARES:
        raise InputError(f"{name} must have finite coordinates, small enough to be squared")
    return points


def median_split_tree(points: ArrayLike, levels: int = 64) -> dict[str, Any]:
    """The top `levels` of Bentley's k-d tree: axes take turns, and the upper median of each set is its node.

    A node holds its `point`, its `axis`, the `size` of its subtree, and `left` and `right`: nodes or None.
    """

    def grow(members: Floats, depth: int) -> dict[str, Any]:
        axis, middle = depth % members.shape[1], len(members) // 2
        values = members[:, axis]
        # Sorting by the side of the median alone takes linear time, and leaves ties in their order.
        sides = np.sign(values - np.partition(values, middle)[middle]).astype(np.int8)
        members = members.take(np.argsort(sides, kind="stable"), axis=0)
        left, right = (
            grow(side, depth + 1) if len(side) and depth + 1 < levels else None
            for side in (members[:middle], members[middle + 1 :])
        )
        return {
            "point": members[middle].tolist(),
            "axis": axis,
            "size": len(members),
            "left": left,
            "right": right,
        }

    check_count("levels", levels)
    return grow(_as_points("points", points), 0)


def search_costs(sizes: ArrayLike, dimensions: int, k: int = 1, seed: Seed = None) -> Floats:
    """The distances, to points and cuts, that a query measures in a tree of `sizes` uniform points."""
    rng = as_generator(seed)
    queries = rng.random((30, check_count("dimensions", dimensions, most=1000)))
    costs = []
    for size in np.asarray(sizes).tolist():
        check_memory("the points", 8 * check_count("size", size) * dimensions)
        tree = _build_tree(rng.random((size, dimensions)), _LEAF_SIZE)
        reach = tree.query(queries, [min(check_count("k", k), size)])[0][:, 0]
        costs.append(_distances_measured(tree.tree, queries, np.zeros_like(queries), reach) / len(queries))
    return np.array(costs)


def _distances_measured(cell: Any, queries: Floats, gaps: Floats, reach: Floats) -> int:
    """A search must open every cell within `reach`, the distance of its answer.

    `gaps` part each query from `cell`, axis by axis.
    SciPy's tree does not count its work. Unlike a time, a count is the same on every machine.
    """
    near = np.vecdot(gaps, gaps) <= reach**2
    queries, gaps, reach = queries[near], gaps[near], reach[near]
    if cell.lesser is None or not len(queries):
        return int(len(queries) * cell.children)
    count = len(queries)
    for side, sign in ((cell.lesser, 1), (cell.greater, -1)):
        beyond, axis = gaps.copy(), cell.split_dim
        beyond[:, axis] = np.maximum(gaps[:, axis], sign * (queries[:, axis] - cell.split))
        count += _distances_measured(side, queries, beyond, reach)
    return count
