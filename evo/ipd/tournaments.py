"""Round robins of any players; by default, Axelrod's second tournament."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.errors import InputError, check_count, check_memory
from evo.ipd.catalog import StrategyLike, strategy_list
from evo.ipd.engine import play_games
from evo.ipd.game import STANDARD_PAYOFFS, SWAPPED, Rules
from evo.ipd.roster import Roster
from evo.ipd.standings import Standings
from evo.randomness import Seed, as_generator

SECOND_TOURNAMENT = tuple(strategy_list("second_tournament"))
"""The 63 entries, in the order in which they finished in 1980."""
LENGTHS_1980 = (63, 77, 151, 156, 308)

MOST_PLAYERS = 10_000
_GAMES_AT_ONCE = 100_000


class Tournament:
    """Everyone plays everyone, and itself, a game of each length in `rounds`: by default, the five of 1980.

    With `end_chance` in place of `rounds`, each repetition draws five lengths for games that end with that
    chance each round. As in 1980 all pairs play the same five, so that nobody wins by drawing long games.
    A name that is entered again gets a number, as in "champion (2)".
    """

    def __init__(
        self,
        players: str | Iterable[StrategyLike] = "second_tournament",
        rounds: int | Iterable[int] | None = None,
        *,
        noise: float = 0.0,
        payoffs: Sequence[float] = STANDARD_PAYOFFS,
        end_chance: float | None = None,
    ) -> None:
        self._rules = _rules(rounds, noise, payoffs, end_chance)
        self.players = tuple(strategy_list(players))
        check_count("the number of players", len(self.players), most=MOST_PLAYERS)
        self.names = _distinct(player.name for player in self.players)

    def play(self, repetitions: int = 1, seed: Seed = None) -> Standings:
        """Hold the tournament so many times. Pairs that chance cannot touch are only ever played once."""
        repetitions, size = check_count("repetitions", repetitions), len(self.players)
        check_memory(f"{repetitions:,} repetitions among {size:,} players", 8.0 * (repetitions + 4) * size**2)
        games = np.repeat(self._fixed_scores[None], repetitions, axis=0)
        self._fill(games, ~self._fixed_pairs, as_generator(seed))
        return Standings(self.names, games)

    @property
    def deterministic(self) -> bool:
        """Whether every repetition must come out the same."""
        return bool(self._fixed_pairs.all())

    @property
    def ranks_1980(self) -> list[int]:
        """Each player's rank in 1980; 0 for a newcomer, and for a second copy of an entry."""
        ranks = {entry: rank for rank, entry in enumerate(SECOND_TOURNAMENT, start=1)}
        return [ranks.pop(player, 0) for player in self.players]

    @cached_property
    def _roster(self) -> Roster:
        return Roster.of(self.players)

    @cached_property
    def _fixed_pairs(self) -> NDArray[np.bool_]:
        fixed = np.array([self._rules[0].deterministic and player.deterministic for player in self.players])
        return np.outer(fixed, fixed)

    @cached_property
    def _fixed_scores(self) -> NDArray[np.float64]:
        games = np.zeros((1, *self._fixed_pairs.shape))
        # Its own generator, so that a repetition draws the same numbers whether or not it is the first.
        self._fill(games, self._fixed_pairs, as_generator(0))
        return np.asarray(games[0])

    def _fill(self, games: NDArray[np.float64], pairs: NDArray[np.bool_], rng: Generator) -> None:
        """Play `pairs` (players × players) into each repetition of `games`."""
        rows, columns = np.nonzero(np.triu(pairs))
        meetings, rules = len(games) * len(rows), self._rules[0]
        lengths = [game.lengths(len(games), rng) for game in self._rules]
        for start in range(0, meetings, _GAMES_AT_ONCE):
            repetition, pair = np.divmod(np.arange(start, min(start + _GAMES_AT_ONCE, meetings)), len(rows))
            first, second = rows[pair], columns[pair]
            outcomes = np.zeros((len(pair), 4), np.int64)
            for length in lengths:
                rounds = length[repetition]
                outcomes += play_games(self._roster, self._roster, first, second, rounds, rules.noise, rng)
            outcomes_a_game = outcomes / len(self._rules)
            ours, theirs = rules.points(outcomes_a_game), rules.points(outcomes_a_game[:, SWAPPED])
            games[repetition, second, first] = theirs
            # Against itself, a player scores the mean of the two seats.
            games[repetition, first, second] = np.where(first == second, (ours + theirs) / 2, ours)


def _rules(
    rounds: int | Iterable[int] | None, noise: float, payoffs: Sequence[float], end_chance: float | None
) -> list[Rules]:
    """The rules of each game that a pair plays."""
    if end_chance is not None:
        if rounds is not None:
            raise InputError("give rounds or end_chance, not both: each sets the length of a game")
        return [Rules(noise=noise, payoffs=payoffs, end_chance=end_chance)] * len(LENGTHS_1980)
    given = LENGTHS_1980 if rounds is None else rounds
    lengths = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not lengths:
        raise InputError("rounds must give at least one length of game")
    return [Rules(length, noise, payoffs) for length in lengths]


def _distinct(names: Iterable[str]) -> list[str]:
    copies: dict[str, int] = {}
    for name in names:
        unused = name
        while unused in copies:
            copies[name] += 1
            unused = f"{name} ({copies[name]})"
        copies[unused] = 1
    return list(copies)
