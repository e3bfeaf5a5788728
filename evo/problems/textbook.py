"""The simple GA of the textbooks (Holland 1975; Mitchell 1996), its usual example, and its schemata."""

from collections.abc import Callable
from typing import Any

import numpy as np
from deap.base import Toolbox
from numpy.typing import NDArray

from evo import operators
from evo.errors import InputError
from evo.genomes import BinaryReals, Bits, Genomes
from evo.search.toolbox import make_toolbox


def textbook_toolbox(space: Bits, fitness: Callable[..., Any], pc: float, pm: float) -> Toolbox:
    """Roulette, one-point crossover with chance `pc`, bit flips with chance `pm`, and no survivors."""
    toolbox = make_toolbox(space, maximize=fitness)
    toolbox.register("select", operators.roulette)
    toolbox.register("mate", operators.one_point)
    toolbox.register("mutate", operators.flip_bits, rate=pm)
    toolbox.register("survive", operators.generational)
    toolbox.cxpb = pc
    return toolbox


def wave(x: NDArray[np.float64]) -> NDArray[np.float64]:
    """x + |sin 32x|: a slope with 32 peaks between 0 and π."""
    return x + np.abs(np.sin(32 * x))


def wave_space(bits: int, *, gray: bool = False) -> BinaryReals:
    """The interval [0, π), coded in `bits` bits."""
    return BinaryReals(0, np.pi, bits=bits, gray=gray, endpoint=False)


class Schema:
    """A pattern of 0, 1 and * (either) over strings of at least `length` bits; it is padded with stars."""

    def __init__(self, pattern: str, length: int) -> None:
        pattern = pattern.strip().rstrip(".…")
        if not pattern or set(pattern) - set("01*"):
            raise InputError(f"a schema is made of 0, 1 and *, such as 1**0*, not {pattern!r}")
        self.pattern = pattern.ljust(length, "*")
        self.length = len(self.pattern)
        self._fixed = [locus for locus, symbol in enumerate(pattern) if symbol != "*"]
        self._values = [int(pattern[locus]) for locus in self._fixed]
        self.order = len(self._fixed)
        self.defining_length = self._fixed[-1] - self._fixed[0] if self._fixed else 0

    def matches(self, genomes: Genomes) -> NDArray[np.bool_]:
        """Which rows of bits are instances."""
        return np.asarray((genomes[:, self._fixed] == self._values).all(axis=1))

    def bound(self, genomes: Genomes, fitness: NDArray[np.float64], pc: float, pm: float) -> float:
        """The schema theorem's least expected number of instances in the generation after `genomes`."""
        inside, mean = self.matches(genomes), fitness.mean()
        # m·f_H is the instances' total fitness, which is also right when there are none.
        selected = fitness[inside].sum() / mean if mean else inside.sum()
        uncut = 1 - pc * self.defining_length / max(self.length - 1, 1)
        return float(selected * uncut * (1 - pm) ** self.order)
