"""Stops from a user's table: named or bare columns of coordinates, or a matrix of distances."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from evo.errors import InputError, check_number, unknown_name
from evo.tables import DataTable
from evo.tsp.angles import LATITUDE, LONGITUDE, Degrees
from evo.tsp.instance import MAX_DISTANCE, MAX_STOPS, Instance
from evo.tsp.matrix_table import instance_from_matrix, is_matrix
from evo.tsp.metric import Floats
from evo.tsp.stop_columns import Axes, Layout, find_axes, hemisphere_column, stop_names

_MEANINGS = {
    "xy": "x and y on a plane",
    "lonlat": "longitude and latitude, in that order",
    "latlon": "latitude and longitude, in that order",
}
_GLOBE = (LONGITUDE, LATITUDE)


def instance_from_table(
    table: DataTable,
    layout: Layout,
    columns: Sequence[str] | None,
    base: Sequence[float] | None,
    radius: float,
) -> Instance:
    """The instance in `table`. The other arguments are `read_instance`'s."""
    if layout not in get_args(Layout):
        raise unknown_name("layout", layout, get_args(Layout))
    if layout == "matrix" or (layout == "auto" and not columns and is_matrix(table, base is not None)):
        if base is not None or columns:
            raise InputError(
                f"{table.source}: a matrix of distances has no coordinates, so no --base or --columns"
            )
        return instance_from_matrix(table, guessed=layout == "auto")
    axes, found = find_axes(table, layout, columns)
    if (stops := len(table) * len(axes[0])) > MAX_STOPS:
        raise InputError(f"{table.source}: there are {stops:,} stops, and the limit is {MAX_STOPS:,}")
    settled, assumptions = _settle(layout, found, axes, base is not None)
    if assumptions and len(table) == len(table.names) == 2:
        assumptions.append("If the table holds the distances between two stops, give --layout matrix.")
    axes = axes[::-1] if settled == "latlon" else axes
    points = _read_points(table, axes, settled != "xy")
    names = stop_names(table, axes) if len(axes[0]) == 1 else None
    if base is not None:
        names = ["base", *(names or (f"target {number + 1}" for number in range(len(points))))]
        points = np.vstack([_checked_base(base, len(axes), settled != "xy"), points])
        if settled != "xy" and table.names.index(axes[1][0]) < table.names.index(axes[0][0]):
            assumptions.append(
                f"The base was read as longitude {points[0, 0]:g}, latitude {points[0, 1]:g}:"
                " --base takes longitude first, though the table has latitude first."
            )
    if settled == "xy":
        instance = Instance.from_points(points, names=names)
    else:
        instance = Instance.from_globe(
            longitude=points[:, 0], latitude=points[:, 1], radius=radius, names=names
        )
    return replace(instance, assumptions=(*table.notes, *assumptions))


def _settle(layout: Layout, found: Layout, axes: Axes, has_base: bool) -> tuple[Layout, list[str]]:
    """What the columns hold, and a sentence if that is a guess."""
    if len(axes) == 3 and layout in ("lonlat", "latlon"):
        raise InputError(f"--layout {layout} takes two columns, not three")
    if found == "lonlat":
        return "xy" if layout == "xy" else found, []
    if layout != "auto" or found != "auto":
        return found if layout == "auto" else layout, []
    if has_base and len(axes[0]) > 1:
        return "lonlat", []  # the textbook's layout
    guess: Layout = "lonlat" if has_base or len(axes[0]) > 1 else "xy"
    subject = "Each pair of numbers was" if len(axes[0]) > 1 else f"{axes[0][0]!r} and {axes[1][0]!r} were"
    others = " or ".join(f"--layout {other}" for other in _MEANINGS if other != guess)
    return guess, [f"{subject} assumed to be {_MEANINGS[guess]}; if not, give {others}."]


def _read_points(table: DataTable, axes: Axes, on_globe: bool) -> Floats:
    """The coordinates (stops × axes), row by row. Of several stops a row, the last row may hold fewer."""
    values = np.empty((len(table), len(axes[0]), len(axes)))
    for stop, axis in np.ndindex(values.shape[1:]):
        values[:, stop, axis] = _read_column(table, axes[axis][stop], _GLOBE[axis] if on_globe else None)
    spare = np.zeros(values.shape[:2], bool)
    spare[-1, 1:] = np.logical_and.accumulate(np.isnan(values[-1, :0:-1]).all(axis=1))[::-1]
    for row, stop, axis in np.argwhere(~(np.abs(values) < MAX_DISTANCE) & ~spare[..., None])[:1]:
        size = "" if np.isnan(values[row, stop, axis]) else f" below {MAX_DISTANCE:g}"
        raise table.error(row, axes[axis][stop], f"expected a coordinate{size}")
    for axis, bound in enumerate(_GLOBE if on_globe else ()):
        for row, stop in np.argwhere(np.abs(values[..., axis]) > bound.limit)[:1]:
            swapped = bound is LATITUDE and np.nanmax(np.abs(values[..., 0])) <= bound.limit
            hint = " (are latitude and longitude swapped?)" if swapped else ""
            raise table.error(row, axes[axis][stop], f"expected {bound}{hint}")
    return np.asarray(values[~spare])


def _read_column(table: DataTable, title: str, angle: Degrees | None) -> Floats:
    """A column's numbers or, if it holds an `angle` in another notation, its degrees."""
    if angle is None:
        return table.numbers(title, allow_empty=True)
    degrees = _read_degrees(table, title, angle)
    if angle.counts_backward(title) and not (degrees < 0).any():
        return -degrees
    if (column := hemisphere_column(table, title, angle)) is None:
        return degrees
    cells = table.text(column)
    backward = set(filter(angle.counts_backward, set(cells)))
    return np.where([cell in backward for cell in cells], -np.abs(degrees), degrees)


def _read_degrees(table: DataTable, title: str, angle: Degrees) -> Floats:
    if table.is_numeric(title):
        return table.numbers(title, allow_empty=True)
    cells = table.text(title)
    degrees = np.array([angle.read(cell) for cell in cells])
    for row in np.flatnonzero(np.isnan(degrees) & np.array([bool(cell) for cell in cells]))[:1]:
        raise table.error(row, title, f"expected a {angle.name} such as -33.5 or 33°30′{angle.negative}")
    return degrees


def _checked_base(base: Sequence[float], axes: int, on_globe: bool) -> list[float]:
    if np.shape(base) != (axes,):
        raise InputError(f"the base needs {axes} coordinates like the other stops, not {base!r}")
    if not on_globe:
        return [check_number("a coordinate of the base", value) for value in base]
    return [
        check_number(f"the base's {angle.name}", value, -angle.limit, angle.limit)
        for value, angle in zip(base, _GLOBE, strict=True)
    ]
