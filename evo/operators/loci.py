"""Random places in a population's genomes, for crossover and mutation alike."""

import numpy as np
from numpy.random import Generator

from evo.errors import check_chance
from evo.genomes import Genomes
from evo.operators.base import Indices


def scattered(genomes: Genomes, rate: float | None, rng: Generator) -> Indices:
    """Flat indices into `genomes`, each drawn with chance `rate`; by default, one a genome on average."""
    rate = 1 / max(genomes.shape[1], 1) if rate is None else check_chance("rate", rate)
    # Drawing the few chosen loci is far cheaper than tossing a coin for every one.
    return rng.choice(genomes.size, rng.binomial(genomes.size, rate), replace=False, shuffle=False)


def below(limit: int, shape: int | tuple[int, ...], rng: Generator) -> Indices:
    """Whole numbers from 0 to `limit` − 1. On small arrays this costs a third of `rng.integers`."""
    return (rng.random(shape) * limit).astype(np.intp)


def distinct(limit: int, each: int, count: int, rng: Generator) -> list[Indices]:
    """`count` ascending sets of `each` different numbers below `limit`, as `each` arrays of (count × 1)."""
    drawn: list[Indices] = []
    for taken in range(each):
        new = below(limit - taken, (count, 1), rng)
        for earlier in drawn:
            new += new >= earlier
        for place, earlier in enumerate(drawn):
            drawn[place], new = np.minimum(earlier, new), np.maximum(earlier, new)
        drawn.append(new)
    return drawn


def row_starts(genomes: Genomes) -> Indices:
    """The flat index at which each row begins, as a column. Flat indexing is NumPy's fastest."""
    return np.arange(0, genomes.size, genomes.shape[1])[:, np.newaxis]
