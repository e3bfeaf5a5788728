"""The game: its moves, payoffs and rules, and what a player sees of it.

An outcome is two bits, one's own move high, so CC, CD, DC and DD are 0 to 3.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError, check_chance, check_count, check_number

C: Final = 0
D: Final = 1
OUTCOMES = ("CC", "CD", "DC", "DD")
SWAPPED = [0, 2, 1, 3]
"""Each outcome as the other player sees it."""

ROUNDS = 151
MOST_ROUNDS = 10**9
LEAST_END_CHANCE = 1e-6
MOST_INDIVIDUALS = 10**7

History: TypeAlias = NDArray[np.int8]
Memory: TypeAlias = Any
"""A strategy's private record. Its fields are those that `coded` was given."""


class Payoffs(NamedTuple):
    """Points for the outcomes CC, CD, DC and DD."""

    R: float = 3
    S: float = 0
    T: float = 5
    P: float = 1


STANDARD_PAYOFFS = Payoffs()


class Game(Protocol):
    """What a coded strategy may read before it moves. Moves are as played, after any noise."""

    round: int
    """Counted from 1."""
    mine: History
    theirs: History
    """The `round - 1` moves so far, oldest first."""
    my_last: int
    their_last: int
    """C on round 1."""
    my_defections: int
    their_defections: int
    my_score: int
    their_score: int
    """Always counted 3/0/5/1, which the thresholds of the 1980 entries assume."""
    u: float
    """This player's uniform number in [0, 1) for this round."""


@dataclass(frozen=True)
class Rules:
    """How games are played: for `rounds`, or in place of that until they end by `end_chance` a round."""

    rounds: int = ROUNDS
    noise: float = 0.0
    payoffs: Sequence[float] = STANDARD_PAYOFFS
    end_chance: float | None = None

    def __post_init__(self) -> None:
        # Kept as Python's numbers, since arithmetic on NumPy's narrow ones overflows.
        object.__setattr__(self, "rounds", check_count("rounds", self.rounds, most=MOST_ROUNDS))
        object.__setattr__(self, "noise", check_chance("noise", self.noise))
        object.__setattr__(self, "payoffs", as_payoffs(self.payoffs))
        if self.end_chance is not None:
            end_chance = check_number("end_chance", self.end_chance, LEAST_END_CHANCE, 1)
            object.__setattr__(self, "end_chance", end_chance)
            if self.rounds != ROUNDS:
                raise InputError("give rounds or end_chance, not both: each sets the length of a game")

    @property
    def mean_rounds(self) -> float:
        return self.rounds if self.end_chance is None else 1 / self.end_chance

    @property
    def deterministic(self) -> bool:
        return self.noise == 0 and self.end_chance is None

    def lengths(self, games: int, rng: Generator) -> NDArray[np.int64]:
        """The number of rounds in each of so many games."""
        if self.end_chance is None:
            return np.full(games, self.rounds, np.int64)
        return rng.geometric(self.end_chance, games)

    def points(self, outcomes: NDArray[Any]) -> NDArray[np.float64]:
        """The points that counts of `outcomes` (… × 4) are worth."""
        return np.asarray(outcomes @ np.array(self.payoffs, float))


def as_payoffs(payoffs: Sequence[float]) -> Payoffs:
    """`payoffs`, if they are four finite numbers."""
    # A labelled series would otherwise be read by position, whatever its labels say.
    if hasattr(payoffs, "keys") and any(isinstance(key, str) for key in dict(payoffs)):
        raise InputError("give named payoffs as evo.ipd.Payoffs(R=, S=, T=, P=), or Payoffs(**payoffs)")
    if as_array("payoffs", payoffs).shape != (4,):
        raise InputError(f"payoffs must be four numbers, in the order R, S, T, P, not {payoffs!r}")
    # The bound keeps a sum of squared scores finite.
    bound = 1e100
    named = zip("RSTP", payoffs, strict=True)
    return Payoffs(*(check_number(f"payoff {name}", points, -bound, bound) for name, points in named))


def as_array(what: str, values: ArrayLike) -> NDArray[Any]:
    """`values` as an array, unless they are ragged."""
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"{what} must not hold rows of different lengths") from None


def read_moves(what: str, letters: str) -> History:
    """A string of C's and D's as moves."""
    if not isinstance(letters, str):
        raise InputError(f"{what} must be a string of C's and D's, not {type(letters).__name__}")
    if stray := letters.upper().lstrip("CD"):
        raise InputError(
            f"{what} must be C's and D's, but letter {len(letters) - len(stray) + 1} is {stray[0]!r}"
        )
    return np.frombuffer(letters.upper().encode(), np.int8) - np.int8(ord("C"))


def write_moves(moves: NDArray[Any]) -> str:
    """Moves as a string of C's and D's."""
    return (moves.astype(np.uint8) + ord("C")).tobytes().decode()
