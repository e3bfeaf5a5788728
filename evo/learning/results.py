"""A stored study of learners, with the arithmetic and the tables that both kinds of report share."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.learning import plots
from evo.learning.wording import counted, listed
from evo.records import Chart, Outcomes, Table


class Results:
    """`held_out`, `new` and `grid` are answers, as seeds × learners × rows × targets.

    The learners, in `names`, are the `models` and then the two baselines. `actual` is what was held out.
    """

    def __init__(self, outcomes: Outcomes) -> None:
        self.outcomes = outcomes
        self.facts, self.arrays = outcomes.conclusion.numbers, outcomes.conclusion.arrays
        self.models: list[str] = self.facts["models"]
        self.names: list[str] = self.models + self.facts["baselines"]
        self.held_out, self.new, self.grid = map(outcomes.arrays, ("held_out", "new", "grid"))
        self.actual = self.arrays["y"][self.arrays["tested"]]
        self.seeds = counted(len(outcomes), "seed")

    @cached_property
    def new_columns(self) -> dict[str, NDArray[Any]]:
        """The table of new rows, as the user gave it."""
        return {name: self.arrays[f"new_{index}"] for index, name in enumerate(self.facts["new_names"])}

    def split_scores(self, scores: NDArray[np.float64]) -> dict[str, dict[str, float]]:
        """A score for each learner, as the summary's `scores` and `baselines`."""
        named = list(zip(self.names, scores.tolist(), strict=True))
        return {"scores": dict(named[:-2]), "baselines": dict(named[-2:])}

    def prediction_tables(self, new: dict[str, Any], held_out: dict[str, Any], caption: str) -> list[Table]:
        """predictions.csv has the new rows; without any, it has the held-out rows."""
        rows = {"row": self.arrays["row_numbers"][self.arrays["tested"]]}
        name = "held_out" if self.new_columns else "predictions"
        tables = [
            Table(name, "Each row, predicted while it was held out", rows | held_out, caption, shown=15)
        ]
        if self.new_columns:
            given = {
                f"{name} (given)" if name in new else name: cells for name, cells in self.new_columns.items()
            }
            tables.insert(
                0, Table("predictions", "Predictions for the new rows", given | new, caption, shown=30)
            )
        return tables

    def selection(self) -> tuple[list[str], dict[str, Any], list[Chart]]:
        """The findings, summary entries and charts on feature selection, if there was any."""
        if not self.facts["selecting"]:
            return [], {}, []
        columns, shares = self.facts["columns"], self.outcomes.arrays("kept").mean(axis=0)
        usual = [columns[column] for column in np.argsort(-shares, kind="stable") if shares[column] > 0.5]
        title = f"Selection kept {shares.sum():.1f} of {counted(len(columns), 'column')} on average"
        finding = f"{title}; in most folds, {listed(usual) or 'no column in particular'}."
        summary = {"selected": usual, "kept_share": dict(zip(columns, shares.tolist(), strict=True))}
        size = (8, 1.6 + 0.22 * min(len(columns), plots.MOST_BARS))
        return (
            [finding],
            summary,
            [Chart("selection", title, lambda axes: plots.draw_shares(axes, columns, shares), size=size)],
        )


def against_baselines(losses: NDArray[np.float64], model: int, names: list[str], scores: list[str]) -> str:
    """A sentence that sets a `model` against both baselines, by the learners' `losses` (learners × rows).

    More seeds cannot settle a gap, since all see the same rows; its standard error is over the rows.
    """
    clauses = []
    for rival in (-2, -1):
        gains = losses[rival] - losses[model]
        if np.isclose(losses[rival].mean(), losses[model].mean(), rtol=1e-9, atol=0):
            verb, doubt = "ties with", ""
        elif abs(gains.mean()) > 2 * gains.std(ddof=1) / np.sqrt(len(gains)):
            verb, doubt = "beats" if gains.mean() > 0 else "loses to", ""
        else:
            verb, doubt = "leads" if gains.mean() > 0 else "trails", "; the gap may be chance"
        clauses.append(f"{verb} the {names[rival]} baseline ({scores[rival]}{doubt})")
    return f"It {listed(clauses)}."


def panel_grid(count: int) -> tuple[tuple[int, int], tuple[float, float]]:
    """The panels and the size in inches of a chart with `count` square plots."""
    across = 2 if count == 4 else min(count, 3)
    down = -(-count // across)
    return (down, across), (max(6.5, 3.1 * across + 0.4), (3.0 if across > 1 else 4.0) * down + 1.0)
