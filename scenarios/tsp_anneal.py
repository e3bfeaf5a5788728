"""Shorten a travelling salesman's route by simulated annealing.

A patrol leaves its base, visits 100 targets and returns; --data brings other stops. From the best of 1,000
random routes, each move reverses a stretch. A move that shortens the route is accepted, and one that
lengthens it by d is accepted with chance exp(-d / T), while the temperature T falls.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from numpy.random import Generator

import evo

RUNS = 10
MEASURE = evo.Measure("best_length", maximize=False)


@dataclass(frozen=True)
class Parameters(evo.tsp.RouteParameters):
    schedule: Literal["auto", "textbook"] = "auto"
    """textbook: T = 1, times 0.999 a move. auto: suits T to the stops, and also moves short stretches."""
    moves: int | None = None
    """Moves in a run. By default 20,000 for textbook; for auto, 4 million for 100 stops and more for more."""
    time_limit: float | None = None
    """Cool over this many seconds instead. The result then depends on the machine."""


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    tour = evo.tsp.anneal(
        parameters.instance,
        parameters.schedule,
        moves=parameters.moves,
        time_limit=parameters.time_limit,
        seed=rng,
    )
    numbers = {"best_length": tour.length, "start_length": tour.history["length"][0], "moves": tour.moves}
    return evo.Outcome(numbers, {"order": tour.order}, tour.history)


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: Generator) -> evo.Outcome:
    return parameters.conclude(outcomes, prove=parameters.time_limit is None)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    return evo.tsp.annealing_report(outcomes, textbook=parameters.schedule == "textbook")
