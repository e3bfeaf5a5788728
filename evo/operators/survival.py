"""Survival: who makes up the next generation. Indices count the parents first, then the children."""

import numpy as np
from numpy.random import Generator

from evo.errors import check_count
from evo.genomes import Genomes
from evo.operators.base import Indices, survival
from evo.operators.merit import Merit


@survival
def generational(parent_merit: Merit, child_merit: Merit, rng: Generator, *, elites: int = 0) -> Indices:
    """The children replace the parents, except that the best `elites` parents displace the worst children."""
    size = len(parent_merit)
    kept = max(check_count("elites", elites, least=0, most=size), size - len(child_merit))
    if not kept and len(child_merit) == size:
        return np.arange(size, 2 * size)
    return np.concatenate([_best(parent_merit, kept), size + _best(child_merit, size - kept)])


@survival
def elitist(parent_merit: Merit, child_merit: Merit, rng: Generator) -> Indices:
    """The best of parents and children together. Children win ties, so a search can drift over a plateau."""
    return _ranked(parent_merit, child_merit)[: len(parent_merit)]


@survival
def distinct_elitist(parent_merit: Merit, child_merit: Merit, rng: Generator, *, genomes: Genomes) -> Indices:
    """The best different genomes of parents and children, so that copies of one cannot crowd out the rest."""
    ranked, size = _ranked(parent_merit, child_merit), len(parent_merit)
    # Bits are the only genes stored as bytes, and packed they are quicker to hash.
    rows = np.packbits(genomes, axis=1) if genomes.dtype == np.uint8 else genomes
    keys = rows.take(ranked, axis=0).view(f"V{rows[0].nbytes}").ravel().tolist()
    different = np.fromiter(dict(zip(keys, ranked.tolist(), strict=True)).values(), np.intp)
    return different[:size] if len(different) >= size else np.resize(different, size)


@survival
def nsga2(parent_merit: Merit, child_merit: Merit, rng: Generator) -> Indices:
    """Whole Pareto fronts of parents and children, then the least crowded of the next (Deb et al. 2002)."""
    # With several objectives, merit already is that order.
    return np.asarray(elitist.function(parent_merit, child_merit, rng))


def _ranked(parent_merit: Merit, child_merit: Merit) -> Indices:
    """Everyone, best first, and children before their equals among the parents."""
    everyone = len(parent_merit) + len(child_merit)
    return (_best(np.concatenate([child_merit, parent_merit]), everyone) + len(parent_merit)) % everyone


def _best(merit: Merit, count: int) -> Indices:
    return (-merit).argsort(kind="stable")[:count]
