"""A travelling-salesman problem: its stops, their distances, and the kind of route that is wanted."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterable, Sized
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from evo.errors import InputError, check_count, check_number, unknown_name
from evo.tsp.angles import LATITUDE, LONGITUDE
from evo.tsp.metric import Floats, Indices, Metric, distances, globe_metric, matrix_metric, plane_metric
from evo.tsp.orders import as_floats, checked_orders, leg_lengths

EARTH_RADIUS = 6370.0
"""In kilometres, as the textbook has it."""

MAX_STOPS = 2_000_000
MAX_MATRIX_STOPS = 20_000
MAX_DISTANCE = 1e150


@dataclass(frozen=True, eq=False)
class Tour:
    """A route: the stops in visiting `order`, counted from 0, and its `length`."""

    order: Indices
    length: float


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """Stops and their distances. Make one with `evo.tsp.read` or a `from_` method, then `with_route`."""

    metric: Metric
    name: str = ""
    names: tuple[str, ...] | None = None
    coordinates: Floats | None = None
    """(stops, 2 or 3) for drawing: x, y and perhaps z, or longitude and latitude if `geographic`."""
    geographic: bool = False
    unit: str = ""
    closed: bool = True
    """Whether the route returns to its first stop."""
    start: int | None = None
    end: int | None = None
    fixed_edges: Indices = field(default_factory=lambda: np.empty((0, 2), np.int64))
    """(edges, 2): pairs of stops that the route must join; from first to second, if not `symmetric`."""
    assumptions: tuple[str, ...] = ()
    """Sentences on whatever the reader of a file had to guess or skip."""

    def __post_init__(self) -> None:
        check_count("the number of stops", self.size, most=MAX_STOPS)
        if self.names is not None and len(self.names) != self.size:
            raise InputError(f"there are {self.size:,} stops but {len(self.names):,} names")
        for role, stop in (("start", self.start), ("end", self.end)):
            if stop is not None:
                check_count(role, stop, least=0, most=self.size - 1)
        if self.end is not None and (self.closed or self.end == self.start):
            raise InputError("only an open path has an end, and it differs from the start")
        if len(self.fixed_edges):
            _check_fixed_edges(self)

    @classmethod
    def from_points(cls, points: ArrayLike, *, names: Iterable[object] | None = None) -> Instance:
        """Straight-line distances, never rounded, between `points` (stops, 2 or 3)."""
        coordinates = as_floats("points", points)
        if coordinates.ndim != 2 or coordinates.shape[1] not in (2, 3):
            raise InputError(
                f"points must have a row a stop and 2 or 3 columns, not shape {coordinates.shape};"
                " Instance.from_matrix takes a matrix of distances"
            )
        _require("points", coordinates, np.abs(coordinates) < MAX_DISTANCE, "a finite number below 1e150")
        return cls(plane_metric(coordinates), names=_as_names(names), coordinates=coordinates)

    @classmethod
    def from_globe(
        cls,
        *,
        latitude: ArrayLike,
        longitude: ArrayLike,
        radius: float = EARTH_RADIUS,
        names: Iterable[object] | None = None,
    ) -> Instance:
        """Great-circle distances between places given in degrees, on a sphere of `radius` kilometres."""
        north, east = as_floats("latitude", latitude), as_floats("longitude", longitude)
        if north.ndim != 1 or north.shape != east.shape:
            raise InputError(
                f"latitude and longitude must be equally long, not shapes {north.shape} and {east.shape}"
            )
        for degrees, bound in ((north, LATITUDE), (east, LONGITUDE)):
            _require(bound.name, degrees, np.abs(degrees) <= bound.limit, str(bound))
        metric = globe_metric(north, east, check_number("radius", radius, most=MAX_DISTANCE, positive=True))
        coordinates = np.column_stack([east, north])
        return cls(metric, names=_as_names(names), coordinates=coordinates, geographic=True, unit="km")

    @classmethod
    def from_matrix(cls, matrix: ArrayLike, *, names: Iterable[object] | None = None) -> Instance:
        """The distance from each row's stop to each column's. The diagonal is ignored."""
        with suppress(TypeError):
            check_count("the number of stops in a matrix", len(cast(Sized, matrix)), most=MAX_MATRIX_STOPS)
        costs = as_floats("matrix", matrix)
        if costs.ndim != 2 or costs.shape[0] != costs.shape[1]:
            raise InputError(f"a distance matrix must be square, not of shape {costs.shape}")
        np.fill_diagonal(costs, 0)
        _require("matrix", costs, (costs >= 0) & (costs < MAX_DISTANCE), "a finite distance of at least 0")
        return cls(matrix_metric(costs), names=_as_names(names))

    def with_route(
        self,
        *,
        start: int | str | None = None,
        end: int | str | None = None,
        closed: bool | None = None,
        fixed_edges: ArrayLike | None = None,
    ) -> Instance:
        """The same stops on another kind of route. Stops are given by name, or by index from 0.

        An `end` other than the start makes the route an open path. What is not given stays as it was.
        """
        first = self.start if start is None else self.index(start)
        last = (None if closed else self.end) if end is None else self.index(end)
        if last is not None and last == first and closed is not False:
            last, closed = None, True
        if closed is None:
            closed = self.closed and last is None
        edges = self.fixed_edges if fixed_edges is None else self._as_edges(fixed_edges)
        return replace(self, start=first, end=last, closed=closed, fixed_edges=edges)

    @property
    def size(self) -> int:
        return self.metric.size

    @property
    def symmetric(self) -> bool:
        return self.metric.symmetric

    def __len__(self) -> int:
        return self.size

    def __repr__(self) -> str:
        return f"<Instance {self.name or 'without a name'}: {self.describe()}>"

    def describe(self) -> str:
        """The route that is wanted, such as "an open path through 12 stops from Oslo"."""
        route = "a closed tour of" if self.closed else "an open path through"
        ends = (("from", self.start), ("to", self.end))
        fixed = "".join(f" {word} {self.label(stop)}" for word, stop in ends if stop is not None)
        if edges := len(self.fixed_edges):
            fixed += f" with {edges:,} fixed edge{'s' if edges > 1 else ''}"
        return f"{route} {self.size:,} stop{'s' if self.size > 1 else ''}{fixed}"

    def label(self, stop: int) -> str:
        """A stop's name, or else its number as files count, from 1."""
        return self.names[stop] if self.names else f"stop {stop + 1}"

    def index(self, stop: int | str) -> int:
        """The index of a stop that is given by name, in any letter case, or by index."""
        if not isinstance(stop, str):
            return check_count("the index of a stop", stop, least=0, most=self.size - 1)
        names = self.names or ()
        found = [index for index, name in enumerate(names) if name == stop]
        found = found or [index for index, name in enumerate(names) if _folded(name) == _folded(stop)]
        if len(found) > 1:
            raise InputError(f"{len(found)} stops are named {stop!r}; give the one that is meant by number")
        if not found:
            raise unknown_name("stop name", stop, names)
        return found[0]

    def distance(self, origins: ArrayLike, destinations: ArrayLike) -> Floats:
        """The distances between stops, given as indices that broadcast together."""
        return distances(self.metric, origins, destinations)

    def legs(self, order: ArrayLike) -> Floats:
        """The length of each leg of `order`, and last the leg home if the route is closed."""
        return leg_lengths(self.metric, self.check_order(order), self.closed)

    def length(self, order: ArrayLike) -> float:
        """The length of visiting every stop in `order`, counted from 0: an int where distances are whole."""
        # An exact sum gives a route one length, wherever it starts and whichever way it runs.
        total = math.fsum(self.legs(order).data)
        return int(total) if self.metric.integral else total

    def lengths(self, orders: ArrayLike) -> Floats:
        """The length for each row of `orders` (routes, stops): a fitness for `evo.vectorized`."""
        legs = leg_lengths(self.metric, checked_orders(orders, self.size, ndim=2), self.closed)
        return np.asarray(legs.sum(axis=1))

    def check_order(self, order: ArrayLike) -> Indices:
        """`order` as indices, if it holds each stop once."""
        return checked_orders(order, self.size, ndim=1)

    def _as_edges(self, edges: ArrayLike) -> Indices:
        pairs = as_floats("fixed_edges", edges)
        if pairs.size and pairs.shape[1:] != (2,):
            raise InputError(f"fixed_edges must have two stops a row, not shape {pairs.shape}")
        valid = (pairs >= 0) & (pairs < self.size) & (pairs == np.floor(pairs))
        _require("fixed_edges", pairs, valid, f"a stop from 0 to {self.size - 1}")
        whole = pairs.astype(np.int64).reshape(-1, 2)
        return np.unique(np.sort(whole) if self.symmetric else whole, axis=0)


def as_instance(problem: Instance | ArrayLike) -> Instance:
    """An instance as it is, or that of points on a plane."""
    return problem if isinstance(problem, Instance) else Instance.from_points(problem)


def _as_names(names: Iterable[object] | None) -> tuple[str, ...] | None:
    return None if names is None else tuple(map(str, names))


def _folded(name: str) -> str:
    """Files from macOS may spell an accented letter as two characters."""
    return unicodedata.normalize("NFC", name).casefold()


def _require(name: str, values: Floats, valid: ArrayLike, wanted: str) -> None:
    if not np.all(valid):
        place = np.argwhere(np.logical_not(valid))[0]
        raise InputError(f"{name}{place.tolist()} is {values[tuple(place)]:g}; expected {wanted}")


def _check_fixed_edges(instance: Instance) -> None:
    """Refuse fixed edges and ends that no one route can hold."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # An open path is a tour through one more stop, to which its ends are joined.
    outside, size = instance.size, instance.size + (not instance.closed)
    ends = [] if instance.closed else [(outside, instance.start), (instance.end, outside)]
    edges = np.array(instance.fixed_edges.tolist() + [pair for pair in ends if None not in pair])
    leaving, arriving = (np.bincount(stops, minlength=size) for stops in edges.T)
    crowded = leaving + arriving > 2 if instance.symmetric else np.maximum(leaving, arriving) > 1
    for stop in np.flatnonzero(crowded)[:1]:
        raise InputError(f"{instance.label(stop)} has more fixed edges than a route can use")
    _, piece = connected_components(coo_array((np.ones(len(edges)), edges.T), (size, size)), directed=False)
    stops = np.bincount(piece)
    loops = (np.bincount(piece[edges[:, 0]], minlength=len(stops)) == stops) & (stops < size)
    for stop in np.flatnonzero(loops[piece])[:1]:
        raise InputError(f"the fixed edges through {instance.label(stop)} complete a route that omits stops")
