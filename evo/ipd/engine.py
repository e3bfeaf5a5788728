"""The game loop: any two strategies, any length, with or without noise."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from evo.compiled import kernel
from evo.errors import InputError, check_chance, check_memory
from evo.ipd.game import MOST_ROUNDS, STANDARD_PAYOFFS, SWAPPED, C, D, History
from evo.ipd.roster import Arrays, Roster
from evo.ipd.seat import SEAT, call_rule
from evo.threads import thread_count, thread_map

_ROUNDS_A_TASK = 2_000_000
"""Long enough to repay handing it to a thread, and short enough to let Ctrl-C through."""
_NO_NUMBERS = np.empty(0)
_MY_POINTS = np.array(STANDARD_PAYOFFS)
_THEIR_POINTS = _MY_POINTS[SWAPPED]


class _Desk(NamedTuple):
    """Working space for one game at a time, a row a player."""

    seats: NDArray[np.void]
    memory: NDArray[np.int64]
    moves: History


class _Player(NamedTuple):
    """One side of the game in play: a coded strategy's rule and memory, or an automaton's states."""

    rule: int
    memory: NDArray[np.int64]
    cooperates: NDArray[np.float64]
    successor: NDArray[np.int32]


class _Schedule(NamedTuple):
    """Games to play: for each, the two players' places in their rosters, the length, and a random seed."""

    first: NDArray[np.int64]
    second: NDArray[np.int64]
    rounds: NDArray[np.int64]
    seeds: NDArray[np.int64]


def play_games(
    left: Roster,
    right: Roster,
    first: ArrayLike,
    second: ArrayLike,
    rounds: ArrayLike,
    noise: float,
    rng: Generator,
) -> NDArray[np.int64]:
    """Count the outcomes (games × 4) of `left[first[k]]` against `right[second[k]]`, as the former sees them.

    `rounds` is one length, or one for each game. A long list of games is spread over threads.
    """
    schedule = _schedule(left, right, first, second, rounds, rng)
    noise, games = check_chance("noise", noise), len(schedule.first)
    outcomes = np.zeros((games, 4), np.int64)

    def play_part(part: slice) -> None:
        _run(
            left, right, _Schedule(*(column[part] for column in schedule)), noise, _NO_NUMBERS, outcomes[part]
        )

    step = max(1, games * _ROUNDS_A_TASK // max(1, int(schedule.rounds.sum())))
    parts = [slice(start, start + step) for start in range(0, games, step)]
    players = left.strategies + right.strategies
    if len(parts) > 1 and thread_count() > 1 and all(player.thread_safe for player in players):
        thread_map(play_part, parts)
    else:
        for part in parts:
            play_part(part)
    return outcomes


def record_game(
    pair: Roster, rounds: int, noise: float, rng: Generator, numbers: NDArray[np.float64] = _NO_NUMBERS
) -> History:
    """The moves (2 × rounds) of a game between the two of `pair`. `numbers` may fix each round's u."""
    schedule = _schedule(pair, pair, [0], [1], rounds, rng)
    return _run(pair, pair, schedule, float(noise), numbers, np.zeros((1, 4), np.int64)).moves


def _schedule(
    left: Roster, right: Roster, first: ArrayLike, second: ArrayLike, rounds: ArrayLike, rng: Generator
) -> _Schedule:
    games = np.size(first)
    return _Schedule(
        _column("first", first, games, 0, len(left) - 1),
        _column("second", second, games, 0, len(right) - 1),
        _column("rounds", rounds, games, 1, MOST_ROUNDS),
        rng.integers(2**63, size=games),
    )


def _column(name: str, given: ArrayLike, games: int, least: int, most: int) -> NDArray[np.int64]:
    values = np.asarray(given)
    fits = values.dtype.kind in "iu" and values.shape in ((), (games,))
    if games and not (fits and least <= values.min() and values.max() <= most):
        raise InputError(f"{name} must be {games:,} whole numbers from {least} to {most:,}")
    return np.full(games, values, np.int64)


def _run(
    left: Roster,
    right: Roster,
    schedule: _Schedule,
    noise: float,
    numbers: NDArray[np.float64],
    outcomes: NDArray[np.int64],
) -> _Desk:
    longest, words = int(schedule.rounds.max()), max(len(left.arrays.memory), len(right.arrays.memory))
    check_memory(f"a game of {longest:,} rounds", 2 * longest)
    desk = _Desk(np.zeros(2, SEAT), np.empty((2, words), np.int64), np.empty((2, longest), np.int8))
    desk.seats["mine"] = desk.moves.ctypes.data + longest * np.arange(2)
    desk.seats["theirs"] = desk.seats["mine"][::-1]
    try:
        _play_games(left.arrays, right.arrays, schedule, desk, noise, numbers, outcomes)
    except Exception as error:
        for seat, roster in zip(desk.seats, (left, right), strict=True):
            if seat["busy"]:
                name = roster.strategies[seat["player"]].name
                raise InputError(f"strategy {name} failed on round {seat['round']}: {error}") from error
        raise
    finally:
        for seat, roster in zip(desk.seats["mine"].tolist(), (left, right), strict=True):
            for player in roster.strategies:
                player.leave(seat)
    return desk


# The kernels allocate nothing, so they do without Numba's runtime and its counting of references.
inner_kernel = kernel(_nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _play_games(
    left: Arrays,
    right: Arrays,
    schedule: _Schedule,
    desk: _Desk,
    noise: float,
    numbers: NDArray[np.float64],
    outcomes: NDArray[np.int64],
) -> None:
    seat, other_seat = desk.seats[0], desk.seats[1]
    moves, replies = desk.moves[0], desk.moves[1]
    for game in range(len(schedule.first)):
        player, state = _sit_down(left, schedule.first[game], seat, desk.memory[0])
        other, other_state = _sit_down(right, schedule.second[game], other_seat, desk.memory[1])
        seed, rounds = schedule.seeds[game], schedule.rounds[game]
        defections = other_defections = mutual = 0
        for played in range(rounds):
            move = _choose(
                player, seat, state, numbers[played] if len(numbers) else _uniform(seed, 4 * played)
            )
            reply = _choose(other, other_seat, other_state, _uniform(seed, 4 * played + 1))
            if noise:
                move ^= _uniform(seed, 4 * played + 2) < noise
                reply ^= _uniform(seed, 4 * played + 3) < noise
            moves[played], replies[played] = move, reply
            defections, other_defections, mutual = (
                defections + move,
                other_defections + reply,
                mutual + (move & reply),
            )
            state, other_state = (
                _observe(player, seat, state, move, reply),
                _observe(other, other_seat, other_state, reply, move),
            )
        outcomes[game, 0] = rounds - defections - other_defections + mutual
        outcomes[game, 1], outcomes[game, 2], outcomes[game, 3] = (
            other_defections - mutual,
            defections - mutual,
            mutual,
        )


@inner_kernel
def _sit_down(roster: Arrays, place: int, seat: Any, memory: NDArray[np.int64]) -> tuple[_Player, Any]:
    """Ready a player for a new game, and return it with its first state."""
    entry = roster.players[place]
    for word in range(entry.words):
        memory[word] = roster.memory[entry.first_word + word]
    seat.player, seat.round = place, 1
    seat.my_last = seat.their_last = C
    seat.my_defections = seat.their_defections = seat.my_score = seat.their_score = 0
    cooperates, successor = roster.cooperates[entry.first_chance :], roster.successor[entry.first_link :]
    return _Player(entry.rule, memory, cooperates, successor), uint64(entry.start)


@inner_kernel
def _choose(player: _Player, seat: Any, state: Any, u: float) -> int:
    if not player.rule:
        return int(u >= player.cooperates[state])
    seat.u, seat.busy = u, True
    move: int = call_rule(player.rule, seat, player.memory)
    if move < C or move > D:
        raise ValueError("it returned a number that is neither C (0) nor D (1)")
    seat.busy = False
    return move


@inner_kernel
def _observe(player: _Player, seat: Any, state: Any, mine: int, theirs: int) -> Any:
    """Show a player the round just played, and return an automaton's next state."""
    outcome = uint64(2 * mine + theirs)
    if not player.rule:
        return uint64(player.successor[uint64(4) * state + outcome])
    seat.round += 1
    seat.my_last, seat.their_last = mine, theirs
    seat.my_defections += mine
    seat.their_defections += theirs
    seat.my_score += _MY_POINTS[outcome]
    seat.their_score += _THEIR_POINTS[outcome]
    return state


@inner_kernel
def _uniform(seed: int, draw: int) -> float:
    """Number `draw` of the SplitMix64 stream `seed` (Steele, Lea and Flood 2014), in [0, 1)."""
    bits = uint64(seed) + uint64(draw) * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> uint64(27)) * uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ bits >> uint64(31)) >> uint64(11)) * 2.0**-53)
