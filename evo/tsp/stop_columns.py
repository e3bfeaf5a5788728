"""Which columns of a user's table hold the stops' coordinates, and which their names."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from evo.errors import InputError
from evo.tables import DataTable
from evo.tsp.angles import LATITUDE, LONGITUDE, Degrees

Layout = Literal["auto", "xy", "lonlat", "latlon", "matrix"]

Axes = list[list[str]]
"""For each axis, the columns that hold it: several where a row has several stops."""

_WORDS = {
    "x": "x xcoord xcoordinate xpos easting east 横坐标",
    "y": "y ycoord ycoordinate ypos northing north 纵坐标",
    "z": "z zcoord zcoordinate zpos",
    "longitude": "longitude lon lng long longitud longitudine längengrad 经度 东经 西经 經度 経度 долгота",
    "latitude": "latitude lat latitud latitudine breitengrad 纬度 北纬 南纬 緯度 широта",
    "hemisphere": "hemisphere hem hemi ns ew",
    "minutes": "min mins minutes 分",
    "name": "name label title 名称",
    "stop": "stop city town place location site station address target id 城市 地点 编号",
    "origin": "from origin 起点",
    "destination": "to destination 终点",
}
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-zß-ÿ]+|[A-Z]")
_BRACKETS = re.compile(r"\s*[(\[（].*[)\]）]$")
_TWO_NUMBERS = re.compile(r"\W*\d+(?:\.\d+)?(?:\s*[,;]\s*|\s+)-?\d+(?:\.\d+)?\W*")


def find_axes(table: DataTable, layout: Layout, columns: Sequence[str] | None) -> tuple[Axes, Layout]:
    """The columns of coordinates, and what their titles show them to be: "xy", "lonlat" or else "auto"."""
    if columns:
        return _given_axes(table, columns)
    return _titled_axes(table, layout) or (_bare_axes(table), "auto")


def has_titled_axes(table: DataTable) -> bool:
    """Whether the header names two coordinates."""
    pairs = (("x", "y"), ("latitude", "longitude"))
    return any(_titled(table, first) and _titled(table, second) for first, second in pairs)


def counts_rows(table: DataTable, title: str) -> bool:
    """Whether a column holds ids: 1, 2, 3 and so on or, beside just two others, any rising whole numbers."""
    values = table.numbers(title, allow_empty=True)
    if not ((values % 1 == 0).all() and (np.diff(values) > 0).all()):
        return False
    return len(table.names) == 3 or bool(values[0] <= 1 and np.ptp(values) == len(values) - 1 > 0)


def hemisphere_column(table: DataTable, title: str, angle: Degrees) -> str | None:
    """The column of N and S, or of E and W, that belongs to the degrees in `title`.

    A lone column of East and West may be a region, so it needs a telling title or a partner.
    """
    texts = {name: set(table.text(name)) for name in table.names if not table.is_numeric(name)}
    found = {
        kind: [name for name, cells in texts.items() if kind.are_directions(cells)]
        for kind in (LATITUDE, LONGITUDE)
    }
    steps = {name: table.names.index(name) - table.names.index(title) for name in found[angle]}
    for name in sorted(steps, key=lambda name: (abs(steps[name]), -steps[name])):
        follows = steps[name] == 1 and max(map(len, texts[name])) == 1
        if follows or all(found.values()) or _mentions(name, "hemisphere") or _mentions(name, angle.name):
            return name
    return None


def stop_names(table: DataTable, axes: Axes) -> list[str] | None:
    """The column that is titled like names, or else one of text, or else one that numbers the stops."""
    others = [title for title in table.names if [title] not in axes]
    texts = [title for title in others if not table.is_numeric(title)]
    stops = [title for title in _titled(table, "stop") if title in others]
    numbered = [title for title in others if _is_titled(title, "name")]
    titled = [title for title in _titled(table, "name") + stops if title in texts]
    counting = [title for title in others[:1] if title == table.names[0] and not table.has_header]
    for title in titled + texts + numbered + stops + counting:
        cells = table.text(title)
        # An untitled column that mostly repeats itself holds a country or a kind, not names.
        if any(cells) and (title in titled or 2 * len(set(cells) - {""}) > len(cells)):
            return [cell or f"stop {row + 1}" for row, cell in enumerate(cells)]
    return None


def _is_titled(title: str, role: str) -> bool:
    return _BRACKETS.sub("", title).casefold() in _WORDS[role].split()


def _mentions(title: str, role: str) -> bool:
    spaced = [word.casefold() for word in _WORD.findall(title)]
    # Chinese puts no spaces between its words.
    return any(word in (spaced if word.isascii() else title.casefold()) for word in _WORDS[role].split())


def _titled(table: DataTable, role: str) -> list[str]:
    """The columns whose title is one of the role's words or, failing that, holds one."""
    titles = table.names if table.has_header else ()
    whole = [title for title in titles if _is_titled(title, role)]
    return whole or [title for title in titles if _mentions(title, role)]


def _titled_axes(table: DataTable, layout: Layout) -> tuple[Axes, Layout] | None:
    choices: dict[Layout, tuple[str, str]] = {"lonlat": ("longitude", "latitude"), "xy": ("x", "y")}
    for found in ("xy", "lonlat") if layout == "xy" else choices:
        axes = [_titled(table, role) for role in choices[found]]
        if not all(axes) or axes[0] == axes[1]:
            continue
        if found == "xy" and layout in ("auto", "xy") and (heights := _heights(table, axes[0])):
            axes.append(heights)
        repeated = all(len({_BRACKETS.sub("", title).rstrip("0123456789") for title in a}) == 1 for a in axes)
        if not repeated or len(set(map(len, axes))) > 1:
            titles = ", ".join(title for axis in axes for title in axis)
            raise InputError(
                f"{table.source}: any of {titles} could be the coordinates; name two with --columns"
            )
        if found == "lonlat":
            _refuse_split_degrees(table, axes)
        return axes, found
    return None


def _refuse_split_degrees(table: DataTable, axes: Axes) -> None:
    """Refuse latitudes and longitudes that are each followed by a column of their minutes."""
    following = dict(pairwise(table.names))
    minutes = [following.get(axis[0], "") for axis in axes]
    if all(_mentions(title, "minutes") for title in minutes):
        raise table.error(0, minutes[1], "expected degrees and minutes in one cell, such as 33°52′S")


def _heights(table: DataTable, xs: list[str]) -> list[str]:
    """The filled columns of z: pos_z goes with pos_x, but z_score does not go with x."""
    like_x = [title.casefold().replace("x", "z") for title in xs]
    alike = (z for z in _titled(table, "z") if _is_titled(z, "z") or z.casefold().replace("x", "z") in like_x)
    return [title for title in alike if table.is_numeric(title) or any(table.text(title))]


def _given_axes(table: DataTable, columns: Sequence[str]) -> tuple[Axes, Layout]:
    """The columns that the user chose, by title or by place from 1."""
    by_place = {str(place): title for place, title in enumerate(table.names, 1)}
    chosen = [columns] if isinstance(columns, str) else map(str, columns)
    titles = [table.column(given if given in table.names else by_place.get(given, given)) for given in chosen]
    if len(set(titles)) != len(titles) or len(titles) not in (2, 3):
        raise InputError(f"--columns takes two or three different columns, not {', '.join(titles)}")
    for pair in (titles, titles[::-1]):
        if len(pair) == 2 and _mentions(pair[0], "longitude") and _mentions(pair[1], "latitude"):
            return [[title] for title in pair], "lonlat"
    is_plane = len(titles) == 3 or (_mentions(titles[0], "x") and _mentions(titles[1], "y"))
    return [[title] for title in titles], "xy" if is_plane else "auto"


def _bare_axes(table: DataTable) -> Axes:
    """The columns of coordinates where no title shows them: two of numbers, or several such pairs."""
    _refuse_other_tables(table)
    titles = list(table.names)
    # A column with a slip in it is still one of coordinates, and the slip is named when it is read.
    numeric = titles if len(titles) == 2 else [title for title in titles if table.is_numeric(title)]
    if len(numeric) > 2 and counts_rows(table, numeric[0]):
        numeric = numeric[1:]
    if len(numeric) == 2:
        return [numeric[:1], numeric[1:]]
    if not table.has_header and numeric == titles and len(titles) % 2 == 0:
        return [titles[0::2], titles[1::2]]
    raise InputError(
        f"{table.source}: expected columns named x and y, or latitude and longitude, or a square matrix;"
        f" found {len(table):,} rows of {', '.join(titles[:8])}{', ...' if len(titles) > 8 else ''}."
        " --columns names the coordinates"
    )


def _refuse_other_tables(table: DataTable) -> None:
    """Refuse a table that may have two columns of numbers, but shows that they are no pair of coordinates."""
    for title in table.names:
        if not table.is_numeric(title) and all(map(_TWO_NUMBERS.fullmatch, table.text(title))):
            raise table.error(0, title, "expected each coordinate in a column of its own")
    if not table.has_header:
        return
    whole = {role: title for title in table.names for role in _WORDS if _is_titled(title, role)}
    for pair in (("longitude", "latitude"), ("x", "y")):
        for found, missing in (pair, pair[::-1]):
            if found in whole:
                raise InputError(
                    f"{table.source}: there is a column {whole[found]!r} but none for {missing};"
                    " --columns names the coordinates"
                )
    if "origin" in whole and "destination" in whole:
        raise InputError(
            f"{table.source}: the columns {whole['origin']!r} and {whole['destination']!r} make a list"
            " of roads; expected coordinates, or a square matrix of distances"
        )
