"""Scores, decision regions and fits, each drawn on the Axes that it is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evo.plotting import BLUE, GREY, PALETTE, shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Floats = NDArray[np.float64]

MOST_BARS = 40
_MOST_POINTS = 2000
_MOST_NUMBERED = 12
_MOST_IN_LEGEND = 20
_MARKERS = "os^DvP<X>hp"


def colour_of(learner: int, names: Sequence[str]) -> str:
    """A colour for each model; the baselines, which come last, are grey."""
    return PALETTE[learner] if learner < len(names) - 2 else GREY


def take_panels(axes: Any, count: int) -> list[Axes]:
    """The first `count` panels of a chart, with the rest hidden."""
    panels = list(np.ravel(axes))
    for spare in panels[count:]:
        spare.set_visible(False)
    return panels[:count]


def legend_below(axes: Axes) -> None:
    """One legend under all panels, from the labels of one."""
    handles, labels = axes.get_legend_handles_labels()
    handles, labels = handles[-_MOST_IN_LEGEND:], labels[-_MOST_IN_LEGEND:]
    across = max(1, min(len(labels), 80 // (max(map(len, labels)) + 7)))
    axes.figure.legend(handles, labels, loc="outside lower center", ncols=across, frameon=False)


def xy(points: Floats) -> tuple[Floats, Floats]:
    """The two coordinates of `points` (points × 2)."""
    return points[:, 0], points[:, 1]


def thinned(count: int) -> NDArray[np.intp]:
    """Indices of as many of `count` points as are worth drawing."""
    return np.linspace(0, count - 1, min(count, _MOST_POINTS)).astype(np.intp)


def draw_scores(
    axes: Axes, names: Sequence[str], scores: Floats, label: str, written: Callable[[float], str]
) -> None:
    """A bar for each learner, its mean `written` beside, and a dot a seed. `scores` is seeds × learners."""
    places, means = range(len(names)), scores.mean(axis=0)
    axes.barh(places, means, 0.65, color=[colour_of(place, names) for place in places], alpha=0.6)
    axes.scatter(scores, np.broadcast_to(places, scores.shape), s=12, color="black", alpha=0.5, linewidths=0)
    for place, mean in enumerate(means):
        axes.annotate(
            written(mean), (1, place), (4, 0), axes.get_yaxis_transform(), "offset points", va="center"
        )
    axes.set_yticks(places, [*names[:-2], *(f"{name} baseline" for name in names[-2:])])
    axes.set(xlabel=label, xlim=(0, 1.02 * scores.max() or 1), ylim=(len(names) - 0.5, -0.5))
    axes.grid(visible=False, axis="y")


def draw_shares(axes: Axes, columns: Sequence[str], shares: Floats) -> None:
    """How often each column was kept, the most often first."""
    order = np.argsort(-shares, kind="stable")[:MOST_BARS]
    axes.barh(range(len(order)), 100 * shares[order], color=BLUE)
    axes.set_yticks(range(len(order)), [shorten(columns[column]) for column in order], fontsize="small")
    axes.set(xlabel="folds in which the column was kept (%)", xlim=(0, 100), ylim=(len(order) - 0.4, -0.6))
    axes.grid(visible=False, axis="y")


def draw_regions(axes: Axes, grid: Floats, classes: NDArray[np.intp], agreement: Floats) -> None:
    """Tint each point of a `grid` (points × 1 or 2, row by row) by its class, more as `agreement` grows."""
    from matplotlib.colors import to_rgba_array

    colours = to_rgba_array(PALETTE)[classes % len(PALETTE)]
    colours[:, 3] = 0.04 + 0.3 * agreement**3
    if grid.shape[1] == 1:
        height, bottom, top = 1, -0.5, 0.5
        axes.set_yticks([])
    else:
        height, bottom, top = round(np.sqrt(len(grid))), grid[0, 1], grid[-1, 1]
    extent = (grid[0, 0], grid[-1, 0], bottom, top)
    axes.imshow(
        colours.reshape(height, -1, 4), extent=extent, origin="lower", aspect="auto", interpolation="bilinear"
    )
    axes.grid(visible=False)


def draw_classes(
    axes: Axes, points: Floats, codes: NDArray[Any], classes: Sequence[str], new: Floats
) -> None:
    """`points` (rows × 1 or 2) marked by class, and the `new` points as stars, numbered if they are few."""
    if points.shape[1] == 1:
        points = np.column_stack([points, 0.8 * ((codes + 0.5) / len(classes) - 0.5)])
        new = np.column_stack([new, np.full(len(new), 0.44)])
    shown = thinned(len(points))
    for code, name in enumerate(classes):
        axes.scatter(
            *xy(points[shown[codes[shown] == code]]),
            s=36 if len(points) < 100 else 14,
            color=PALETTE[code % len(PALETTE)],
            marker=_MARKERS[code % len(_MARKERS)],
            edgecolors="white",
            linewidths=0.4,
            # matplotlib leaves a label that starts with an underscore out of the legend.
            label=f" {shorten(name)}",
        )
    if len(new):
        few = len(new) <= _MOST_NUMBERED
        axes.scatter(
            *xy(new[thinned(len(new))]), s=70 if few else 10, color="black", marker="*", label="to classify"
        )
        for number, place in enumerate(new if few and len(new) > 1 else (), 1):
            axes.annotate(str(number), place, (5, 3), textcoords="offset points", fontsize="small")


def draw_fit(axes: Axes, actual: Floats, predicted: Floats, colour: str) -> None:
    """Predictions against the truth, with the line on which they would be exact."""
    shown = thinned(len(actual))
    axes.scatter(actual[shown], predicted[shown], s=14, color=colour, alpha=0.7, linewidths=0)
    ends = [actual.min(), actual.max()]
    axes.plot(ends, ends, color="black", linewidth=0.8, linestyle="--")
    axes.set(xlabel="actual", ylabel="predicted")
    axes.locator_params(nbins=4)


def draw_curves(
    axes: Axes, names: Sequence[str], along: NDArray[Any], curves: Floats, actual: tuple[NDArray[Any], Floats]
) -> None:
    """The `actual` points, and each learner's mean and range in `curves` (seeds × learners × `along`)."""
    shown = thinned(len(actual[0]))
    axes.scatter(actual[0][shown], actual[1][shown], s=14, color="black", zorder=3, label="actual")
    order = np.argsort(along, kind="stable")[thinned(len(along))]
    styles = ["-"] * (len(names) - 2) + ["--", ":"]
    for learner, (name, style) in enumerate(zip(names, styles, strict=True)):
        values, colour = curves[:, learner, order], colour_of(learner, names)
        axes.fill_between(
            along[order], values.min(axis=0), values.max(axis=0), color=colour, alpha=0.2, linewidth=0
        )
        axes.plot(along[order], values.mean(axis=0), style, color=colour, label=name)
    if along.dtype.kind == "M":
        axes.tick_params(axis="x", labelrotation=30)
    elif (along % 1 == 0).all():
        axes.locator_params(axis="x", integer=True)
    legend_below(axes)
