"""A finished route as plain data, and the files that users take elsewhere."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError
from evo.records import Outcome

if TYPE_CHECKING:
    from evo.tsp.instance import Instance

_MOST_SKETCHED = 1500


@dataclass(frozen=True, eq=False)
class Route:
    """All that a map or a file needs, without the instance. Arrays and names have a row a visit."""

    name: str
    description: str
    unit: str
    closed: bool
    symmetric: bool
    geographic: bool
    sketched: bool
    """Whether `points` were worked out from the distances, for want of coordinates."""
    order: NDArray[np.int64]
    legs: NDArray[Any]
    """The distance on to the next stop; from the last, home if the route is closed, and otherwise 0."""
    names: Sequence[str] | None = None
    points: NDArray[np.float64] | None = None

    @classmethod
    def of(cls, instance: Instance, order: ArrayLike) -> Route:
        """The route that visits the stops of `instance` in `order`."""
        stops = instance.check_order(order)
        legs = np.pad(instance.legs(stops), (0, int(not instance.closed)))
        sketched = instance.coordinates is None and instance.size <= _MOST_SKETCHED
        points = _sketch(instance, legs.sum()) if sketched else instance.coordinates
        return cls(
            name=instance.name or "route",
            description=instance.describe(),
            unit=instance.unit,
            closed=instance.closed,
            symmetric=instance.symmetric,
            geographic=instance.geographic,
            sketched=sketched,
            order=stops,
            legs=legs.astype(np.int64) if instance.metric.integral and legs.sum() < 2**53 else legs,
            names=None if instance.names is None else [instance.names[stop] for stop in stops.tolist()],
            points=None if points is None else points[stops],
        )

    def to_outcome(self, **numbers: Any) -> Outcome:
        """The route, and any other `numbers`, in the form that a study stores."""
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return Outcome(
            {name: value for name, value in vars(self).items() if name not in arrays} | numbers, arrays
        )

    @classmethod
    def from_outcome(cls, outcome: Outcome) -> Route:
        stored = {**outcome.numbers, **outcome.arrays}
        return cls(**{field.name: stored[field.name] for field in fields(cls)})

    @property
    def length(self) -> float:
        return int(self.legs.sum()) if self.legs.dtype.kind == "i" else math.fsum(self.legs.tolist())

    def columns(self) -> dict[str, NDArray[Any]]:
        """A table in visiting order. Visits and stops are numbered from 1."""
        columns: dict[str, NDArray[Any]] = {
            "visit": np.arange(1, len(self.order) + 1),
            "stop": self.order + 1,
        }
        if self.names is not None:
            # An array of fixed-width text would give every name the room of the longest.
            columns["name"] = np.array(self.names, dtype=object)
        if self.points is not None and not self.sketched:
            columns |= zip(
                ("longitude", "latitude") if self.geographic else "xyz", self.points.T, strict=False
            )
        so_far = np.concatenate([[0], np.cumsum(self.legs[:-1])])
        return columns | {"leg_length": self.legs, "distance_so_far": so_far}

    def tsplib(self) -> str:
        """The text of a TSPLIB tour file."""
        header = {
            "NAME": f"{self.name}.tour",
            "COMMENT": f"Length {self.length}, as {self.description}",
            "TYPE": "TOUR",
            "DIMENSION": str(len(self.order)),
        }
        # A name may hold line breaks.
        lines = [f"{key} : {' '.join(value.split())}" for key, value in header.items()]
        return "\n".join([*lines, "TOUR_SECTION", *map(str, (self.order + 1).tolist()), "-1", "EOF", ""])

    def geojson(self) -> str:
        """The text of a GeoJSON file (RFC 7946): the route as a line, and then each stop as a point."""
        if not self.geographic or self.points is None:
            raise InputError("GeoJSON needs stops with latitude and longitude")
        places = self.points.copy()
        places[:, 0] -= 360 * np.round(places[:, 0] / 360)
        returns = self.closed or len(places) == 1
        lines = _cut_at_date_line([*places.tolist(), *places[: int(returns)].tolist()])
        about = {"name": self.name, "length_km": self.length}
        route = (
            _feature("MultiLineString", lines, about)
            if lines[1:]
            else _feature("LineString", lines[0], about)
        )
        columns = {name: values.tolist() for name, values in self.columns().items() if "itude" not in name}
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        stops = [_feature("Point", place, row) for place, row in zip(places.tolist(), rows, strict=True)]
        return (
            json.dumps({"type": "FeatureCollection", "features": [route, *stops]}, ensure_ascii=False) + "\n"
        )


def _feature(kind: str, coordinates: object, properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "Feature",
        "geometry": {"type": kind, "coordinates": coordinates},
        "properties": properties,
    }


def _cut_at_date_line(places: list[list[float]]) -> list[list[list[float]]]:
    """Lines through (longitude, latitude) `places`, cut so that no map draws a leg the long way round."""
    lines = [[places[0]]]
    for (east, north), (next_east, next_north) in pairwise(places):
        if abs(next_east - east) > 180:
            edge = 180.0 if east > 0 else -180.0
            span = next_east + 2 * edge - east
            crossing = north + (next_north - north) * ((edge - east) / span if span else 0)
            lines[-1].append([edge, crossing])
            lines.append([[-edge, crossing]])
        lines[-1].append([next_east, next_north])
    return lines


def _sketch(instance: Instance, length: float) -> NDArray[np.float64]:
    """(stops, 2): places that keep the distances as well as a plane can, by classical scaling."""
    from scipy.linalg import eigh

    stops = np.arange(instance.size)
    apart = instance.distance(stops[:, None], stops)
    # No two stops are farther apart than the route is long, whatever number marks a missing road.
    squares = np.minimum((apart + apart.T) / 2, length) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    spreads, axes = eigh(-centred / 2, subset_by_index=[max(instance.size - 2, 0), instance.size - 1])
    points = (axes * np.sqrt(np.maximum(spreads, 0)))[:, ::-1]
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
