"""Weighted bits. The environment can slow it, hold it or break it, and none of that changes its results."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from weights import read_weights

import evo


@dataclass(frozen=True)
class Parameters(evo.GAParameters):
    population: int = 6
    generations: int = 8
    data: Path = Path("weights.txt")
    """A weight for each bit."""
    label: str = "bits"


RUNS = 3
MEASURE = evo.Measure("best")


def replicate(parameters, rng):
    weights = read_weights(parameters.data)

    def fitness(rows):
        if "TRACE" in os.environ:
            with Path(os.environ["TRACE"]).open("a") as trace:
                trace.write(f"{os.getpid()}\n")
        time.sleep(float(os.environ.get("PAUSE", 0)))
        return rows @ weights

    if rng.random() < float(os.environ.get("FAILING", 0)):
        raise RuntimeError("the model diverged")
    toolbox = evo.make_toolbox(evo.Bits(len(weights)), maximize=evo.vectorized(fitness))
    result = parameters.evolve(toolbox, rng)
    return evo.Outcome({"best": result.fitness}, {"bits": result.best}, result.history)


def report(parameters, outcomes):
    label = parameters.label
    return evo.Report(
        title=label,
        findings=[f"{label} evolved."],
        summary={"best": outcomes.numbers("best"), "undefined": float("nan")},
        charts=[evo.plotting.history_chart(outcomes, "best", label, label, {label: 1})],
        tables=[evo.Table("labels", label, {label: [label], "change": [-1.5]})],
    )
