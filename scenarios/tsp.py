"""Find the shortest route through your stops, with the edge-assembly genetic algorithm.

This is the scenario for getting a route; tsp_anneal and tsp_ga show the textbook's methods on the same files.
With no limit the search stops when its population has converged. Under a short limit, or on a huge instance,
it spends the time on chained local search instead. Ctrl-C keeps the best route so far.
"""

from __future__ import annotations

from dataclasses import dataclass

from numpy.random import Generator

import evo

MEASURE = evo.Measure("best_length", maximize=False)


@dataclass(frozen=True)
class Parameters(evo.tsp.RouteParameters):
    time_limit: float | None = None
    """Seconds for the search. No more are then spent on a proof, unless --proof-time asks for it."""
    target: float | None = None
    """Stop at a route of this length or less."""


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    tour = evo.tsp.solve(
        parameters.instance, time_limit=parameters.time_limit, target=parameters.target, seed=rng
    )
    numbers = {"best_length": tour.length, "stopped_by": tour.stopped_by}
    return evo.Outcome(numbers, {"order": tour.order}, tour.history)


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: Generator) -> evo.Outcome:
    converged = all(outcomes.numbers("stopped_by") == "converged")
    return parameters.conclude(outcomes, prove=converged and parameters.time_limit is None)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    return evo.tsp.solver_report(outcomes, target=parameters.target)
