"""CMA-ES (Hansen and Ostermeier 2001): `deap.cma` adapts the distribution, and this keeps it in bounds."""

import math
from typing import Any

import numpy as np
from deap import cma
from deap.base import Toolbox

from evo.errors import InputError, check_count, check_memory, check_number
from evo.files import under_prefix, with_prefix
from evo.genomes import Genomes
from evo.search.ask_tell import Brood, Search
from evo.search.checkpoint import State
from evo.search.controls import Controls
from evo.search.differential import box_of
from evo.search.population import Population
from evo.search.result import Result

_STRATEGY_STATE = ("centroid", "sigma", "pc", "ps", "C", "diagD", "B", "BD", "cond", "update_count")


class _Sample(np.ndarray[Any, Any]):
    """A point with a `fitness`, which is what `deap.cma` sorts by."""

    fitness: float


class CMAES(Search):
    """The search that `cma_es` runs, for use by `ask()` and `tell()`.

    The distribution lives in a unit cube of the genes that can vary. Samples beyond it are mirrored back
    to be evaluated, but update the distribution from where they fell, which keeps it unbiased.
    """

    def __init__(
        self, toolbox: Toolbox, population: int | None = None, *, sigma: float = 0.3, **controls: Any
    ) -> None:
        self.space = space = box_of(toolbox, "CMA-ES")
        self._free = np.flatnonzero(space.span)
        dimensions = len(self._free)
        if not dimensions:
            raise InputError("CMA-ES needs a gene whose low is below its high")
        check_memory(f"CMA-ES in {dimensions:,} dimensions", 80 * dimensions**2)
        size = 4 + int(3 * math.log(dimensions)) if population is None else population
        options = Controls.from_options(controls, "population", "sigma")
        super().__init__(toolbox, check_count("population", size, least=4), options)
        self.sigma = check_number("sigma", sigma, most=1, positive=True)
        if self._initial is None:
            centre = self.rng.uniform(0.25, 0.75, dimensions)
        else:
            centre = self._in_cube(self._initial[0])
        self.strategy = cma.Strategy(centre, self.sigma, lambda_=self.size)
        self._samples = np.empty((0, dimensions))

    def _identity(self) -> dict[str, Any]:
        return {"sigma": self.sigma}

    def _in_cube(self, genomes: Genomes) -> Genomes:
        return np.asarray((genomes - self.space.low)[..., self._free] / self.space.span[self._free])

    def _begin(self) -> Genomes:
        genomes = self._propose().genomes
        if self._initial is not None:
            genomes[: len(self._initial)] = self._initial
            self._samples[: len(self._initial)] = self._in_cube(self._initial)
        return genomes

    def _propose(self) -> Brood:
        strategy, space = self.strategy, self.space
        normal = self.rng.standard_normal((self.size, strategy.dim))
        self._samples = strategy.centroid + strategy.sigma * normal @ strategy.BD.T
        mirrored = np.abs(self._samples - 2 * np.rint(self._samples / 2))
        genomes = np.tile(space.low, (self.size, 1))
        genomes[:, self._free] += mirrored * space.span[self._free]
        space.repair(genomes)
        return Brood(genomes.astype(space.dtype, copy=False))

    def _started(self, population: Population) -> None:
        self._accept(population, population)

    def _accept(self, parents: Population, children: Population) -> Population:
        samples = list(self._samples.view(_Sample))
        for sample, merit in zip(samples, children.merit.tolist(), strict=True):
            sample.fitness = merit
        with np.errstate(invalid="ignore", divide="ignore"):
            self.strategy.update(samples)
        # On a plateau the step size wanders, and past the width of the cube it could only overflow.
        self.strategy.sigma = min(self.strategy.sigma, 1 / self.strategy.diagD[-1])
        return children

    def _stop_reason(self) -> str | None:
        strategy = self.strategy
        is_sound = strategy.sigma * strategy.diagD[-1] > 1e-15 and 0 < strategy.cond < 1e15
        return super()._stop_reason() or (None if is_sound else "converged")

    def _state(self) -> State:
        strategy = {name: getattr(self.strategy, name) for name in _STRATEGY_STATE}
        return super()._state() | with_prefix("strategy", strategy)

    def _restore(self, state: State) -> None:
        super()._restore(state)
        vars(self.strategy).update(under_prefix("strategy", state))


def cma_es(toolbox: Toolbox, population: int | None = None, **options: Any) -> Result:
    """Run CMA-ES under the controls of `evolve`, from the first `initial` solution or a random point.

    `sigma` is the first step size as a share of each gene's range. The population is 4 + 3 ln(genes) by
    default; a larger one copes better with many local optima. The toolbox's operators are not used.
    """
    return CMAES(toolbox, population, **options).run()
