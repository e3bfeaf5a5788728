"""What the default operators find, beside the peers' defaults, for the same number of evaluations."""

import numpy as np

import evo
from benchmarks._problems import knapsack, rastrigin, run_pygad, run_pymoo, tour
from benchmarks.harness import Row

SEEDS = range(20)
POPULATION = 100
BUDGET = 10_000


def run():
    for problem in (knapsack(11), rastrigin(11), tour(11)):
        found = {
            "evo": [
                evo.evolve(problem.toolbox(), POPULATION, max_evaluations=BUDGET, seed=s).fitness
                for s in SEEDS
            ],
            "pymoo": [run_pymoo(problem, POPULATION, ("n_eval", BUDGET), s)[0] for s in SEEDS],
            "PyGAD": [run_pygad(problem, POPULATION, s, evaluations=BUDGET) for s in SEEDS],
        }
        medians = {name: abs(np.median(costs)) for name, costs in found.items()}
        is_value = problem.excess is not None
        for peer in ("pymoo", "PyGAD"):
            work = f"{problem.name}, median of {len(SEEDS)} seeds at {BUDGET:,} evaluations"
            yield Row(
                work, medians["evo"], peer, medians[peer], "value" if is_value else "cost", is_value, goal=1
            )
