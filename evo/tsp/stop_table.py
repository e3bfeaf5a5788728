"""Stops from a user's table: named or bare columns of coordinates, or a matrix of distances."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from evo.cells import is_missing, read_number
from evo.errors import InputError, check_number, unknown_name
from evo.tables import DataTable
from evo.tsp.instance import LATITUDE, LONGITUDE, Instance

Layout = Literal["auto", "xy", "lonlat", "latlon", "matrix"]

_WORDS = {
    "x": "x xcoord xcoordinate xpos easting east 横坐标",
    "y": "y ycoord ycoordinate ypos northing north 纵坐标",
    "z": "z zcoord zcoordinate zpos",
    "longitude": "longitude lon lng long longitud longitudine längengrad 经度 經度 経度 долгота",
    "latitude": "latitude lat latitud latitudine breitengrad 纬度 緯度 широта",
    "name": "name label title 名称",
    "stop": "stop city town place location site station address target id 城市 地点 编号",
}
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-zß-ÿ]+|[A-Z]|[^\W\d_A-Za-z]+")
_BRACKETS = re.compile(r"\s*[(\[（].*[)\]）]$")
_MEANINGS = {
    "xy": "x and y on a plane",
    "lonlat": "longitude and latitude, in that order",
    "latlon": "latitude and longitude, in that order",
}
# Nobody writes more pairs of coordinates than this in a row.
_MOST_PAIRS = 10


def instance_from_table(
    table: DataTable,
    name: str,
    layout: Layout,
    columns: Sequence[str] | None,
    base: Sequence[float] | None,
    radius: float,
) -> Instance:
    """The instance in `table`, which messages call `name`. The other arguments are `read_instance`'s."""
    if layout not in get_args(Layout):
        raise unknown_name("layout", layout, get_args(Layout))
    if layout == "matrix" or (layout == "auto" and not columns and _is_matrix(table, base is not None)):
        if base is not None or columns:
            raise InputError(f"{name}: a matrix of distances has no coordinates, so no --base or --columns")
        return _from_matrix(table)
    axes, found = _given_axes(table, columns) if columns else _named_axes(table, name, layout)
    axes = axes or _bare_axes(table, name)
    settled, assumptions = _settle(layout, found, axes, base is not None)
    points = _read_points(table, axes[::-1] if settled == "latlon" else axes, settled != "xy")
    names = _stop_names(table, axes) if len(axes[0]) == 1 else None
    if base is not None:
        names = ["base", *(names or (f"target {number + 1}" for number in range(len(points))))]
        points = np.vstack([_checked_base(base, len(axes), settled != "xy"), points])
    if settled == "xy":
        instance = Instance.from_points(points, names=names)
    else:
        instance = Instance.from_globe(
            longitude=points[:, 0], latitude=points[:, 1], radius=radius, names=names
        )
    return replace(instance, assumptions=(*table.notes, *assumptions))


# For each axis, the columns that hold it: several where a row has several stops.
Axes = list[list[str]]


def _named(table: DataTable, role: str) -> list[str]:
    """The columns whose title is one of the role's words or, failing that, holds one."""
    if not table.has_header:
        return []
    words = _WORDS[role].split()
    whole = [title for title in table.names if _BRACKETS.sub("", title).casefold() in words]
    return whole or [
        title for title in table.names if any(word.casefold() in words for word in _WORD.findall(title))
    ]


def _named_axes(table: DataTable, name: str, layout: Layout) -> tuple[Axes, Layout]:
    """The columns of coordinates that their titles show, if any, and what they hold."""
    choices: dict[Layout, tuple[str, ...]] = {"lonlat": ("longitude", "latitude"), "xy": ("x", "y", "z")}
    for found in ("xy", "lonlat") if layout == "xy" else choices:
        axes = [_named(table, role) for role in choices[found]]
        if not (axes[0] and axes[1]) or axes[0] == axes[1]:
            continue
        axes = [axis for axis in axes[: 3 if layout in ("auto", "xy") else 2] if axis]
        repeated = all(len({_BRACKETS.sub("", title).rstrip("0123456789") for title in a}) == 1 for a in axes)
        if not repeated or len(set(map(len, axes))) > 1:
            titles = ", ".join(title for axis in axes for title in axis)
            raise InputError(f"{name}: any of {titles} could be the coordinates; name two with --columns")
        return axes, found
    return [], "auto"


def _given_axes(table: DataTable, columns: Sequence[str]) -> tuple[Axes, Layout]:
    """The columns that the user chose, by title or by place from 1, and what their titles show."""
    by_place = {str(place): title for place, title in enumerate(table.names, 1) if table.names}
    titles = [
        table.column(given if given in table.names else by_place.get(given, given)) for given in columns
    ]
    if len(set(titles)) != len(titles) or len(titles) not in (2, 3):
        raise InputError(f"--columns takes two or three different columns, not {', '.join(titles)}")
    for pair in (titles, titles[::-1]):
        if len(pair) == 2 and _mentions(pair[0], "longitude") and _mentions(pair[1], "latitude"):
            return [[title] for title in pair], "lonlat"
    return [[title] for title in titles], "xy" if len(titles) == 3 else "auto"


def _mentions(title: str, role: str) -> bool:
    return any(word.casefold() in _WORDS[role].split() for word in _WORD.findall(title))


def _bare_axes(table: DataTable, name: str) -> Axes:
    """The columns of coordinates where no title shows them: two of numbers, or several such pairs."""
    titles = list(table.names)
    # A column with a slip in it is still one of coordinates, and the slip is named when it is read.
    numeric = titles if len(titles) == 2 else [title for title in titles if table.is_numeric(title)]
    if len(numeric) > 2 and _counts_rows(table, numeric[0]):
        numeric = numeric[1:]
    if len(numeric) == 2:
        return [numeric[:1], numeric[1:]]
    if not table.has_header and numeric == titles and len(titles) % 2 == 0:
        return [titles[0::2], titles[1::2]]
    raise InputError(
        f"{name}: expected columns named x and y, or latitude and longitude, or a square matrix; found"
        f" {len(table):,} rows of {', '.join(titles[:8])}{', ...' if len(titles) > 8 else ''}."
        " --columns names the coordinates"
    )


def _counts_rows(table: DataTable, title: str) -> bool:
    """Whether a column holds ids: 1, 2, 3 and so on or, beside just two others, any rising whole numbers."""
    values = table.numbers(title, allow_empty=True)
    rising = (values % 1 == 0).all() and (np.diff(values) > 0).all()
    return bool(
        rising and (len(table.names) == 3 or (values[0] <= 1 and np.ptp(values) == len(values) - 1 > 0))
    )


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


def _read_points(table: DataTable, axes: Axes, on_globe: bool) -> NDArray[np.float64]:
    """The coordinates (stops × axes), row by row. Of several stops a row, the last row may hold fewer."""
    values = np.stack([table.matrix(axis, allow_empty=True) for axis in axes], axis=-1)
    spare = np.zeros(values.shape[:2], bool)
    spare[-1, 1:] = np.logical_and.accumulate(np.isnan(values[-1, :0:-1]).all(axis=1))[::-1]
    for row, stop, axis in np.argwhere(~np.isfinite(values) & ~spare[..., None])[:1]:
        raise table.error(row, axes[axis][stop], "expected a coordinate")
    for axis, bound in enumerate((LONGITUDE, LATITUDE) if on_globe else ()):
        for row, stop in np.argwhere(np.abs(values[..., axis]) > bound.limit)[:1]:
            swapped = bound is LATITUDE and np.nanmax(np.abs(values[..., 0])) <= bound.limit
            hint = " (are latitude and longitude swapped?)" if swapped else ""
            raise table.error(row, axes[axis][stop], f"expected {bound}{hint}")
    return np.asarray(values[~spare])


def _checked_base(base: Sequence[float], axes: int, on_globe: bool) -> list[float]:
    if np.shape(base) != (axes,):
        raise InputError(f"the base needs {axes} coordinates like the other stops, not {base!r}")
    if not on_globe:
        return [check_number("a coordinate of the base", value) for value in base]
    bounds = zip(base, (LONGITUDE, LATITUDE), strict=True)
    return [check_number(f"the base's {name}", value, -limit, limit) for value, (name, limit) in bounds]


def _stop_names(table: DataTable, axes: Axes) -> list[str] | None:
    """The column that is titled like names, or else the first of text, or else one that numbers the stops."""
    others = [title for title in table.names if [title] not in axes]
    texts = [title for title in others if not table.is_numeric(title) and any(table.text(title))]
    stops = [title for title in _named(table, "stop") if title in others]
    titled = [title for title in _named(table, "name") + stops if title in texts]
    counting = [title for title in others[:1] if title == table.names[0] and not table.has_header]
    for title in (titled + texts + stops + counting)[:1]:
        return [cell or f"stop {row + 1}" for row, cell in enumerate(table.text(title))]
    return None


def _is_matrix(table: DataTable, has_base: bool) -> bool:
    """Whether `table` is meant as a matrix, though it may fail to be square."""
    width = len(table.names)
    if len(table) > 2 * width + 1:
        return False
    if table.has_header and len(set(table.text(table.names[0])) & set(table.names[1:])) > 1:
        return True
    if (_named(table, "x") and _named(table, "y")) or (
        _named(table, "latitude") and _named(table, "longitude")
    ):
        return False
    if width > 2 * _MOST_PAIRS or _has_blank_diagonal(table):
        return True
    # A square of numbers is more likely distances than pairs, unless it comes with the textbook's base.
    numeric = sum(map(table.is_numeric, table.names))
    return not has_base and numeric > 3 and abs(numeric - len(table)) <= 1


def _has_blank_diagonal(table: DataTable) -> bool:
    """Whether a diagonal, beside and below any labels, is all zeros, gaps or one filler such as 9999."""
    columns = [table.text(title) for title in table.names]
    for top, left in ((0, 0), (0, 1), (1, 1)):
        cells = [column[row] for row, column in zip(range(top, len(table)), columns[left:], strict=False)]
        values = {0.0 if is_missing(cell) else read_number(cell.replace(",", "."), ".") for cell in cells}
        if len(cells) > 2 and len(values) == 1:
            return True
    return False


def _from_matrix(table: DataTable) -> Instance:
    labels, distances, error = table.labelled_matrix()
    assumptions = list(table.notes)
    if labels is None and len(np.unique(np.nan_to_num(distances.diagonal()))) > 2:
        row = int(np.flatnonzero(distances.diagonal())[0])
        raise error(row, row, "expected 0 on a matrix's diagonal (--layout names other kinds of table)")
    np.fill_diagonal(distances, 0)
    below = np.tri(len(distances), k=-1, dtype=bool)
    for blank, half in ((below, "upper"), (below.T, "lower")):
        # Zeros throughout one half stand for blanks too, or else every step one way would be free.
        if np.isnan(distances[blank]).all() or not distances[blank].any():
            if np.nan_to_num(distances[blank.T]).any():
                assumptions.append(f"Only the {half} half of the matrix is filled; it was assumed symmetric.")
                distances[blank] = distances.T[blank]
            break
    for row, column in np.argwhere(~((distances >= 0) & (distances < np.inf)))[:1]:
        ragged = np.isnan(distances[row, column])
        wanted = f"{len(distances):,} distances in each row" if ragged else "a finite distance of at least 0"
        raise error(row, column, f"expected {wanted}")
    return replace(Instance.from_matrix(distances, names=labels), assumptions=tuple(assumptions))
