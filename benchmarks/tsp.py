"""Tour annealing and the random-key GA beside their peers; the exact solver, files and routes, by size."""

import contextlib
import io
import math
import random
import signal
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.harness import SHARED, Row, best_time
from evo import data_file, tsp
from evo.study.catalogue import find_scenario
from evo.threads import limit_threads
from evo.usercode import load_module

TEXTBOOK_PATROL = SHARED / "tsp/patrol100.txt"
PEER_SECONDS = 10
PEER_SEEDS = range(3)
RUNS = 40


def run():
    patrol = TEXTBOOK_PATROL if TEXTBOOK_PATROL.exists() else data_file("patrol.csv")
    instance = tsp.read(patrol, base=(70, 40))
    optimum = tsp.solve_exactly(instance).length
    with limit_threads(1):
        yield from _patrol_runs(patrol, optimum)
        yield from _move_rates(instance)
        yield from _beside_annealers(instance, optimum)
        yield _beside_two_opt(instance)
        yield from _exact()
        for size in (1000, 10_000):
            yield from _searches(size)
        for size in (10_000, 100_000):
            yield from _files_and_routes(size)
        for size in (300, 1000):
            yield from _matrices(size)


def _points(size):
    return np.random.default_rng(size).uniform(0, 10_000, (size, 2))


def _matrix(instance):
    return instance.distance(*np.indices((instance.size, instance.size)))


def _length(matrix, order):
    return matrix[order[:-1], order[1:]].sum() + matrix[order[-1], order[0]]


def _timed(work, call, peer="", theirs=None, repeats=3):
    seconds = best_time(call, repeats)
    tracemalloc.start()
    call()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return Row(
        work, seconds, peer, theirs and best_time(theirs, 1, warm_up=repeats > 1), note=f"{megabytes:.1f} MB"
    )


def _patrol_runs(path, optimum):
    recipes = {
        "tsp_anneal --schedule textbook": {"schedule": "textbook"},
        "tsp_anneal": {},
        "tsp_ga": {},
        "tsp_ga --improve": {"improve": True},
    }
    for command, options in recipes.items():
        scenario = load_module(find_scenario(command.split()[0]))
        replicate = partial(scenario.replicate, scenario.Parameters(data=path, base=(70, 40), **options))
        replicate(np.random.default_rng(RUNS))
        start = time.perf_counter()
        lengths = np.array([replicate(np.random.default_rng(n)).numbers["best_length"] for n in range(RUNS)])
        seconds, median = (time.perf_counter() - start) / RUNS, np.median(lengths)
        hits = np.isclose(lengths, optimum, rtol=1e-9).sum()
        note = f"median {median:,.0f} km, {median / optimum - 1:.2%} over; the optimum in {hits} of {RUNS}"
        yield Row(f"{command}, a run on {path.name}", seconds, note=note)


def _numpy_annealing(matrix, rng):
    """The textbook's recipe as a plain loop, without its random starts. Returns the number of moves."""
    path, temperature = np.concatenate([[0], 1 + rng.permutation(len(matrix) - 1), [0]]), 1.0
    for _ in range(20_000):
        u, v = np.sort(rng.integers(1, len(matrix), 2))
        cost = matrix[path[u - 1], path[v]] + matrix[path[u], path[v + 1]]
        cost -= matrix[path[u - 1], path[u]] + matrix[path[v], path[v + 1]]
        if cost < 0 or np.exp(-cost / temperature) >= rng.random():
            path[u : v + 1] = path[u : v + 1][::-1]
        temperature *= 0.999
    return 20_000


def _move_rates(instance):
    def rate(work):
        return work() / best_time(work, warm_up=False)

    theirs = rate(partial(_numpy_annealing, _matrix(instance), np.random.default_rng(0)))
    row = partial(Row, peer="NumPy loop", theirs=theirs, unit="moves/s", more_is_better=True)
    yield row("anneal, auto, the whole call", rate(lambda: tsp.anneal(instance, seed=0).moves), goal=500)
    yield row(
        "anneal, textbook, the whole call",
        rate(lambda: tsp.anneal(instance, "textbook", seed=0).moves),
        note="only 20,000 moves; ours includes the distances, 1,000 random starts and the history",
    )


def _python_tsp(matrix, _leg):
    """It sets its own temperatures, and is restarted if it ends early."""
    from python_tsp.heuristics import solve_tsp_simulated_annealing

    end, best = time.perf_counter() + PEER_SECONDS, math.inf
    while (left := end - time.perf_counter()) > 0:
        best = min(best, solve_tsp_simulated_annealing(matrix, max_processing_time=left)[1])
    return best


def _scikit_opt(matrix, leg):
    from sko.SA import SA_TSP

    end = time.perf_counter() + PEER_SECONDS

    def length(order):
        if time.perf_counter() > end:
            raise TimeoutError
        return _length(matrix, order)

    search = SA_TSP(length, np.arange(len(matrix)), T_max=leg, T_min=1e-9, L=100, max_stay_counter=math.inf)
    with contextlib.suppress(TimeoutError):
        search.run()
    return search.best_y


def _simanneal(matrix, leg):
    """It gets reversals priced in constant time, and as many steps as fill its time."""
    from simanneal import Annealer

    costs = matrix.tolist()

    class Salesman(Annealer):
        copy_strategy, updates, Tmax, Tmin = "slice", 0, leg, leg / 30

        def move(self):
            order = self.state
            u, v = sorted(random.sample(range(1, len(order)), 2))
            a, b, c, d = order[u - 1], order[u], order[v], order[(v + 1) % len(order)]
            order[u : v + 1] = order[u : v + 1][::-1]
            return costs[a][c] + costs[b][d] - costs[a][b] - costs[c][d]

        def energy(self):
            return _length(matrix, self.state)

    on_interrupt = signal.getsignal(signal.SIGINT)
    trial, search = (Salesman(list(range(len(matrix)))) for _ in range(2))
    signal.signal(signal.SIGINT, on_interrupt)
    search.steps = int(trial.steps * PEER_SECONDS / best_time(trial.anneal, 1, warm_up=False))
    return _length(matrix, search.anneal()[0])


def _beside_annealers(instance, optimum):
    """Peers that need temperatures get them from the optimum's mean leg, which ours is not told."""
    ours = np.median([tsp.anneal(instance, time_limit=1, seed=seed).length for seed in PEER_SEEDS])
    for name, peer in {"python-tsp": _python_tsp, "scikit-opt": _scikit_opt, "simanneal": _simanneal}.items():
        lengths = []
        for seed in PEER_SEEDS:
            random.seed(seed)
            np.random.seed(seed)  # noqa: NPY002
            lengths.append(peer(_matrix(instance), optimum / instance.size))
        work = f"median patrol: ours in 1 s, theirs in {PEER_SECONDS} s"
        yield Row(work, ours, name, np.median(lengths), "km", goal=1, note=f"optimum {optimum:,.0f}")


def _beside_two_opt(instance):
    from python_tsp.heuristics import solve_tsp_local_search

    routes = tsp.KeyedRoutes(instance)
    keys = routes.sample(1, np.random.default_rng(0))
    start = routes.order(routes.space.decode(keys)[0]).tolist()
    theirs = partial(solve_tsp_local_search, _matrix(instance), start)
    return _timed("KeyedRoutes.two_opt, a random patrol", partial(routes.two_opt, keys), "python-tsp", theirs)


def _exact():
    from python_tsp.exact import solve_tsp_dynamic_programming

    small = tsp.Instance.from_points(_points(15))
    theirs = partial(solve_tsp_dynamic_programming, _matrix(small))
    yield _timed("solve_exactly, 15 stops", partial(tsp.solve_exactly, small), "python-tsp", theirs, 1)
    for size in (100, 150):
        seconds, proven = [], 0
        for seed in range(7):
            start = time.perf_counter()
            proven += tsp.solve_exactly(np.random.default_rng(seed).random((size, 2)), 10).optimal
            seconds.append(time.perf_counter() - start)
        note = f"{proven} of 7 proven; the slowest took {max(seconds):.1f} s"
        yield Row(f"solve_exactly, {size} stops, median", np.median(seconds), note=note)


def _searches(size):
    instance, rng = tsp.Instance.from_points(_points(size)), np.random.default_rng(0)
    start = time.perf_counter()
    tour = tsp.anneal(instance, seed=rng)
    seconds = time.perf_counter() - start
    yield Row(f"anneal, {size:,} stops", seconds, note=f"{tour.moves / seconds / 1e6:.0f} million moves/s")
    routes = tsp.KeyedRoutes(instance)
    keys = routes.sample(5, rng)
    yield _timed(f"KeyedRoutes.two_opt, 5 routes of {size:,}", partial(routes.two_opt, keys), repeats=1)
    sequences = routes.space.decode(routes.sample(50, rng))
    yield _timed(f"KeyedRoutes.lengths, 50 routes of {size:,}", partial(routes.lengths, sequences))


def _drawn(route):
    figure = Figure()
    tsp.draw_route(figure.subplots(), route)
    figure.savefig(io.BytesIO(), format="png")


def _files_and_routes(size):
    import pandas as pd

    points = _points(size)
    instance = tsp.Instance.from_globe(longitude=points[:, 0] / 100, latitude=points[:, 1] / 200)
    order = np.lexsort([points[:, 0], points[:, 1] // 100])
    route = tsp.Route.of(instance, order)
    with tempfile.TemporaryDirectory() as folder:
        table, tsplib, tour = (Path(folder, name) for name in ("stops.csv", "stops.tsp", "best.tour"))
        np.savetxt(table, points, "%.3f", ",", header="x,y", comments="")
        header = f"TYPE: TSP\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION"
        records = np.column_stack([np.arange(size) + 1, points])
        np.savetxt(tsplib, records, "%d %.3f %.3f", header=header, comments="")
        tour.write_text(route.tsplib())
        theirs = partial(pd.read_csv, table)
        yield _timed(f"read, CSV of {size:,} stops", partial(tsp.read, table), "pandas, parsing only", theirs)
        yield _timed(f"read, TSPLIB of {size:,} stops", partial(tsp.read, tsplib))
        yield _timed(f"read, tour of {size:,} stops", partial(tsp.read, tour))
    calls = {
        "Instance.from_points": partial(tsp.Instance.from_points, points),
        "Instance.length on a globe": partial(instance.length, order),
        "Route.of": partial(tsp.Route.of, instance, order),
        "Route.tsplib": route.tsplib,
        "Route.geojson": route.geojson,
        "draw_route": partial(_drawn, route),
    }
    for name, call in calls.items():
        yield _timed(f"{name}, {size:,} stops", call, repeats=1)


def _matrices(size):
    from python_tsp.utils import compute_permutation_distance
    from sklearn.metrics.pairwise import haversine_distances

    north, east = (_points(size) / 200).T
    globe = tsp.Instance.from_globe(latitude=north, longitude=east)
    theirs = partial(haversine_distances, np.radians([north, east]).T)
    yield _timed(f"Instance.distance, all pairs of {size:,}", partial(_matrix, globe), "scikit-learn", theirs)
    matrix = _matrix(globe)
    instance = tsp.Instance.from_matrix(matrix)
    orders = np.argsort(np.random.default_rng(0).random((100, size)))
    rows = orders.tolist()
    yield _timed(
        f"Instance.lengths, 100 orders of {size:,}",
        partial(instance.lengths, orders),
        "python-tsp",
        lambda: [compute_permutation_distance(matrix, row) for row in rows],
    )
    yield _timed(f"Route.of a matrix of {size:,}", partial(tsp.Route.of, instance, orders[0]), repeats=1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "roads.csv")
        np.savetxt(path, matrix, "%.2f", ",")
        yield _timed(f"read, CSV matrix of {size:,}", partial(tsp.read, path), repeats=1)
