"""The genetic algorithm: select, mate, mutate, survive."""

from typing import Any

import numpy as np
from deap.base import Toolbox

from evo.errors import InputError, check_chance
from evo.genomes import Genomes
from evo.operators.base import Indices
from evo.randomness import Seed
from evo.search.ask_tell import Brood, Search
from evo.search.controls import Controls
from evo.search.population import Population
from evo.search.result import Result
from evo.search.slots import Choice, Variation

_NOBODY = np.empty(0, dtype=np.intp)


class GA(Search):
    """The search that `evolve` runs, for use by `ask()` and `tell()`. It takes the same arguments."""

    def __init__(
        self,
        toolbox: Toolbox,
        population: int = 100,
        *,
        cxpb: float | None = None,
        mutpb: float | None = None,
        **controls: Any,
    ) -> None:
        super().__init__(toolbox, population, Controls.from_options(controls, "population", "cxpb", "mutpb"))
        self.cxpb, self.mutpb = _chance(toolbox, "cxpb", cxpb), _chance(toolbox, "mutpb", mutpb)
        storage = self.storage
        self._select = Choice(toolbox, "select", storage, self.size)
        self._mate = Variation(toolbox, "mate", storage) if self.cxpb else None
        self._mutate = Variation(toolbox, "mutate", storage) if self.mutpb else None
        self._improve = Variation(toolbox, "improve", storage) if hasattr(toolbox, "improve") else None
        self._survive = (
            Choice(toolbox, "survive", storage, self.size) if hasattr(toolbox, "survive") else None
        )
        self.parents_survive = self._survive is not None and not self._survive.keeps_only_children

    def _identity(self) -> dict[str, Any]:
        slots = self._select, self._mate, self._mutate, self._improve, self._survive
        named = zip(("select", "mate", "mutate", "improve", "survive"), slots, strict=True)
        operators = {name: slot.description if slot else "none" for name, slot in named}
        return operators | {"cxpb": self.cxpb, "mutpb": self.mutpb}

    def _begin(self) -> Genomes:
        genomes = self._first_genomes()
        if self._improve:
            self._improve(self.rng, 1, genomes)
        return genomes

    def _propose(self) -> Brood:
        rng, size, generation = self.rng, self.size, self.generation + 1
        parents = self.population.take(self._select(self.population, size, rng, generation))
        # Neighbours mate, as in DEAP. The last of an odd population goes on alone.
        firsts = 2 * (rng.random(size // 2) < self.cxpb).nonzero()[0] if self._mate else _NOBODY
        seconds = firsts + 1
        mutants = None if self.mutpb == 1 else (rng.random(size) < self.mutpb).nonzero()[0]
        children = self.storage.copies(
            parents.genomes, None if mutants is None else (firsts, seconds, mutants)
        )
        if self._mate:
            self._apply(self._mate, children, firsts, seconds)
        if self._mutate and mutants is None:
            self._mutate(rng, generation, children)
        elif self._mutate and mutants is not None:
            self._apply(self._mutate, children, mutants)
        changed = self.storage.changed(children, parents.genomes)
        if self._improve:
            self._apply(self._improve, children, changed)
            changed = self.storage.changed(children, parents.genomes)
        return Brood(children, parents, changed)

    def _apply(self, variation: Variation, children: Genomes, *places: Indices) -> None:
        groups = [children.take(rows, axis=0) for rows in places]
        variation(self.rng, self.generation + 1, *groups)
        for rows, group in zip(places, groups, strict=True):
            children[rows] = group

    def _accept(self, parents: Population, children: Population) -> Population:
        if self._survive is None or not self.parents_survive:
            return children
        pool = parents + children
        return pool.survivors(self._survive(pool, self.size, self.rng, self.generation + 1))


def evolve(
    toolbox: Toolbox,
    population: int = 100,
    generations: int | None = None,
    *,
    seed: Seed = None,
    cxpb: float | None = None,
    mutpb: float | None = None,
    **controls: Any,
) -> Result:
    """Run a genetic algorithm with the operators of `toolbox`, which may be a plain DEAP one.

    `cxpb` is the chance that a pair mates and `mutpb` that a child is mutated; by default, the toolbox's.
    The `controls` are those of every search:

    - to stop: `generations` (100 if there is no other rule), `max_evaluations`, `target`, `patience`,
      `time_limit` in seconds, or a `callback(population)` that returns True;
    - `initial` solutions, `constraints`, exception types to `catch`, and the number of `workers`;
    - `record(population)` for more columns of history, `progress`, and a `checkpoint` file.
    """
    return GA(
        toolbox, population, generations=generations, seed=seed, cxpb=cxpb, mutpb=mutpb, **controls
    ).run()


def _chance(toolbox: Toolbox, name: str, given: float | None) -> float:
    if given is None and not hasattr(toolbox, name):
        raise InputError("a plain DEAP toolbox needs cxpb= and mutpb=, as deap.algorithms.eaSimple does")
    return check_chance(name, getattr(toolbox, name) if given is None else given)
