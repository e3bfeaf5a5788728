"""Test problems for the search benchmarks, and each peer's way of running one. All are minimised."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import evo


@dataclass(frozen=True)
class Problem:
    name: str
    space: evo.Space
    cost: Callable
    excess: Callable | None = None
    objectives: int = 1

    def toolbox(self):
        constraints = self.excess and evo.vectorized(self.excess)
        cost = evo.vectorized(self.cost)
        return evo.make_toolbox(
            self.space, minimize=cost, objectives=self.objectives, constraints=constraints
        )


def knapsack(seed):
    sack = evo.problems.random_knapsack(100, seed)
    return Problem("100-item knapsack", evo.Bits(100), lambda rows: -sack.value(rows), sack.excess)


def rastrigin(seed):
    # Moved off the centre, so that operators which drift to the middle of the box gain nothing.
    centre = np.random.default_rng(seed).uniform(-2, 2, 10)

    def cost(rows):
        x = rows - centre
        return (x * x + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)

    return Problem("10-D Rastrigin", evo.Reals(-5.12, 5.12, 10), cost)


def tour(seed):
    points = np.random.default_rng(seed).random((50, 2))
    legs = np.linalg.norm(points[:, None] - points, axis=2).ravel()
    return Problem(
        "50-city tour",
        evo.Permutation(50),
        lambda rows: legs.take(50 * rows + np.roll(rows, 1, 1)).sum(axis=1),
    )


def zdt1():
    def cost(x):
        g = 1 + 9 * x[:, 1:].mean(axis=1)
        return np.column_stack([x[:, 0], g * (1 - np.sqrt(x[:, 0] / g))])

    return Problem("NSGA-II on ZDT1", evo.Reals(0, 1, 30), cost, objectives=2)


def run_pymoo(problem, population, stop, seed, **options):
    """pymoo's GA or NSGA-II, with the operators that its manual gives for each kind of genome."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem as PymooProblem
    from pymoo.operators.crossover.ox import OrderCrossover
    from pymoo.operators.crossover.pntx import TwoPointCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.mutation.inversion import InversionMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling, PermutationRandomSampling
    from pymoo.optimize import minimize

    space, operators = problem.space, {}
    if isinstance(space, evo.Bits):
        operators = {
            "sampling": BinaryRandomSampling(),
            "crossover": TwoPointCrossover(),
            "mutation": BitflipMutation(),
        }
    elif isinstance(space, evo.Permutation):
        operators = {
            "sampling": PermutationRandomSampling(),
            "crossover": OrderCrossover(),
            "mutation": InversionMutation(),
        }

    class Wrapped(PymooProblem):
        def _evaluate(self, rows, out, *args, **kwargs):
            out["F"] = problem.cost(rows)
            if problem.excess:
                out["G"] = problem.excess(rows)

    bounds = {"xl": getattr(space, "low", 0), "xu": getattr(space, "high", 1)}
    wrapped = Wrapped(space.length, problem.objectives, n_ieq_constr=int(bool(problem.excess)), **bounds)
    algorithm = (GA if problem.objectives == 1 else NSGA2)(pop_size=population, **operators | options)
    return minimize(wrapped, algorithm, stop, seed=seed).F


def run_pygad(problem, population, seed, *, evaluations=np.inf, generations=10**6, **options):
    """PyGAD's defaults. It has no constraints of this kind, so an overweight load scores minus its excess."""
    import pygad

    space, spent, best = problem.space, 0, np.inf

    def fitness(_search, rows, _indices):
        nonlocal spent, best
        # Random keys stand in for permutations, which PyGAD's default operators would break.
        rows = rows.argsort(axis=1) if isinstance(space, evo.Permutation) else rows
        costs = problem.cost(rows)
        if problem.excess:
            costs = np.where(problem.excess(rows) > 0, problem.excess(rows), costs)
        spent, best = spent + len(rows), min(best, costs.min())
        return -costs

    genes = {"gene_space": {"low": 0, "high": 1}}
    if isinstance(space, evo.Bits):
        genes = {"gene_space": [0, 1], "gene_type": int}
    elif isinstance(space, evo.Reals):
        genes = {"gene_space": {"low": space.low[0], "high": space.high[0]}}
    pygad.GA(
        num_generations=generations,
        sol_per_pop=population,
        num_genes=space.length,
        fitness_func=fitness,
        fitness_batch_size=population,
        on_generation=lambda _: "stop" if spent >= evaluations else None,
        random_seed=seed,
        suppress_warnings=True,
        **{"num_parents_mating": population // 2} | genes | options,
    ).run()
    return best


def deap_toolbox(length, container=list):
    """OneMax as DEAP's own tutorial writes it."""
    from deap import base, creator, tools

    name = f"Individual{container.__name__}"
    if not hasattr(creator, "FitnessMax"):
        creator.create("FitnessMax", base.Fitness, weights=(1.0,))
    if not hasattr(creator, name):
        typecode = {"typecode": "b"} if container.__name__ == "array" else {}
        creator.create(name, container, fitness=creator.FitnessMax, **typecode)
    toolbox = base.Toolbox()
    toolbox.register("individual", lambda: getattr(creator, name)(random.choices((0, 1), k=length)))
    toolbox.register("population", tools.initRepeat, list, toolbox.individual)
    toolbox.register("evaluate", lambda bits: (bits.sum() if container is np.ndarray else sum(bits),))
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=1 / length)
    return toolbox
