"""A row of a population as DEAP sees it: a list of genes with a `fitness`."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from deap import base

from evo.genomes import Space


class Fitness(base.Fitness):  # type: ignore[misc]
    """DEAP's fitness without `creator`. Feasible beats infeasible, so constraints hold in its loops too."""

    violation = 0.0

    def __init__(self, weights: Sequence[float]) -> None:
        self.weights = weights

    def dominates(self, other: "Fitness", *objectives: slice) -> bool:
        if self.violation != other.violation:
            return self.violation < other.violation
        return bool(super().dominates(other, *objectives))

    def __lt__(self, other: "Fitness") -> bool:
        return (other.violation, self.wvalues) < (self.violation, other.wvalues)

    def __le__(self, other: "Fitness") -> bool:
        return (other.violation, self.wvalues) <= (self.violation, other.wvalues)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Fitness":
        twin = Fitness(self.weights)
        twin.wvalues, twin.violation = self.wvalues, self.violation
        return twin


class Individual(list[Any]):
    """Stored genes in a list, because DEAP's crossovers swap slices, which corrupts NumPy rows."""

    def __init__(
        self,
        genes: Iterable[Any],
        space: Space,
        weights: Sequence[float],
        constraints: Callable[..., Any] | None = None,
    ) -> None:
        super().__init__(genes)
        self.space, self.constraints, self.fitness = space, constraints, Fitness(weights)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Individual":
        twin = Individual(self, self.space, self.fitness.weights, self.constraints)
        own = {name: value for name, value in vars(self).items() if name not in ("space", "constraints")}
        vars(twin).update({name: deepcopy(value, memo) for name, value in own.items()})
        return twin


class Decoded:
    """A decoded genome that also has a `fitness`, whose weights DEAP's penalty decorators read."""

    fitness: Fitness

    @staticmethod
    def of(genome: Any, weights: Sequence[float]) -> "Decoded":
        decoded: Decoded = _DecodedDict(genome) if isinstance(genome, dict) else genome.view(_DecodedArray)
        decoded.fitness = Fitness(weights)
        return decoded


class _DecodedDict(dict[str, Any], Decoded):
    pass


class _DecodedArray(np.ndarray[Any, Any], Decoded):
    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Sums and products are ordinary numbers and arrays."""
        return array[()] if return_scalar else array
