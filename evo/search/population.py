"""Individuals with their scores, as parallel arrays."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evo.files import under_prefix, with_prefix
from evo.genomes import Genomes
from evo.operators.base import Indices
from evo.operators.merit import Merit, merit_of
from evo.search.objective import Floats


@dataclass(slots=True)
class Population:
    """Stored `genomes`, a row an individual, with their `fitness` (individuals × objectives).

    `signs` is +1 for an objective to maximise and -1 for one to minimise. `violation` is None without
    constraints. `record=`, `callback=` and `progress=` get a copy, on which `generation` is set.
    """

    genomes: Genomes
    fitness: Floats
    signs: Floats
    violation: Floats | None = None
    traits: dict[str, Floats] = field(default_factory=dict)
    generation: int = 0
    _merit: Merit | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.genomes)

    @property
    def merit(self) -> Merit:
        """One finite number an individual, higher being better."""
        if self._merit is None:
            self._merit = merit_of(self.fitness * self.signs, self.violation)
        return self._merit

    @property
    def sound(self) -> Indices:
        """The individuals that are feasible and have a fitness."""
        usable = ~np.isnan(self.fitness[:, 0])  # A failure in one objective is recorded in all.
        return (usable if self.violation is None else usable & (self.violation == 0)).nonzero()[0]

    @property
    def front(self) -> Indices:
        """The Pareto front, best first in the first objective; if none is feasible, the least violating."""
        import moocore

        if not len(sound := self.sound):
            return np.array([self.merit.argmax()])
        costs = self.fitness[sound] * -self.signs
        kept = moocore.is_nondominated(costs)
        return np.asarray(sound[kept][costs[kept, 0].argsort(kind="stable")])

    @property
    def leader(self) -> int:
        """The individual of most merit; with several objectives, the best by the first, then the next."""
        if len(self.signs) == 1 or not len(sound := self.sound):
            return int(self.merit.argmax())
        costs = self.fitness.take(sound, axis=0) * -self.signs
        return int(sound[np.lexsort(costs.T[::-1])[0]])

    def is_advanced_by(self, newcomers: "Population") -> bool:
        """Whether `newcomers` add a point to the Pareto front."""
        pool = self + newcomers
        return not {*map(bytes, pool.fitness[pool.front])} <= {*map(bytes, self.fitness[self.front])}

    def standing(self, index: int) -> tuple[bool, float, float]:
        """What orders one individual against those of other populations, by its first objective."""
        signed = self.fitness.item(index, 0) * self.signs.item(0)
        if signed != signed:
            return False, 0.0, 0.0
        return True, 0.0 if self.violation is None else -self.violation.item(index), signed

    def take(self, indices: Indices) -> "Population":
        """A new population of the individuals at `indices`."""
        return Population(
            self.genomes.take(indices, axis=0),
            self.fitness.take(indices, axis=0),
            self.signs,
            None if self.violation is None else self.violation.take(indices),
            {name: values.take(indices) for name, values in self.traits.items()},
        )

    def survivors(self, indices: Indices) -> "Population":
        """`take`, with merit as it was among all the rivals: NSGA-II selects by those fronts and crowding."""
        survivors = self.take(indices)
        survivors._merit = self.merit.take(indices)
        return survivors

    def put(self, indices: Indices, other: "Population") -> None:
        """Give the individuals at `indices` the scores of `other`."""
        self.fitness[indices] = other.fitness
        if self.violation is not None:
            self.violation[indices] = other.violation
        for name, values in self.traits.items():
            values[indices] = other.traits[name]
        self._merit = None

    def __add__(self, other: "Population") -> "Population":
        return Population(
            np.concatenate([self.genomes, other.genomes]),
            np.concatenate([self.fitness, other.fitness]),
            self.signs,
            None if self.violation is None else np.concatenate([self.violation, np.asarray(other.violation)]),
            {name: np.concatenate([values, other.traits[name]]) for name, values in self.traits.items()},
        )

    def arrays(self) -> dict[str, Any]:
        """The population as named arrays, for `from_arrays`."""
        named = {
            "genomes": self.genomes,
            "fitness": self.fitness,
            "violation": self.violation,
            "merit": self.merit,
        }
        return named | with_prefix("traits", self.traits)

    @classmethod
    def from_arrays(cls, named: dict[str, Any], signs: Floats) -> "Population":
        traits = under_prefix("traits", named)
        return cls(
            named["genomes"], named["fitness"], signs, named["violation"], traits, _merit=named["merit"]
        )
