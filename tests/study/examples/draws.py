"""A number with a known mean: the luck of the seed, plus `shift`, plus noise of each variant's own."""

from dataclasses import dataclass

import numpy as np

import evo


@dataclass(frozen=True)
class Parameters:
    shift: float = 0.0
    stream: int = 0


MEASURE = evo.Measure("cost", maximize=False)


def replicate(parameters, rng):
    luck, own = rng.normal(0, 10), np.random.default_rng([parameters.stream, rng.integers(2**32)])
    cost = luck + parameters.shift + own.exponential()
    return evo.Outcome({"cost": cost}, history={"generation": [1, 2], "best_so_far": [cost + 5, cost]})


def report(parameters, outcomes):
    return evo.Report("Draws", ["Some numbers."], {"mean": outcomes.numbers("cost").mean()})
