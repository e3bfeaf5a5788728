"""A lattice in words and pictures."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evo.ipd.dynamics_report import UNFEATURED, Shares, draw_key
from evo.plotting import draw_reference
from evo.records import Animation, Chart, Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NOWAK_MAY_SHARE = 0.318


def lattice_report(shares: Shares, frames: NDArray[np.uint8], *, published: bool) -> Report:
    """The report on runs with these `shares`, and on one more whose `frames` were kept.

    `published` says that the settings are Nowak and May's, so that their figure applies.
    """
    settled = shares.settled.mean(axis=0)
    summary: dict[str, Any] = {
        "mean_shares": shares.settled_by_name(),
        "final_shares": shares.by_name(shares.mean[-1]),
    }
    if shares.names == ["always_cooperate", "always_defect"]:
        summary["cooperator_share"] = float(settled[0])
        title = f"Cooperators hold {settled[0]:.1%} of the lattice over {shares.settled_span}"
        findings = [f"Cooperators hold {shares.holding(0)}."]
        findings += [f"Nowak and May found {NOWAK_MAY_SHARE:.1%}."] * published
    else:
        title = f"{shares.names[settled.argmax()]} holds {settled.max():.1%} over {shares.settled_span}"
        survivors = np.count_nonzero(shares.runs[:, -1], axis=1).mean()
        findings = [
            f"{shares.commonest()}.",
            f"On average {survivors:.3g} of the {len(shares.names)} strategies last to the end.",
        ]
    return Report(
        title="Cooperation on a lattice",
        findings=findings,
        summary=summary,
        charts=[Chart("shares", title, partial(_draw_shares, shares, published)), *_pictures(shares, frames)],
        tables=[shares.table("shares", "Mean shares of the lattice")],
        notes=[
            "A cell keeps its strategy unless a neighbour earned more, and draws lots among the best. "
            "Within a run, a pair of strategies always earns its mean score. Generation 0 is the start."
        ],
    )


def _pictures(shares: Shares, frames: NDArray[np.uint8]) -> list[Chart | Animation]:
    colours = [shares.colours.get(index, UNFEATURED) for index in range(len(shares.names))]
    held = np.bincount(frames[-1].ravel()) / frames[-1].size
    title = f"The filmed run ends with {shares.names[held.argmax()]} in {held.max():.0%} of the cells"
    caption = f"One more run, in {len(frames)} evenly spaced frames, coloured as in the other figures."
    return [
        Animation("lattice", "The lattice as it changes", lambda: frames, colours, caption),
        Chart("last_grid", title, partial(_draw_grid, shares, frames[-1], colours), size=(8, 5)),
    ]


def _draw_shares(shares: Shares, published: bool, axes: Axes) -> None:
    if published:
        draw_reference(axes, 100 * NOWAK_MAY_SHARE, f"Nowak and May: {NOWAK_MAY_SHARE:.1%}", colour="black")
    shares.draw_lines(axes)


def _draw_grid(shares: Shares, grid: NDArray[np.uint8], colours: list[str], axes: Axes) -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    axes.imshow(
        grid, cmap=ListedColormap(colours), vmin=-0.5, vmax=len(colours) - 0.5, interpolation="nearest"
    )
    key = {shares.names[index]: colour for index, colour in shares.colours.items()}
    key |= {"the others": UNFEATURED} if UNFEATURED in colours else {}
    draw_key(axes, [Patch(color=colour) for colour in key.values()], key)
    axes.set(xlabel="column", ylabel="row")
    axes.grid(False)
