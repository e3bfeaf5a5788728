"""Fitness functions: how one declares its kind, and how its answers become an array."""

import functools
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError
from evo.genomes import Genomes, Space, show_genome
from evo.operators.deap_calls import deap_generator

Floats = NDArray[np.float64]


class Scores:
    """A vectorized function's fitness, with by-products: one number a row for each named trait.

    Traits travel with their individuals, and the history gains a column for the mean of each.
    """

    def __init__(self, fitness: ArrayLike, **traits: ArrayLike) -> None:
        self.fitness, self.traits = fitness, traits


class Objective:
    """A user's function, and what has been declared about it."""

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        vectorized: bool = False,
        noisy: bool = False,
        relative: bool = False,
    ) -> None:
        if not callable(function):
            raise InputError(f"expected a function of a genome, not {function!r}")
        functools.update_wrapper(self, function, updated=())
        earlier = function if isinstance(function, Objective) else None
        self.function: Callable[..., Any] = earlier.function if earlier else function
        self.vectorized: bool = vectorized or bool(earlier and earlier.vectorized)
        self.noisy: bool = noisy or bool(earlier and earlier.noisy)
        self.relative: bool = relative or bool(earlier and earlier.relative)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Answer DEAP's call on one individual with a tuple; any other call is the function's own."""
        if not (arguments and hasattr(arguments[0], "fitness")):
            return self.function(*arguments, **keywords)
        return self.score_alone(arguments[0], **keywords)

    def score_alone(self, individual: Any, space: Space | None = None, **keywords: Any) -> tuple[float, ...]:
        """The fitness of one individual. Genes that a DEAP operator took out of bounds are brought back."""
        if self.relative:
            raise InputError("a relative fitness scores a whole population, not a lone individual")
        space = getattr(individual, "space", space)
        argument = [individual] if self.vectorized else individual
        if space is not None:
            genomes = space.as_rows(individual)
            space.repair(genomes)
            genomes = genomes.astype(space.dtype)
            argument = space.decode(genomes) if self.vectorized else space.decode_each(genomes)[0]
            if hasattr(individual, "constraints"):
                individual[:] = genomes[0].tolist()
                violation = violation_of(individual.constraints, space, genomes, deap_generator())
                individual.fitness.violation = 0.0 if violation is None else float(violation[0])
        answer = self.function(argument, *([deap_generator()] if self.noisy else []), **keywords)
        values = as_table(answer.fitness if isinstance(answer, Scores) else answer, 1, "the fitness function")
        return tuple(values[0].tolist())


def vectorized(function: Callable[..., Any]) -> Objective:
    """Declare that `function` takes all genomes at once, as rows, and returns a value or a row for each."""
    return Objective(function, vectorized=True)


def noisy(function: Callable[..., Any]) -> Objective:
    """Declare that `function(genome, rng)` gives a sample. Its scores never outlive a generation."""
    return Objective(function, noisy=True)


def relative(function: Callable[..., Any]) -> Objective:
    """Declare that `function(genomes, rng)` scores each row against the others, as in co-evolution."""
    return Objective(function, vectorized=True, noisy=True, relative=True)


def violation_of(constraints: Any, decoder: Any, genomes: Genomes, rng: Generator) -> Floats | None:
    """How far each genome is from feasible: the sum of its constraint values above zero."""
    if constraints is None:
        return None
    declared = constraints if isinstance(constraints, Objective) else Objective(constraints)
    extra = [rng] if declared.noisy else []
    if declared.vectorized:
        answers = declared.function(decoder.decode(genomes), *extra)
    else:
        answers = [declared.function(genome, *extra) for genome in decoder.decode_each(genomes)]
    values = as_table(answers, len(genomes), "the constraints", truths=False)
    return np.asarray(np.where(np.isnan(values), np.inf, np.maximum(values, 0)).sum(axis=1))


def as_table(answers: Any, rows: int, source: str, *, truths: bool = True) -> Floats:
    """A function's `answers` as a fresh (rows × values) array, or an error that says what they were."""
    try:
        table = np.array(answers)
    except ValueError:
        table = np.array(None)
    if table.dtype.kind == "b" and not truths:
        raise InputError(f"{source} returned True or False; expected numbers that are ≤ 0 when satisfied")
    if table.dtype.kind not in "biuf":
        table = _from_mixed_forms(answers, source)
    if rows == 1:
        table = table.reshape(1, -1)
    if table.ndim not in (1, 2) or len(table) != rows:
        raise InputError(
            f"{source} returned shape {table.shape} for {rows} genomes; expected a value or a row for each"
        )
    return table.astype(np.float64, copy=False).reshape(rows, -1)


def _from_mixed_forms(answers: Any, source: str) -> Floats:
    listed = (
        answers if isinstance(answers, Sequence | np.ndarray) and not isinstance(answers, str) else [answers]
    )
    rows: list[list[Any]] = []
    for answer in listed:
        values = np.ravel(np.array(answer, dtype=object)).tolist()
        if not all(isinstance(value, numbers.Number) and not isinstance(value, complex) for value in values):
            raise InputError(f"{source} returned {show_genome(repr(answer))[:200]}; expected a real number")
        if rows and len(values) != len(rows[0]):
            raise InputError(f"{source} returned a length of {len(rows[0])}, and then of {len(values)}")
        rows.append(values)
    return np.array(rows, dtype=np.float64)
