"""Every scenario as a whole process, report included: by default, and on ten times as much."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, time_evo, time_process
from evo.study.catalogue import built_in_scenarios

TEN_TIMES = {
    "classify": "--data {classes} --target y",  # 150 rows
    "fis": "--data {meals}",  # 100,000 rows, for the 10,201 of the default surface
    "fis_tune": "--data {curve} --target y",  # 10,000 rows
    "function_max": "--population 2000",
    "ipd_coevolve": "--population 200",
    "ipd_ecology": "--generations 10000",
    "ipd_fixed": "--population 200",
    "ipd_lattice": "--size 632",
    "ipd_tournament": "--runs 400",
    "kdtree": "--data {points}",  # 60 points
    "knapsack": "--items 1000 --item-seed 7",
    "maze": "--population 1000",
    "pareto": "--population 1000",
    "perceptron": "--runs 50",
    "regress": "--data {values} --target y",  # 1,200 rows
    "royal_road": "--runs 200",
    "schema": "--population 1000",
    "tsp": "--data {stops}",  # 1,000 stops
    "tsp_anneal": "--data {stops}",
    "tsp_ga": "--data {stops}",
}


def write_inputs(folder):
    """Generated tables, by the names that TEN_TIMES uses."""
    rng = np.random.default_rng(2027)
    a, b, c, d = rng.random((4, 10_000))
    y = np.sin(5 * a) * b + c**2 + 0.05 * rng.standard_normal(len(a))
    tables = {
        "classes": {"a": a[:150], "b": b[:150], "y": y[:150] > 0.3},
        "meals": {"service": 10 * rng.random(100_000), "food": 10 * rng.random(100_000)},
        "curve": {"a": a, "b": b, "c": c, "d": d, "y": y},
        "points": {"x": a[:60], "y": b[:60]},
        "values": {"a": a[:1200], "b": b[:1200], "c": c[:1200], "y": y[:1200]},
        "stops": {"x": 1000 * c[:1000], "y": 1000 * d[:1000]},
    }
    paths = {name: Path(folder, f"{name}.csv") for name in tables}
    for name, columns in tables.items():
        rows = np.column_stack(list(columns.values()))
        np.savetxt(paths[name], rows, "%.6g", ",", header=",".join(columns), comments="")
    return paths


def start_up():
    numpy = min(time_process(sys.executable, "-c", "import numpy")[0] for _ in range(5))
    for words in ("list", "--help", "run --help", "run ipd_coevolve --help"):
        seconds, _ = time_evo(*words.split(), repeats=5)
        yield Row(f"evo {words}", seconds, "import numpy", numpy, goal=0.5)


def run():
    yield from start_up()
    with tempfile.TemporaryDirectory() as folder:
        paths = write_inputs(folder)
        for name in built_in_scenarios():
            seconds, megabytes = time_evo("run", name, "--seed", "7")
            yield Row(name, seconds, note=f"{megabytes:.0f} MB")
            words = [word.format(**paths) for word in TEN_TIMES[name].split()]
            seconds, megabytes = time_evo("run", name, "--seed", "7", *words, repeats=1)
            yield Row(f"{name} {TEN_TIMES[name]}", seconds, note=f"{megabytes:.0f} MB")
