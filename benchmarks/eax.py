"""The tour solver beside LKH and fast-tsp. Cities are shuffled, and each side may use every core."""

import csv
import math
import sys
import tempfile
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean, geometric_mean, median

import numpy as np

from benchmarks.harness import SHARED, Row, best_time, time_process
from evo import Permutation, tsp
from evo.threads import thread_count
from evo.tsp.metric import tsplib_metric

FOLDER = SHARED / "tsp"
SAMPLE = "pr1002", "pcb1173", "rl1304", "nrw1379", "d2103", "pr2392"
SEEDS = range(5)
OUR_SECONDS = 60
LKH_SECONDS = 10
"""A run of LKH that is cut short counts as this long, which can only flatter it."""


def run():
    yield from _by_size()
    yield from _beside_fast_tsp("1,000 uniform", _generated("uniform", 1000))
    yield from _beside_fast_tsp("1,000 clustered", _generated("clustered", 1000))
    generated = {f"1,500 {kind}": _generated(kind, 1500) for kind in ("uniform", "clustered", "drilling")}
    yield from _race("generated", {name: (found, _best_known(found)) for name, found in generated.items()})
    if FOLDER.is_dir():
        yield from _beside_fast_tsp("pr1002", _read("pr1002"))
        yield from _race("TSPLIB", {name: (_read(name), _optima()[name]) for name in SAMPLE})
        yield from _with_defaults()
        yield from _in_a_minute("usa13509")
        yield from _in_a_minute("pla85900")


@cache
def _optima():
    with (FOLDER / "optima.csv").open() as file:
        return {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}


def _optimum(name, instance):
    """The published figure leaves out the fixed edges."""
    return _optima()[name] + instance.distance(*instance.fixed_edges.T).sum()


def _path(name):
    return next(FOLDER.glob(f"instances/{name}.*tsp"))


def _read(name):
    return tsp.read_instance(_path(name))


def _generated(kind, size):
    """Uniform and clustered points as in the DIMACS challenge, or the pins of chips on a board."""
    rng = np.random.default_rng(size)
    points = rng.uniform(0, 1e6, (size, 2))
    if kind == "clustered":
        points = points[rng.integers(size // 100, size=size)] + rng.normal(0, 1e6 / size**0.5, (size, 2))
    if kind == "drilling":
        chips = [np.indices((rng.integers(2, 13), 2)).reshape(2, -1).T * [1, 3] for _ in range(size)]
        pins = np.vstack([chip[:, :: rng.choice([1, -1])] + rng.integers(150, size=2) for chip in chips])
        points = 100 * pins[np.sort(np.unique(pins, axis=0, return_index=True)[1])[:size]]
    return tsp.Instance(tsplib_metric("EUC_2D", np.rint(points)))


def _best_known(instance):
    """The shortest tour from a long search by each side."""
    ours = tsp.solve(instance, time_limit=LKH_SECONDS / 2, seed=len(SEEDS)).length
    return min(ours, _lkh(instance, 0, len(SEEDS), "POPMUSIC", LKH_SECONDS / 2))


def _shuffled(instance, seed):
    metric, order = instance.metric, np.random.default_rng(seed).permutation(instance.size)
    if len(metric.points):
        metric = metric._replace(points=metric.points[order])
    else:
        metric = metric._replace(matrix=np.ascontiguousarray(metric.matrix[np.ix_(order, order)]))
    return replace(instance, metric=metric, fixed_edges=np.argsort(order)[instance.fixed_edges])


def _ours(instance, goal, seed):
    return tsp.solve(instance, time_limit=OUR_SECONDS, target=goal, seed=seed).length


def _lkh(instance, goal, seed, candidates, seconds):
    from elkai import _elkai

    settings = (
        f"PROBLEM_FILE = :stdin:\nOPTIMUM = {goal}\nSTOP_AT_OPTIMUM = YES\nRUNS = 1000\nPOPULATION_SIZE = 1\n"
        f"TIME_LIMIT = {seconds}\nTOTAL_TIME_LIMIT = {seconds}\nSEED = {seed + 1}\n"
        f"CANDIDATE_SET_TYPE = {candidates}\n"
    )
    cities = "".join(f"{n} {x} {y}\n" for n, (x, y, _) in enumerate(instance.metric.points, start=1))
    text = f"TYPE : TSP\nDIMENSION : {instance.size}\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n{cities}"
    order = _elkai.solve_problem(settings, text)
    return instance.length(np.array(order) - 1) if order else math.inf


def _to_goal(solve, instance, goal, most_seconds):
    """The median wall and CPU seconds over the seeds, and how many runs reached the `goal`."""
    walls, cpus, reached = [], [], 0
    for seed in SEEDS:
        shuffled, wall, cpu = _shuffled(instance, seed), time.perf_counter(), time.process_time()
        reached += solve(shuffled, goal, seed) <= goal
        walls.append(min(time.perf_counter() - wall, most_seconds))
        cpus.append(min(time.process_time() - cpu, walls[-1] * thread_count()))
        # Once most runs are cut short, the rest cannot change the median.
        if solve is not _ours and seed + 1 - reached > len(SEEDS) // 2:
            return most_seconds, most_seconds, f"{reached} of {seed + 1}"
    return median(walls), median(cpus), f"{reached} of {len(SEEDS)}"


def _better_lkh(instance, goal):
    """`_to_goal` for the quicker candidates, and their name. The second has the first's time to beat."""
    outcomes, seconds = [], LKH_SECONDS
    for candidates in ("POPMUSIC", "ALPHA"):
        solve = partial(_lkh, candidates=candidates, seconds=seconds)
        outcomes.append((*_to_goal(solve, instance, goal, seconds), candidates))
        seconds = outcomes[-1][0]
    return min(outcomes, key=lambda outcome: outcome[0])


def _race(title, goals):
    times = []
    for name, (instance, goal) in goals.items():
        wall, cpu, reached = _to_goal(_ours, instance, goal, math.inf)
        lkh_wall, lkh_cpu, lkh_reached, candidates = _better_lkh(instance, goal)
        times.append((wall, cpu, lkh_wall, lkh_cpu))
        note = f"reached in {reached} and {lkh_reached} runs; CPU {cpu:.2f} and {lkh_cpu:.2f} s"
        yield Row(f"{name}, to the best known tour", wall, f"LKH, {candidates}", lkh_wall, note=note)
    wall, cpu, lkh_wall, lkh_cpu = map(geometric_mean, zip(*times, strict=True))
    note = f"CPU {cpu:.2f} and {lkh_cpu:.2f} s; LKH is cut short at {LKH_SECONDS} s"
    yield Row(f"geometric mean of the {title} instances", wall, "LKH", lkh_wall, goal=1 / 0.35, note=note)


def _beside_fast_tsp(name, instance):
    """It is handed its matrix, in the 16 bits that it takes, outside its time."""
    import fast_tsp

    best = _optima()[name] if name in SAMPLE else _best_known(instance)
    for seconds in (0.1, 1):
        ours, theirs, walls = [], [], []
        for seed in SEEDS:
            shuffled = _shuffled(instance, seed)
            matrix = shuffled.distance(*np.indices((instance.size, instance.size)))
            matrix = np.rint(matrix * min(1, 65535 / matrix.max())).astype(int).tolist()
            began = time.perf_counter()
            ours.append(tsp.solve(shuffled, time_limit=seconds, seed=seed).length)
            between = time.perf_counter()
            theirs.append(shuffled.length(fast_tsp.find_tour(matrix, seconds)))
            walls.append((between - began, time.perf_counter() - between))
        excess, their_excess = (100 * (fmean(lengths) / best - 1) for lengths in (ours, theirs))
        note = "returned after {:.3f} and {:.3f} s".format(*np.mean(walls, axis=0))
        yield Row(f"{name} in {seconds} s", excess, "fast-tsp", their_excess, "% over", goal=1, note=note)


def _with_defaults():
    patrol = tsp.read(FOLDER / "patrol100.txt", base=(70, 40))
    optimum = tsp.solve_exactly(patrol).length
    found = sum(tsp.solve(patrol, seed=seed).length < optimum + 1e-6 for seed in range(100))
    seconds = median(best_time(partial(tsp.solve, patrol, seed=seed), 1, warm_up=False) for seed in SEEDS)
    yield Row("the textbook patrol, default settings", seconds, note=f"optimal in {found} of 100 runs")

    instances = {name: _read(name) for name in _optima()}
    small = {name: found for name, found in instances.items() if found.symmetric and found.size < 500}
    directed = {name: found for name, found in instances.items() if not found.symmetric}
    for title, group in (("symmetric instances under 500 cities", small), ("asymmetric instances", directed)):
        began = time.perf_counter()
        excess = [
            tsp.solve(_shuffled(instance, seed), seed=seed).length / _optimum(name, instance) - 1
            for name, instance in group.items()
            for seed in SEEDS
        ]
        note = f"worst {max(excess):.3%} over; {(time.perf_counter() - began) / len(excess):.2f} s a run"
        optimal = 100 * excess.count(0) / len(excess)
        yield Row(f"{len(group)} {title}, default settings", optimal, unit="% optimal", note=note)


def _in_a_minute(name):
    """In a process of its own, for the sake of its peak memory."""
    script = (
        "import pathlib, sys; from benchmarks.eax import _read, _shuffled, tsp;"
        "tour = tsp.solve(_shuffled(_read(sys.argv[1]), 0), time_limit=60, seed=0);"
        "pathlib.Path(sys.argv[2]).write_text(str(tour.length))"
    )
    with tempfile.TemporaryDirectory() as folder:
        answer, root = Path(folder, "length"), str(Path(__file__).parents[1])
        script = f"import sys; sys.path.insert(0, {root!r}); {script}"
        seconds, megabytes = time_process(sys.executable, "-c", script, name, str(answer))
        excess = 100 * (int(answer.read_text()) / _optima()[name] - 1)
    yield Row(
        f"{name} in 60 s", excess, unit="% over", note=f"whole process {seconds:.1f} s, {megabytes:.0f} MB"
    )


def _by_size():
    rng = np.random.default_rng(0)
    for size in (200, 2000):
        instance = _generated("uniform", size)
        yield Row(
            f"solve, {size:,} uniform, default settings", best_time(partial(tsp.solve, instance, seed=1), 1)
        )
        parents = Permutation(size).sample(100, rng).reshape(2, 50, size)
        mate = partial(tsp.edge_assembly, *parents, rng, instance=instance)
        yield Row(f"edge_assembly, 50 pairs of {size:,} cities", best_time(mate))
    for size in (100_000, 1_000_000):
        seconds = best_time(partial(tsp.solve, rng.random((size, 2)), time_limit=2), 1, warm_up=False)
        yield Row(f"solve, {size:,} uniform, limit of 2 s", seconds)
