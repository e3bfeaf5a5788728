"""A k-d tree, the partition that it makes, and the cost of searching it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evo.learning.plots import legend_below, thinned, xy
from evo.learning.wording import point
from evo.plotting import BLUE, GREY, ORANGE, PALETTE, shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Node = dict[str, Any]
Floats = NDArray[np.float64]

_DRAWN_LEVELS = 4
_MOST_LABELLED = 15
_MOST_QUERIES = 50


def draw_tree(axes: Axes, root: Node, names: Sequence[str]) -> None:
    """The top levels of a `median_split_tree` over the axes `names`, each node in the colour of its axis."""
    levels = min(_DRAWN_LEVELS, root["size"].bit_length())

    def draw(node: Node, x: float, depth: int) -> None:
        label = _node_label(node["point"], crowded=depth == _DRAWN_LEVELS - 1)
        if depth == levels - 1 and node["size"] > 1:
            label += f"\n+{node['size'] - 1:,} below"
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": _colour(node), "linewidth": 2}
        axes.text(x, depth, label, ha="center", va="center", bbox=box, fontsize=8 if levels > 3 else 11)
        for child, side in ((node["left"], -1), (node["right"], 1)):
            if child and depth + 1 < levels:
                below = x + side * 0.5 ** (depth + 1)
                axes.plot([x, below], [depth, depth + 1], color=GREY, linewidth=1)
                draw(child, below, depth + 1)

    draw(root, 0, 0)
    axes.set_yticks(range(levels), [f"by {shorten(names[depth % len(names)])}" for depth in range(levels)])
    axes.set(
        xlim=(-1.02, 1.02),
        ylim=(levels - 0.4, -0.5),
        xticks=[],
        xlabel="lower to the left, higher to the right",
    )
    axes.set_frame_on(False)
    axes.grid(visible=False)


def _node_label(coordinates: list[float], *, crowded: bool) -> str:
    parts = [f"{value:.4g}" for value in coordinates[:3]] + ["…"] * (len(coordinates) > 3)
    label = f"({', '.join(parts)})"
    return label.replace(" ", "\n") if len(label) > (10 if crowded else 24) else label


def _colour(node: Node) -> str:
    return str(PALETTE[node["axis"] % len(PALETTE)])


def draw_partition(
    axes: Axes, root: Node, names: Sequence[str], points: Floats, queries: Floats, nearest: Floats
) -> None:
    """The cuts through the first two axes, and a line from each of `queries` to its `nearest` point."""
    labels = [point(coordinates) for coordinates in points] if len(points) <= _MOST_LABELLED else []
    points, queries, nearest = (
        _in_plane(rows) for rows in (points, queries[:_MOST_QUERIES], nearest[:_MOST_QUERIES])
    )
    seen = np.vstack([points, queries])
    margins = np.where(np.ptp(seen, axis=0), 0.14 * np.ptp(seen, axis=0), 1)
    frame = np.array([seen.min(axis=0) - margins, seen.max(axis=0) + margins])

    def cut(node: Node | None, box: Floats, width: float) -> None:
        # A cut along a third axis lies flat in the picture, and the cells beneath it overlap.
        if node is None or node["axis"] > 1:
            return
        line, lower, upper = box.copy(), box.copy(), box.copy()
        line[:, node["axis"]] = lower[1, node["axis"]] = upper[0, node["axis"]] = node["point"][node["axis"]]
        axes.plot(*line.T, color=_colour(node), linewidth=width, zorder=2)
        cut(node["left"], lower, 0.75 * width)
        cut(node["right"], upper, 0.75 * width)

    cut(root, frame, 2.6)
    axes.scatter(
        *xy(points[thinned(len(points))]),
        s=30 if labels else 5,
        color="black",
        zorder=3 if labels else 1,
        label="points",
    )
    for label, place in zip(labels, points, strict=False):
        axes.annotate(label, place, (5, 5), textcoords="offset points", fontsize="small")
    if len(queries):
        axes.plot(*np.stack([queries, nearest]).transpose(2, 0, 1), color=PALETTE[3], linestyle=":", zorder=4)
        axes.scatter(
            *xy(queries),
            s=90,
            marker="*",
            color=PALETTE[3],
            zorder=4,
            label="query, joined to its nearest point",
        )
    axes.set(
        xlim=frame[:, 0],
        ylim=frame[:, 1],
        **dict(zip(("xlabel", "ylabel"), map(shorten, names), strict=False)),
    )
    if 1 / 3 < np.ptp(frame[:, 0]) / np.ptp(frame[:, 1]) < 3:
        axes.set_aspect("equal")
    axes.grid(visible=False)
    legend_below(axes)


def _in_plane(rows: Floats) -> Floats:
    return np.column_stack([rows, np.zeros(len(rows))])[:, :2]


def draw_costs(axes: Axes, sizes: Floats, costs: Floats) -> None:
    """The distances measured for a query among `sizes` points, by linear search and by a tree."""
    axes.plot(sizes, sizes, "s-", color=ORANGE, label="linear search")
    axes.plot(sizes, costs, "o-", color=BLUE, label="k-d tree")
    axes.set(xscale="log", yscale="log", xlabel="points", ylabel="distances measured for a query")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()
    axes.legend()
