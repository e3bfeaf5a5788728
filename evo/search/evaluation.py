"""Calling a toolbox's fitness function on a batch of genomes, here or in worker processes."""

import pickle
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from deap.base import Toolbox
from numpy.random import Generator

from evo.errors import InputError
from evo.genomes import Genomes, show_genome
from evo.randomness import draw_seed, seed_globals
from evo.search.controls import Controls
from evo.search.individuals import Decoded
from evo.search.objective import Catch, Floats, Objective, Scores, as_table, violation_of
from evo.search.population import Population
from evo.search.storage import Rows, Storage
from evo.search.toolbox import unwrap
from evo.threads import single_threaded_environment
from evo.usercode import pickle_with_code


@dataclass(frozen=True)
class _Caller:
    """Calls a one-genome function on several. It holds all that a worker process needs."""

    function: Callable[..., Any]
    noisy: bool
    catch: Catch
    objectives: int

    def __call__(self, genomes: Sequence[Any], seed: int, *, seed_each: bool) -> list[Any]:
        """Genome i has the seed `seed` + i, so the answers do not depend on who computes them."""
        function, noisy = self.function, self.noisy
        answers: list[Any] = []
        for genome in genomes:
            if seed_each:
                seed_globals((seed + len(answers)) % 2**32)
            try:
                if noisy:
                    answers.append(function(genome, np.random.default_rng(seed + len(answers))))
                else:
                    answers.append(function(genome))
            except self.catch:
                answers.append((np.nan,) * self.objectives)
            except Exception as error:
                error.add_note(f"The fitness function was evaluating the genome {show_genome(genome)}")
                raise
        return answers


class Evaluator:
    """Scores genomes, and counts the evaluations and the failures among them."""

    def __init__(self, toolbox: Toolbox, storage: Storage, signs: Floats, controls: Controls) -> None:
        catch, workers = controls.caught, controls.workers
        self.storage, self.signs, self.workers = storage, signs, workers
        self.constraints = controls.constraints or getattr(toolbox, "constraints", None)
        self.evaluations = self.failures = 0
        registered = getattr(toolbox, "evaluate", _nothing_to_call)
        inner, arguments, settings = unwrap(registered)
        is_declared = isinstance(inner, Objective)
        objective = inner if is_declared else Objective(registered)
        self.vectorized, self.relative = objective.vectorized, objective.relative
        # A decorator from `toolbox.decorate` hides the declaration, but its wrapper is as noisy.
        self.noisy = objective.noisy or getattr(registered, "noisy", False) is True
        function = objective.function
        if is_declared and (arguments or settings):
            function = partial(function, *arguments, **settings)
        elif not is_declared and isinstance(storage, Rows):
            function = partial(_call_as_individual, function, storage.weights)
        self._caller = _Caller(function, objective.noisy, catch, len(signs))
        own_map = getattr(toolbox, "map", map)
        self._map = None if unwrap(own_map)[0] is map else own_map
        self._draws_from_globals: bool | None = None
        self._pickled = b""
        if self.vectorized and catch:
            raise InputError(
                "catch= is for one-genome functions; a vectorized one returns NaN where it fails"
            )
        if self.vectorized and self.noisy and workers > 1:
            raise InputError("a noisy or relative function of all rows cannot be split among workers")

    def __call__(self, genomes: Genomes, rng: Generator) -> Population:
        return self._scored(genomes, self._answers(genomes, rng), rng)

    def told(self, genomes: Genomes, answers: Any, rng: Generator) -> Population:
        """`genomes` with the user's own `answers`. The generator moves as if we had called the function."""
        as_table(answers, len(genomes), "tell()")
        seed_globals(draw_seed(rng))
        return self._scored(genomes, answers, rng)

    def _answers(self, genomes: Genomes, rng: Generator) -> Any:
        """What the fitness function says of `genomes`, as it says it."""
        seed = draw_seed(rng)
        if self.vectorized and self.workers == 1:
            seed_globals(seed)
            return _call_on_rows(self._caller, self.storage.decode(genomes), rng)
        if self.vectorized:
            return self._rows_in_workers(genomes)
        each = self.storage.decode_each(genomes)
        if self.workers > 1 or self._map:
            return self._each_in_workers(each, seed)
        if self._draws_from_globals is None:
            # Seeding for each genome, as workers must, is dear. The first call shows whether it matters.
            first = self._caller(each[:1], seed, seed_each=True)
            self._draws_from_globals = _globals_moved_since(seed)
            return first + self._caller(each[1:], seed + 1, seed_each=self._draws_from_globals)
        seed_globals(seed)
        return self._caller(each, seed, seed_each=self._draws_from_globals)

    def _scored(self, genomes: Genomes, answers: Any, rng: Generator) -> Population:
        """`genomes` with their `answers`, checked and counted, and their constraints."""
        count, traits = len(genomes), {}
        if isinstance(answers, Scores):
            traits = {
                name: as_table(v, count, f"the trait {name!r}")[:, 0] for name, v in answers.traits.items()
            }
        fitness = as_table(answers, count, "the fitness function")
        if fitness.shape[1] != len(self.signs):
            raise InputError(
                f"the fitness function returned a length of {fitness.shape[1]}, and the toolbox expects"
                f" {len(self.signs)}; for several objectives, give make_toolbox their number as objectives="
            )
        if np.count_nonzero(failed := np.isnan(fitness)):
            fitness[failed.any(axis=1)] = np.nan
            self.failures += int(failed.any(axis=1).sum())
        self.evaluations += count
        self.storage.scored(genomes, fitness)
        violation = violation_of(self.constraints, self.storage, genomes, rng, self._caller.catch)
        return Population(genomes, fitness, self.signs, violation, traits)

    def changed_since(self, best: Population, population: Population) -> str | None:
        """Which function, if any, no longer gives these stored scores. The calls are not counted."""

        def fitness(rng: Generator) -> Floats:
            return as_table(self._answers(best.genomes, rng), 1, "the fitness function")

        def violation(rng: Generator) -> Any:
            return violation_of(self.constraints, self.storage, population.genomes, rng, self._caller.catch)

        if not self.noisy and _contradicts(fitness, best.fitness):
            return "another fitness function"
        if population.violation is not None and _contradicts(violation, population.violation):
            return "other constraints"
        return None

    def _each_in_workers(self, each: Sequence[Any], seed: int) -> list[Any]:
        if self._map and self.workers == 1:
            jobs = [([genome], seed + place) for place, genome in enumerate(each)]
            return [answers[0] for answers in self._map(partial(_call_on_share, self._caller), jobs)]
        # Several shares a worker even out slow and quick genomes.
        size = -(-len(each) // (4 * self.workers))
        jobs = [(list(each[start : start + size]), seed + start) for start in range(0, len(each), size)]
        return [answer for answers in self._spread(_call_on_share, jobs) for answer in answers]

    def _rows_in_workers(self, genomes: Genomes) -> Scores:
        shares = np.array_split(genomes, min(self.workers, len(genomes)))
        answers = self._spread(_call_on_rows, [self.storage.decode(share) for share in shares])
        parts = [answer if isinstance(answer, Scores) else Scores(answer) for answer in answers]
        tables = [
            as_table(part.fitness, len(share), "the fitness function")
            for part, share in zip(parts, shares, strict=True)
        ]
        traits = {name: np.concatenate([part.traits[name] for part in parts]) for name in parts[0].traits}
        return Scores(np.concatenate(tables), **traits)

    def _spread(self, call: Callable[[_Caller, Any], Any], jobs: list[Any]) -> list[Any]:
        from joblib.externals.loky import get_reusable_executor

        self._pickled = self._pickled or pickle_with_code(self._caller)
        pool = get_reusable_executor(self.workers, env=single_threaded_environment())
        return list(pool.map(partial(_in_worker, call, self._pickled), jobs))


def _contradicts(measure: Callable[[Generator], Floats], stored: Floats) -> bool:
    if np.allclose(first := measure(np.random.default_rng(0)), stored, rtol=1e-9, atol=0, equal_nan=True):
        return False
    # A function that disagrees with itself proves nothing by disagreeing with what is stored.
    return np.array_equal(first, measure(np.random.default_rng(1)), equal_nan=True)


def _call_on_rows(caller: _Caller, rows: Any, rng: Generator | None = None) -> Any:
    try:
        return caller.function(rows, rng) if caller.noisy else caller.function(rows)
    except Exception as error:
        error.add_note(f"The fitness function was evaluating the genomes {show_genome(rows)}")
        raise


def _call_as_individual(function: Callable[..., Any], weights: Sequence[float], genome: Any) -> Any:
    return function(Decoded.of(genome, weights))


def _call_on_share(caller: _Caller, job: tuple[Sequence[Any], int]) -> list[Any]:
    return caller(*job, seed_each=True)


def _in_worker(call: Callable[[_Caller, Any], Any], pickled: bytes, job: Any) -> Any:
    return call(_unpickled(pickled), job)


@lru_cache(maxsize=1)
def _unpickled(pickled: bytes) -> Any:
    return pickle.loads(pickled)


def _globals_moved_since(seed: int) -> bool:
    def next_draws() -> tuple[float, float]:
        return random.random(), np.random.random()  # noqa: NPY002

    drawn = next_draws()
    seed_globals(seed)
    untouched = next_draws()
    seed_globals(seed)
    return drawn != untouched


def _nothing_to_call(genome: object) -> None:
    raise InputError("the toolbox has no 'evaluate'; register one, or use ask() and tell()")
