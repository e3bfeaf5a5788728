"""Time for a generation of the GA, and for a move of annealing, beside the Python GA libraries."""

import array
import random
import tracemalloc
from copy import copy
from functools import partial

import numpy as np
from deap import algorithms

import evo
from benchmarks._problems import Problem, deap_toolbox, rastrigin, run_pygad, run_pymoo, tour, zdt1
from benchmarks.harness import Row, best_time
from evo.study.catalogue import built_in_operators

CXPB = 0.7


def per_generation(work, generations, repeats=3):
    """Milliseconds for one more generation: a short run is subtracted, so that no one pays for setting up."""
    short = best_time(lambda: work(2), repeats)
    return 1e3 * (best_time(lambda: work(2 + generations), repeats, warm_up=False) - short) / generations


def in_turns(ours, theirs, generations):
    """`per_generation` of two close rivals, taking turns so that a slow spell of the machine hits both."""
    turns = [[per_generation(work, generations, 1) for work in (ours, theirs)] for _ in range(9)]
    return np.median(turns, axis=0)


def ones(rows):
    return rows.sum(axis=1)


def evo_onemax(size, length, fitness):
    toolbox = evo.make_toolbox(evo.Bits(length), maximize=fitness)
    toolbox.register("select", evo.operators.tournament, size=3)
    toolbox.register("mate", evo.operators.one_point)
    toolbox.register("survive", evo.operators.generational)
    return lambda generations: evo.evolve(toolbox, size, generations, cxpb=CXPB, seed=1)


def ea_simple(toolbox, size):
    return lambda n: algorithms.eaSimple(toolbox.population(n=size), toolbox, CXPB, 1.0, n, verbose=False)


def shallow_deap(size, length):
    def clone(individual):
        twin = type(individual)(individual)
        twin.fitness = copy(individual.fitness)
        return twin

    toolbox = deap_toolbox(length)
    toolbox.register("clone", clone)
    return ea_simple(toolbox, size)


def scikit_opt(size, length):
    from sko.GA import GA
    from sko.tools import set_run_mode

    def cost(rows):
        return -ones(rows)

    set_run_mode(cost, "vectorization")
    return lambda n: GA(cost, length, size, n, prob_mut=1 / length, lb=0, ub=1, precision=1).run()


def onemax_peers(size, length):
    from pymoo.operators.crossover.pntx import SinglePointCrossover

    problem = Problem("OneMax", evo.Bits(length), lambda rows: -ones(rows))
    # pymoo's search for duplicates is work that the others do not do.
    pymoo = {"crossover": SinglePointCrossover(prob=CXPB), "eliminate_duplicates": False}
    pygad = {"parent_selection_type": "tournament", "crossover_probability": CXPB, "mutation_num_genes": 1}
    return {
        "DEAP": ea_simple(deap_toolbox(length), size),
        "DEAP, shallow clone": shallow_deap(size, length),
        "scikit-opt": scikit_opt(size, length),
        "pymoo": lambda n: run_pymoo(problem, size, ("n_gen", n), 1, **pymoo),
        "PyGAD": lambda n: run_pygad(problem, size, 1, generations=n, **pygad),
    }


def onemax():
    cases = (20, 70, 100, 5, None), (300, 100, 20, 60, 15), (2000, 1000, 2, 30, 30)
    for size, length, generations, deap_goal, goal in cases:
        work = f"OneMax {size:,} × {length:,}"
        ours = per_generation(evo_onemax(size, length, evo.vectorized(ones)), 20 * generations, 5)
        for peer, run_peer in onemax_peers(size, length).items():
            theirs = per_generation(run_peer, generations, 1 if size > 1000 else 3)
            yield Row(work, ours, peer, theirs, "ms", goal=deap_goal if peer == "DEAP" else goal)
            if (size, peer) == (300, "DEAP"):
                plain = per_generation(evo_onemax(size, length, lambda bits: bits.sum()), 200)
                yield Row(f"{work}, one-genome fitness", plain, peer, theirs, "ms", goal=15)


def plain_deap():
    for container, goal in ((list, 2), (array.array, 1), (np.ndarray, 1)):
        toolbox = deap_toolbox(100, container)
        evolve = partial(evo.evolve, toolbox, 300, cxpb=CXPB, mutpb=1)
        ours, theirs = in_turns(evolve, ea_simple(toolbox, 300), 20)
        yield Row(f"a plain DEAP toolbox of {container.__name__}", ours, "eaSimple", theirs, "ms", goal=goal)


def other_genomes():
    for problem in (rastrigin(1), tour(1), zdt1()):
        for size, generations, goal in ((100, 30, 10), (2000, 3, 20)):
            toolbox, case = problem.toolbox(), {"problem": problem, "population": size, "seed": 1}
            ours = per_generation(lambda n, t=toolbox, s=size: evo.evolve(t, s, n, seed=1), 5 * generations)
            theirs = per_generation(lambda n, case=case: run_pymoo(stop=("n_gen", n), **case), generations, 2)
            yield Row(f"{problem.name}, population {size:,}", ours, "pymoo", theirs, "ms", goal=goal)


def other_searches():
    from scipy.optimize import differential_evolution

    problem = rastrigin(1)
    bounds = np.column_stack([problem.space.low, problem.space.high])
    options = {"popsize": 5, "vectorized": True, "updating": "deferred", "polish": False, "tol": 0, "rng": 1}
    ours, theirs = in_turns(
        lambda n: evo.differential_evolution(problem.toolbox(), 50, generations=n),
        lambda n: differential_evolution(lambda x: problem.cost(x.T), bounds, maxiter=n, **options),
        100,
    )
    yield Row("differential evolution, 50 × 10", ours, "SciPy", theirs, "ms", goal=2)

    import cma

    def pycma(generations):
        strategy = cma.CMAEvolutionStrategy([1] * 10, 3, {"bounds": [-5.12, 5.12], "verbose": -9, "seed": 1})
        for _ in range(generations):
            points = strategy.ask()
            strategy.tell(points, problem.cost(np.array(points)).tolist())

    ours = per_generation(lambda n: evo.cma_es(problem.toolbox(), generations=n, seed=1), 100)
    yield Row("CMA-ES, 10 genes", ours, "pycma", per_generation(pycma, 100), "ms", goal=2)


def annealing():
    from simanneal import Annealer

    points = np.random.default_rng(1).random((50, 2))
    legs = np.linalg.norm(points[:, None] - points, axis=2)
    listed, before = legs.tolist(), np.roll(np.arange(50), 1)

    class Tour(Annealer):
        steps, updates = 10_000, 0

        def move(self):
            start, stop = sorted(random.sample(range(50), 2))
            self.state[start : stop + 1] = self.state[start : stop + 1][::-1]

        def energy(self):
            return sum(listed[self.state[stop - 1]][self.state[stop]] for stop in range(50))

    theirs = best_time(lambda: Tour(list(range(50))).anneal(), 3) / Tour.steps
    one_genome = evo.make_toolbox(
        evo.Permutation(50), minimize=lambda order: legs[order, order[before]].sum()
    )
    for kind, toolbox in (("one-genome", one_genome), ("vectorized", tour(1).toolbox())):
        moves = evo.anneal(toolbox, seed=1).offspring
        ours = best_time(lambda toolbox=toolbox: evo.anneal(toolbox, seed=1), 2, warm_up=False) / moves
        yield Row(f"a move of annealing, {kind} fitness", 1e6 * ours, "simanneal", 1e6 * theirs, "µs", goal=2)


def memory():
    run_for, peaks = evo_onemax(20, 70, evo.vectorized(ones)), []
    for generations in (1000, 21_000):
        tracemalloc.start()
        run_for(generations)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    note = "the history's seven numbers, and their copy in the result"
    yield Row(
        "peak memory for each further generation", (peaks[1] - peaks[0]) / 20_000, unit="bytes", note=note
    )


def operators():
    """Each operator alone; ten times the rows should cost at most about ten times as much."""
    spaces, rng = (evo.Bits(100), evo.Reals(0, 1, 100), evo.Permutation(100)), np.random.default_rng(1)
    for name, operator in built_in_operators().items():
        space = next(space for space in spaces if isinstance(space, operator.spaces))
        times = []
        for size in (300, 3000):
            first, second, merit = space.sample(size, rng), space.sample(size, rng), rng.random(size)
            arguments = {
                "selection": (merit, size),
                "crossover": (first[: size // 2], second[: size // 2]),
                "mutation": (first,),
                "survival": (merit, rng.random(size)),
            }[operator.kind]
            settings = operator.settings_for({}, space=space, genomes=np.vstack([first, second]))
            times.append(1e6 * best_time(partial(operator, *arguments, rng, **settings), 20))
        yield Row(f"{name}, 300 × {space}", times[0], unit="µs", note=f"3,000 rows: {times[1]:,.0f} µs")


def run():
    for part in (onemax, plain_deap, other_genomes, other_searches, annealing, memory, operators):
        yield from part()
