"""Terms, the rule viewer, the control surface and predictions, drawn on the Axes that they are given."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evo.fuzzy.rules import Clause, term_words
from evo.fuzzy.shapes import Floats
from evo.fuzzy.system import Explanation, System
from evo.fuzzy.variables import Variable
from evo.plotting import BLUE, GREY, ORANGE, PALETTE, RED, YELLOW, shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DEFUZZIFIER_WORDS = {
    "centroid": "centroid",
    "bisector": "bisector",
    "mom": "mean of maxima",
    "som": "smallest maximum",
    "lom": "largest maximum",
    "wtaver": "weighted average",
    "wtsum": "weighted sum",
}

_POINTS = 401
_MOST_LEGEND_ENTRIES = 12
_LINE_COLOURS = [colour for colour in PALETTE if colour != YELLOW]


def draw_terms(axes: Axes, variable: Variable, before: Variable | None = None) -> None:
    """Draw the fuzzy sets of `variable` and, dotted, those that it had `before`."""
    x, lines = variable.grid(_POINTS), []
    for k, term in enumerate(variable.terms):
        colour = _LINE_COLOURS[k % len(_LINE_COLOURS)]
        lines += axes.plot(x, term.degree(x), color=colour, linewidth=1.8)
        if before:
            axes.plot(x, before.terms[k].degree(x), color=colour, linewidth=1, linestyle=":")
    axes.set(xlabel=shorten(variable.name, 40), ylabel="membership", xlim=(x[0], x[-1]), ylim=(-0.03, 1.05))
    if 0 < len(lines) <= _MOST_LEGEND_ENTRIES:
        labels = [shorten(term.name, 18) for term in variable.terms]
        columns = max(1, 48 // (max(map(len, labels)) + 6))
        style: dict[str, Any] = {"frameon": False, "fontsize": 8, "handlelength": 1.2, "columnspacing": 1}
        axes.legend(lines, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns, **style)


def draw_rule_viewer(
    panels: Any, system: System, steps: Explanation, rules: Sequence[int], inputs: Sequence[int], output: int
) -> None:
    """Show how `rules` fire and add up to one output, on `panels` ((rules + 1) × (inputs + 1))."""
    panels = np.reshape(panels, (len(rules) + 1, len(inputs) + 1))
    variables = [*(system.inputs[column] for column in inputs), system.outputs[output]]
    for row in panels:
        for axes, variable in zip(row, variables, strict=True):
            axes.set(xlim=(variable.low, variable.high), ylim=(0, 1.1), yticks=[])
            axes.tick_params(labelsize=8, labelbottom=False)
            axes.locator_params("x", nbins=3)
            axes.grid(False)
    for row, index in zip(panels, rules, strict=False):
        rule = system.rules[index]
        label = f"rule {index + 1} ({rule.connective})\nfires at {steps.strengths[index]:.2g}"
        row[0].set_ylabel(label, rotation=0, ha="right", va="center", fontsize=9)
        for clause in rule.conditions:
            if clause.variable in inputs:
                _draw_condition(
                    row[inputs.index(clause.variable)], system, clause, steps.row[clause.variable]
                )
        for clause in rule.conclusions:
            if clause.variable == output:
                _draw_conclusion(row[-1], system, clause, steps.strengths[index], steps.row)
    for place, column in enumerate(inputs):
        panels[-1, place].set_axis_off()
        for axes in panels[:-1, place]:
            axes.axvline(steps.row[column], color=RED, linewidth=1.2)
        _label_column(panels[-2, place], variables[place], steps.row[column])
    _draw_aggregate(panels[-1, -1], system, steps, output)
    _share_limits(panels[:, -1])


def draw_surface(axes: Any, variables: Sequence[Variable], heights: Floats) -> None:
    """Draw the last of `variables` over a grid of the others: one on plain Axes, or two on 3-D Axes."""
    grids = [variable.grid(size) for variable, size in zip(variables, heights.shape, strict=False)]
    if len(grids) == 1:
        axes.plot(grids[0], heights, color=BLUE, linewidth=2)
    else:
        axes.plot_surface(*np.meshgrid(*grids, indexing="ij"), heights, cmap="viridis", rstride=1, cstride=1)
        axes.view_init(elev=28, azim=-125)
        axes.set_box_aspect(None, zoom=0.92)
        axes.locator_params(nbins=5)
        axes.xaxis.labelpad = axes.yaxis.labelpad = axes.zaxis.labelpad = 10
        axes.zaxis.set_rotate_label(False)
        axes.zaxis.label.set_rotation(90)
    axes.set(**{f"{axis}label": shorten(v.name, 30) for axis, v in zip("xyz", variables, strict=False)})


def draw_predictions(axes: Axes, name: str, actual: Floats, tuned: Floats, linear: Floats) -> None:
    """Draw predicted against actual values, for the tuned system and for linear regression."""
    axes.scatter(actual, linear, s=9, color=ORANGE, alpha=0.5, linewidths=0, label="linear regression")
    axes.scatter(actual, tuned, s=9, color=BLUE, alpha=0.8, linewidths=0, label="tuned system")
    axes.axline((actual[0], actual[0]), slope=1, color=GREY, linewidth=0.8, linestyle="--", label="no error")
    axes.set(xlabel=f"actual {shorten(name, 40)}", ylabel=f"predicted {shorten(name, 30)}")
    axes.legend(loc="upper left")


def _degrees(clause: Clause, variables: Sequence[Variable], x: Any) -> Floats:
    return clause.modify(variables[clause.variable].terms[clause.term].degree(x))


def _draw_condition(axes: Axes, system: System, clause: Clause, value: float) -> None:
    x = system.inputs[clause.variable].grid(_POINTS)
    curve = _degrees(clause, system.inputs, x)
    axes.plot(x, curve, color=GREY, linewidth=1)
    axes.fill_between(x, np.minimum(curve, _degrees(clause, system.inputs, value)), color=ORANGE, linewidth=0)
    _title(axes, term_words(clause, system.inputs))


def _draw_conclusion(axes: Axes, system: System, clause: Clause, strength: float, row: Floats) -> None:
    output = system.outputs[clause.variable]
    if system.kind == "sugeno":
        *slopes, constant = output.terms[clause.term].parameters
        axes.vlines(constant + (np.dot(slopes, row) if slopes else 0), 0, strength, color=BLUE, linewidth=4)
    else:
        x = output.grid(_POINTS)
        curve = _degrees(clause, system.outputs, x)
        implied = np.minimum(curve, strength) if system.implication == "min" else curve * strength
        axes.plot(x, curve, color=GREY, linewidth=1)
        axes.fill_between(x, implied, color=BLUE, linewidth=0)
    _title(axes, term_words(clause, system.outputs))


def _draw_aggregate(axes: Axes, system: System, steps: Explanation, output: int) -> None:
    if steps.aggregates is not None:
        aggregate = steps.aggregates[output]
        axes.fill_between(system.outputs[output].grid(system.points), aggregate, color=BLUE, linewidth=0)
        axes.set_ylim(0, 1.1 * max(1, aggregate.max()))
    axes.axvline(steps.outputs[output], color=RED, linewidth=2.5)
    _title(axes, f"all rules, and their {DEFUZZIFIER_WORDS[system.defuzzifier]}")
    _label_column(axes, system.outputs[output], steps.outputs[output])


def _share_limits(column: Sequence[Axes]) -> None:
    """Give the panels of an output one scale, wide enough for a Sugeno function that leaves the range."""
    limits = [
        limit
        for axes in column
        for limit in (*axes.get_xlim(), *axes.dataLim.intervalx)
        if np.isfinite(limit)
    ]
    margin = 0.02 * np.ptp(limits)
    for axes in column:
        axes.set_xlim(min(limits) - margin, max(limits) + margin)


def _title(axes: Axes, words: str) -> None:
    axes.set_title(
        textwrap.fill(shorten(words, 44), 22), loc="center", fontsize=8, fontweight="normal", pad=2
    )


def _label_column(axes: Axes, variable: Variable, value: float) -> None:
    axes.tick_params(labelbottom=True)
    axes.set_xlabel(shorten(variable.name, 16) + ("" if np.isnan(value) else f" = {value:.4g}"), fontsize=9)
