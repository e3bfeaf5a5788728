"""Shorten a travelling salesman's route with the textbook's random-key genetic algorithm.

Each stop but the base has a key from 0 to 1, and the stops are visited in the order of their keys. Fifty
random routes are each taken to a 2-opt optimum and written back as keys. In every generation all are paired
for one-point crossover, a tenth of the children have a segment of keys moved, and the best 50 of parents and
children survive. The report tells how much is due to 2-opt and how much to evolution.
"""

from __future__ import annotations

from dataclasses import dataclass

from numpy.random import Generator

import evo

RUNS = 10
MEASURE = evo.Measure("best_length", maximize=False)


@dataclass(frozen=True)
class Parameters(evo.GAParameters, evo.tsp.RouteParameters):
    population: int = 50
    generations: int = 10
    improve: bool = False
    """Apply 2-opt and Or-opt to the starts and to every child."""

    def __post_init__(self) -> None:
        evo.GAParameters.__post_init__(self)
        evo.tsp.RouteParameters.__post_init__(self)


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    routes = evo.tsp.KeyedRoutes(parameters.instance)
    toolbox = evo.make_toolbox(routes.space, minimize=evo.vectorized(routes.lengths))
    toolbox.register("select", evo.operators.everyone)
    toolbox.register("mate", evo.operators.one_point)
    toolbox.register("mutate", evo.operators.segment_insertion)
    toolbox.register("survive", evo.operators.elitist)
    toolbox.cxpb, toolbox.mutpb = 1.0, 0.1
    if parameters.improve:
        toolbox.register("improve", routes.improve)

    random_keys = routes.sample(parameters.population, rng)
    result = parameters.evolve(toolbox, rng, initial=routes.two_opt(random_keys))

    order = routes.order(result.best)
    numbers = {
        "best_length": parameters.instance.length(order),
        "random_length": routes.lengths(routes.space.decode(random_keys)).min(),
        "start_length": result.history["best"][0],
    }
    return evo.Outcome(numbers, {"order": order}, result.history)


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: Generator) -> evo.Outcome:
    return parameters.conclude(outcomes)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    return evo.tsp.random_key_report(outcomes, improved=parameters.improve)
