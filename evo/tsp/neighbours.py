"""The few cities that each city is likely to be joined to in a good tour."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial import KDTree

from evo.tsp.metric import (
    GEO,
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

_NORMS = {MAN: 1.0, MAX: np.inf}
_FIRST_LOOK = 16
_BATCH = 2**17


def neighbour_lists(metric: Metric, check_time: Callable[[], None]) -> Indices:
    """(cities, up to NEIGHBOURS). `check_time` is called between batches."""
    count = min(NEIGHBOURS, metric.size - 1)
    if not has_map(metric) or metric.size <= 2 * _FIRST_LOOK:
        return _from_all_pairs(metric, count, check_time)
    neighbours = _from_tree(positions(metric), _NORMS.get(metric.kind, 2.0), count, check_time)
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


def _from_tree(points: Floats, norm: float, count: int, check_time: Callable[[], None]) -> Indices:
    """The nearest city in each quadrant, so that a cluster's rim sees others, then the nearest left."""
    tree = KDTree(points, balanced_tree=False)
    flat = points[:, np.argsort(np.ptp(points, axis=0))[1:]]
    neighbours = np.empty((len(points), count), np.int64)
    pending, width = np.arange(len(points)), _FIRST_LOOK
    while True:
        surrounded = []
        for cities in _batches(pending, width, check_time):
            near = _without_self(tree.query(points[cities], width + 1, p=norm)[1], cities)
            neighbours[cities], complete = _by_quadrant(flat, cities, near, count)
            surrounded.append(complete)
        pending = pending[~np.concatenate(surrounded)]
        # Cities with an empty quadrant look farther, as far as a fixed effort allows.
        wider = min(8 * width, len(points) - 1, 2 * _FIRST_LOOK * len(points) // max(len(pending), 1))
        if not len(pending) or wider < 2 * width:
            return neighbours
        width = wider


def _without_self(near: Indices, cities: Indices) -> Indices:
    """Drop a column. Among coincident points a city may come anywhere in its own row, or not at all."""
    return np.where(near[:, 1:] == cities[:, None], near[:, :1], near[:, 1:])


def _by_quadrant(flat: Floats, cities: Indices, near: Indices, count: int) -> tuple[Indices, Indices]:
    """`count` of each row of `near`, and whether the row reaches into all four quadrants."""
    x, y = flat.T
    quadrants = 2 * (x[near] > x[cities, None]) + (y[near] > y[cities, None])
    priority = np.tile(np.arange(near.shape[1]), (len(cities), 1))
    complete = np.ones(len(cities), bool)
    for quadrant in range(4):
        inside = quadrants == quadrant
        priority[np.arange(len(cities)), inside.argmax(axis=1)] = -1
        complete &= inside.any(axis=1)
    chosen = np.sort(np.argpartition(priority, count - 1, axis=1)[:, :count], axis=1)
    return np.take_along_axis(near, chosen, axis=1), complete


def _batches(cities: Indices, width: int, check_time: Callable[[], None]) -> Iterator[Indices]:
    rows = max(1, _BATCH // width)
    for first in range(0, len(cities), rows):
        check_time()
        yield cities[first : first + rows]
