"""The three ways to write a strategy as a genome."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evo.errors import InputError, check_count, unknown_name
from evo.genomes import Bits, Genomes, Integers, Reals, Space
from evo.ipd import automata
from evo.ipd.automata import Automaton, Machine, MemoryOne, Table
from evo.ipd.game import write_moves
from evo.ipd.roster import Roster


class Family(ABC):
    """Strategies of one kind and size, and the `space` of their genomes."""

    space: Space

    @abstractmethod
    def roster(self, genomes: Genomes) -> Roster:
        """The players that valid `genomes` (strategies × genes) stand for."""

    @abstractmethod
    def strategy(self, genome: Genomes, **labels: Any) -> Automaton:
        """One genome as a strategy, with any `name`, `author` and `idea`."""


class Tables(Family):
    def __init__(self, memory: int) -> None:
        self.space = Bits(automata.table_length(memory))

    def roster(self, genomes: Genomes) -> Roster:
        return Roster(automata.table_arrays(genomes))

    def strategy(self, genome: Genomes, **labels: Any) -> Automaton:
        return Table(write_moves(genome), **labels)


class MemoryOnes(Family):
    space = Reals(0, 1, 5)

    def roster(self, genomes: Genomes) -> Roster:
        return Roster(automata.memory_one_arrays(genomes))

    def strategy(self, genome: Genomes, **labels: Any) -> Automaton:
        *chances, opening = genome.tolist()
        return MemoryOne(chances, opening, **labels)


class Machines(Family):
    def __init__(self, states: int) -> None:
        last = check_count("states", states, most=automata.MOST_STATES) - 1
        self.space = Integers(0, np.tile([1, last, last], states))

    def roster(self, genomes: Genomes) -> Roster:
        return Roster(automata.machine_arrays(genomes))

    def strategy(self, genome: Genomes, **labels: Any) -> Automaton:
        states = genome.reshape(-1, 3).tolist()
        return Machine([("CD"[move], after_c, after_d) for move, after_c, after_d in states], **labels)


def read_population(genomes: ArrayLike, representation: str) -> Roster:
    """The players that a user's `genomes` stand for. Their length gives the memory or the states."""
    if representation == "table":
        return Roster(automata.table_arrays(automata.as_tables(genomes)))
    if representation not in ("memory_one", "machine"):
        raise unknown_name("representation", representation, ["table", "memory_one", "machine"])
    rows = automata.as_rows(genomes)
    if representation == "machine" and (rows.shape[1] % 3 or not rows.size):
        raise InputError(f"a machine's genome has three genes a state, so not {rows.shape[1]}")
    family = Machines(rows.shape[1] // 3) if representation == "machine" else MemoryOnes()
    return family.roster(family.space.encode(rows))
