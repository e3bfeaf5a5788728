"""Exact expected outcomes between automata, from the Markov chain on their joint states."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.compiled import kernel
from evo.errors import InputError
from evo.ipd.automata import MOST_MEMORY, MOST_STATES, Automaton
from evo.ipd.engine import inner_kernel
from evo.ipd.game import Rules
from evo.ipd.roster import Arrays, Roster

MOST_EXACT_ROUNDS = 10**7
MOST_LONG_RUN_STATES = 6000
_MOST_JOINT_STATES = MOST_STATES * 4**MOST_MEMORY
"""A machine against a table. Two tables soon remember the same rounds, and so reach far fewer."""
_NEGLIGIBLE = 1e-16
"""A game that ends by chance is followed until the chance that it goes on is this small."""


class _Chain(NamedTuple):
    """Room for a chain whose state 0 is the opening. Only joint states that can be reached are numbered."""

    numbers: NDArray[np.int32]
    """(my states × their states): one more than a joint state's number, or 0."""
    pairs: NDArray[np.int64]
    """(joint states × 2): my state and theirs."""
    chances: NDArray[np.float64]
    targets: NDArray[np.int64]
    """(joint states × 4): the chance of each outcome, and the joint state that it leads to."""


def expected_outcomes(
    left: Roster, right: Roster, first: NDArray[np.int64], second: NDArray[np.int64], rules: Rules
) -> NDArray[np.float64]:
    """What `play_games` counts (games × 4), in expectation."""
    chain, ending = _empty_chain(left, right), rules.end_chance or 0.0
    rounds = rules.rounds
    if ending:
        rounds = 1 if ending == 1 else math.ceil(math.log(_NEGLIGIBLE) / math.log1p(-ending))
    if rounds > MOST_EXACT_ROUNDS:
        raise InputError(f"exact payoffs follow at most {MOST_EXACT_ROUNDS:,} rounds; use long_run_scores")
    outcomes = np.zeros((len(first), 4))
    for game, (one, other) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
        size = _build_chain(left.arrays, one, right.arrays, other, float(rules.noise), chain)
        _follow(chain.chances[:size], chain.targets[:size], rounds, 1.0 - ending, outcomes[game])
    return outcomes


def long_run_outcomes(pair: Roster, noise: float) -> NDArray[np.float64]:
    """The share of each outcome in an endless game between the two of `pair`."""
    chain = _empty_chain(pair, pair)
    size = _build_chain(pair.arrays, 0, pair.arrays, 1, float(noise), chain)
    if size > MOST_LONG_RUN_STATES:
        raise InputError(f"the long run is limited to {MOST_LONG_RUN_STATES:,} joint states, not {size:,}")
    # One more row leads into the opening, and will come to lead to each place where the game can settle.
    steps = np.zeros((size + 1, size))
    np.add.at(steps, (np.arange(size)[:, None], chain.targets[:size]), chain.chances[:size])
    steps[size, 0] = 1
    outcomes = np.vstack([chain.chances[:size], np.zeros(4)])
    _reduce_states(steps, outcomes)
    settled = steps[size].nonzero()[0]
    return np.asarray(steps[size, settled] @ (outcomes[settled] / outcomes[settled].sum(axis=1)[:, None]))


def _reduce_states(steps: NDArray[np.float64], outcomes: NDArray[np.float64]) -> None:
    """Bypass every state that has a way out, passing its `outcomes` to the states that lead to it.

    One state of each closed class remains, holding the outcomes between two visits to it. This is
    Grassmann, Taksar and Heyman's reduction, which never subtracts, and so stays accurate under tiny noise.
    """
    ways_in, ways_out = np.count_nonzero(steps, axis=0), np.count_nonzero(steps, axis=1)
    waiting = np.ones(len(ways_in), bool)
    for _ in range(len(waiting)):
        # The state with the fewest paths through it adds the fewest new steps.
        state = np.where(waiting, ways_in * ways_out[:-1], np.inf).argmin()
        waiting[state] = steps[state, state] = 0
        sources, targets = steps[:, state].nonzero()[0], steps[state].nonzero()[0]
        if not len(targets):
            continue
        visits = steps[sources, state] / steps[state, targets].sum()
        paths = np.ix_(sources, targets)
        new = steps[paths] == 0
        ways_out[sources] += new.sum(axis=1) - 1
        ways_in[targets] += new.sum(axis=0) - 1
        steps[paths] += np.outer(visits, steps[state, targets])
        outcomes[sources] += np.outer(visits, outcomes[state])
        steps[state, targets] = steps[sources, state] = 0


def _empty_chain(left: Roster, right: Roster) -> _Chain:
    for player in left.strategies + right.strategies:
        if not isinstance(player, Automaton):
            raise InputError(
                f"exact payoffs need tables, memory-one strategies or machines; {player.name} is none"
            )
    mine, theirs = (
        int(np.diff(side.arrays.players["first_chance"], append=len(side.arrays.cooperates)).max())
        for side in (left, right)
    )
    # These arrays are mostly never touched, and cost only the pages that are.
    most = min(mine * theirs, _MOST_JOINT_STATES)
    return _Chain(
        np.zeros((mine, theirs), np.int32),
        np.empty((most, 2), np.int64),
        np.empty((most, 4)),
        np.empty((most, 4), np.int64),
    )


@kernel(_nrt=False)
def _build_chain(left: Arrays, first: int, right: Arrays, second: int, noise: float, chain: _Chain) -> int:
    """Fill `chain` breadth first from the opening, and return its number of joint states."""
    me, they = left.players[first], right.players[second]
    chain.pairs[0, 0], chain.pairs[0, 1] = me.start, they.start
    chain.numbers[me.start, they.start] = size = 1
    done = 0
    while done < size:
        mine, theirs = chain.pairs[done, 0], chain.pairs[done, 1]
        my_moves = _with_noise(left.cooperates[me.first_chance + mine], noise)
        their_moves = _with_noise(right.cooperates[they.first_chance + theirs], noise)
        for outcome in range(4):
            move, reply = outcome >> 1, outcome & 1
            my_next = left.successor[me.first_link + 4 * mine + outcome]
            their_next = right.successor[they.first_link + 4 * theirs + 2 * reply + move]
            chance = my_moves[move] * their_moves[reply]
            if chance and not chain.numbers[my_next, their_next]:
                chain.pairs[size, 0], chain.pairs[size, 1] = my_next, their_next
                chain.numbers[my_next, their_next] = size = size + 1
            chain.chances[done, outcome] = chance
            chain.targets[done, outcome] = chain.numbers[my_next, their_next] - 1 if chance else 0
        done += 1
    for state in range(size):
        chain.numbers[chain.pairs[state, 0], chain.pairs[state, 1]] = 0
    return size


@inner_kernel
def _with_noise(cooperates: float, noise: float) -> tuple[float, float]:
    """The chances that C and that D is played."""
    defects = 1 - cooperates
    return cooperates * (1 - noise) + defects * noise, defects * (1 - noise) + cooperates * noise


@kernel
def _follow(
    chances: NDArray[np.float64],
    targets: NDArray[np.int64],
    rounds: int,
    goes_on: float,
    outcomes: NDArray[np.float64],
) -> None:
    """Add up the chance of each outcome on each round, in a game that `goes_on` with that chance."""
    now, coming, visits = np.zeros(len(chances)), np.zeros(len(chances)), np.zeros(len(chances))
    now[0] = 1
    for _ in range(rounds):
        for state in range(len(chances)):
            weight, now[state] = now[state], 0
            # Dropping what is far below rounding error also keeps clear of slow subnormal numbers.
            if weight > 1e-100:
                visits[state] += weight
                for outcome in range(4):
                    coming[np.uint64(targets[state, outcome])] += weight * goes_on * chances[state, outcome]
        now, coming = coming, now
    for state in range(len(chances)):
        for outcome in range(4):
            outcomes[outcome] += visits[state] * chances[state, outcome]
