"""The few cities that each city is likely to be joined to in a good tour."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.spatial import KDTree

from evo.tsp.inner import entry, inlined
from evo.tsp.metric import (
    GEO,
    GREAT_CIRCLE,
    MAN,
    MATRIX,
    MAX,
    NO_CITY,
    SPLIT,
    XRAY1,
    XRAY2,
    Floats,
    Indices,
    Metric,
    distances,
    unit_vectors,
)

NEIGHBOURS = 10
SURELY_NEAREST = NEIGHBOURS - 4
"""This many at the head of a list are the nearest of all; the rest may stand for a quadrant."""

_WIDE_NEIGHBOURS = 16
_QUADRANTS = 1, 1j, -1, -1j
_OCTANTS = 1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j
_NORMS = {MAN: 1.0, MAX: np.inf}
_BATCH = 2**17


def neighbour_lists(metric: Metric, check_time: Callable[[], None], *, wide: bool) -> Indices:
    """(cities, up to NEIGHBOURS), or more if `wide`. `check_time` is called between batches."""
    most, rays = (_WIDE_NEIGHBOURS, _OCTANTS) if wide else (NEIGHBOURS, _QUADRANTS)
    count = min(most, metric.size - 1)
    if not has_map(metric) or metric.size <= most + 1:
        return _from_all_pairs(metric, count, check_time)
    neighbours = _from_map(metric, count, rays, check_time)
    if metric.dummy == NO_CITY:
        return neighbours
    # Any city may end an open path, and all are equally near the dummy.
    with_dummy = np.column_stack([np.full(len(neighbours), metric.dummy), neighbours[:, :-1]])
    return np.vstack([with_dummy, np.arange(count)])


def has_map(metric: Metric) -> bool:
    """Whether near cities are those with near `positions`."""
    return metric.kind not in (MATRIX, SPLIT, XRAY1, XRAY2)


def positions(metric: Metric) -> Floats:
    """(cities, 3), without the dummy: where the cities lie in space."""
    return unit_vectors(metric.points[:, 0], metric.points[:, 1]) if metric.kind == GEO else metric.points


def _from_all_pairs(metric: Metric, count: int, check_time: Callable[[], None]) -> Indices:
    neighbours = np.empty((metric.size, count), np.int64)
    for cities in _batches(np.arange(metric.size), metric.size, check_time):
        # Each city counts on from itself, so that ties do not all fall to the same few.
        others = (cities[:, None] + np.arange(1, metric.size)) % metric.size
        nearest = np.argpartition(distances(metric, cities[:, None], others), count - 1, axis=1)[:, :count]
        neighbours[cities] = np.take_along_axis(others, nearest, axis=1)
    return neighbours


def _from_map(metric: Metric, count: int, rays: Sequence[complex], check_time: Callable[[], None]) -> Indices:
    """The nearest city in each sector, so that a cluster's rim sees others, then the nearest left."""
    points, norm = positions(metric), _NORMS.get(metric.kind, 2.0)
    sectors = _sector_neighbours(*_flattened(metric, points), rays, check_time)
    tree, neighbours = KDTree(points, balanced_tree=False), np.empty((len(points), count), np.int64)
    for cities in _batches(np.arange(len(points)), 4 * count, check_time):
        _, near = tree.query(points[cities], count + 1, p=norm)
        around = sectors[cities]
        repeated = (near == cities[:, None]) | (near[:, :, None] == around[:, None, :]).any(axis=2)
        useful_first = np.argsort(np.hstack([around == NO_CITY, repeated]), axis=1, kind="stable")
        neighbours[cities] = np.take_along_axis(np.hstack([around, near]), useful_first[:, :count], axis=1)
    return neighbours


def _flattened(metric: Metric, points: Floats) -> tuple[Floats, Floats]:
    """Two coordinates to tell the sectors by: longitude and latitude, or the two of widest range."""
    x, y, z = points.T
    if metric.kind in (GEO, GREAT_CIRCLE):
        return np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
    _, second, first = np.argsort(np.ptp(points, axis=0))
    return points[:, first], points[:, second]


def _sector_neighbours(
    x: Floats, y: Floats, rays: Sequence[complex], check_time: Callable[[], None]
) -> Indices:
    """(cities, rays): between each ray and the next, the city nearest along their bisector, or NO_CITY."""
    nearest = np.empty((len(rays), len(x)), np.int64)
    for sector, right, left in zip(nearest, rays, [*rays[1:], rays[0]], strict=True):
        check_time()
        # In these coordinates the sector is the first quadrant.
        u, v = x * left.imag - y * left.real, y * right.real - x * right.imag
        _, rows = np.unique(-v, return_inverse=True)
        _sweep(u, u / abs(left) + v / abs(right), rows, np.argsort(-u), np.full(len(x) + 1, NO_CITY), sector)
    return nearest.T


@entry
def _sweep(
    x: Floats, sums: Floats, rows: Indices, from_right: Indices, fenwick: Indices, nearest: Indices
) -> None:
    """For each city, find the least of `sums` to its right and not below it (Guibas and Stolfi, 1983).

    `rows` count from the top. The Fenwick tree over them holds the best of the cities swept so far.
    """
    swept = 0
    for city in from_right:
        while x[from_right[swept]] > x[city]:
            other, swept = from_right[swept], swept + 1
            node = rows[other] + 1
            while node < len(fenwick):
                fenwick[node] = _lesser(sums, fenwick[node], other)
                node += node & -node
        nearest[city], node = NO_CITY, rows[city] + 1
        while node:
            nearest[city] = _lesser(sums, nearest[city], fenwick[node])
            node -= node & -node


@inlined
def _lesser(sums: Floats, a: int, b: int) -> int:
    return a if b == NO_CITY or (a != NO_CITY and sums[a] <= sums[b]) else b


def _batches(cities: Indices, width: int, check_time: Callable[[], None]) -> Iterator[Indices]:
    rows = max(1, _BATCH // width)
    for first in range(0, len(cities), rows):
        check_time()
        yield cities[first : first + rows]
