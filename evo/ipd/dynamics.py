"""How a mixed population changes when those who score more have more offspring.

Everything here starts from `scores` (strategies × strategies): what the row earns against the column.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from evo.compiled import kernel
from evo.errors import InputError, check_chance, check_count, check_memory
from evo.ipd.game import MOST_INDIVIDUALS
from evo.randomness import Seed, as_generator

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]

# A share below this is gone: arithmetic on still smaller, subnormal, numbers is a hundred times slower.
_EXTINCT = 1e-300
_MAGNIFICATION = 2.0**500


def ecology(scores: ArrayLike, generations: int = 1000, *, shares: ArrayLike | None = None) -> Floats:
    """Axelrod's ecological tournament: each share grows in proportion to its mean score in the population.

    Returns the shares as (generations + 1 × strategies). Row 0 is the start: equal, or `shares` scaled to 1.
    """
    fitness = _fitness_matrix(scores, intensity=1)
    generations = check_count("generations", generations, least=0)
    check_memory(f"{generations:,} generations", 8 * (generations + 1) * len(fitness))
    history = np.empty((generations + 1, len(fitness)))
    history[0] = as_shares(shares, len(fitness))
    _grow_shares(np.ascontiguousarray(fitness.T), history)
    return history


def moran(
    scores: ArrayLike,
    counts: ArrayLike,
    generations: int = 1000,
    *,
    mutation: float = 0.0,
    intensity: float = 1.0,
    seed: Seed = None,
) -> Counts:
    """The Moran process from `counts` individuals of each strategy: counts as (generations + 1 × strategies).

    A generation is as many births as there are individuals. Each parent is drawn in proportion to its
    fitness, 1 − intensity + intensity × its mean score against the others, and the child replaces anyone at
    random. With chance `mutation` the child takes one of the other strategies.
    """
    fitness = _fitness_matrix(scores, intensity)
    start = _amounts("counts", counts, len(fitness))
    if (start % 1).any():
        raise InputError(f"counts must be whole numbers, not {start[start % 1 != 0][0]:g}")
    check_count("the population", int(start.sum()), least=2, most=MOST_INDIVIDUALS)
    generations = check_count("generations", generations, least=0)
    check_memory(f"{generations:,} generations", 8 * (generations + 1) * len(fitness))
    mutation = check_chance("mutation", mutation) * (len(fitness) > 1)
    history = np.empty((generations + 1, len(fitness)), np.int64)
    history[0] = start
    _breed(np.ascontiguousarray(fitness.T), history, mutation, as_generator(seed))
    return history


def fixation_probabilities(scores: ArrayLike, population: int, *, intensity: float = 1.0) -> Floats:
    """The exact chance that one mutant takes over under `moran`, as (mutants × residents).

    `population` counts the mutant too. A neutral mutant's chance is 1 / population.
    """
    population = check_count("population", population, least=2, most=MOST_INDIVIDUALS)
    return _fixation_matrix(_fitness_matrix(scores, intensity), population)


def as_score_matrix(scores: ArrayLike) -> Floats:
    """`scores` as a square matrix of finite numbers."""
    matrix = _numbers("scores", scores)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"scores must be a square matrix, a row a strategy, not of shape {matrix.shape}")
    return matrix


def as_shares(shares: ArrayLike | None, strategies: int) -> Floats:
    """`shares` scaled to sum to 1; equal ones for None."""
    amounts = np.ones(strategies) if shares is None else _amounts("shares", shares, strategies)
    amounts /= amounts.max()
    return amounts / float(amounts.sum())


def _fitness_matrix(scores: ArrayLike, intensity: float) -> Floats:
    """The fitness that the row gets from meeting the column, scaled to at most 1: only ratios matter."""
    intensity, matrix = check_chance("intensity", intensity), as_score_matrix(scores)
    fitness = 1 - intensity + intensity * matrix
    if fitness.min() < 0:
        raise InputError(
            f"a score of {matrix.min():g} would mean fewer than no offspring; add a constant to every payoff"
        )
    return fitness / (float(fitness.max()) or 1.0)


def _amounts(name: str, values: ArrayLike, strategies: int) -> Floats:
    amounts = _numbers(name, values)
    if amounts.shape != (strategies,):
        raise InputError(f"{name} must be {strategies} numbers, one a strategy, not of shape {amounts.shape}")
    if amounts.min() < 0 or not amounts.any():
        raise InputError(f"{name} must not be negative or all zero, but the least is {amounts.min():g}")
    return amounts


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        numbers = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None
    if not np.isfinite(numbers).all():
        raise InputError(f"{name} must be finite, not {numbers[~np.isfinite(numbers)][0]}")
    return numbers


@kernel(inline="always")
def _add_up(given: Floats, amounts: Floats | Counts, totals: Floats) -> None:
    """Set `totals` to what each strategy gets from `amounts` of all; `given` is (giver × receiver)."""
    totals.fill(0.0)
    for giver in range(len(amounts)):
        amount = amounts[giver]
        if amount > 0:
            for receiver in range(len(totals)):
                totals[receiver] += amount * given[giver, receiver]


@kernel
def _grow_shares(given: Floats, history: Floats) -> None:
    for generation in range(1, len(history)):
        before, after = history[generation - 1], history[generation]
        _add_up(given, before, after)
        mean_fitness = 0.0
        for strategy in range(len(after)):
            after[strategy] *= before[strategy]
            mean_fitness += after[strategy]
        for strategy in range(len(after)):
            # Where nobody scores, nobody gains on anybody.
            share = after[strategy] / mean_fitness if mean_fitness > 0 else before[strategy]
            after[strategy] = share if share > _EXTINCT else 0.0


@kernel
def _breed(given: Floats, history: Counts, mutation: float, rng: Generator) -> None:
    strategies = len(given)
    counts, totals = history[0].copy(), np.empty(strategies)
    individuals = _line_up(counts)
    _add_up(given, counts, totals)
    for generation in range(1, len(history)):
        settled = mutation == 0 and counts[individuals[0]] == len(individuals)
        for _ in range(0 if settled else len(individuals)):
            child = _draw_parent(given, counts, totals, individuals, rng)
            if rng.random() < mutation:
                child = (child + 1 + int(rng.random() * (strategies - 1))) % strategies
            place = int(rng.random() * len(individuals))
            dead, individuals[place] = individuals[place], child
            if child != dead:
                _replace(given, counts, totals, dead, child)
        for strategy in range(strategies):
            history[generation, strategy] = counts[strategy]


@kernel(inline="always")
def _line_up(counts: Counts) -> Counts:
    """The strategy of each individual."""
    individuals, place = np.empty(counts.sum(), np.int64), 0
    for strategy in range(len(counts)):
        for _ in range(counts[strategy]):
            individuals[place] = strategy
            place += 1
    return individuals


@kernel(inline="always")
def _draw_parent(given: Floats, counts: Counts, totals: Floats, individuals: Counts, rng: Generator) -> int:
    """The strategy of an individual drawn in proportion to what it gets from all the others."""
    # Stochastic acceptance (Lipowski and Lipowska 2012) costs the same for any number of strategies.
    for _ in range(8):
        parent = _anyone(individuals, rng)
        if rng.random() * (len(individuals) - 1) < totals[parent] - given[parent, parent]:
            return parent
    # Fitness is low all round, so spin the whole wheel: each slice displaces the choice with its fair chance.
    parent, wheel = _anyone(individuals, rng), 0.0
    for strategy in range(len(counts)):
        share = counts[strategy] * (totals[strategy] - given[strategy, strategy])
        if share > 0:
            wheel += share
            if rng.random() * wheel < share:
                parent = strategy
    return parent


@kernel(inline="always")
def _anyone(individuals: Counts, rng: Generator) -> int:
    return int(individuals[int(rng.random() * len(individuals))])


@kernel(inline="always")
def _replace(given: Floats, counts: Counts, totals: Floats, dead: int, child: int) -> None:
    counts[dead] -= 1
    counts[child] += 1
    if counts[dead] <= 1:
        # Someone's fitness may now be exactly zero, and rounding left in a running total would hide that.
        _add_up(given, counts, totals)
    else:
        for receiver in range(len(totals)):
            totals[receiver] += given[child, receiver] - given[dead, receiver]


@kernel
def _fixation_matrix(fitness: Floats, population: int) -> Floats:
    chances = np.empty_like(fitness)
    for mutant in range(len(fitness)):
        for resident in range(len(fitness)):
            chances[mutant, resident] = _fixation(fitness, mutant, resident, population)
    return chances


@kernel(inline="always")
def _fixation(fitness: Floats, mutant: int, resident: int, population: int) -> float:
    """1 / (1 + Σₖ Πⱼ₌₁..ₖ of a resident's fitness over a mutant's, when there are j mutants)."""
    total, product, magnified = 1.0, 1.0, 0
    for mutants in range(1, population):
        residents = population - mutants
        gain = (mutants - 1) * fitness[mutant, mutant] + residents * fitness[mutant, resident]
        loss = mutants * fitness[resident, mutant] + (residents - 1) * fitness[resident, resident]
        if gain == 0 < loss:
            return 0.0
        product *= 1.0 if gain == loss else loss / gain
        # Where the two would coexist, the product sinks below any float and then climbs back.
        if product < 1 / _MAGNIFICATION:
            product, magnified = product * _MAGNIFICATION, magnified + 1
        elif magnified and product > 1:
            product, magnified = product / _MAGNIFICATION, magnified - 1
        if not magnified:
            total += product
    return 1 / total
