"""Two objectives at once: NSGA-II finds the Pareto front of ZDT1.

ZDT1 (Zitzler, Deb and Thiele 2000) minimises f1 = x1 and f2 = g·(1 − √(f1/g)) over genes from 0 to 1, where g
is 1 + 9 times the mean of the other genes. Its true front is f2 = 1 − √f1. A front is judged by its
hypervolume: the area that it dominates, up to the point (1.1, 1.1).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import evo
from evo.errors import check_count


@dataclass(frozen=True)
class Parameters(evo.GAParameters):
    generations: int = 250
    genes: int = 30
    """The number of variables."""


RUNS = 5
MEASURE = evo.Measure("hypervolume")

REFERENCE = 1.1
# The square up to the reference point, less the area under the true front.
GREATEST_HYPERVOLUME = REFERENCE**2 - 1 / 3


@evo.vectorized
def zdt1(x: NDArray[np.float64]) -> NDArray[np.float64]:
    g = 1 + 9 * x[:, 1:].mean(axis=1)
    return np.column_stack([x[:, 0], g * (1 - np.sqrt(x[:, 0] / g))])


def hypervolume(population: evo.Population) -> dict[str, float]:
    import moocore

    return {"hypervolume": moocore.hypervolume(population.fitness, ref=[REFERENCE, REFERENCE])}


def replicate(parameters: Parameters, rng: np.random.Generator) -> evo.Outcome:
    space = evo.Reals(0, 1, check_count("--genes", parameters.genes, least=2))
    result = parameters.evolve(evo.make_toolbox(space, minimize=zdt1, objectives=2), rng, record=hypervolume)
    front = {"genes": result.front, "objectives": np.asarray(result.front_fitness)}
    return evo.Outcome({"hypervolume": result.history["hypervolume"][-1]}, front, result.history)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    volume, front = np.median(outcomes.numbers("hypervolume")), outcomes.best(MEASURE).arrays
    f1, f2 = front["objectives"].T
    finding = (
        f"The median run's front has a hypervolume of {volume:.4f}, of a possible {GREATEST_HYPERVOLUME:.4f}"
    )
    gap = (
        f"The best run's {len(f1)} solutions lie within {(f2 - 1 + np.sqrt(f1)).max():.2g} of the true front"
    )

    def draw_front(axes: Any) -> None:
        curve = np.linspace(0, 1, 200) ** 2
        axes.plot(curve, 1 - np.sqrt(curve), "--", color=evo.plotting.GREY, label="the true front")
        axes.scatter(f1, f2, s=16, label="solutions found")
        axes.set(xlabel="f1", ylabel="f2")

    genes = {f"x{number}": values for number, values in enumerate(front["genes"].T, 1)}
    levels = {"the true front": GREATEST_HYPERVOLUME}
    return evo.Report(
        title="The Pareto front of ZDT1",
        findings=[f"{finding}.", f"{gap}."],
        summary={"hypervolume": volume, "greatest_hypervolume": GREATEST_HYPERVOLUME, "front_size": len(f1)},
        charts=[
            evo.Chart("front", gap, draw_front),
            evo.plotting.history_chart(outcomes, "hypervolume", finding, "hypervolume", levels),
        ],
        tables=[evo.Table("front", "The best run's front", {"f1": f1, "f2": f2} | genes, shown=0)],
    )
