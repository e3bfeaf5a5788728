"""Games between strategies, and between whole populations."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError, check_memory
from evo.ipd import catalog
from evo.ipd.automata import Script
from evo.ipd.catalog import StrategyLike
from evo.ipd.engine import record_game
from evo.ipd.expected import expected_outcomes, long_run_outcomes
from evo.ipd.game import ROUNDS, STANDARD_PAYOFFS, SWAPPED, Rules, as_array, read_moves, write_moves
from evo.ipd.roster import Roster
from evo.randomness import Seed, as_generator


class Match(NamedTuple):
    """One game: each player's points, and each player's moves as a string of C's and D's."""

    scores: tuple[float, float]
    moves: tuple[str, str]


def play(
    a: StrategyLike,
    b: StrategyLike,
    rounds: int = ROUNDS,
    noise: float = 0.0,
    seed: Seed = None,
    *,
    payoffs: Sequence[float] = STANDARD_PAYOFFS,
    end_chance: float | None = None,
) -> Match:
    """Play one game. `payoffs` are (R, S, T, P); `end_chance` ends it at random, in place of `rounds`."""
    rules, rng = Rules(rounds, noise, payoffs, end_chance), as_generator(seed)
    length = int(rules.lengths(1, rng)[0])
    check_memory(f"the moves of {length:,} rounds", 14 * length)
    moves, replies = record_game(_pair(a, b), length, noise, rng)
    outcomes = np.bincount(2 * moves + replies, minlength=4)
    return Match(_scores(outcomes, rules), (write_moves(moves), write_moves(replies)))


def replay(strategy: StrategyLike, opponent_moves: str, u: ArrayLike | None = None) -> str:
    """The moves of `strategy` against a fixed string of C's and D's, given its number `u` for each round."""
    player, script = catalog.strategy(strategy), read_moves("opponent_moves", opponent_moves)
    if u is None and not player.deterministic:
        raise InputError(f"{player.name} may play at random, so replay needs u, a number for each round")
    numbers = np.zeros(len(script)) if u is None else as_array("u", u)
    usable = numbers.dtype.kind in "iuf" and numbers.ndim == 1 and len(numbers) >= len(script)
    if not usable or not ((numbers >= 0) & (numbers < 1)).all():
        raise InputError(f"u must be {len(script):,} numbers in [0, 1), one for each round")
    if not len(script):
        return ""
    pair = Roster.of([player, Script(script)])
    return write_moves(record_game(pair, len(script), 0, as_generator(0), numbers.astype(float))[0])


def expected_scores(
    a: StrategyLike,
    b: StrategyLike,
    rounds: int = ROUNDS,
    noise: float = 0.0,
    *,
    payoffs: Sequence[float] = STANDARD_PAYOFFS,
    end_chance: float | None = None,
) -> tuple[float, float]:
    """The exact mean of `play(a, b, ...).scores`, between tables, memory-one strategies or machines."""
    rules, pair = Rules(rounds, noise, payoffs, end_chance), _pair(a, b)
    return _scores(expected_outcomes(pair, pair, np.array([0]), np.array([1]), rules)[0], rules)


def long_run_scores(
    a: StrategyLike, b: StrategyLike, noise: float = 0.0, *, payoffs: Sequence[float] = STANDARD_PAYOFFS
) -> tuple[float, float]:
    """The exact mean points a round in an endless game between tables, memory-one strategies or machines."""
    rules = Rules(noise=noise, payoffs=payoffs)
    return _scores(long_run_outcomes(_pair(a, b), noise), rules)


def _pair(a: StrategyLike, b: StrategyLike) -> Roster:
    return Roster.of([catalog.strategy(a), catalog.strategy(b)])


def _scores(outcomes: NDArray[Any], rules: Rules) -> tuple[float, float]:
    return float(rules.points(outcomes)), float(rules.points(outcomes[SWAPPED]))
