"""What all strategies share, and the arrays in which the kernels receive them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError

UNNAMED = "unnamed"

PLAYER = np.dtype(
    [
        ("rule", np.int64),  # the address of a coded strategy's machine code; 0 for an automaton
        ("first_word", np.int64),  # its part of Roster.memory
        ("words", np.int64),
        ("first_chance", np.int64),  # where an automaton's states begin in Roster.cooperates
        ("first_link", np.int64),  # and in Roster.successor, which all tables of a population share
        ("start", np.int64),
    ]
)


class Arrays(NamedTuple):
    """Players laid end to end."""

    players: NDArray[np.void]
    memory: NDArray[np.int64] = np.empty(0, np.int64)
    """Coded strategies' memory at the start of a game."""
    cooperates: NDArray[np.float64] = np.empty(0)
    """The chance of C in each state of the automata."""
    successor: NDArray[np.int32] = np.empty(0, np.int32)
    """Four entries a state: the state that follows each outcome."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Strategy(ABC):
    """A way to play. `rank` is its place in Axelrod's second tournament, if it was an entry."""

    name: str = UNNAMED
    author: str = ""
    rank: int | None = None
    idea: str = ""

    @property
    @abstractmethod
    def deterministic(self) -> bool:
        """Whether it always answers the same history with the same move."""

    @property
    def thread_safe(self) -> bool:
        return True

    @property
    @abstractmethod
    def arrays(self) -> Arrays:
        """This one player, as the kernels take it. A coded strategy is compiled here."""

    def leave(self, seat: int) -> None:  # noqa: B027
        """Drop whatever it kept outside the kernels for games in `seat`, the address of its history."""

    def __getstate__(self) -> dict[str, Any]:
        # What is cached may hold addresses, which mean nothing to another process.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


@dataclass(frozen=True)
class Roster:
    """Players ready to play. A population's roster has no `strategies`, which would be slow to make."""

    arrays: Arrays
    strategies: tuple[Strategy, ...] = ()

    @classmethod
    def of(cls, strategies: Iterable[Strategy]) -> "Roster":
        members = tuple(strategies)
        if not members:
            raise InputError("there are no strategies to play")
        players, memory, cooperates, successor = zip(*(member.arrays for member in members), strict=True)
        # Joining records directly would have NumPy compare their layouts, field by field.
        joined = np.frombuffer(bytearray().join(player.tobytes() for player in players), PLAYER)
        for offset, parts in [
            ("first_word", memory),
            ("first_chance", cooperates),
            ("first_link", successor),
        ]:
            joined[offset] = list(accumulate(map(len, parts[:-1]), initial=0))
        return cls(Arrays(joined, *map(np.concatenate, (memory, cooperates, successor))), members)

    @property
    def deterministic(self) -> NDArray[np.bool_]:
        """For each player, whether it always answers the same history with the same move."""
        if self.strategies:
            return np.array([member.deterministic for member in self.strategies])
        chances = self.arrays.cooperates.reshape(len(self), -1)
        return np.asarray(((chances == 0) | (chances == 1)).all(axis=1))

    def __len__(self) -> int:
        return len(self.arrays.players)

    def __reduce__(self) -> tuple[Any, ...]:
        return (Roster.of, (self.strategies,)) if self.strategies else (Roster, (self.arrays,))
