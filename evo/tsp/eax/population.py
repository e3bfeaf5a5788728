"""The population, and the entropy of its edges."""

from typing import NamedTuple

import numpy as np

from evo.tsp.eax.child import Child
from evo.tsp.eax.links import is_linked
from evo.tsp.graph import Cities
from evo.tsp.inner import inlined, inner
from evo.tsp.metric import Floats


class Population(NamedTuple):
    """Tours, stored twice: by individual to breed from, and by city to count an edge's copies quickly."""

    links: Cities
    """(individuals, cities, 2)."""
    links_by_city: Cities
    """(cities, 2 × individuals)."""
    lengths: Floats
    entropy: Floats
    """What an edge adds to the population's entropy, by its number of copies."""


def new_population(links: Cities, lengths: Floats) -> Population:
    """The population of tours with these `links` (individuals, cities, 2) and `lengths`."""
    count, size, _ = links.shape
    shares = np.arange(1, count + 1) / count
    entropy = np.concatenate([[0.0], -shares * np.log(shares)])
    return Population(links, links.transpose(1, 0, 2).copy().reshape(size, -1), lengths, entropy)


@inner
def entropy_loss(population: Population, child: Child, a: Cities) -> float:
    """How much edge entropy the population would lose if `child` replaced its parent, with links `a`."""
    loss = 0.0
    for city in child.edited[: child.edits[0]]:
        for side in range(2):
            old, new = a[city, side], child.links[city, side]
            if city < old and not is_linked(child.links, city, old):
                copies = _copies(population, city, old)
                loss += population.entropy[copies] - population.entropy[copies - 1]
            if city < new and not is_linked(a, city, new):
                copies = _copies(population, city, new)
                loss += population.entropy[copies] - population.entropy[copies + 1]
    return loss


@inlined
def _copies(population: Population, a: int, b: int) -> int:
    """How many tours hold the edge (a, b). The loop runs in vector registers, which beats keeping counts."""
    row, copies = population.links_by_city[a], 0
    for index in range(len(row)):
        copies += row[index] == np.uint32(b)
    return copies
