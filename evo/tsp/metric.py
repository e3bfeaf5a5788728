"""The distance between two cities: one compiled function, and the data that it reads.

Distances are float64 throughout, which holds TSPLIB's whole numbers exactly.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError, check_memory, unknown_name
from evo.tsp.inner import entry, inlined, inner

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]

MATRIX, EUCLIDEAN, EUC, CEIL, ATT, MAN, MAX, XRAY1, XRAY2, GEO, GREAT_CIRCLE, SPLIT = range(12)

TSPLIB_KINDS = {
    "EUC_2D": (EUC, 2),
    "EUC_3D": (EUC, 3),
    "CEIL_2D": (CEIL, 2),
    "ATT": (ATT, 2),
    "MAN_2D": (MAN, 2),
    "MAN_3D": (MAN, 3),
    "MAX_2D": (MAX, 2),
    "MAX_3D": (MAX, 3),
    "XRAY1": (XRAY1, 3),
    "XRAY2": (XRAY2, 3),
    "GEO": (GEO, 2),
}
"""For each EDGE_WEIGHT_TYPE, its kind and its number of coordinates."""

NO_CITY = -1

# TSPLIB's published optima depend on these very digits.
_TSPLIB_PI = 3.141592
_TSPLIB_RADIUS = 6378.388


class Metric(NamedTuple):
    """What `distance` reads. Every metric has the same Numba type, so a kernel is compiled once for all."""

    kind: int
    size: int
    """The number of cities, the dummy included."""
    points: Floats
    """(cities, 3), or empty: coordinates; unit vectors for GREAT_CIRCLE; radians for GEO."""
    matrix: Floats
    """(cities, cities) from row to column, or empty."""
    symmetric: bool = True
    integral: bool = False
    """Whether every distance is a whole number."""
    radius: float = 0.0
    dummy: int = NO_CITY
    """The city at no distance from any other, which closes an open path into a tour."""


def plane_metric(points: ArrayLike) -> Metric:
    """Straight-line distances, not rounded, between `points` (cities, 1 to 3)."""
    return _point_metric(EUCLIDEAN, points)


def globe_metric(latitude: ArrayLike, longitude: ArrayLike, radius: float) -> Metric:
    """Great-circle distances, in the unit of `radius`, between places given in degrees."""
    # Each pole, and each place on the date line, gets one vector however it was written.
    longitude = np.where(np.abs(latitude) == 90, 0.0, np.mod(longitude, 360.0))
    vectors = unit_vectors(np.radians(latitude), np.radians(longitude))
    return _point_metric(GREAT_CIRCLE, vectors)._replace(radius=float(radius))


def tsplib_metric(edge_weight_type: str, coordinates: ArrayLike) -> Metric:
    """One of TSPLIB's whole-number metrics, on `coordinates` (cities, 2 or 3) as the file gives them."""
    if edge_weight_type not in TSPLIB_KINDS:
        raise unknown_name("EDGE_WEIGHT_TYPE", edge_weight_type, TSPLIB_KINDS)
    kind, _ = TSPLIB_KINDS[edge_weight_type]
    points = np.asarray(coordinates, dtype=np.float64)
    if kind == GEO:
        degrees = np.trunc(points)
        points = _TSPLIB_PI * (degrees + 5.0 * (points - degrees) / 3.0) / 180.0
    return _point_metric(kind, points)._replace(integral=True)


def matrix_metric(costs: ArrayLike) -> Metric:
    """The `costs` (cities, cities) of going from row to column. The diagonal is ignored."""
    matrix = np.array(costs, dtype=np.float64, order="C")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"a distance matrix must be square, not of shape {matrix.shape}")
    np.fill_diagonal(matrix, 0.0)
    if not np.isfinite(matrix).all():
        raise InputError("every distance must be a finite number")
    symmetric, integral = np.array_equal(matrix, matrix.T), np.array_equal(matrix, np.rint(matrix))
    return Metric(MATRIX, len(matrix), np.empty((0, 3)), matrix, symmetric, integral)


def _point_metric(kind: int, coordinates: ArrayLike) -> Metric:
    given = np.asarray(coordinates, dtype=np.float64)
    if given.ndim != 2 or not 1 <= given.shape[1] <= 3:
        raise InputError(f"points must have a row a city and 1 to 3 columns, not shape {given.shape}")
    if not (np.abs(given) < 1e150).all():
        raise InputError("every coordinate must be a finite number, of size below 1e150")
    points = np.zeros((len(given), 3))
    points[:, : given.shape[1]] = given
    return Metric(kind, len(points), points, np.empty((0, 0)))


def unit_vectors(latitude: Floats, longitude: Floats) -> Floats:
    """(places, 3): where on the unit sphere these angles, in radians, point."""
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def distances(metric: Metric, origins: ArrayLike, destinations: ArrayLike) -> Floats:
    """`distance` for Python callers, over arrays of cities that broadcast together."""
    pair = np.broadcast_arrays(origins, destinations)
    for cities in pair:
        if cities.size and (cities.dtype.kind not in "iu" or cities.min() < 0 or cities.max() >= metric.size):
            raise InputError(f"cities must be whole numbers from 0 to {metric.size - 1}")
    lengths = np.empty(pair[0].shape)
    tails, heads = (cities.astype(np.int64, order="C").ravel() for cities in pair)
    _measure(metric, tails, heads, lengths.reshape(-1))
    return lengths


def tabulated(metric: Metric) -> Metric:
    """The same distances, looked up instead of computed. For small instances: it builds the matrix."""
    if metric.kind == MATRIX:
        return metric
    check_memory(f"a matrix of {metric.size:,} cities", 24 * metric.size**2)
    cities = np.arange(metric.size)
    return metric._replace(kind=MATRIX, matrix=distances(metric, cities[:, None], cities))


@entry
def _measure(metric: Metric, origins: Indices, destinations: Indices, lengths: Floats) -> None:
    for leg in range(len(lengths)):
        a, b = origins[leg], destinations[leg]
        lengths[leg] = 0.0 if a == b else distance(metric, a, b)


@inlined
def distance(metric: Metric, a: int, b: int) -> float:
    """The distance from city `a` to another city `b`. For kernels only: nothing is checked."""
    if a == metric.dummy or b == metric.dummy:
        return 0.0
    if metric.kind == MATRIX:
        return float(metric.matrix[a, b])
    if metric.kind > CEIL:
        return _rarer_distance(metric, a, b)
    dx, dy, dz = _offsets(metric.points, a, b)
    # Neither hypot nor round: each differs from TSPLIB's rule on real files.
    straight = math.sqrt(dx * dx + dy * dy + dz * dz)
    if metric.kind == EUC:
        return _nearest_whole(straight)
    return float(np.ceil(straight)) if metric.kind == CEIL else straight


@inner
def _rarer_distance(metric: Metric, a: int, b: int) -> float:
    """Kept out of line, so that the many copies of `distance` stay small."""
    if metric.kind == SPLIT:
        return _split_distance(metric.matrix, a, b)
    if metric.kind == GEO:
        return _geo_distance(metric.points, a, b)
    if metric.kind == GREAT_CIRCLE:
        return metric.radius * _angle(metric.points, a, b)
    dx, dy, dz = _offsets(metric.points, a, b)
    if metric.kind == ATT:
        return float(np.ceil(math.sqrt((dx * dx + dy * dy) / 10.0)))
    if metric.kind == MAN:
        return _nearest_whole(abs(dx) + abs(dy) + abs(dz))
    if metric.kind == MAX:
        return _nearest_whole(max(abs(dx), abs(dy), abs(dz)))
    # A diffractometer's three motors run at once, and the first turns full circle.
    turn = min(abs(dx), abs(abs(dx) - 360.0))
    if metric.kind == XRAY1:
        return _nearest_whole(100.0 * max(turn, abs(dy), abs(dz)))
    return _nearest_whole(100.0 * max(turn / 1.25, abs(dy) / 1.5, abs(dz) / 1.15))


@inlined
def _offsets(points: Floats, a: int, b: int) -> tuple[float, float, float]:
    return points[a, 0] - points[b, 0], points[a, 1] - points[b, 1], points[a, 2] - points[b, 2]


@inlined
def _nearest_whole(length: float) -> float:
    return float(np.floor(length + 0.5))


@inlined
def _angle(vectors: Floats, a: int, b: int) -> float:
    """The angle between unit vectors, in a form that is accurate for neighbours and antipodes alike."""
    apart = together = 0.0
    for axis in range(3):
        apart += (vectors[a, axis] - vectors[b, axis]) ** 2
        together += (vectors[a, axis] + vectors[b, axis]) ** 2
    angle = 2.0 * math.asin(math.sqrt(min(apart, together)) / 2.0)
    return angle if apart < together else math.pi - angle


@inlined
def _geo_distance(radians: Floats, a: int, b: int) -> float:
    q1 = math.cos(radians[a, 1] - radians[b, 1])
    q2 = math.cos(radians[a, 0] - radians[b, 0])
    q3 = math.cos(radians[a, 0] + radians[b, 0])
    cosine = min(1.0, max(-1.0, 0.5 * ((1.0 + q1) * q2 - (1.0 - q1) * q3)))
    return float(np.floor(_TSPLIB_RADIUS * math.acos(cosine) + 1.0))


@inlined
def _split_distance(matrix: Floats, a: int, b: int) -> float:
    """An asymmetric matrix made symmetric (Jonker and Volgenant, 1983): city i has entrance 2i, exit 2i+1."""
    if a % 2 == b % 2:
        return math.inf
    return float(matrix[a // 2, b // 2] if a % 2 else matrix[b // 2, a // 2])
