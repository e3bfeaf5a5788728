"""Axelrod's second experiment: strategies evolve against each other, and cooperation falls, then returns.

Twenty lookup tables, each giving a move for every history of three rounds, start at random. In each
generation every table plays the iterated prisoner's dilemma against the nineteen others and itself, and its
fitness is its mean score. The fitter have more children, made by crossover and mutation, who replace them
all.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

import evo


@dataclass(frozen=True)
class Parameters(evo.ipd.GameParameters, evo.GAParameters):
    population: int = 20
    generations: int = 50


RUNS = 40
MEASURE = evo.Measure("final_mean", curve="mean")
MOST_JUDGES = 1000


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    fitness = evo.relative(partial(evo.ipd.score_among_themselves, parameters))
    toolbox = evo.ipd.axelrod_toolbox(parameters.family.space, fitness)
    result = parameters.evolve(toolbox, rng, record=evo.ipd.record_leader)
    # Scores of different generations cannot be compared, so their leaders all meet the last one.
    last = evo.ipd.Environment.plain(parameters.family.roster(result.population), parameters)
    return evo.ipd.judge_run(result, last, rng)


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: Generator) -> evo.Outcome:
    """The champion is the strategy that does best in the final populations of all runs together."""
    survivors = rng.permutation(np.concatenate(outcomes.arrays("population")))[:MOST_JUDGES]
    judges = evo.ipd.Environment.plain(parameters.family.roster(survivors), parameters)
    textbook = evo.ipd.Environment.named(["classics"], parameters, weighted=False)
    return evo.ipd.crown_champion(outcomes, judges, panel=textbook, rng=rng)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    return evo.ipd.report_coevolution(parameters, outcomes)
