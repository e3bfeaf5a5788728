"""The generation that the GA, differential evolution and CMA-ES share: propose, evaluate, accept."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo.errors import InputError
from evo.genomes import Genomes
from evo.operators.base import Indices
from evo.randomness import globals_restored
from evo.search.controls import Controls
from evo.search.driver import Driver
from evo.search.population import Population


@dataclass(slots=True)
class Brood:
    """Children waiting for scores. If they have `parents`, row for row, only the `changed` need new ones."""

    genomes: Genomes
    parents: Population | None = None
    changed: Indices | None = None


class Search(Driver):
    """A search that can be run whole, by `run()`, or a generation at a time, by `ask()` and `tell()`."""

    parents_survive = False
    """Whether parents compete with their children, and so need fresh scores from a noisy function."""

    def __init__(self, toolbox: Toolbox, size: int, controls: Controls) -> None:
        controls.ensure_an_end()
        super().__init__(toolbox, size, controls)
        self._asked: tuple[Brood, Genomes] | None = None

    @abstractmethod
    def _propose(self) -> Brood:
        """The children of the present population."""

    @abstractmethod
    def _accept(self, parents: Population, children: Population) -> Population:
        """The next population."""

    def _begin(self) -> Genomes:
        """The first population."""
        return self._first_genomes()

    def _started(self, population: Population) -> None:
        """Learn from the first population's scores."""

    def ask(self) -> Any:
        """The decoded genomes that need scores now; there may be none. Asking again gives the same."""
        if self.controls.checkpoint is not None:
            raise InputError("checkpoint= works with run() or evolve(), not with ask() and tell()")
        if self._asked is None:
            if self.budget < self._least_cost():
                raise InputError("the search has spent its max_evaluations")
            with globals_restored():
                self._asked = self._ask()
        return self._decoded(self._asked[1])

    def tell(self, fitness: Any) -> None:
        """Give the scores of the genomes from `ask()`, in their order, and so complete the generation."""
        if self._asked is None:
            raise InputError("tell() must follow ask()")
        brood, unscored = self._asked
        with globals_restored():
            newcomers = self.evaluator.told(unscored, fitness, self.rng) if len(unscored) else None
            self._asked = None
            self._tell(brood, newcomers)

    def _advance(self) -> None:
        brood, unscored = self._asked or self._ask()
        self._asked = None
        self._tell(brood, self.evaluator(unscored, self.rng) if len(unscored) else None)

    def _least_cost(self) -> int:
        if not self.evaluator.noisy:
            return 1
        return self.size * (2 if self.parents_survive and self.generation else 1)

    def _ask(self) -> tuple[Brood, Genomes]:
        """The next brood, and the genomes to evaluate for it."""
        brood = self._propose() if self.generation else Brood(self._begin())
        if self.evaluator.noisy:
            rescored = self.parents_survive and self.generation
            genomes = np.concatenate([self.population.genomes, brood.genomes]) if rescored else brood.genomes
            return Brood(brood.genomes), self.storage.copies(genomes)
        unscored = brood.genomes if brood.changed is None else brood.genomes.take(brood.changed, axis=0)
        if len(unscored) > self.budget:
            unscored = unscored[: int(self.budget)]
            # A longer run would have made this generation whole, so no checkpoint may build on it.
            self._resumable = False
        return brood, unscored

    def _tell(self, brood: Brood, newcomers: Population | None) -> None:
        if newcomers is not None:
            self._notice(newcomers)
        if not self._resumable and newcomers is not None:
            self.offspring += len(newcomers)
            pool = self.population + newcomers if self.generation else newcomers
            self._close(pool.take((-pool.merit).argsort(kind="stable")[: self.size]))
            return
        self.offspring += len(brood.genomes)
        if brood.parents is not None and brood.changed is not None:
            children = brood.parents
            children.genomes = brood.genomes
            if newcomers is not None:
                children.put(brood.changed, newcomers)
        else:
            assert newcomers is not None
            children = newcomers
        if not self.generation:
            self._started(children)
            self._close(children)
        elif len(children) > self.size:
            both = np.arange(len(children))
            self._close(self._accept(children.take(both[: self.size]), children.take(both[self.size :])))
        else:
            self._close(self._accept(self.population, children))
