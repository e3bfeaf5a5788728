"""The record of a tuning run, judged on held-out rows, and the report that is drawn from such records."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from evo.fuzzy import plots
from evo.fuzzy.datasets import Examples, Sample
from evo.fuzzy.fis_format import format_fis, parse_fis
from evo.fuzzy.inference_report import counted, terms_chart
from evo.fuzzy.shapes import Floats
from evo.fuzzy.system import System
from evo.fuzzy.variables import Variable
from evo.plotting import BLUE, GREY, ORANGE, draw_runs
from evo.records import Chart, Measure, Outcome, Outcomes, Report, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from evo.search.result import Result

_MOST_PLOTTED_ROWS = 3000
_CAVEAT = (
    "The errors hold for rows like the table's. On unseen combinations of inputs they can be far larger."
)


def record_tuning(examples: Examples, start: System, tuned: System, result: Result) -> Outcome:
    """The errors of the `start` and `tuned` systems and of linear regression, and what the report draws."""
    train, test = examples.train, examples.test
    before, after = (system.infer(test.rows, no_rule="midpoint") for system in (start, tuned))
    linear = _linear_regression(train, test.rows)
    numbers = {
        "test_rmse": _rmse(after.outputs[:, 0], test),
        "train_rmse": _rmse(tuned.evaluate(train.rows, no_rule="midpoint")[:, 0], train),
        "untuned_test_rmse": _rmse(before.outputs[:, 0], test),
        "linear_test_rmse": _rmse(linear, test),
        "evaluations": result.evaluations,
        "fitness": result.fitness,
        "train_rows": len(train.rows),
        "test_rows": len(test.rows),
        "test_rows_with_no_rule": int(after.unfired.sum()),
        "test_rows_out_of_range": int(after.out_of_range.any(axis=1).sum()),
        "target": examples.target,
        "features": examples.features,
        "notes": examples.notes,
        "start_fis": format_fis(start),
        "tuned_fis": format_fis(tuned),
    }
    step = -(-len(linear) // _MOST_PLOTTED_ROWS)
    predictions = np.array([test.targets, after.outputs[:, 0], linear])[:, ::step]
    return Outcome(numbers, {"predictions": predictions}, result.history)


def report_tuning(outcomes: Outcomes) -> Report:
    """Held-out errors as medians over the runs, and the system of the run that did best in training."""
    kept = outcomes.best(Measure("fitness", maximize=False))
    numbers = kept.numbers
    start, tuned = parse_fis(numbers["start_fis"]), parse_fis(numbers["tuned_fis"])
    errors = {name: float(np.median(outcomes.numbers(name))) for name in numbers if name.endswith("_rmse")}
    sets = [[*s.inputs, *(s.outputs if s.kind == "mamdani" else ())] for s in (tuned, start)]
    facts = (
        "target",
        "features",
        "train_rows",
        "test_rows",
        "test_rows_with_no_rule",
        "test_rows_out_of_range",
    )
    return Report(
        title=f"A genetic fuzzy system for {numbers['target']}",
        findings=_findings(errors, kept, tuned, len(outcomes)),
        summary={
            **errors,
            "saved_test_rmse": numbers["test_rmse"],
            "test_rmse_by_run": outcomes.numbers("test_rmse").tolist(),
            "evaluations": int(outcomes.numbers("evaluations").max()),
            "rules": len(tuned.rules),
            **{name: numbers[name] for name in facts},
        },
        charts=[
            *_error_charts(errors, kept, outcomes),
            *terms_chart(_cover_title(sets[0]), *sets),
        ],
        tables=[_rule_table(tuned)],
        files={"tuned.fis": numbers["tuned_fis"]},
        notes=[_method_note(tuned), _CAVEAT, *numbers["notes"]],
    )


def _linear_regression(train: Sample, rows: Floats) -> Floats:
    """Least-squares predictions for `rows`. Columns are standardised, so that units cannot hide one."""
    mean, scale = (
        train.rows.mean(axis=0),
        np.where(np.ptp(train.rows, axis=0) > 0, train.rows.std(axis=0), np.inf),
    )
    slopes = np.linalg.lstsq((train.rows - mean) / scale, train.targets - train.targets.mean())[0]
    return np.asarray((rows - mean) / scale @ slopes + train.targets.mean())


def _rmse(predictions: Floats, sample: Sample) -> float:
    return float(np.sqrt(np.mean((predictions - sample.targets) ** 2)))


def _findings(errors: dict[str, float], kept: Outcome, tuned: System, runs: int) -> list[str]:
    numbers = kept.numbers
    after, before, linear = (errors[f"{name}test_rmse"] for name in ("", "untuned_", "linear_"))
    findings = [
        f"On {counted(numbers['test_rows'], 'held-out row')} the tuned system's RMSE is {after:.3g}"
        f"{f' (median of {runs} runs)' if runs > 1 else ''}, against {before:.3g} before tuning "
        f"and {linear:.3g} for linear regression.",
        f"It is a {tuned.kind.title()} system of {counted(len(tuned.rules), 'rule')} on "
        f"{', '.join(numbers['features'])}, saved as tuned.fis. "
        f"Its training RMSE is {numbers['train_rmse']:.3g}.",
    ]
    if after >= 0.99 * min(before, linear):
        rival = "linear regression" if linear < before else "the starting system"
        findings.append(f"Tuning gains nothing here over {rival}.")
    if runs > 1:
        findings.append(
            f"That run did best in training; its own held-out RMSE is {numbers['test_rmse']:.3g}."
        )
    if (outside := numbers["test_rows_out_of_range"]) > 0.05 * numbers["test_rows"]:
        findings.append(f"It has to extrapolate on {outside:,} held-out rows, which lie outside its ranges.")
    if unfired := numbers["test_rows_with_no_rule"]:
        findings.append(
            f"No rule fires on {counted(unfired, 'held-out row')}; the middle of the range stands in."
        )
    return findings


def _cover_title(variables: list[Variable]) -> str:
    covers = [np.max([t.degree(v.grid(1001)) for t in v.terms], axis=0) for v in variables if v.terms]
    if (least := np.min(covers, initial=1)) < 0.01:
        return f"The tuned terms cover {np.mean(np.greater(covers, 0.01)):.0%} of their ranges"
    return f"After tuning, every value belongs to a term to a degree of {least:.2g} or more"


def _error_charts(errors: dict[str, float], kept: Outcome, outcomes: Outcomes) -> list[Chart]:
    bars = {
        "linear regression": errors["linear_test_rmse"],
        "system before tuning": errors["untuned_test_rmse"],
        "tuned system": errors["test_rmse"],
    }
    curves, target = outcomes.curves("best_so_far"), kept.numbers["target"]

    def draw_errors(panels: Any) -> None:
        drawn = panels[0].barh(list(bars), list(bars.values()), color=[ORANGE, GREY, BLUE])
        panels[0].bar_label(drawn, fmt="%.3g", padding=3)
        panels[0].set(xlabel="RMSE on held-out rows")
        panels[0].margins(x=0.25)
        plots.draw_predictions(panels[1], target, *kept.arrays["predictions"])

    first, last = curves.mean(axis=0)[[0, -1]]
    return [
        Chart(
            "held_out",
            f"Least held-out error: {min(bars, key=bars.__getitem__)}, at {min(bars.values()):.3g}",
            draw_errors,
            panels=(1, 2),
            size=(10, 4.2),
        ),
        Chart(
            "convergence",
            f"Evolution takes the fitness from {first:.3g} to {last:.3g}",
            partial(_draw_convergence, curves=curves),
        ),
    ]


def _draw_convergence(axes: Axes, curves: Floats) -> None:
    draw_runs(axes, np.arange(curves.shape[1]) + 1, curves)
    axes.set(xlabel="generation", ylabel="best training RMSE, charged for complexity")
    if len(curves) > 1:
        axes.legend()


def _rule_table(system: System) -> Table:
    columns: dict[str, Any] = {"rule": np.arange(len(system.rules)) + 1, "sentence": system.sentences()}
    if system.kind == "sugeno":
        terms = (system.outputs[0].terms[rule.conclusions[0].term] for rule in system.rules)
        columns["function"] = [f"{term.name} = {_formula(system, *term.parameters)}" for term in terms]
    return Table("rules", "The tuned rules", columns)


def _formula(system: System, *parameters: float) -> str:
    *slopes, constant = parameters
    parts = [
        f"{'-' if slope < 0 else '+'} {abs(slope):.4g} {v.name}"
        for slope, v in zip(slopes, system.inputs, strict=False)
    ]
    return " ".join([f"{constant:.4g}", *parts])


def _method_note(system: System) -> str:
    fitness = (
        "Each genome's consequents are fitted by least squares, drawn towards linear regression by an "
        "evolved penalty. Its fitness is the leave-one-out error on the training rows."
        if system.kind == "sugeno"
        else "A genome's fitness is its training RMSE, with a small charge for each changed rule."
    )
    return f"{fitness} The held-out rows play no part in the search, nor in the choice among runs."
