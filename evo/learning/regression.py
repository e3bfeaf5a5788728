"""The report on a study of regressors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.learning import plots
from evo.learning.results import Results, against_baselines, panel_grid
from evo.learning.wording import amount, listed
from evo.plotting import shorten
from evo.records import Chart, Outcomes, Report, Table

_MOST_SPELLED_OUT = 4
_MOST_CHARTED_TARGETS = 4


class Target:
    """How the learners did on one target. `rmse` is seeds × learners."""

    def __init__(self, results: Results, index: int) -> None:
        self.results, self.index = results, index
        self.name: str = results.facts["targets"][index]
        self.actual, self.held_out = results.actual[:, index], results.held_out[..., index]
        self.new = results.new[..., index]
        self.squares = (self.held_out - self.actual) ** 2
        self.rmse = np.sqrt(self.squares.mean(axis=2))
        self.best = int(self.rmse.mean(axis=0)[:-2].argmin())
        self.winner = results.names[self.rmse.mean(axis=0).argmin()]
        # A percentage means nothing where the target reaches zero.
        self.relative_error = np.full(len(results.names), np.nan)
        if (self.actual > 0).all():
            self.relative_error = np.abs(self.held_out / self.actual - 1).mean(axis=(0, 2))

    def finding(self) -> str:
        names = self.results.names
        errors = [self._error(learner) for learner in range(len(names))]
        kind = "rolling" if self.results.facts["time"] else "held-out"
        beaten = self.winner not in self.results.models
        lead = f"No model predicts {self.name} better than the {self.winner} baseline. " if beaten else ""
        return (
            f"{lead}{names[self.best]} predicts {self.name} with a {kind} RMSE of {errors[self.best]}. "
            + against_baselines(self.squares.mean(axis=0), self.best, names, errors)
        )

    def other_scores(self) -> list[str]:
        """A sentence on the models that did not come first, if there are any."""
        scores = zip(self.results.models, self.rmse.mean(axis=0), strict=False)
        others = [f"{name} {amount(rmse)}" for index, (name, rmse) in enumerate(scores) if index != self.best]
        return [f"The other RMSEs for {self.name}: {listed(others)}."] if others else []

    def _error(self, learner: int) -> str:
        share = self.relative_error[learner]
        return amount(self.rmse[:, learner].mean()) + (
            "" if np.isnan(share) else f", {share:.1%} off on average"
        )

    def forecast(self, row: int) -> str:
        answers = []
        for name, values in zip(self.results.names, self.new[:, :, row].T, strict=True):
            low, high = amount(values.min()), amount(values.max())
            varies = low != high and not np.isclose(values.min(), values.max(), rtol=1e-9, atol=0)
            answers.append(f"{name} {amount(values.mean())}" + (f" ({low} to {high} over seeds)" * varies))
        return f"{self.name} in new row {row + 1}: {listed(answers)}."

    def charts(self, suffix: str) -> list[Chart]:
        results, names = self.results, self.results.names
        short = shorten(self.name)
        scores = Chart(
            f"scores{suffix}",
            f"{self.winner} predicts {short} with the least error",
            lambda axes: plots.draw_scores(
                axes, names, self.rmse, f"held-out RMSE of {short} (less is better)", amount
            ),
            f"Bars are means, and dots the {results.seeds}.",
            size=(8, 1.8 + 0.4 * len(names)),
        )
        panels, size = panel_grid(len(names) - 1)
        title = (
            f"{names[self.best]} misses held-out {short} by {amount(self.rmse[:, self.best].mean())} (RMSE)"
        )
        caption = f"Predictions for rows that were held out, averaged over {results.seeds}."
        charts = [scores, Chart(f"fit{suffix}", title, self._draw_fit, caption, panels, size)]
        if results.facts["time"] or results.facts["shown"]:
            charts.append(self._curves_chart(f"curves{suffix}"))
        return charts

    def _draw_fit(self, axes: Any) -> None:
        names = self.results.names
        shown = [*range(len(names) - 2), len(names) - 1]
        panels = plots.take_panels(axes, len(shown))
        for panel, learner in zip(panels, shown, strict=True):
            panel.sharey(panels[0])
            plots.draw_fit(
                panel, self.actual, self.held_out[:, learner].mean(axis=0), plots.colour_of(learner, names)
            )
            panel.set_title(f"{names[learner]}: RMSE {amount(self.rmse[:, learner].mean())}")

    def _curves_chart(self, name: str) -> Chart:
        """The predictions along time or, failing that, along the only feature."""
        results, facts, arrays = self.results, self.results.facts, self.results.arrays
        if facts["time"]:
            label, known = facts["time"], arrays["times"]
            along = np.concatenate([known[arrays["tested"]], arrays["new_times"]])
            curves = np.concatenate([self.held_out, self.new], axis=2)
            caption = "Predictions for held-out rows and then for new rows."
            if facts["dated"]:
                known, along = ((days * 86400).astype("datetime64[s]") for days in (known, along))
        else:
            label, known, along = facts["shown"][0], arrays["points"][:, 0], arrays["grid_points"][:, 0]
            curves, caption = results.grid[..., self.index], "Each learner was trained on all rows."

        def draw(axes: Any) -> None:
            plots.draw_curves(axes, results.names, along, curves, (known, arrays["y"][:, self.index]))
            axes.set(xlabel=shorten(label), ylabel=shorten(self.name))

        title = f"{self.winner} follows {shorten(self.name)} most closely"
        return Chart(name, title, draw, f"{caption} Bands span the {results.seeds}.")


def regression_report(outcomes: Outcomes, notes: Sequence[str] = (), source: str | None = None) -> Report:
    """Errors beside the baselines, the fit, and predictions with their spread over the seeds."""
    results = Results(outcomes)
    targets = [Target(results, index) for index in range(results.actual.shape[1])]
    pooled = np.sqrt(np.mean([target.rmse**2 for target in targets], axis=0)).mean(axis=0)
    selection_findings, selection_summary, selection_charts = results.selection()
    new_rows = results.new.shape[2]

    summary: dict[str, Any] = {
        **results.split_scores(pooled),
        "best_model": results.names[pooled[:-2].argmin()],
    }
    summary |= {"rows": len(results.arrays["y"]), **selection_summary}
    summary["targets"] = {target.name: results.split_scores(target.rmse.mean(axis=0)) for target in targets}
    for target in targets if new_rows else ():
        summary["targets"][target.name]["predictions"] = dict(
            zip(results.names, target.new.mean(axis=0).tolist(), strict=True)
        )
    new: dict[str, Any] = {}
    held_out: dict[str, Any] = {}
    for target in targets:
        prefix = f"{target.name}_" if len(targets) > 1 else ""
        new |= _spread_columns(results, target.new, prefix)
        held_out |= {f"{prefix}actual": target.actual} | _spread_columns(results, target.held_out, prefix)
    spelled_out = range(new_rows if new_rows * len(targets) <= _MOST_SPELLED_OUT else 0)
    return Report(
        title=f"Predicting {listed(results.facts['targets'])} in {source or results.facts['source']}",
        findings=[
            *(target.finding() for target in targets),
            *(sentence for target in targets for sentence in target.other_scores()),
            *(target.forecast(row) for target in targets for row in spelled_out),
            *selection_findings,
            *results.facts["warnings"],
        ],
        summary=summary,
        charts=[
            chart
            for target in targets[:_MOST_CHARTED_TARGETS]
            for chart in target.charts(f"_{target.index + 1}" if target.index else "")
        ]
        + selection_charts,
        tables=[
            _scores_table(results, targets),
            *results.prediction_tables(
                new,
                held_out,
                f"Each model's mean, lowest and highest answer over {results.seeds}; then the baselines.",
            ),
        ],
        notes=[*notes, *results.facts["notes"]],
    )


def _spread_columns(results: Results, answers: NDArray[np.float64], prefix: str) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, values in zip(results.names, answers.swapaxes(0, 1), strict=True):
        if name in results.models:
            columns |= {
                name: values.mean(axis=0),
                f"{name}_low": values.min(axis=0),
                f"{name}_high": values.max(axis=0),
            }
        else:
            columns[f"{name}_baseline"] = values.mean(axis=0)
    return {prefix + name: values for name, values in columns.items()}


def _scores_table(results: Results, targets: list[Target]) -> Table:
    rmse = np.hstack([target.rmse for target in targets])
    columns = {
        "target": np.repeat(results.facts["targets"], len(results.names)),
        "model": results.names * len(targets),
        "rmse": rmse.mean(axis=0),
        "best_seed": rmse.min(axis=0),
        "worst_seed": rmse.max(axis=0),
    }
    shares = np.concatenate([target.relative_error for target in targets])
    if not np.isnan(shares).all():
        columns["mean_percent_error"] = 100 * shares
    return Table("scores", "Held-out error", columns)
