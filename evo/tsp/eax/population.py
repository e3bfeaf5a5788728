"""The population, and the entropy of its edges."""

from typing import NamedTuple

import numpy as np

from evo.tsp.eax.child import Child
from evo.tsp.eax.links import is_linked
from evo.tsp.graph import Cities, Graph, saving
from evo.tsp.inner import entry, inlined, inner, signed
from evo.tsp.metric import Floats, distance

_OTHER, _COPIES = range(2)


class Population(NamedTuple):
    """Tours, and a census of their edges."""

    links: Cities
    """(individuals, cities, 2)."""
    spans: Floats
    """(individuals, cities, 2): what cutting each link saves."""
    lengths: Floats
    census: Cities
    """(slots, cities, 2): another city, of higher number, and how many tours link the two."""
    entropy: Floats
    """What an edge adds to the population's entropy, by its number of copies."""


def new_population(graph: Graph, tours: Cities) -> Population:
    """The population of `tours`, given as links (individuals, cities, 2)."""
    count, size, _ = tours.shape
    shares = np.arange(1, count + 1) / count
    entropy = np.concatenate([[0.0], -shares * np.log(shares)])
    # Only the first few slots are ever touched, and the rest take no memory.
    census = np.zeros((min(2 * count, size) + 1, size, 2), np.uint32)
    population = Population(np.zeros_like(tours), np.empty(tours.shape), np.empty(count), census, entropy)
    for tour, links in enumerate(tours):
        admit(graph, population, tour, links)
    return population


@entry
def admit(graph: Graph, population: Population, tour: int, links: Cities) -> None:
    """Put a newcomer with these `links` in the place of `tour`."""
    for city in range(len(links)):
        set_links(graph, population, tour, city, links[city])
    measure(graph, population, tour)


@inner
def measure(graph: Graph, population: Population, tour: int) -> None:
    """Set the length of `tour` from its links."""
    both_ways = 0.0
    for city, others in enumerate(population.links[tour]):
        both_ways += distance(graph.metric, city, others[0]) + distance(graph.metric, city, others[1])
    population.lengths[tour] = both_ways / 2


@inlined
def set_links(graph: Graph, population: Population, tour: int, city: int, others: Cities) -> None:
    """Link `city` to two `others` in `tour`, and keep the spans and the census up to date."""
    for side in range(2):
        _count_out(population.census, city, population.links[tour, city, side])
    for side in range(2):
        population.links[tour, city, side] = others[side]
        population.spans[tour, city, side] = saving(graph, city, others[side])
        _count_in(population.census, city, others[side])


@inlined
def _count_in(census: Cities, city: int, other: int) -> None:
    if city < other:
        slot = _slot(census, city, other)
        census[slot, city, _OTHER] = other
        census[slot, city, _COPIES] += 1


@inlined
def _count_out(census: Cities, city: int, other: int) -> None:
    if city < other:
        slot = _slot(census, city, other)
        census[slot, city, _COPIES] -= 1
        if census[slot, city, _COPIES] == 0:
            # The later slots close up, so that a search may end at the first free one.
            while census[slot, city, _OTHER]:
                for column in (_OTHER, _COPIES):
                    census[slot, city, column] = census[slot + 1, city, column]
                slot += 1


@inner
def entropy_loss(population: Population, child: Child, a: Cities) -> float:
    """How much edge entropy the population would lose if `child` replaced its parent, with links `a`."""
    census, entropy, loss = population.census, population.entropy, 0.0
    for city in child.edited[: child.edits[0]]:
        for side in range(2):
            old, new = a[city, side], child.links[city, side]
            if (city < old) & (not is_linked(child.links, city, old)):
                copies = signed(census[_slot(census, city, old), city, _COPIES])
                loss += entropy[copies] - entropy[copies - 1]
            if (city < new) & (not is_linked(a, city, new)):
                copies = signed(census[_slot(census, city, new), city, _COPIES])
                loss += entropy[copies] - entropy[copies + 1]
    return loss


@inlined
def _slot(census: Cities, city: int, higher: int) -> int:
    """The slot of an edge, or else the first free one, which names city 0 and has no copies."""
    slot = 0
    while (census[slot, city, _OTHER] != higher) & (census[slot, city, _OTHER] != 0):
        slot += 1
    return slot
