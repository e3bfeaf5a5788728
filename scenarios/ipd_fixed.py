"""Axelrod's first experiment: evolve strategies against fixed entries of his 1980 tournament.

Twenty lookup tables, each giving a move for every history of three rounds, start at random. In each
generation every table plays the iterated prisoner's dilemma against eight representative entries, and its
fitness is a weighted sum of its points. The fitter have more children, made by crossover and mutation, who
replace them all. The best strategy of all runs is then entered against the whole field of 63, to see how
general it is.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from numpy.random import Generator

import evo


@dataclass(frozen=True)
class Parameters(evo.ipd.GameParameters, evo.GAParameters):
    population: int = 20
    generations: int = 50
    opponents: tuple[str, ...] = ("representatives",)
    """Whom to play: representatives, second_tournament, or strategies by name, FILE.json or FILE.py:NAME."""
    unweighted: bool = False
    """Take the plain mean against the representatives, as against any other opponents."""
    asexual: bool = False
    """Breed without crossover."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.asexual and (self.mate or self.cxpb):
            raise evo.InputError("asexual means no crossover, so it cannot go with mate or cxpb")

    @cached_property
    def environment(self) -> evo.ipd.Environment:
        return evo.ipd.Environment.named(self.opponents, self, weighted=not self.unweighted)


RUNS = 40
MEASURE = evo.Measure("final_median", curve="median")


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    # Some opponents play at random, so a score is a sample.
    fitness = evo.noisy(evo.vectorized(parameters.environment.score))
    toolbox = evo.ipd.axelrod_toolbox(parameters.family.space, fitness)
    if parameters.asexual:
        toolbox.cxpb = 0.0
    result = parameters.evolve(toolbox, rng, record=evo.ipd.record_leader)
    return evo.ipd.judge_run(result, parameters.environment, rng)


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: Generator) -> evo.Outcome:
    environment = parameters.environment
    crowned = evo.ipd.crown_champion(outcomes, environment, panel=environment, rng=rng)
    return evo.ipd.enter_in_field(crowned, rng)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    return evo.ipd.report_fixed(parameters, outcomes)
