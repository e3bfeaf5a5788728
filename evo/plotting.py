"""Colours and marks that every figure shares. Nothing here imports matplotlib until it draws."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from evo.intervals import mean_interval
from evo.records import Chart, Outcomes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
PALETTE = BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#F0E442",
    "#666666",
)

# More faint lines, or more points along one, add ink and time but no information.
_MOST_RUNS = 200
_MOST_POINTS = 1500


def draw_runs(
    axes: Axes,
    x: ArrayLike,
    curves: ArrayLike,
    *,
    colour: str = BLUE,
    label: str | None = None,
    faint: bool = True,
) -> None:
    """Draw `curves` (runs × points) over `x`: each run faint, and their mean with its 95% interval."""
    from matplotlib.collections import LineCollection

    runs = np.atleast_2d(np.asarray(curves, dtype=float))
    shown = np.unique(np.linspace(0, runs.shape[1] - 1, _MOST_POINTS).round().astype(int))
    along, runs = np.asarray(x)[shown], runs[:, shown]
    marker = "o" if len(along) == 1 else ""
    if len(runs) == 1:
        axes.plot(along, runs[0], color=colour, linewidth=2, marker=marker, label=label)
        return
    if faint:
        lines = [np.column_stack([along, run]) for run in runs[:_MOST_RUNS]]
        alpha = min(0.35, 1 / np.sqrt(len(lines)))
        axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.6, alpha=alpha))
    mean, low, high = mean_interval(runs)
    axes.fill_between(along, low, high, color=colour, alpha=0.3, linewidth=0)
    label = label or f"mean of {len(runs):,} runs, with its 95% interval"
    axes.plot(along, mean, color=colour, linewidth=2, marker=marker, label=label)


def draw_reference(axes: Axes, y: float, label: str, *, colour: str = GREY, style: str = "--") -> None:
    """Draw a level line to judge the curves by. Its label goes to the legend."""
    axes.axhline(y, color=colour, linestyle=style, linewidth=1.2, label=label)


def shorten(name: str, width: int = 28) -> str:
    """A user's `name` as a label of at most `width` letters. Its end is kept, where a number may be."""
    end = (width - 1) // 3
    return name if len(name) <= width else f"{name[: width - 1 - end]}…{name[len(name) - end :]}"


def history_chart(
    outcomes: Outcomes, column: str, title: str, label: str, levels: Mapping[str, float] | None = None
) -> Chart:
    """A chart of one history `column` by generation, with the axis `label` and named reference `levels`."""

    def draw(axes: Axes) -> None:
        curves = outcomes.curves(column)
        draw_runs(axes, np.arange(curves.shape[1]) + 1, curves)
        for name, level in (levels or {}).items():
            draw_reference(axes, level, name)
        axes.set(xlabel="generation", ylabel=label)

    return Chart(column, title, draw)
