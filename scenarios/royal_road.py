"""Why GAs work, and when they do not: a GA races a hill climber on the Royal Road.

On R1 (Mitchell, Forrest and Holland) a string scores 8 for each of its 8 blocks of 8 bits that is all ones,
which ought to suit crossover. The GA has sigma scaling capped at 1.5 with roulette draws, one-point crossover
and no survivors. The climber flips one random bit, and keeps the result unless it is worse. Each counts every
individual that it makes until the whole string is ones.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

import evo
from evo.errors import check_count


@dataclass(frozen=True)
class Parameters(evo.GAParameters):
    population: int = 128
    generations: int = 10_000
    """The most generations; the climber may make as many individuals as the GA."""
    cxpb: float = 0.7
    blocks: int = 8
    """Blocks in the string."""
    block_length: int = 8
    """Bits in a block."""


RUNS = 20
MEASURE = evo.Measure("ga_evaluations", maximize=False)

SEARCHES = {"ga": "the GA", "hill_climbing": "the hill climber"}
PUBLISHED = 61_334, 6_179


def replicate(parameters: Parameters, rng: np.random.Generator) -> evo.Outcome:
    blocks = check_count("--blocks", parameters.blocks)
    length = check_count("--block-length", parameters.block_length)
    space, optimum = evo.Bits(blocks * length), blocks * length
    road = evo.vectorized(lambda bits: length * bits.reshape(-1, blocks, length).all(axis=2).sum(axis=1))

    toolbox = evo.problems.textbook_toolbox(space, road, parameters.cxpb, pm=0.005)
    toolbox.register("select", evo.operators.sigma_scaling, sigmas=2, cap=1.5, draws="roulette")
    ga = parameters.evolve(toolbox, rng, target=optimum)

    toolbox = evo.make_toolbox(space, maximize=road)
    toolbox.register("select", evo.operators.everyone)
    toolbox.register("mutate", evo.operators.flip_one_bit)
    toolbox.register("survive", evo.operators.elitist)
    budget = parameters.population * parameters.generations
    climb = evo.evolve(toolbox, population=1, generations=budget, cxpb=0, target=optimum, seed=rng)

    numbers: dict[str, float] = {}
    for name, result in zip(SEARCHES, (ga, climb), strict=True):
        numbers |= {f"{name}_evaluations": result.offspring, f"{name}_solved": result.fitness == optimum}
    return evo.Outcome(numbers, history=ga.history)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    counts = np.array([outcomes.numbers(f"{name}_evaluations") for name in SEARCHES])
    unsolved = [np.count_nonzero(~outcomes.numbers(f"{name}_solved")) for name in SEARCHES]
    means, low, high = evo.mean_interval(counts, axis=1)
    race = f"The GA needs {means[0] / means[1]:.1f} times as many evaluations as the hill climber"
    findings = [f"{race}: {means[0]:,.0f} against {means[1]:,.0f} on average."]
    columns = {"search": list(SEARCHES.values()), "mean": means, "95% low": low, "95% high": high}
    if (parameters.blocks, parameters.block_length) == (8, 8):
        findings.append(f"The published means are {PUBLISHED[0]:,} and {PUBLISHED[1]:,}.")
        columns["published"] = PUBLISHED
    if any(unsolved):
        findings.append(
            f"{unsolved[0]} GA runs and {unsolved[1]} climbs gave up, so the true means are higher."
        )

    def draw_race(axes: Any) -> None:
        for label, sample in zip(SEARCHES.values(), counts, strict=True):
            axes.ecdf(sample, label=label, linewidth=2)
        axes.set(xscale="log", xlabel="individuals made", ylabel="share of runs finished", ylim=(0, 1.02))

    generations = f"The GA takes {means[0] / parameters.population:,.0f} generations on average"
    optimum = {"the optimum": parameters.blocks * parameters.block_length}
    return evo.Report(
        title="The Royal Road",
        findings=findings,
        summary={f"{name}_mean_evaluations": mean for name, mean in zip(SEARCHES, means, strict=True)}
        | {"unsolved_runs": sum(unsolved)},
        charts=[
            evo.Chart("race", race, draw_race),
            evo.plotting.history_chart(outcomes, "best_so_far", generations, "best fitness so far", optimum),
        ],
        tables=[evo.Table("evaluations", "Individuals made before the optimum", columns)],
        notes=[
            "The usual explanation is hitchhiking: a string with a new block takes over so fast that its"
            " zeros elsewhere drive out what the population had gathered towards other blocks.",
            "The protocol and published means: Mitchell, An Introduction to Genetic Algorithms (1996).",
        ],
    )
