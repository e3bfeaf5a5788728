"""The figures of a comparison: final distributions, convergence, and the response to a number."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evo import plotting
from evo.records import Chart, Outcomes
from evo.study.flags import as_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from evo.study.comparison import Comparison

_MOST_DOTS = 400


def comparison_charts(comparison: Comparison) -> list[Chart]:
    """The charts that suit `comparison`."""
    name, labels = comparison.measure.name, comparison.labels
    height = 1.8 + 0.5 * len(labels)
    caption = "Each dot is a run. The black mark is the mean, with its 95% interval."
    charts = [
        Chart(
            "distributions",
            comparison.verdict,
            partial(_distributions, comparison),
            caption,
            size=(8, height),
        )
    ]
    leader = comparison.ranking[0]
    best = f"The best mean {name}, {comparison.means.value[leader]:.5g}, comes with {labels[leader]}"
    if column := _curve_column(comparison):
        ranked = sorted(comparison.ranking[: len(plotting.PALETTE)])
        caption = "Means over the runs, with 95% bands."
        caption += f" Only the best {len(ranked)} variants are drawn." * (len(ranked) < len(labels))
        charts.append(Chart("convergence", best, partial(_convergence, comparison, column, ranked), caption))
    for parameter in comparison.variants[0]:
        values = {as_text(varied[parameter]) for varied in comparison.variants}
        if len(values) > 1 and all(type(varied[parameter]) in (int, float) for varied in comparison.variants):
            draw = partial(_response, comparison, parameter)
            charts.append(Chart(f"response_{parameter}", best, draw, "Means with their 95% intervals."))
    return charts


def _curve_column(comparison: Comparison) -> str | None:
    histories = [outcome.history for outcomes in comparison.outcomes for outcome in outcomes]
    shared = [
        name
        for name, values in histories[0].items()
        if values.ndim == 1 and values.dtype.kind in "iuf" and all(len(h.get(name, ())) for h in histories)
    ]
    preferred = [comparison.measure.name, comparison.measure.curve, "best", *shared[1:][::-1]]
    return next((name for name in preferred if name in shared), None)


def _distributions(comparison: Comparison, axes: Axes) -> None:
    rows = np.arange(len(comparison.labels))
    shown = comparison.values[:, :_MOST_DOTS]
    spread = np.linspace(-0.25, 0.25, shown.shape[1])
    for row, values in enumerate(shown):
        colour = plotting.PALETTE[row % len(plotting.PALETTE)]
        axes.scatter(values, row + spread, s=12, color=colour, alpha=0.55, linewidths=0)
    mean, _, high = comparison.means
    axes.errorbar(mean, rows, xerr=high - mean, fmt="o", color="black", capsize=4)
    axes.set_yticks(rows, [textwrap.fill(label, 32) for label in comparison.labels])
    direction = "higher" if comparison.measure.maximize else "lower"
    axes.set(xlabel=f"{comparison.measure.name} ({direction} is better)", ylim=(len(rows) - 0.5, -0.5))


def _convergence(comparison: Comparison, column: str, variants: list[int], axes: Axes) -> None:
    first_column = next(iter(comparison.outcomes[0][0].history))
    is_axis = first_column != column and comparison.outcomes[0][0].history[first_column].dtype.kind in "iuf"
    for place, variant in enumerate(variants):
        outcomes: Outcomes = comparison.outcomes[variant]
        curves = outcomes.curves(column)
        steps = outcomes.curves(first_column).max(axis=0) if is_axis else np.arange(curves.shape[1]) + 1
        colour = plotting.PALETTE[variant if len(variants) == len(comparison.labels) else place]
        plotting.draw_runs(axes, steps, curves, colour=colour, label=comparison.labels[variant], faint=False)
    axes.set(xlabel=first_column if is_axis else "step", ylabel=column.replace("_", " "))


def _response(comparison: Comparison, parameter: str, axes: Axes) -> None:
    """One line for each setting of the other varied parameters."""
    lines = defaultdict(list)
    for variant, varied in enumerate(comparison.variants):
        others = ", ".join(f"{name}={as_text(value)}" for name, value in varied.items() if name != parameter)
        lines[others].append((varied[parameter], variant))
    mean, _, high = comparison.means
    for label, points in lines.items():
        along, variants = map(list, zip(*sorted(points), strict=True))
        axes.errorbar(
            along, mean[variants], (high - mean)[variants], marker="o", capsize=4, label=label or None
        )
    if along[0] > 0 and along[-1] >= 50 * along[0]:
        axes.set_xscale("log")
    axes.set(xlabel=parameter, ylabel=f"mean {comparison.measure.name}")
