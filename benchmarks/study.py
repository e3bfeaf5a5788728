"""What a study costs beyond its replicates, and how it scales with workers and with their number."""

import tempfile
from pathlib import Path

import evo
from benchmarks.harness import Row, best_time, time_evo

IDLE = """
import evo

MEASURE = evo.Measure("draw")

def replicate(parameters, rng):
    return evo.Outcome({"draw": rng.random()})

def report(parameters, outcomes):
    return evo.Report("Draws", [], {})
"""


def overhead(folder):
    scenario, runs = folder / "idle.py", 10_000
    scenario.write_text(IDLE)
    seconds = best_time(lambda: evo.run(scenario, runs=runs, out=tempfile.mkdtemp(dir=folder)), 2)
    yield Row("a replicate that does nothing", 1e3 * seconds / runs, "the aim", 1, "ms", goal=1)


def workers():
    for words in ("royal_road --runs 100", "ipd_coevolve --runs 4000"):
        study = "run", *words.split(), "--seed", "1", "--no-report"
        one, two = (time_evo(*study, "--jobs", jobs, repeats=1)[0] for jobs in "12")
        yield Row(f"{words} --no-report --jobs 2", two, "--jobs 1", one, goal=1.8)


def scale(folder):
    for runs in (1000, 10_000):
        out = folder / str(runs)
        seconds, megabytes = time_evo("run", "ipd_coevolve", f"--runs={runs}", f"--out={out}", repeats=1)
        page = (out / "report.html").stat().st_size / 1e6
        yield Row(f"ipd_coevolve --runs {runs}", seconds, note=f"{megabytes:.0f} MB; a page of {page:.1f} MB")
        yield Row(f"evo.load of {runs:,}", best_time(lambda out=out: evo.load(out).history, 2))
        for command in ("report", "resume"):
            yield Row(f"evo {command} of {runs:,}", time_evo(command, str(out), repeats=1)[0])


def comparisons():
    for runs in (40, 400):
        words = f"compare ipd_coevolve --vary noise=0,0.01 --vary memory=1,3 --runs {runs}"
        seconds, megabytes = time_evo(*words.split())
        yield Row(f"evo {words}", seconds, note=f"{megabytes:.0f} MB")


def run():
    with tempfile.TemporaryDirectory() as folder:
        yield from overhead(Path(folder))
        yield from scale(Path(folder))
    yield from workers()
    yield from comparisons()
