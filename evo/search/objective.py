"""Fitness functions: how one declares its kind, and how its answers become an array."""

import functools
import numbers
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError
from evo.genomes import Genomes, Space, show_genome
from evo.operators.deap_calls import deap_generator
from evo.search.individuals import Decoded

Floats = NDArray[np.float64]
Catch = tuple[type[BaseException], ...]

_HISTORY_COLUMNS = {"generation", "evaluations", "best", "mean", "median", "worst", "best_so_far", "feasible"}


class Scores:
    """A vectorized function's fitness, with by-products: one number a row for each named trait.

    Traits travel with their individuals, and the history gains a column for the mean of each.
    """

    def __init__(self, fitness: ArrayLike, **traits: ArrayLike) -> None:
        for name in traits.keys() & _HISTORY_COLUMNS:
            raise InputError(f"a trait cannot be named {name!r}: the history has such a column already")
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
        if isinstance(individual, Decoded):
            argument = _as_one_row(individual) if self.vectorized else individual
        elif space is not None:
            genomes = _stored(individual, space)
            argument = space.decode(genomes) if self.vectorized else space.decode_each(genomes)[0]
            if hasattr(individual, "constraints"):
                individual[:] = genomes[0].tolist()
                violation = violation_of(individual.constraints, space, genomes, deap_generator())
                individual.fitness.violation = 0.0 if violation is None else float(violation[0])
        answer = self.function(argument, *([deap_generator()] if self.noisy else []), **keywords)
        return tuple(as_table(answer, 1, "the fitness function")[0].tolist())


def _stored(individual: Any, space: Space) -> Genomes:
    if not hasattr(individual, "fitness"):
        # A bare sequence may also be a decoded solution.
        with suppress(InputError):
            return space.encode(individual)
    genomes = space.as_rows(individual)
    space.repair(genomes)
    return genomes.astype(space.dtype)


def _as_one_row(genome: Any) -> Any:
    if isinstance(genome, dict):
        return {name: np.array([value]) for name, value in genome.items()}
    return np.array([genome])


def vectorized(function: Callable[..., Any]) -> Objective:
    """Declare that `function` takes all genomes at once, as rows, and returns a value or a row for each."""
    return Objective(function, vectorized=True)


def noisy(function: Callable[..., Any]) -> Objective:
    """Declare that `function(genome, rng)` gives a sample. Its scores never outlive a generation."""
    return Objective(function, noisy=True)


def relative(function: Callable[..., Any]) -> Objective:
    """Declare that `function(genomes, rng)` scores each row against the others, as in co-evolution."""
    return Objective(function, vectorized=True, noisy=True, relative=True)


def violation_of(
    constraints: Any, decoder: Any, genomes: Genomes, rng: Generator, catch: Catch = ()
) -> Floats | None:
    """How far each genome is from feasible: the sum of its constraint values above zero.

    It is infinite where they are NaN, or raise an exception that is to be caught.
    """
    if constraints is None:
        return None
    declared = constraints if isinstance(constraints, Objective) else Objective(constraints)
    extra = [rng] if declared.noisy else []
    if declared.vectorized:
        return _excess(declared.function(decoder.decode(genomes), *extra), len(genomes))
    answers = {}
    for place, genome in enumerate(decoder.decode_each(genomes)):
        try:
            answers[place] = declared.function(genome, *extra)
        except catch:
            pass
        except Exception as error:
            error.add_note(f"The constraints were evaluating the genome {show_genome(genome)}")
            raise
    violation = np.full(len(genomes), np.inf)
    if answers:
        violation[list(answers)] = _excess(list(answers.values()), len(answers))
    return violation


def _excess(answers: Any, rows: int) -> Floats:
    values = as_table(answers, rows, "the constraints", truths=False)
    return np.asarray(np.where(np.isnan(values), np.inf, np.maximum(values, 0)).sum(axis=1))


def as_table(answers: Any, rows: int, source: str, *, truths: bool = True) -> Floats:
    """A function's `answers` as a fresh (rows × values) array, or an error that says what they were."""
    if isinstance(answers, Scores):
        answers = answers.fitness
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
