"""Round robins of deterministic automata without noise, in which games need not be played out.

Once the two players' joint state repeats, the rest of the game is one cycle, which is multiplied out.
Indices here are unsigned, which spares Numba a test for negative ones in the innermost loop.
"""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from evo.compiled import kernel
from evo.ipd.engine import inner_kernel
from evo.ipd.roster import Arrays
from evo.threads import thread_count, thread_map

_BLOCK = 64
_BLOCK_BYTES = 2**18
"""A block of rows meets each column in turn. It is kept small enough to stay in the processor's cache."""
_STRETCH = 8192
"""The most rounds searched for one cycle: more than the longest table has states."""
_FIELD = 16
_TALLY_MARKS = np.array([1, 1 << _FIELD, 1 << 2 * _FIELD, 0], uint64)
"""A tally packs the counts of CC, CD and DC into one word. This is what each outcome adds."""


def round_robin_outcomes(population: Arrays, rounds: int) -> NDArray[np.int64]:
    """Each player's outcomes (players × 4) in one game against every player, itself included."""
    count = len(population.players)
    steps = np.empty((count, 2 * len(population.cooperates) // count), np.uint16)
    openings = np.empty(count, uint64)
    _fill_steps(population, steps, openings)
    block = min(_BLOCK, _BLOCK_BYTES // steps[0].nbytes)
    tasks = min(thread_count(), 1 + count // (4 * _BLOCK))

    def play_rows(task: int) -> NDArray[np.int64]:
        totals = np.zeros((count, 4), np.int64)
        visits, tallies = np.empty(steps.shape[1], uint64), np.zeros(min(rounds, _STRETCH) + 1, uint64)
        their_steps = np.empty_like(steps[0])
        for first_row in range(task * block, count, tasks * block):
            _play_block(steps, openings, first_row, block, rounds, their_steps, visits, tallies, totals)
        return totals

    totals: NDArray[np.int64] = np.add.reduce(thread_map(play_rows, range(tasks)))
    totals[:, 3] = count * rounds - totals.sum(axis=1)
    return totals


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _fill_steps(population: Arrays, steps: NDArray[np.uint16], openings: NDArray[uint64]) -> None:
    """A position is 2 × state + its move, and `steps[player, position ^ their move]` is the next one."""
    for row in range(len(steps)):
        player = population.players[row]
        openings[row] = _position(population, player, player.start)
        for state in range(steps.shape[1] // 2):
            position = _position(population, player, state)
            for theirs in range(2):
                following = population.successor[player.first_link + 4 * state + 2 * (position & 1) + theirs]
                steps[row, position ^ theirs] = _position(population, player, np.int64(following))


@inner_kernel
def _position(population: Arrays, player: Any, state: Any) -> int:
    return int(2 * state + (population.cooperates[player.first_chance + state] == 0))


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _play_block(
    steps: NDArray[np.uint16],
    openings: NDArray[uint64],
    first_row: int,
    block: int,
    rounds: int,
    their_steps: NDArray[np.uint16],
    visits: NDArray[uint64],
    tallies: NDArray[uint64],
    totals: NDArray[np.int64],
) -> None:
    """Add to `totals` the CC, CD and DC of a block of rows' games against themselves and later rows."""
    clock = 1
    visits[:] = 0
    for column in range(uint64(first_row), uint64(len(steps))):
        # Fetching a long table in order is far quicker than meeting its entries cold, one by one.
        for position in range(uint64(len(their_steps))):
            their_steps[position] = steps[column, position]
        for row in range(uint64(first_row), min(uint64(first_row + block), column + uint64(1))):
            mine, theirs, left = openings[row], openings[column], rounds
            while left:
                mine, theirs, played, period = _play_until_repeat(
                    steps[row], their_steps, mine, theirs, min(left, _STRETCH), clock, visits, tallies
                )
                clock += played
                cc, cd, dc = _multiply_out(tallies, played, period, left)
                _credit(totals[row], cc, cd, dc)
                if column != row:
                    _credit(totals[column], cc, dc, cd)
                left = 0 if period else left - played


@inner_kernel
def _play_until_repeat(
    my_steps: NDArray[np.uint16],
    their_steps: NDArray[np.uint16],
    mine: Any,
    theirs: Any,
    rounds: int,
    clock: int,
    visits: NDArray[uint64],
    tallies: NDArray[uint64],
) -> tuple[Any, Any, int, Any]:
    """Return the two positions, the rounds played, and the cycle's period, or 0 if none was found.

    `tallies[n]` comes to count the first n rounds. `visits` holds, for each of my positions, where they stood
    on my latest visit (high bits) and when. The `clock` runs on between games, so it needs no clearing.
    """
    tally = uint64(0)
    for played in range(rounds):
        visit = (theirs << uint64(48)) + uint64(clock + played)
        period = visit - visits[mine]
        if period <= uint64(played):
            return mine, theirs, played, np.int64(period)
        visits[mine] = visit
        move, reply = mine & uint64(1), theirs & uint64(1)
        tally += _TALLY_MARKS[move + move + reply]
        tallies[uint64(played + 1)] = tally
        mine, theirs = uint64(my_steps[mine ^ reply]), uint64(their_steps[theirs ^ move])
    return mine, theirs, rounds, 0


@inner_kernel
def _multiply_out(tallies: NDArray[uint64], played: int, period: int, rounds: int) -> tuple[int, int, int]:
    """The CC, CD and DC of all the `rounds` if there is a cycle, and otherwise of those `played`."""
    lead_in = uint64(played - period)
    repeats, rest = divmod(np.uint32(rounds - played + period), np.uint32(period)) if period else _NO_CYCLE
    cycle, once = tallies[uint64(played)] - tallies[lead_in], tallies[lead_in + rest]
    return (
        _unpack(once, 0) + repeats * _unpack(cycle, 0),
        _unpack(once, 1) + repeats * _unpack(cycle, 1),
        _unpack(once, 2) + repeats * _unpack(cycle, 2),
    )


_NO_CYCLE = np.uint32(0), np.uint32(0)


@inner_kernel
def _unpack(tally: Any, outcome: int) -> Any:
    return np.int64(tally) >> _FIELD * outcome & (1 << _FIELD) - 1


@inner_kernel
def _credit(totals: NDArray[np.int64], cc: int, cd: int, dc: int) -> None:
    totals[0] += cc
    totals[1] += cd
    totals[2] += dc
