"""The record of a system's answers, and the report that is drawn from it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from evo.errors import InputError, check_number
from evo.fuzzy import plots
from evo.fuzzy.datasets import Cases
from evo.fuzzy.fis_format import format_fis, parse_fis
from evo.fuzzy.shapes import Floats
from evo.fuzzy.system import Explanation, Inference, NoRule, System
from evo.fuzzy.variables import Variable
from evo.plotting import shorten
from evo.records import Chart, Outcome, Report, Table

# More than these would make panels too small to read.
_MOST_VARIABLES, _MOST_OUTPUTS, _MOST_RULES, _MOST_INPUTS = 12, 4, 8, 5
_SURFACE_POINTS = {1: 401, 2: 41}


def grid_cases(system: System, row: Floats) -> Cases:
    """An 11-point grid over the first two inputs, with the others as in `row`."""
    columns = range(min(2, len(system.inputs)))
    names = " and ".join(system.inputs[column].name for column in columns)
    return Cases(_grid(system, row, columns, 11), {}, [f"With no --data, the rows are a grid over {names}."])


def choose_row(system: System, given: Sequence[float] | None, cases: Cases | None) -> Floats:
    """The row to explain: `given`, or the first of `cases` that fires, or one at which several rules do."""
    if given is not None:
        if len(given) != len(system.inputs):
            names = ", ".join(variable.name for variable in system.inputs)
            raise InputError(f"--at needs a value for each of {names}, not {counted(len(given), 'value')}")
        return np.array([check_number("each value of --at", value) for value in given])
    if cases is not None:
        head = cases.rows[:1000]
        if len(fired := head[~np.isnan(system.evaluate(head)).all(axis=1)]):
            return np.array(fired[0])
    draw = np.random.default_rng(0).choice
    rows = np.column_stack([draw(variable.grid(11)[1:-1], 200) for variable in system.inputs])
    return np.array(rows[np.sqrt(system.strengths(rows)).sum(axis=1).argmax()])


def record_inference(system: System, cases: Cases, found: Inference, row: Floats) -> Outcome:
    """All that `report_inference` needs."""
    numbers = {
        "rows": len(cases.rows),
        "rows_with_no_rule": int(found.unfired.any(axis=1).sum()),
        "rows_out_of_range": int(found.out_of_range.any(axis=1).sum()),
        "rows_with_missing_input": int(found.missing.sum()),
    }
    arrays = {"rows": cases.rows, "outputs": found.outputs, "explained": row}
    texts = {"fis": format_fis(system), "others": list(cases.others.items()), "notes": cases.notes}
    return Outcome({**numbers, **texts}, arrays)


def report_inference(outcome: Outcome, no_rule: NoRule) -> Report:
    """The outputs, the terms, the rule viewer and the control surfaces."""
    system, numbers = parse_fis(outcome.numbers["fis"]), outcome.numbers
    steps = system.explain(outcome.arrays["explained"])
    counts = {name: count for name, count in numbers.items() if name.startswith("rows")}
    shown = range(min(len(system.outputs), _MOST_OUTPUTS))
    sets = [*system.inputs, *(system.outputs if system.kind == "mamdani" else ())]
    size = f"{counted(sum(len(v.terms) for v in sets), 'term')} in {counted(len(system.rules), 'rule')}"
    charts = [*terms_chart(f"The system uses {size}", sets)]
    charts += [_viewer_chart(system, steps, output) for output in shown if system.rules]
    charts += [chart for output in shown for chart in _surface_chart(system, steps.row, output)]
    answer = system.infer(steps.row, no_rule=no_rule)
    strengths: dict[str, Any] = {
        "rule": np.arange(len(system.rules)) + 1,
        "sentence": system.sentences(),
        "strength": steps.strengths,
    }
    return Report(
        title=f"Fuzzy inference: {system.name}",
        findings=[
            _row_finding(system, steps.row, answer),
            _count_finding(counts, no_rule),
        ],
        summary={
            "system": system.name,
            "type": system.kind,
            "rules": len(system.rules),
            **counts,
            "explained_inputs": _by_name(system.inputs, steps.row),
            "explained_outputs": _by_name(system.outputs, answer.outputs[0]),
        },
        charts=charts,
        tables=[
            Table("rules", "The rules, and how strongly each fires on the explained row", strengths),
            Table("outputs", "Inputs and outputs", _output_columns(system, outcome), shown=20),
        ],
        files={"system.fis": numbers["fis"]},
        notes=[_method_note(system), *numbers["notes"]],
    )


def terms_chart(title: str, variables: Sequence[Variable], before: Sequence[Variable] = ()) -> list[Chart]:
    """A panel for each of `variables` that has terms; no chart if none has."""
    earlier: Sequence[Variable | None] = before or [None for _ in variables]
    pairs = [pair for pair in zip(variables, earlier, strict=True) if pair[0].terms]
    caption = "Dotted lines show the terms before tuning. " if before else ""
    if len(pairs) > _MOST_VARIABLES:
        caption += f"The first {_MOST_VARIABLES} of {len(pairs)} variables are shown."
        pairs = pairs[:_MOST_VARIABLES]
    across = 2 if len(pairs) == 4 else max(1, min(3, len(pairs)))
    down = math.ceil(len(pairs) / across)

    def draw(panels: Any) -> None:
        for axes, pair in zip(np.ravel(panels), pairs, strict=False):
            plots.draw_terms(axes, *pair)
        for axes in np.ravel(panels)[len(pairs) :]:
            axes.set_axis_off()

    size = max(8, 3.4 * across), 0.6 + 2.5 * down
    return [Chart("terms", title, draw, caption.strip(), (down, across), size)] if pairs else []


def counted(count: int, noun: str) -> str:
    """Such as "1 rule" or "1,200 rules"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _surface_chart(system: System, row: Floats, output: int) -> list[Chart]:
    """An output over the two inputs that move it most about `row`; no chart if no rule fires there."""

    def sweep(columns: Sequence[int], points: int) -> Floats:
        return system.evaluate(_grid(system, row, columns, points))[:, output].reshape(
            [points] * len(columns)
        )

    lines = np.array([sweep([column], 41) for column in range(len(row))])
    swings = np.fmax.reduce(lines, axis=1) - np.fmin.reduce(lines, axis=1)
    columns = sorted(np.argsort(-swings, kind="stable")[:2].tolist())
    heights, target = sweep(columns, _SURFACE_POINTS[len(columns)]), system.outputs[output]
    if np.isnan(heights).all():
        return []
    variables = [*(system.inputs[column] for column in columns), target]
    low, high = np.nanmin(heights), np.nanmax(heights)
    held = [k for k in range(len(row)) if k not in columns]
    caption = f"Held fixed: {_values([system.inputs[k] for k in held], row[held])}. " if held else ""
    return [
        Chart(
            _numbered("surface", output),
            f"The control surface: {shorten(target.name, 30)} runs from {low:.4g} to {high:.4g}",
            partial(plots.draw_surface, variables=variables, heights=heights),
            (caption + ("Where it is blank, no rule fires." if np.isnan(heights).any() else "")).strip(),
            size=(8, 5.5 if len(columns) == 2 else 4.5),
            projection="3d" if len(columns) == 2 else None,
        )
    ]


def _viewer_chart(system: System, steps: Explanation, output: int) -> Chart:
    speaking = [
        k for k, rule in enumerate(system.rules) if any(c.variable == output for c in rule.conclusions)
    ]
    strongest = sorted(speaking or [0], key=lambda k: -steps.strengths[k])
    rules = sorted(strongest[:_MOST_RULES])
    used = sorted({clause.variable for k in rules for clause in system.rules[k].conditions}) or [0]
    inputs = used[:_MOST_INPUTS]
    caption = "Each row is a rule: how far its conditions hold (orange), and what it then concludes (blue)."
    if len(rules) < len(speaking) or inputs != used:
        caption += f" Shown: the strongest {len(rules)} of {len(speaking):,} rules, on {len(inputs)} inputs."
    name, value = shorten(system.outputs[output].name, 30), steps.outputs[output]
    title = f"Rule {strongest[0] + 1} fires most strongly, and {name} comes to {value:.4g}"
    return Chart(
        _numbered("rule_viewer", output),
        f"No rule fires for {name}" if np.isnan(value) else title,
        partial(
            plots.draw_rule_viewer, system=system, steps=steps, rules=rules, inputs=inputs, output=output
        ),
        caption,
        panels=(len(rules) + 1, len(inputs) + 1),
        size=(max(8, 3 + 1.6 * len(inputs)), 2.4 + 0.85 * len(rules)),
    )


def _numbered(name: str, output: int) -> str:
    return f"{name}_{output + 1}" if output else name


def _grid(system: System, row: Floats, columns: Sequence[int], points: int) -> Floats:
    axes = np.meshgrid(*(system.inputs[column].grid(points) for column in columns), indexing="ij")
    rows = np.tile(row, (axes[0].size, 1))
    rows[:, columns] = np.column_stack([axis.ravel() for axis in axes])
    return rows


def _values(variables: Sequence[Variable], values: Floats) -> str:
    return ", ".join(
        f"no {variable.name} (no rule fires)" if np.isnan(value) else f"{variable.name} = {value:.6g}"
        for variable, value in zip(variables, values, strict=True)
    )


def _by_name(variables: Sequence[Variable], values: Floats) -> dict[str, float | None]:
    return {v.name: None if math.isnan(x) else x for v, x in zip(variables, values.tolist(), strict=True)}


def _row_finding(system: System, row: Floats, answer: Inference) -> str:
    outputs = answer.outputs[0]
    finding = f"At {_values(system.inputs, row)}, the system gives {_values(system.outputs, outputs)}."
    if (answer.unfired & ~np.isnan(outputs)).any():
        finding += " Where no rule fires, the middle of the range stands in."
    if outside := [v.name for v in compress(system.inputs, answer.out_of_range[0])]:
        finding += f" Out of range, and evaluated as given: {', '.join(outside)}."
    return finding


def _count_finding(counts: dict[str, int], no_rule: str) -> str:
    answer = "NaN" if no_rule == "nan" else "the middle of its range"
    troubles = {
        "rows_with_no_rule": f"fired no rule for some output, which is then {answer}",
        "rows_out_of_range": "had an input out of range, evaluated as given",
        "rows_with_missing_input": "lacked an input, and gave NaN",
    }
    found = [f"{counts[name]:,} {words}" for name, words in troubles.items() if counts[name]]
    verdict = "; ".join(found) or "all lay in range and fired a rule"
    return f"Of {counted(counts['rows'], 'row')}, {verdict}."


def _method_note(system: System) -> str:
    methods = f"AND is {system.and_method} and OR is {system.or_method}"
    crisp = plots.DEFUZZIFIER_WORDS[system.defuzzifier]
    if system.kind == "sugeno":
        return f"A Sugeno system: {methods}. The output is the {crisp} of the rules' functions."
    return (
        f"A Mamdani system: {methods}; implication is {system.implication} and aggregation "
        f"{system.aggregation}. The output is the {crisp} over {system.points:,} points of its range."
    )


def _output_columns(system: System, outcome: Outcome) -> dict[str, Any]:
    """The table's other columns, the inputs, and the outputs. An output keeps its name in a clash."""
    arrays = outcome.arrays
    given = list(outcome.numbers["others"])
    given += zip((variable.name for variable in system.inputs), arrays["rows"].T, strict=True)
    outputs = dict(zip((variable.name for variable in system.outputs), arrays["outputs"].T, strict=True))
    columns: dict[str, Any] = {}
    for name, values in given:
        while name in outputs or name in columns:
            name += " (given)"
        columns[name] = values
    return columns | outputs
