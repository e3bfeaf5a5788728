"""Random places in a population's genomes, for crossover and mutation alike."""

import math

import numpy as np
from numpy.random import Generator

from evo.errors import check_chance
from evo.genomes import Genomes
from evo.operators.base import Indices


def scattered(genomes: Genomes, rate: float | None, rng: Generator) -> Indices:
    """Flat indices into `genomes`, each among them with chance `rate`; by default, one a genome on average.

    An index may come twice, so read the genes, change them, and `put` them back.
    """
    rate = 1 / max(genomes.shape[1], 1) if rate is None else check_chance("rate", rate)
    if rate > 0.25:
        return (rng.random(genomes.size) < rate).nonzero()[0]
    # A Poisson number of darts misses each locus with chance 1 - rate, for far less than a toss a locus.
    return below(genomes.size, rng.poisson(-genomes.size * math.log1p(-rate)), rng)


def below(limit: int, shape: int | tuple[int, ...], rng: Generator) -> Indices:
    """Whole numbers from 0 to `limit` − 1. On small arrays this costs a third of `rng.integers`."""
    return (rng.random(shape) * limit).astype(np.intp)


def distinct(limit: int, each: int, count: int, rng: Generator) -> list[Indices]:
    """`count` ascending sets of `each` different numbers below `limit`, as `each` arrays of (count × 1)."""
    drawn: list[Indices] = []
    choices_left = np.arange(limit, limit - each, -1.0)[:, None, None]
    for new in (rng.random((each, count, 1)) * choices_left).astype(np.intp):
        for earlier in drawn:
            new += new >= earlier
        for place, earlier in enumerate(drawn):
            drawn[place], new = np.minimum(earlier, new), np.maximum(earlier, new)
        drawn.append(new)
    return drawn


def row_starts(genomes: Genomes) -> Indices:
    """The flat index at which each row begins, as a column. Flat indexing is NumPy's fastest."""
    return np.arange(0, genomes.size, genomes.shape[1])[:, np.newaxis]
