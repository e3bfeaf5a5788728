"""Routes on a map, and lengths as a search goes on."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evo import plotting
from evo.errors import InputError
from evo.tsp.route import Route

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Points = NDArray[np.float64]

_MOST_NAMED = 40
_MOST_DOTTED = 3000
_LONGEST_NAME = 24
_ARC_DEGREES = 2.0
_MOST_ARC_POINTS = 100_000
_PIECE = 5000
# In typographic points: roughly the room that the stops take in a report, and the way from one to its name.
_MAP_SIZE, _GAP = np.array([430.0, 300.0]), 4
_SIDES = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1), (0, 1), (0, -1), (1, 0), (-1, 0)])
_NAME_STYLE: dict[str, Any] = {"textcoords": "offset points", "fontsize": 8, "parse_math": False}


def draw_route(axes: Axes, route: Route) -> None:
    """Draw `route`, with its first stop marked, and with names if the stops are few."""
    if route.points is None:
        raise InputError("this route has no coordinates to draw")
    points = route.points[:, :2]
    line = np.vstack([points, points[: int(route.closed)]])
    if route.geographic:
        points, line = _on_map(axes, points, line)
    else:
        sketched = " (placed by distances)" if route.sketched else ""
        axes.set(xlabel=f"x{sketched}", ylabel=f"y{sketched}")
        axes.set_aspect("equal", adjustable="datalim")
    crowding = math.sqrt(len(points))
    # Matplotlib runs out of memory on one long line that often crosses itself.
    for first in range(0, len(line), _PIECE):
        piece = line[first : first + _PIECE + 1]
        axes.plot(*piece.T, color=plotting.BLUE, linewidth=np.clip(16 / crowding, 0.35, 1.6))
    if len(points) <= _MOST_DOTTED:
        axes.plot(*points.T, "o", color="#222222", markersize=np.clip(32 / crowding, 1, 4.5))
    axes.plot(*points[0], "*", color=plotting.RED, markersize=15, label="start")
    if not route.closed:
        axes.plot(*points[-1], "s", color=plotting.GREEN, markersize=8, label="end")
    if not route.symmetric and len(points) > 1:
        axes.plot(*points[1], "o", color=plotting.ORANGE, markersize=8, label="second stop")
    axes.margins(0.1 if len(points) <= _MOST_NAMED else 0.04)
    if len(points) <= _MOST_NAMED:
        _write_names(axes, points, route.names or [str(stop + 1) for stop in route.order])


def draw_lengths(
    axes: Axes,
    steps: NDArray[np.int64],
    curves: Points,
    *,
    step: str,
    unit: str,
    mark: tuple[float, str] | None,
) -> None:
    """Draw `curves` (runs × steps) of the shortest length so far, and a `mark` to judge them by."""
    from matplotlib import ticker

    plotting.draw_runs(axes, steps, curves, label="shortest so far" if len(curves) == 1 else None)
    if mark is not None:
        plotting.draw_reference(axes, *mark)
    axes.set(xlabel=step, ylabel=f"length ({unit})" if unit else "length")
    plain = ticker.StrMethodFormatter("{x:,.10g}")
    # A random tour is many times too long, and on an even scale would flatten all that follows.
    if curves.max() > 3 * curves.min() > 0:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 3, 5, 7)))
        axes.yaxis.set_minor_locator(ticker.NullLocator())
    axes.yaxis.set_major_formatter(plain)
    axes.xaxis.set_major_formatter(plain)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def _on_map(axes: Axes, points: Points, line: Points) -> tuple[Points, Points]:
    """Set up a map, cut where it is emptiest. Returns the points, and the line along great circles, on it."""
    from matplotlib.ticker import MaxNLocator

    longitudes = np.sort(points[:, 0] % 360)
    gaps = np.diff(longitudes, append=longitudes[0] + 360)
    west = longitudes[gaps.argmax()] + gaps.max() / 2 - 360
    points, line = points.copy(), _along_great_circles(line)
    for places in (points, line):
        places[:, 0] = (places[:, 0] - west) % 360 + west
    line = np.insert(line, np.flatnonzero(np.abs(np.diff(line[:, 0])) > 180) + 1, np.nan, axis=0)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 3, 6, 10]))
    axes.xaxis.set_major_formatter(lambda east, _: f"{round(east - 360 * round(east / 360), 9):.10g}")
    axes.yaxis.set_major_formatter(lambda north, _: f"{round(north, 9):.10g}" if abs(north) <= 90 else "")
    axes.set(xlabel="longitude (°E)", ylabel="latitude (°N)")
    middle = (points[:, 1].min() + points[:, 1].max()) / 2
    axes.set_aspect(1 / max(math.cos(math.radians(middle)), 0.2), adjustable="datalim")
    return points, line


def _along_great_circles(places: Points) -> Points:
    """(longitude, latitude) `places`, with more put in along the long legs."""
    east, north = np.radians(places.T)
    vectors = np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    chords = np.degrees(np.linalg.norm(np.diff(vectors, axis=0), axis=1))
    reached = np.append(0, np.cumsum(1 + chords // max(_ARC_DEGREES, chords.sum() / _MOST_ARC_POINTS)))
    x, y, z = (np.interp(np.arange(reached[-1] + 1), reached, axis) for axis in vectors.T)
    arcs = np.degrees(np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))
    # A pole is drawn at the longitude that it was given.
    arcs[reached.astype(int)] = places
    return np.asarray(arcs)


def _write_names(axes: Axes, points: Points, names: Sequence[str]) -> None:
    """Write each name on whichever side of its stop is the least crowded."""
    stretched = (points - points.min(axis=0)) * [1, float(axes.get_aspect())]
    places = stretched / ((stretched / _MAP_SIZE).max() or 1.0)
    along_legs = np.linspace(places, np.roll(places, -1, axis=0), 40).reshape(-1, 2)
    legs, written = np.hstack([along_legs - 1, along_legs + 1]), np.empty((0, 4))
    for point, place, name in zip(points, places, names, strict=True):
        text = " ".join(name.split())
        text = plotting.shorten(text, _LONGEST_NAME)
        width = sum(8.0 if unicodedata.east_asian_width(letter) in "WF" else 5.0 for letter in text)
        size = np.array([width, 9.0])
        centres = place + _SIDES * (size / 2 + _GAP)
        boxes = np.hstack([centres - size / 2, centres + size / 2])
        # A name that comes as near to another stop as to its own would be taken for that stop's.
        others = places[(places != place).any(axis=1)]
        obstacles = np.vstack([legs, np.hstack([others - 2 * _GAP, others + 2 * _GAP])])
        best = (_overlap(boxes, obstacles) + 10 * _overlap(boxes, written)).argmin()
        written = np.vstack([written, boxes[best]])
        across, up = _SIDES[best]
        ha, va = ("center", "left", "right")[across], ("center", "bottom", "top")[up]
        axes.annotate(text, point, _GAP * _SIDES[best], ha=ha, va=va, **_NAME_STYLE)


def _overlap(boxes: Points, others: Points) -> Points:
    """The area that each of `boxes` (left, bottom, right, top) shares with the `others`."""
    common = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    return np.asarray(np.maximum(common, 0).prod(axis=2).sum(axis=1))
