"""The parameters that both evolutionary experiments take. Nothing here loads Numba."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from evo.errors import InputError
from evo.ipd.families import Family, Machines, MemoryOnes, Tables
from evo.ipd.game import ROUNDS, Rules


@dataclass(frozen=True)
class GameParameters:
    """What evolves, and the game that it plays."""

    representation: Literal["table", "memory_one", "machine"] = "table"
    """What evolves: lookup tables, stochastic memory-one strategies, or finite-state machines."""
    memory: int = 3
    """The rounds that a lookup table remembers, from 1 to 6."""
    states: int = 8
    """The states of a machine."""
    rounds: int = ROUNDS
    """The length of a game."""
    end_chance: float | None = None
    """The chance that a game ends after each round, in place of a fixed length."""
    noise: float = 0.0
    """The chance that a move is flipped. Both players see the flipped move."""
    payoffs: tuple[float, float, float, float] = (3, 0, 5, 1)
    """R S T P: for mutual cooperation, a lone cooperator, a lone defector, and mutual defection."""
    exact: bool = False
    """Score by exact expected points, with no sampling. Every player must be an automaton."""

    def __post_init__(self) -> None:
        getattr(super(), "__post_init__", lambda: None)()
        # Making these checks them.
        _ = self.rules, self.family
        if self.representation != "table" and self.memory != GameParameters.memory:
            raise InputError(
                f"memory is a setting of tables, and the representation is {self.representation}"
            )
        if self.representation != "machine" and self.states != GameParameters.states:
            raise InputError(
                f"states is a setting of machines, and the representation is {self.representation}"
            )

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.rounds, self.noise, self.payoffs, self.end_chance)

    @cached_property
    def family(self) -> Family:
        if self.representation == "machine":
            return Machines(self.states)
        return MemoryOnes() if self.representation == "memory_one" else Tables(self.memory)
