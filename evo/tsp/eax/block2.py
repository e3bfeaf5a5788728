"""The block2 strategy: a large E-set round a central AB-cycle, chosen to leave few subtours.

Two cycles are in *contact* where their A-edges follow one another along A, with only shared edges between.
The contacts between an E-set and the other cycles bound its subtours, so a tabu search cuts them down.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.tsp.eax.ab_cycles import Cycles
from evo.tsp.eax.child import Child, cut_place
from evo.tsp.graph import Cities
from evo.tsp.inner import inlined, inner
from evo.tsp.metric import Indices
from evo.tsp.stream import Stream, below

_PATIENCE = 20
_LONGEST_TABU = 10
_FEWEST = 2
"""With two contacts, a block is a stretch of both parents, and leaves one tour."""
_NONE = -1


class Blocks(NamedTuple):
    """The contacts between cycles, and the state of the tabu search."""

    edge_at: Indices
    """For each place of A, where in `Cycles.cities` the edge that leads to it is; _NONE between uses."""
    owners: Cities
    """The cycle of each entry of `Cycles.cities`."""
    contacts: Cities
    """For each entry of `Cycles.cities`, the cycle in contact at that end of an A-edge."""
    degrees: Indices
    """Each cycle's contacts with other cycles."""
    inward: Indices
    """Each cycle's contacts with other cycles in the E-set."""
    chosen: NDArray[np.bool_]
    tabu_until: Indices


def new_blocks(size: int) -> Blocks:
    """Room for tours of `size` cities."""
    owners, contacts = np.empty((2, 2 * size), np.uint32)
    degrees, inward, tabu_until = np.empty((3, size // 2), np.int64)
    return Blocks(
        np.full(size, _NONE), owners, contacts, degrees, inward, np.empty(size // 2, bool), tabu_until
    )


@inner
def find_contacts(blocks: Blocks, child: Child, cycles: Cycles, count: int) -> None:
    """Go round A, and note which of the `count` cycles meet."""
    last_place = 0
    for cycle in range(count):
        blocks.degrees[cycle] = 0
        for edge in range(cycles.starts[cycle], cycles.starts[cycle + 1], 2):
            place = cut_place(child, cycles.cities[edge], cycles.cities[edge + 1])
            blocks.edge_at[place], blocks.owners[edge] = edge, cycle
            last_place = max(last_place, place)
    previous = blocks.edge_at[last_place]
    for place, edge in enumerate(blocks.edge_at):
        if edge != _NONE:
            one, other = blocks.owners[previous], blocks.owners[edge]
            blocks.contacts[previous + 1], blocks.contacts[edge] = other, one
            blocks.degrees[one] += one != other
            blocks.degrees[other] += one != other
            blocks.edge_at[place], previous = _NONE, edge


@inner
def grow_block(
    blocks: Blocks, cycles: Cycles, count: int, centre: int, e_set: Indices, stream: Stream
) -> int:
    """Write to `e_set` the cycles of a block round `centre`, and return their number."""
    contacts = fewest = _seed_block(blocks, cycles, count, centre, stream)
    size, turn, last_success = _list_chosen(blocks, count, e_set), 0, 0
    while turn - last_success < _PATIENCE and fewest > _FEWEST:
        turn += 1
        cycle = _best_move(blocks, count, centre, turn, fewest - contacts)
        if cycle != _NONE:
            contacts += _toggle(blocks, cycles, cycle)
            blocks.tabu_until[cycle] = turn + 1 + below(stream, _LONGEST_TABU)
        # No contacts at all would be the whole of B.
        if 0 < contacts < fewest:
            size, fewest, last_success = _list_chosen(blocks, count, e_set), contacts, turn
    return size


@inlined
def _seed_block(blocks: Blocks, cycles: Cycles, count: int, centre: int, stream: Stream) -> int:
    """Choose the centre and half of the smaller cycles that touch it. Returns the contacts with the rest."""
    for cycle in range(count):
        blocks.chosen[cycle], blocks.inward[cycle], blocks.tabu_until[cycle] = False, 0, 0
    contacts = _toggle(blocks, cycles, centre)
    start, stop = cycles.starts[centre], cycles.starts[centre + 1]
    for cycle in blocks.contacts[start:stop]:
        smaller = cycles.starts[cycle + 1] - cycles.starts[cycle] < stop - start
        if smaller and blocks.tabu_until[cycle] == 0:
            # Already out of date as a tabu, this records that the cycle has had its toss.
            blocks.tabu_until[cycle] = -1
            if below(stream, 2):
                contacts += _toggle(blocks, cycles, cycle)
    return contacts


@inlined
def _best_move(blocks: Blocks, count: int, centre: int, turn: int, record: int) -> int:
    """The cycle to add or drop. A tabu is waived for a change below `record`."""
    best, least = _NONE, len(blocks.contacts)
    for cycle in range(count):
        if (blocks.chosen[cycle] | (blocks.inward[cycle] > 0)) & (cycle != centre):
            change = _change(blocks, cycle)
            if change < least and (change < record or blocks.tabu_until[cycle] < turn):
                best, least = cycle, change
    return best


@inlined
def _change(blocks: Blocks, cycle: int) -> int:
    """How the contacts between the E-set and the rest would change if `cycle` changed sides."""
    on_joining = int(blocks.degrees[cycle] - 2 * blocks.inward[cycle])
    return -on_joining if blocks.chosen[cycle] else on_joining


@inlined
def _toggle(blocks: Blocks, cycles: Cycles, cycle: int) -> int:
    """Have `cycle` change sides, and return its `_change`."""
    change = _change(blocks, cycle)
    blocks.chosen[cycle] = not blocks.chosen[cycle]
    for other in blocks.contacts[cycles.starts[cycle] : cycles.starts[cycle + 1]]:
        if other != cycle:
            blocks.inward[other] += 1 if blocks.chosen[cycle] else -1
    return change


@inlined
def _list_chosen(blocks: Blocks, count: int, e_set: Indices) -> int:
    size = 0
    for cycle in range(count):
        if blocks.chosen[cycle]:
            e_set[size] = cycle
            size += 1
    return size
