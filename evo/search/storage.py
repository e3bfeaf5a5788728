"""The two ways to hold a population: as rows of one array, or as a plain DEAP toolbox's own individuals.

This is also the bridge that lifts DEAP-style crossover and mutation over a whole population.
"""

import array
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from deap.base import Fitness, Toolbox
from numpy.random import Generator
from numpy.typing import NDArray

from evo.errors import InputError, check_memory
from evo.genomes import Genomes, Space
from evo.operators.base import Indices
from evo.randomness import draw_seed, seed_globals
from evo.search.individuals import Individual
from evo.search.objective import Floats
from evo.search.toolbox import new_individual, new_population, unwrap

_PLAIN_GENES = {bool, int, float, str, np.int64, np.float64}
_BARE_FITNESS = {"wvalues"}


class Rows:
    """A population of a toolbox with a `space`: one array, a row an individual."""

    def __init__(self, toolbox: Toolbox, weights: Sequence[float]) -> None:
        self.toolbox, self.weights = toolbox, weights
        self.space: Space = toolbox.space
        self.decode, self.decode_each = self.space.decode, self.space.decode_each

    def check_room(self, count: int) -> None:
        # Parents, children and their pool, a decoded copy, and an operator's working arrays.
        gene = 6 * np.dtype(self.space.dtype).itemsize + 16
        check_memory(f"a population of {count:,} × {self.space}", count * (gene * self.space.length + 200))

    def new(self, count: int, rng: Generator) -> Genomes:
        makers = [unwrap(getattr(self.toolbox, slot))[0] for slot in ("individual", "population")]
        if makers == [new_individual, new_population]:
            return self.space.sample(count, rng)
        return self.adopt(_make_individuals(self.toolbox, count, rng))

    def adopt(self, solutions: Any) -> Genomes:
        return self.space.encode(solutions)

    def copies(self, genomes: Genomes, touched: tuple[Indices, ...] | None = None) -> Genomes:
        return genomes.copy()

    def changed(self, children: Genomes, parents: Genomes) -> Indices:
        changed: Indices = np.logical_or.reduce(children != parents, axis=1).nonzero()[0]
        return changed

    def individuals(self, genomes: Genomes, fitness: Floats | None = None) -> list[Any]:
        individuals = [Individual(genes, self.space, self.weights) for genes in genomes.tolist()]
        if fitness is not None:
            _assign(individuals, fitness)
        return individuals

    def vary(self, function: Callable[..., Any], *groups: Genomes) -> None:
        """Call a DEAP-style `function` on row i of each of `groups`, for every i, and store what it gives."""
        answers = [
            _varied(function, *parents) for parents in zip(*map(self.individuals, groups), strict=True)
        ]
        for group, children in zip(groups, zip(*answers, strict=True), strict=True):
            genomes = self.space.as_rows(children)
            self.space.repair(genomes)
            group[:] = genomes

    def scored(self, genomes: Genomes, fitness: Floats) -> None:
        """Rows do not carry their fitness."""


class Objects:
    """A population of a plain DEAP toolbox: the user's own individuals, never converted."""

    space = None

    def __init__(self, toolbox: Toolbox) -> None:
        self.toolbox = toolbox
        own_clone = getattr(toolbox, "clone", deepcopy)
        self.clone = _quick_clone if unwrap(own_clone)[0] is deepcopy else own_clone

    def check_room(self, count: int) -> None:
        check_memory(f"a population of {count:,}", count * 1000)

    def new(self, count: int, rng: Generator) -> Genomes:
        return _object_array(_make_individuals(self.toolbox, count, rng))

    def adopt(self, solutions: Any) -> Genomes:
        individuals = [solutions] if hasattr(solutions, "fitness") else list(solutions)
        if not all(hasattr(individual, "fitness") for individual in individuals):
            raise InputError(
                "a plain DEAP toolbox takes its own individuals, such as creator.Individual(genes)"
            )
        return _object_array([self.clone(individual) for individual in individuals])

    def decode(self, genomes: Genomes) -> list[Any]:
        return list(genomes)

    decode_each = decode

    def copies(self, genomes: Genomes, touched: tuple[Indices, ...] | None = None) -> Genomes:
        """Only those about to be `touched` are cloned; the rest are shared with the parents."""
        copies = genomes.copy()
        for index in range(len(genomes)) if touched is None else set(np.concatenate(touched).tolist()):
            copies[index] = self.clone(genomes[index])
        return copies

    def changed(self, children: Genomes, parents: Genomes) -> Indices:
        changed = []
        for index, (child, parent) in enumerate(zip(children, parents, strict=True)):
            if child is parent or _equal(child, parent):
                children[index] = parent
            else:
                del child.fitness.values
                changed.append(index)
        return np.array(changed, dtype=np.intp)

    def individuals(self, genomes: Genomes, fitness: Floats | None = None) -> list[Any]:
        if fitness is None:
            return list(genomes)
        individuals = list(self.copies(genomes))
        _assign(individuals, fitness)
        return individuals

    def vary(self, function: Callable[..., Any], *groups: Genomes) -> None:
        for index, parents in enumerate(zip(*groups, strict=True)):
            for group, child in zip(groups, _varied(function, *parents), strict=True):
                group[index] = child

    def scored(self, genomes: Genomes, fitness: Floats) -> None:
        _assign(genomes, fitness)


Storage = Rows | Objects


def _varied(function: Callable[..., Any], *parents: Any) -> Sequence[Any]:
    """The children of `parents`, by DEAP's convention or its common slips: no tuple, or no return."""
    answer = function(*parents)
    if type(answer) is tuple and len(answer) == len(parents):
        return answer
    if answer is None or answer is parents[0]:
        return parents
    if type(answer) is list and len(answer) == len(parents) and not np.isscalar(answer[0]):
        return answer
    if len(parents) == 1:
        return (answer,)
    raise InputError(f"a crossover must return two individuals, not {type(answer).__name__}")


def _make_individuals(toolbox: Toolbox, count: int, rng: Generator) -> list[Any]:
    seed_globals(draw_seed(rng))
    if not hasattr(toolbox, "population"):
        return new_population(toolbox, count)
    individuals = list(toolbox.population(n=count))
    if len(individuals) != count:
        raise InputError(f"toolbox.population(n={count}) made {len(individuals)} individuals")
    return individuals


def _assign(individuals: Any, fitness: Floats) -> None:
    for individual, values in zip(individuals, fitness.tolist(), strict=True):
        individual.fitness.values = values


def _object_array(individuals: list[Any]) -> NDArray[np.object_]:
    return np.fromiter(individuals, dtype=object, count=len(individuals))


def _quick_clone(individual: Any) -> Any:
    """`deepcopy`, sparing it the walk over plain genes, where DEAP spends most of its time."""
    kind: Any = type(individual)
    twin: Any
    if _copies_itself(kind):
        return deepcopy(individual)
    if isinstance(individual, list) and _PLAIN_GENES.issuperset(map(type, individual)):
        twin = list.__new__(kind)
        list.extend(twin, individual)
    elif isinstance(individual, array.array):
        twin = array.array.__new__(kind, individual.typecode, individual)
    elif isinstance(individual, np.ndarray) and not individual.dtype.hasobject:
        twin = np.ndarray.copy(individual)
    else:
        return deepcopy(individual)
    attributes = vars(individual)
    if len(attributes) == 1 and _is_bare(fitness := attributes.get("fitness")):
        twin.fitness = object.__new__(type(fitness))
        twin.fitness.wvalues = individual.fitness.wvalues
    else:
        twin.__dict__ = deepcopy(attributes, {id(individual): twin})
    return twin


def _is_bare(fitness: object) -> bool:
    """Whether `fitness` holds its values alone, so that a copy can skip the checks in DEAP's constructor."""
    copier = getattr(type(fitness), "__deepcopy__", None)
    return copier is Fitness.__deepcopy__ and vars(fitness).keys() <= _BARE_FITNESS


@cache
def _copies_itself(kind: type) -> bool:
    """Whether individuals of this kind may need more than the copying that `deap.creator` gives them."""
    copier = getattr(kind, "__deepcopy__", None)
    return hasattr(kind, "__slots__") or (
        copier is not None and getattr(copier, "__module__", "") != "deap.creator"
    )


def _equal(child: Any, parent: Any) -> bool:
    """Whether `child` surely deserves its parent's score. Attributes of its own might bear on that."""
    if len(getattr(child, "__dict__", ())) != 1:
        return False
    if isinstance(child, np.ndarray):
        return (
            child.shape == parent.shape and not child.dtype.hasobject and child.tobytes() == parent.tobytes()
        )
    try:
        return isinstance(child, (list, set, dict, array.array)) and bool(child == parent)
    except ValueError:  # Arrays inside a list have no one truth value.
        return False
