"""Whole populations at play: against fixed opponents, or among themselves."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from evo.errors import check_memory
from evo.ipd.catalog import StrategyLike, strategy_list
from evo.ipd.cycles import round_robin_outcomes
from evo.ipd.engine import play_games
from evo.ipd.expected import expected_outcomes
from evo.ipd.families import read_population
from evo.ipd.game import ROUNDS, STANDARD_PAYOFFS, SWAPPED, Rules
from evo.ipd.roster import Roster, Strategy
from evo.randomness import Seed, as_generator

_GAMES_AT_ONCE = 200_000
"""Longer lists of games are played in parts, so that memory does not grow with their number."""


def against(
    genomes: ArrayLike,
    opponents: str | Strategy | Iterable[StrategyLike],
    rounds: int = ROUNDS,
    seed: Seed = None,
    *,
    noise: float = 0.0,
    payoffs: Sequence[float] = STANDARD_PAYOFFS,
    end_chance: float | None = None,
    representation: str = "table",
    exact: bool = False,
) -> NDArray[np.float64]:
    """The points (rows × opponents) of each row of `genomes` in one game against each opponent.

    With `exact` they are expected points, which needs opponents that are automata.
    """
    rules, population = Rules(rounds, noise, payoffs, end_chance), read_population(genomes, representation)
    others = Roster.of(strategy_list(opponents))
    return rules.points(outcomes_against(population, others, rules, as_generator(seed), exact=exact))


def round_robin(
    genomes: ArrayLike,
    rounds: int = ROUNDS,
    seed: Seed = None,
    *,
    noise: float = 0.0,
    payoffs: Sequence[float] = STANDARD_PAYOFFS,
    end_chance: float | None = None,
    representation: str = "table",
    exact: bool = False,
) -> NDArray[np.float64]:
    """Each row's mean points a game against every row, itself included; with `exact`, in expectation."""
    rules, population = Rules(rounds, noise, payoffs, end_chance), read_population(genomes, representation)
    return rules.points(outcomes_among(population, rules, as_generator(seed), exact=exact)) / len(population)


def outcomes_against(
    players: Roster, opponents: Roster, rules: Rules, rng: Generator, *, games: int = 1, exact: bool = False
) -> NDArray[np.float64]:
    """Mean outcomes (players × opponents × 4) over `games` games, or over one where all would be alike."""
    check_memory(f"{len(players):,} × {len(opponents):,} games", 40 * len(players) * len(opponents))
    repeats = np.full(len(opponents), 1 if exact else games)
    if games > 1 and rules.deterministic and players.deterministic.all():
        repeats[opponents.deterministic] = 1
    columns, starts = np.arange(len(opponents)).repeat(repeats), repeats.cumsum() - repeats
    means = np.empty((len(players), len(opponents), 4))
    for rows in _in_parts(len(players), len(columns)):
        first, second = rows.repeat(len(columns)), np.tile(columns, len(rows))
        outcomes = _outcomes(players, opponents, first, second, rules, rng, exact).reshape(len(rows), -1, 4)
        means[rows] = outcomes if games == 1 else np.add.reduceat(outcomes, starts, axis=1) / repeats[:, None]
    return means


def outcomes_among(players: Roster, rules: Rules, rng: Generator, *, exact: bool = False) -> NDArray[Any]:
    """Each player's total outcomes (players × 4) when every pair, and each with itself, plays one game."""
    if rules.deterministic and players.deterministic.all():
        return round_robin_outcomes(players.arrays, rules.rounds)
    count = len(players)
    totals = np.zeros((count, 4))
    for rows in _in_parts(count, count):
        first, second = np.nonzero(rows[:, None] <= np.arange(count))
        first += rows[0]
        outcomes = _outcomes(players, players, first, second, rules, rng, exact)
        for outcome, swapped in enumerate(SWAPPED):
            totals[:, outcome] += np.bincount(first, outcomes[:, outcome], count)
            totals[:, swapped] += np.bincount(second, outcomes[:, outcome] * (first != second), count)
    return totals


def _in_parts(rows: int, games_a_row: int) -> Iterator[NDArray[np.int64]]:
    step = max(1, _GAMES_AT_ONCE // games_a_row)
    for start in range(0, rows, step):
        yield np.arange(start, min(start + step, rows))


def _outcomes(
    left: Roster,
    right: Roster,
    first: NDArray[np.int64],
    second: NDArray[np.int64],
    rules: Rules,
    rng: Generator,
    exact: bool,
) -> NDArray[Any]:
    if exact:
        return expected_outcomes(left, right, first, second, rules)
    return play_games(left, right, first, second, rules.lengths(len(first), rng), rules.noise, rng)
