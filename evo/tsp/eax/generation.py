"""One generation: each tour A breeds with the next in a random ring, and its best child takes its place.

All pairs are bred against the population as it stood, each with a random stream of its own, so the
outcome is the same however the pairs are shared among threads.
"""

from typing import NamedTuple

import numpy as np

from evo.tsp.eax.ab_cycles import Cycles, Walk, find_cycles, new_cycles, new_walk
from evo.tsp.eax.block2 import Blocks, find_contacts, grow_block, new_blocks
from evo.tsp.eax.child import Child, Parent, conceive, new_child, restore
from evo.tsp.eax.population import Population, entropy_loss, measure, set_links
from evo.tsp.eax.subtours import Subtours, assemble, new_subtours
from evo.tsp.graph import ROUNDING, Cities, Graph
from evo.tsp.inner import claim, entry, inlined
from evo.tsp.metric import Floats, Indices
from evo.tsp.stream import Stream

_NO_LOSS = 1e-8


class Pairing(NamedTuple):
    """The work of one generation."""

    parents: Indices
    """(pairs, 2): A and B. No individual is A twice."""
    streams: Stream
    """(pairs, 1)."""
    claimed: Indices
    """(1,): how many pairs the threads have taken."""
    children: int
    """The most children of a pair."""
    block2: bool
    """Whether a child takes a block of AB-cycles, or a single one."""


class Heirs(NamedTuple):
    """The best child of each pair, as its differences from parent A."""

    gains: Floats
    edits: Indices
    """The number of cities with new links; 0 where A stays."""
    cities: Cities
    """(pairs, cities)."""
    links: Cities
    """(pairs, cities, 2): the new links of `cities`."""


class Workspace(NamedTuple):
    """What one thread needs to breed a pair."""

    walk: Walk
    cycles: Cycles
    blocks: Blocks
    child: Child
    subtours: Subtours
    e_set: Indices
    stream: Stream


def new_heirs(pairs: int, size: int) -> Heirs:
    """Room for the heirs of `pairs` of tours of `size` cities."""
    cities, links = np.empty((pairs, size), np.uint32), np.empty((pairs, size, 2), np.uint32)
    return Heirs(np.zeros(pairs), np.zeros(pairs, np.int64), cities, links)


def new_workspace(size: int) -> Workspace:
    """Room for tours of `size` cities."""
    parts = new_walk(size), new_cycles(size), new_blocks(size), new_child(size), new_subtours(size)
    return Workspace(*parts, np.empty(size // 2, np.int64), np.empty(1, np.uint64))


@entry
def breed(graph: Graph, population: Population, pairing: Pairing, heirs: Heirs, work: Workspace) -> None:
    """Find the heirs of pairs that no other thread has claimed, until none is left."""
    pair = claim(pairing.claimed)
    while pair < len(pairing.parents):
        work.stream[0] = pairing.streams[pair, 0]
        _breed_pair(graph, population, pairing, heirs, work, pair)
        pairing.streams[pair, 0] = work.stream[0]
        pair = claim(pairing.claimed)


@inlined
def _breed_pair(
    graph: Graph, population: Population, pairing: Pairing, heirs: Heirs, work: Workspace, pair: int
) -> None:
    first, second = pairing.parents[pair, 0], pairing.parents[pair, 1]
    a, b = Parent(population.links[first], population.spans[first]), population.links[second]
    heirs.gains[pair], heirs.edits[pair] = 0.0, 0
    most = len(b) if pairing.block2 else pairing.children
    count = find_cycles(a.links, b, work.walk, work.cycles, most, work.stream)
    if count == 0:
        return
    conceive(work.child, a)
    if pairing.block2:
        find_contacts(work.blocks, work.child, work.cycles, count)
    rounding = ROUNDING * abs(population.lengths[first])
    gain_of_b = population.lengths[first] - population.lengths[second]
    cycle, best_score = -1, 0.0
    for _ in range(min(count, pairing.children)):
        if pairing.block2:
            cycle = _next_largest(work.cycles, count, cycle)
            size = grow_block(work.blocks, work.cycles, count, cycle, work.e_set, work.stream)
        else:
            cycle += 1
            work.e_set[0], size = cycle, 1
        e_set = work.e_set[:size]
        gain = assemble(graph, work.child, work.subtours, work.cycles, e_set, -rounding)
        is_clone_of_b = abs(gain - gain_of_b) <= rounding and _is_mostly_b(work.cycles, count, e_set)
        if gain > -rounding and not is_clone_of_b:
            score = _score(gain, entropy_loss(population, work.child, a.links), rounding)
            if score > best_score:
                best_score = score
                _name_heir(heirs, pair, work.child, gain if gain > rounding else 0.0)
        restore(work.child, a)


@inlined
def _score(gain: float, loss: float, rounding: float) -> float:
    """The gain for each unit of entropy lost. Only a child that scores above 0 can replace its parent."""
    if gain > rounding:
        return gain / max(loss, _NO_LOSS)
    # Grids and drilling patterns abound in ties, which are worth taking if they add diversity.
    return -(loss + _NO_LOSS) * rounding


@inlined
def _next_largest(cycles: Cycles, count: int, previous: int) -> int:
    """The cycle that follows `previous` in order of falling size; the largest, if `previous` is -1."""
    ceiling = _size_key(cycles, count, previous) if previous >= 0 else np.iinfo(np.int64).max
    largest = 0
    for cycle in range(count):
        key = _size_key(cycles, count, cycle)
        if largest < key < ceiling:
            largest = key
    return largest % count


@inlined
def _size_key(cycles: Cycles, count: int, cycle: int) -> int:
    return int((cycles.starts[cycle + 1] - cycles.starts[cycle]) * count + cycle)


@inlined
def _is_mostly_b(cycles: Cycles, count: int, e_set: Indices) -> bool:
    """Whether `e_set` holds at least half the edges of the cycles."""
    edges = 0
    for cycle in e_set:
        edges += cycles.starts[cycle + 1] - cycles.starts[cycle]
    return bool(2 * edges >= cycles.starts[count])


@inlined
def _name_heir(heirs: Heirs, pair: int, child: Child, gain: float) -> None:
    heirs.gains[pair], heirs.edits[pair] = gain, child.edits[0]
    for index in range(child.edits[0]):
        city = heirs.cities[pair, index] = child.edited[index]
        for side in range(2):
            heirs.links[pair, index, side] = child.links[city, side]


@entry
def succeed(graph: Graph, population: Population, parents: Indices, heirs: Heirs) -> int:
    """Put each heir in its parent's place, and return how many were shorter."""
    count = 0
    for pair, parent in enumerate(parents[:, 0]):
        count += heirs.gains[pair] > 0
        population.lengths[parent] -= heirs.gains[pair]
        for index in range(heirs.edits[pair]):
            set_links(graph, population, parent, heirs.cities[pair, index], heirs.links[pair, index])
        # Taking away most of a length leaves mostly rounding.
        if heirs.gains[pair] > population.lengths[parent]:
            measure(graph, population, parent)
    return count
