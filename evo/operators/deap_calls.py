"""Our operators, called as DEAP calls its own: on individuals, and governed by `random.seed`."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator

from evo.errors import InputError
from evo.genomes import Genomes, Space
from evo.operators.merit import Merit, merit_of

if TYPE_CHECKING:
    from evo.operators.base import Operator


def deap_generator() -> Generator:
    """A generator that follows from the state of `random`, which is all that DEAP's loops seed."""
    return np.random.default_rng(random.getrandbits(64))


def answer(operator: Operator, arguments: Sequence[Any], settings: dict[str, Any]) -> Any:
    """What a DEAP operator of the same kind would return for these `arguments`."""
    if operator.kind in ("selection", "survival"):
        count = settings.pop("k") if len(arguments) == 1 else arguments[1]
        return _choose(operator, arguments[0], count, settings)
    if len(arguments) != (1 if operator.kind == "mutation" else 2):
        raise InputError(f"give the settings of {operator.name} by name, and its arrays with a Generator")
    return _vary(operator, arguments, settings)


def _choose(operator: Operator, individuals: Sequence[Any], count: int, given: dict[str, Any]) -> list[Any]:
    space = getattr(individuals[0], "space", None)
    settings = operator.settings_for(given, space=space)
    if "genomes" in operator.defaults:
        settings["genomes"] = as_array(individuals, space)[0]
    merit = _merit(individuals)
    if operator.kind == "selection":
        chosen = operator.function(merit, count, deap_generator(), **settings)
    else:
        # DEAP's (mu + lambda) loop passes the parents first.
        chosen = operator.function(merit[:count], merit[count:], deap_generator(), **settings)
    return [individuals[index] for index in chosen]


def _merit(individuals: Sequence[Any]) -> Merit:
    if not all(individual.fitness.valid for individual in individuals):
        raise InputError("individuals must be evaluated before they are selected")
    signed = np.array([individual.fitness.wvalues for individual in individuals], dtype=np.float64)
    violation = np.array([getattr(individual.fitness, "violation", 0.0) for individual in individuals])
    return merit_of(signed, violation)


def _vary(operator: Operator, individuals: Sequence[Any], given: dict[str, Any]) -> tuple[Any, ...]:
    space = given.get("space") or getattr(individuals[0], "space", None)
    settings = operator.settings_for(given, space=space)
    genomes, to_genes = as_array(individuals, space)
    operator.function(*genomes[:, np.newaxis], deap_generator(), **settings)
    if space is not None:
        space.repair(genomes)
    for individual, genome in zip(individuals, genomes, strict=True):
        for locus, gene in enumerate(to_genes(genome)):
            individual[locus] = gene
    return tuple(individuals)


def as_array(individuals: Sequence[Any], space: Space | None) -> tuple[Genomes, Callable[[Genomes], Any]]:
    """The individuals as rows, and the way back from a row to genes of their own types."""
    if len({len(individual) for individual in individuals}) > 1:
        raise InputError("evo's operators need individuals of equal length")
    if space is not None:
        genomes = space.as_rows(individuals)
        space.repair(genomes)
        return genomes.astype(space.dtype), np.ndarray.tolist
    genes = [gene for individual in individuals for gene in individual]
    kinds = set(map(type, genes))
    if kinds <= {bool, np.bool_}:
        return np.array(individuals, dtype=np.uint8), lambda genome: genome.astype(bool).tolist()
    if all(issubclass(kind, int | float | np.number) for kind in kinds):
        return np.array(individuals), np.ndarray.tolist
    # Other objects can only be moved about, for which numbering them is enough.
    codes: dict[str, int] = {}
    numbered = [codes.setdefault(repr(gene), len(codes)) for gene in genes]
    objects = dict(zip(numbered, genes, strict=True))
    return np.reshape(numbered, (len(individuals), -1)), lambda genome: [objects[code] for code in genome]
