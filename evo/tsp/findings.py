"""What every travelling-salesman report holds: the best route, the spread of the runs, and their gaps."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.records import Chart, Outcomes, Report, Table
from evo.tsp.plots import draw_lengths, draw_route
from evo.tsp.route import Route

SAME = 1e-9
"""Lengths that differ by this share are equal: the same legs, added in another order, may differ by less."""


class Findings:
    """The runs of a study, beside what `RouteParameters.conclude` knows of the optimum."""

    def __init__(self, outcomes: Outcomes) -> None:
        self.route = Route.from_outcome(outcomes.conclusion)
        self.lengths = outcomes.numbers("best_length")
        self.best, self.median = self.lengths.min().item(), float(np.median(self.lengths))
        self.is_one_run = len(outcomes) == 1
        known = outcomes.conclusion.numbers
        self._optimum: float | None = known["optimum"]
        self._bound: float | None = known["lower_bound"]
        self._proven, self._assumptions = known["proven"], known["assumptions"]

    def shown(self, length: float) -> str:
        """A length with its unit, to as many digits as tell routes apart."""
        digits = ",.0f" if length == round(length) else ",.2f" if abs(length) >= 10 else ".5g"
        return f"{length:{digits if length < 1e15 else '.6g'}} {self.route.unit}".strip()

    def in_runs(self, count: int) -> str:
        """Words such as " in 3 of 10 runs"; none if there was one run."""
        return "" if self.is_one_run else f" in {count:,} of {len(self.lengths):,} runs"

    def report(
        self,
        method: str,
        findings: Sequence[str],
        summary: Mapping[str, Any],
        progress: Chart,
        notes: Sequence[str],
    ) -> Report:
        """The whole report, given what is particular to the `method`."""
        route = self.route
        main = f"The best route, {route.description}, measures {self.shown(self.best)}{self._standing()}."
        caption = (
            "Stops are numbered from 1 in the order of their file, a base first. A leg leads to the next"
        )
        caption += " stop, and the last leads home." if route.closed else " stop."
        return Report(
            title=f"{method} on {route.name}",
            findings=[main, *self._spread(), *findings, *self._assumptions],
            summary={**self._summary(), **summary},
            charts=[*self._route_chart(), progress],
            tables=[Table("tour", "The best route", route.columns(), caption, shown=25)],
            files={"best.tour": route.tsplib()}
            | ({"tour.geojson": route.geojson()} if route.geographic else {}),
            notes=notes,
        )

    def progress_chart(
        self, steps: NDArray[np.int64], curves: NDArray[np.float64], step: str, method: str
    ) -> Chart:
        """The chart of `curves` (runs × steps) of the shortest length so far."""
        first, last = curves[:, 0].mean(), curves[:, -1].mean()
        route = "the route" if self.is_one_run else "the average route"
        change = f"left {route} at"
        if last < first * (1 - SAME):
            change = f"shortened {route} by {_percent(100 * (1 - last / first))}, to"
        level, label = (self._bound, "lower bound") if self._optimum is None else (self._optimum, "optimum")
        mark = (level, f"{label}, {self.shown(level)}") if level else None
        caption = "The shortest length so far."
        # The drop from a rough start may dwarf the rest, and would flatten it.
        if first > 1.1 * last and 0 < 5 * (curves[:, 1].mean() - last * (1 + SAME)) < first - last:
            steps, curves = steps[1:], curves[:, 1:]
            caption += f" The start, at {self.shown(first)}, is left out."
        draw = partial(draw_lengths, steps=steps, curves=curves, step=step, unit=self.route.unit, mark=mark)
        return Chart("lengths", f"{method} {change} {self.shown(last)}", draw, caption)

    def _summary(self) -> dict[str, Any]:
        return {
            "best_length": self.best,
            "median_length": self.median,
            "stops": len(self.route.order),
            "optimum": self._optimum,
            "optimum_proven": self._proven,
            "lower_bound": self._bound,
            "best_gap_percent": self._gap(self.best),
            "median_gap_percent": self._gap(self.median),
            "runs_at_optimum": self._runs_at_optimum(),
            "assumptions": self._assumptions,
        }

    def _gap(self, length: float) -> float | None:
        """How far `length` is above the optimum, in percent."""
        if self._optimum is not None and abs(length - self._optimum) <= SAME * self._optimum:
            return 0.0
        return 100 * (length / self._optimum - 1) if self._optimum else None

    def _runs_at_optimum(self) -> int | None:
        return (
            None if self._optimum is None else sum(self._gap(length) == 0 for length in self.lengths.tolist())
        )

    def _standing(self) -> str:
        """How the best route compares with the optimum, as a clause that follows its length."""
        if self._optimum is None:
            if not self._bound:
                return ""
            return f", at most {_percent(100 * (self.best / self._bound - 1))} above the optimum"
        optimum = "the proven optimum" if self._proven else "the stated optimum"
        if (gap := self._gap(self.best)) == 0:
            return f", {optimum}"
        side = "above" if self.best > self._optimum else "below"
        return f", {f'{_percent(abs(gap))} ' if gap else ''}{side} {optimum} of {self.shown(self._optimum)}"

    def _spread(self) -> list[str]:
        if self.is_one_run:
            return []
        runs, worst = len(self.lengths), self.lengths.max()
        if worst <= self.best * (1 + SAME):
            return [f"All {runs:,} runs ended at that length."]
        gap, hits = self._gap(self.median), self._runs_at_optimum()
        above = f" ({_percent(gap)} above the optimum)" if gap and gap > 0 else ""
        reached = f"; {hits:,} reached the optimum" if hits else ""
        return [
            f"Of {runs:,} runs, the median ended at {self.shown(self.median)}{above} and the worst at"
            f" {self.shown(worst)}{reached}."
        ]

    def _route_chart(self) -> list[Chart]:
        if self.route.points is None:
            return []
        title = f"The best route measures {self.shown(self.best)}{self._standing()}"
        caption = "The file has no coordinates, so the stops are placed to keep their distances roughly."
        draw = partial(draw_route, route=self.route)
        return [Chart("route", title, draw, caption if self.route.sketched else "", size=(8.0, 6.0))]


def _percent(value: float) -> str:
    return f"{value:,.1f}%" if value >= 1 else f"{value:.2g}%" if value >= 1e-3 else "under 0.001%"
