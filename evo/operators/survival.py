"""Survival: who makes up the next generation. Indices count the parents first, then the children."""

import numpy as np
from numpy.random import Generator

from evo.errors import check_count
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
    size = len(parent_merit)
    best = _best(np.concatenate([child_merit, parent_merit]), size)
    return (best + size) % (size + len(child_merit))


@survival
def nsga2(parent_merit: Merit, child_merit: Merit, rng: Generator) -> Indices:
    """Whole Pareto fronts of parents and children, then the least crowded of the next (Deb et al. 2002)."""
    # With several objectives, merit already is that order.
    return np.asarray(elitist.function(parent_merit, child_merit, rng))


def _best(merit: Merit, count: int) -> Indices:
    return (-merit).argsort(kind="stable")[:count]
