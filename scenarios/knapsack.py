"""Pack a knapsack under a weight limit, and check the answer by dynamic programming.

A genome has a bit for each item. The limit is a constraint, not a penalty: any load that fits beats any that
does not, and those that do not are ranked by their excess.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import evo


@dataclass(frozen=True)
class Parameters(evo.GAParameters):
    generations: int = 300
    data: Path | None = None
    """A table with the columns weight and value, and optionally name. By default items are generated."""
    capacity: float | None = None
    """The weight limit; by default, half the total weight."""
    items: int = 100
    """The number of items to generate."""
    item_seed: int = 1
    """The seed that generates them."""

    @cached_property
    def sack(self) -> evo.problems.Knapsack:
        if self.data:
            return evo.problems.read_knapsack(self.data, self.capacity)
        return evo.problems.random_knapsack(self.items, self.item_seed, self.capacity)


RUNS = 10
MEASURE = evo.Measure("best_value")


def replicate(parameters: Parameters, rng: np.random.Generator) -> evo.Outcome:
    sack = parameters.sack
    space = evo.Bits(len(sack.names))
    toolbox = evo.make_toolbox(
        space, maximize=evo.vectorized(sack.value), constraints=evo.vectorized(sack.excess)
    )
    # The empty sack always fits, so every run has a feasible answer, however tight the limit.
    result = parameters.evolve(toolbox, rng, initial=np.zeros(space.length))
    return evo.Outcome({"best_value": result.fitness}, {"packed": result.best == 1}, result.history)


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: np.random.Generator) -> evo.Outcome:
    sack = parameters.sack
    items = {"name": np.array(sack.names), "weight": sack.weights, "value": sack.values}
    return evo.Outcome({"optimum": sack.optimum(), "capacity": sack.capacity}, items)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    items, facts = outcomes.conclusion.arrays, outcomes.conclusion.numbers
    values, packed = outcomes.numbers("best_value"), outcomes.best(MEASURE).arrays["packed"]
    optimum, weight = facts["optimum"], items["weight"][packed].sum()
    best = (
        f"The best load is worth {values.max():,.10g}, and weighs {weight:,.10g} of {facts['capacity']:,.10g}"
    )
    summary = {"best_value": values.max(), "best_weight": weight, "median_value": np.median(values), **facts}
    if optimum is None:
        check = "The weights are too large or too fine for dynamic programming, so the optimum is unknown"
    else:
        summary["optimal_runs"] = np.isclose(values, optimum, rtol=1e-12).sum()
        check = f"{summary['optimal_runs']} of {len(values)} runs reached the optimum, {optimum:,.10g}"

    def draw_items(axes: Any) -> None:
        for chosen, marker, label in ((packed, "o", "packed"), (~packed, "x", "left out")):
            axes.scatter(items["weight"][chosen], items["value"][chosen], marker=marker, s=20, label=label)
        axes.set(xlabel="weight", ylabel="value")

    levels = {} if optimum is None else {"the optimum": optimum}
    return evo.Report(
        title="Packing a knapsack",
        findings=[f"{best}.", f"{check}. The median run packed a value of {np.median(values):,.10g}."],
        summary=summary,
        charts=[
            evo.plotting.history_chart(outcomes, "best_so_far", check, "best value so far", levels),
            evo.Chart("items", best, draw_items),
        ],
        tables=[
            evo.Table("packed", "The best load", {name: column[packed] for name, column in items.items()})
        ],
    )
