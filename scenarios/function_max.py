"""The textbook GA climbs x + |sin 32x| over [0, π).

x is coded in bits. Parents are drawn by roulette, with replacement; a pair is crossed at one point with
chance pc (--cxpb); each bit flips with chance pm; and the children replace the whole generation.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import evo
from evo.errors import check_chance


@dataclass(frozen=True)
class Parameters(evo.GAParameters):
    population: int = 200
    cxpb: float = 0.7
    pm: float = 0.02
    """The chance that a bit flips."""
    bits: int = 22
    """The bits that code x."""
    gray: bool = False
    """Use Gray code, in which neighbouring values differ in one bit."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_chance("--pm", self.pm)


RUNS = 10
MEASURE = evo.Measure("best_fitness")

# The last peak is where the slope, 1 − 32 cos 32x, is zero.
PEAK_X = np.pi - np.arccos(1 / 32) / 32


def replicate(parameters: Parameters, rng: np.random.Generator) -> evo.Outcome:
    space = evo.problems.wave_space(parameters.bits, gray=parameters.gray)
    fitness = evo.vectorized(evo.problems.wave)
    toolbox = evo.problems.textbook_toolbox(space, fitness, parameters.cxpb, parameters.pm)

    def positions(population: evo.Population) -> dict[str, Any]:
        return {"x": space.decode(population.genomes[:200])[:, 0].astype(np.float32)}

    result = parameters.evolve(toolbox, rng, record=positions)
    x = result.history.pop("x")
    shown = np.unique(np.geomspace(1, len(x), 4).round().astype(int))
    return evo.Outcome(
        numbers={
            "best_x": result.best[0],
            "best_fitness": result.fitness,
            "found_in": result.best_generation,
        },
        arrays={"shown_generations": shown, "shown_x": x[shown - 1]},
        history=result.history,
    )


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    best, scores = outcomes.best(MEASURE), outcomes.numbers("best_fitness")
    x, fitness, peak = best.numbers["best_x"], best.numbers["best_fitness"], evo.problems.wave(PEAK_X)
    panels, final_x = len(best.arrays["shown_x"]), np.median(best.arrays["shown_x"][-1])
    settled = f"The population's mean fitness ends at {outcomes.curves('mean')[:, -1].mean():.2f}"
    return evo.Report(
        title="Maximising x + |sin 32x|",
        findings=[
            f"The best run found {fitness:.6f} at x = {x:.6f}; the maximum is {peak:.6f} at {PEAK_X:.6f}.",
            f"The median run reached {np.median(scores):.6f}, and the worst {scores.min():.6f}.",
        ],
        summary={"best_x": x, "best_fitness": fitness, "median_fitness": np.median(scores), "maximum": peak},
        charts=[
            evo.Chart(
                "population",
                f"The best run's population ends with its median at x = {final_x:.2f}",
                partial(draw_populations, best),
                panels=(panels, 1),
                size=(8, 1 + 1.6 * panels),
            ),
            evo.plotting.history_chart(
                outcomes, "mean", settled, "mean fitness", {"the maximum": float(peak)}
            ),
        ],
    )


def draw_populations(outcome: evo.Outcome, panels: Any) -> None:
    curve = np.linspace(0, np.pi, 2000)
    snapshots = outcome.arrays["shown_generations"], outcome.arrays["shown_x"]
    for axes, generation, x in zip(np.ravel(panels), *snapshots, strict=True):
        axes.plot(curve, evo.problems.wave(curve), color=evo.plotting.GREY, linewidth=0.7)
        axes.plot(x, evo.problems.wave(x), ".", color=evo.plotting.RED)
        axes.set(title=f"generation {generation}", ylabel="fitness")
    axes.set(xlabel="x")
