"""Lookup tables, memory-one strategies and finite-state machines.

To the kernels all three are one thing: states, each with a chance of C and a successor for each outcome.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError, check_chance, check_count, check_memory
from evo.ipd.game import History, as_array, read_moves, write_moves
from evo.ipd.roster import PLAYER, Arrays, Roster, Strategy

MOST_MEMORY = 6
MOST_STATES = 500


def table_length(memory: int) -> int:
    """The bits in a lookup table: a move for each history of `memory` rounds, and an imagined opening."""
    histories: int = 4 ** check_count("memory", memory, most=MOST_MEMORY)
    return histories + 2 * memory


_MEMORY_BY_LENGTH = {table_length(memory): memory for memory in range(1, MOST_MEMORY + 1)}


class Automaton(Strategy):
    """A strategy with finitely many states, whose payoffs can therefore be had exactly."""

    @property
    @abstractmethod
    def genome(self) -> NDArray[Any]:
        """The row that stands for it in a population of its family."""

    @cached_property
    def deterministic(self) -> bool:
        return bool(Roster(self.arrays).deterministic[0])


@dataclass(frozen=True, eq=False, repr=False)
class Table(Automaton):
    """A lookup table, from its 4^m moves and 2m moves of imagined opening, as C's and D's or as bits."""

    letters: str

    def __post_init__(self) -> None:
        bits = read_moves("a table", self.letters) if isinstance(self.letters, str) else self.letters
        row = as_array("a table", bits)
        if row.ndim != 1:
            raise InputError(f"a table must be one row of bits, not of shape {row.shape}")
        object.__setattr__(self, "letters", write_moves(as_tables(row[None])))

    @property
    def memory(self) -> int:
        return _MEMORY_BY_LENGTH[len(self.letters)]

    @property
    def genome(self) -> NDArray[Any]:
        return read_moves("a table", self.letters)

    @cached_property
    def arrays(self) -> Arrays:
        return table_arrays(self.genome[None])


@dataclass(frozen=True, eq=False, repr=False)
class MemoryOne(Automaton):
    """Cooperates with one of four `chances` after CC, CD, DC and DD, and with chance `opening` on round 1."""

    chances: Sequence[float]
    opening: float = 1.0

    def __post_init__(self) -> None:
        if not isinstance(self.chances, Sequence | np.ndarray) or len(self.chances) != 4:
            raise InputError(
                f"a memory-one strategy needs four chances, after CC, CD, DC, DD, not {self.chances!r}"
            )
        object.__setattr__(self, "chances", tuple(check_chance("a chance", value) for value in self.chances))
        object.__setattr__(self, "opening", check_chance("opening", self.opening))

    @property
    def genome(self) -> NDArray[Any]:
        return np.array([*self.chances, self.opening])

    @cached_property
    def arrays(self) -> Arrays:
        return memory_one_arrays(self.genome[None])


@dataclass(frozen=True, eq=False, repr=False)
class Machine(Automaton):
    """A finite-state machine. Each state is (move, state after their C, after their D); it starts in 0."""

    states: Sequence[tuple[str, int, int]]

    def __post_init__(self) -> None:
        if not isinstance(self.states, Sequence):
            raise InputError(f"a machine's states must be a list, not {self.states!r}")
        last = check_count("a machine's number of states", len(self.states), most=MOST_STATES) - 1
        checked = []
        for number, state in enumerate(self.states):
            if not isinstance(state, Sequence) or len(state) != 3 or state[0] not in tuple("CDcd"):
                raise InputError(f"state {number} must be 'C' or 'D' and two states to go to, not {state!r}")
            after_c, after_d = (check_count(f"the state after {number}", link, 0, last) for link in state[1:])
            checked.append((state[0].upper(), after_c, after_d))
        object.__setattr__(self, "states", tuple(checked))

    @property
    def genome(self) -> NDArray[Any]:
        return np.array([("CD".index(move), *links) for move, *links in self.states]).ravel()

    @cached_property
    def arrays(self) -> Arrays:
        return machine_arrays(self.genome[None])


@dataclass(frozen=True, eq=False, repr=False)
class Script(Strategy):
    """Plays fixed moves, whatever the opponent does, and then starts over."""

    moves: History

    @property
    def deterministic(self) -> bool:
        return True

    @cached_property
    def arrays(self) -> Arrays:
        following = np.roll(np.arange(len(self.moves)), -1)
        return _automata(self.moves[None] == 0, following.repeat(4).reshape(-1, 4), 0)


def as_rows(genomes: ArrayLike) -> NDArray[Any]:
    """`genomes` as an array, if they are one or more rows of equal length."""
    rows = as_array("the genomes", genomes)
    if rows.ndim != 2 or not len(rows):
        raise InputError(
            f"genomes must have a row for each of one or more players, not the shape {rows.shape}"
        )
    return rows


def as_tables(genomes: ArrayLike) -> NDArray[np.uint8]:
    """`genomes` (tables × bits), if they are lookup tables."""
    rows = as_rows(genomes)
    if rows.shape[1] not in _MEMORY_BY_LENGTH:
        lengths = ", ".join(map(str, _MEMORY_BY_LENGTH))
        raise InputError(f"a table of memory 1 to {MOST_MEMORY} has {lengths} bits, not {rows.shape[1]}")
    if rows.dtype.kind not in "biuf" or (rows != (bits := rows == 1)).any():
        raise InputError("a table's bits must be 0 (C) or 1 (D)")
    return np.asarray(bits, np.uint8)


def table_arrays(genomes: NDArray[Any]) -> Arrays:
    """Lookup tables (tables × bits). A state is the last m outcomes, oldest first."""
    memory = _MEMORY_BY_LENGTH[genomes.shape[1]]
    moves, openings = genomes[:, : 4**memory], genomes[:, 4**memory :]
    return _automata(moves == 0, _shifts(memory), openings @ (1 << np.arange(2 * memory)[::-1]))


def memory_one_arrays(genomes: NDArray[Any]) -> Arrays:
    """Memory-one strategies (strategies × 5). A state is the last outcome, and state 4 is the opening."""
    return _automata(genomes, np.tile(np.arange(4), (5, 1)), 4)


def machine_arrays(genomes: NDArray[Any]) -> Arrays:
    """Machines (machines × 3 states): for each state its move, and the states after their C and their D."""
    states = genomes.reshape(len(genomes), -1, 3)
    return _automata(states[..., 0] == 0, states[..., [1, 2, 1, 2]], 0)


@cache
def _shifts(memory: int) -> NDArray[np.int32]:
    """Each history (histories × outcomes) with its oldest outcome dropped and a new one added."""
    histories = np.arange(4**memory, dtype=np.int32)
    shifted: NDArray[np.int32] = (4 * histories[:, None] + np.arange(4, dtype=np.int32)) % len(histories)
    return shifted


def _automata(cooperates: NDArray[Any], successor: NDArray[Any], start: ArrayLike) -> Arrays:
    """`cooperates` is (players × states). `successor` is (players × states × 4), or (states × 4) for all."""
    count, states = cooperates.shape
    check_memory(f"{count:,} players of {states:,} states", 24 * count * states)
    players = np.zeros(count, PLAYER)
    players["start"], players["first_chance"] = start, states * np.arange(count)
    if successor.ndim == 3:
        players["first_link"] = 4 * players["first_chance"]
    return Arrays(
        players,
        cooperates=cooperates.astype(float).ravel(),
        successor=np.ascontiguousarray(successor.ravel(), np.int32),
    )
