"""Differential evolution (Storn and Price 1997)."""

from typing import Any, Literal

import numpy as np
from deap.base import Toolbox

from evo.errors import InputError, check_chance, check_count, check_number, refuse_unknown
from evo.genomes import Box
from evo.operators.loci import below
from evo.search.ask_tell import Brood, Search
from evo.search.controls import Controls
from evo.search.population import Population
from evo.search.result import Result
from evo.search.toolbox import weights_of

_AHEAD = np.array([[1], [2], [3]])


class DE(Search):
    """The search that `differential_evolution` runs, for use by `ask()` and `tell()`."""

    parents_survive = True

    def __init__(
        self,
        toolbox: Toolbox,
        population: int = 50,
        *,
        weight: float | None = None,
        rate: float | None = None,
        base: Literal["rand", "best"] = "rand",
        **controls: Any,
    ) -> None:
        self.space = box_of(toolbox, "differential evolution")
        options = Controls.from_options(controls, "population", "weight", "rate", "base")
        super().__init__(toolbox, check_count("population", population, least=4), options)
        refuse_unknown([base], ["rand", "best"], "base")
        self.weight = None if weight is None else check_number("weight", weight, most=2, positive=True)
        self.rate = None if rate is None else check_chance("rate", rate)
        self.base = base

    def _identity(self) -> dict[str, Any]:
        return {"weight": str(self.weight), "rate": str(self.rate), "base": self.base}

    def _propose(self) -> Brood:
        rng, size, space = self.rng, self.size, self.space
        members = np.arange(size)
        parents = self.population.take(members)
        genomes = parents.genomes
        # The next three in a shuffled ring are three others, all different.
        ring = rng.permutation(size)
        base, plus, minus = genomes.take(ring.take(ring.argsort() + _AHEAD, mode="wrap"), axis=0)
        if self.base == "best":
            base = genomes[self.population.leader]
        for_weight, for_rate = rng.random((2, size, 1))
        weight = self.weight or 0.4 + 0.5 * for_weight
        crossed = rng.random(genomes.shape) < (
            0.1 + 0.8 * for_rate.round() if self.rate is None else self.rate
        )
        crossed[members, below(space.length, size, rng)] = True
        trials = np.where(crossed, base + weight * (plus - minus), genomes)
        # Going halfway to a bound, not onto it, keeps the differences that the search lives on.
        bounded = np.minimum(np.maximum(trials, space.low), space.high)
        trials = np.where(bounded == trials, trials, (bounded + genomes) / 2)
        if space.has_whole_genes:
            space.repair(trials)
        trials = trials.astype(space.dtype, copy=False)
        return Brood(trials, parents, self.storage.changed(trials, genomes))

    def _accept(self, parents: Population, children: Population) -> Population:
        pool = parents + children
        wins = pool.merit[self.size :] >= pool.merit[: self.size]
        return pool.survivors(np.arange(self.size) + self.size * wins)


def differential_evolution(toolbox: Toolbox, population: int = 50, **options: Any) -> Result:
    """Run DE/rand/1/bin, or DE/best/1/bin with `base="best"`, under the controls of `evolve`.

    `weight` is F and `rate` is CR. By default each trial draws its own: F from 0.4 to 0.9, and CR as 0.1,
    which suits separable problems, or 0.9, which suits the rest. The toolbox's operators are not used.
    """
    return DE(toolbox, population, **options).run()


def box_of(toolbox: Toolbox, method: str) -> Box:
    """The toolbox's space, if it suits a `method` that does arithmetic on genes towards one objective."""
    space = getattr(toolbox, "space", None)
    if not isinstance(space, Box):
        raise InputError(f"{method} needs Reals, Integers, RandomKeys or Mixed, not {space or 'plain DEAP'}")
    if len(weights_of(toolbox)) > 1:
        raise InputError(f"{method} takes one objective; for several, use evo.evolve")
    return space
