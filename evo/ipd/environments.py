"""Fitness in the two experiments: against fixed opponents, and among one's own generation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.ipd.catalog import strategy_list
from evo.ipd.game import ROUNDS, STANDARD_PAYOFFS, Payoffs, Rules
from evo.ipd.populations import outcomes_against, outcomes_among
from evo.ipd.roster import Roster
from evo.ipd.settings import GameParameters
from evo.ipd.strategies.representatives import INTERCEPT, WEIGHTS
from evo.search.objective import Scores

_GAMES_OF_CHANCE_LENGTH = 10
"""A single game of random length would measure little but its length."""


@dataclass(frozen=True)
class Environment:
    """Fixed opponents. Fitness is `intercept` plus the points against each times its weight."""

    opponents: Roster
    parameters: GameParameters
    weights: NDArray[np.float64]
    intercept: float = 0.0
    weighted: bool = False

    @classmethod
    def plain(cls, opponents: Roster, parameters: GameParameters) -> "Environment":
        """Fitness is the mean points a game."""
        return cls(opponents, parameters, np.full(len(opponents), 1 / len(opponents)))

    @classmethod
    def named(cls, names: Iterable[str], parameters: GameParameters, *, weighted: bool) -> "Environment":
        """Only the eight representatives have weights; other opponents count alike."""
        members = strategy_list(names)
        if not weighted or len(members) != len(WEIGHTS) or set(members) != set(WEIGHTS):
            return cls.plain(Roster.of(members), parameters)
        # The model is of the standard game. Its intercept scales with the worth of mutual cooperation.
        rules = parameters.rules
        scale = rules.mean_rounds * Payoffs(*rules.payoffs).R / (ROUNDS * STANDARD_PAYOFFS.R)
        weights = np.array([WEIGHTS[member] for member in members])
        return cls(Roster.of(members), parameters, weights, INTERCEPT * scale, weighted=True)

    def outcomes(self, players: Roster, rng: Generator, games: int = 1) -> NDArray[np.float64]:
        """Outcomes a game (players × opponents × 4), over so many `games` where chance plays a part."""
        rules, exact = self.parameters.rules, self.parameters.exact
        if rules.end_chance is not None:
            games = max(games, _GAMES_OF_CHANCE_LENGTH)
        return _to_mean_length(
            outcomes_against(players, self.opponents, rules, rng, games=games, exact=exact), rules
        )

    def fitness(self, outcomes: NDArray[Any]) -> NDArray[np.float64]:
        """The fitness that `outcomes` (… × opponents × 4) are worth."""
        return np.asarray(self.intercept + self.parameters.rules.points(outcomes) @ self.weights)

    def score(self, genomes: NDArray[Any], rng: Generator) -> Scores:
        """The fitness of each of `genomes`, and the share of its moves that are C."""
        outcomes = self.outcomes(self.parameters.family.roster(genomes), rng)
        return Scores(self.fitness(outcomes), cooperation=cooperation(outcomes.sum(axis=1)))


def score_among_themselves(parameters: GameParameters, genomes: NDArray[Any], rng: Generator) -> Scores:
    """Each of `genomes`' mean points a game against all of them, and the share of its moves that are C."""
    rules = parameters.rules
    outcomes = outcomes_among(parameters.family.roster(genomes), rules, rng, exact=parameters.exact)
    points = rules.points(_to_mean_length(outcomes / len(genomes), rules))
    return Scores(points, cooperation=cooperation(outcomes))


def cooperation(outcomes: NDArray[Any]) -> NDArray[np.float64]:
    """The share of a player's own moves that are C, among `outcomes` (… × 4)."""
    return np.asarray((outcomes[..., 0] + outcomes[..., 1]) / outcomes.sum(axis=-1))


def _to_mean_length(outcomes: NDArray[np.float64], rules: Rules) -> NDArray[np.float64]:
    """Take out the luck of having drawn long games."""
    if rules.end_chance is None:
        return outcomes
    return np.asarray(outcomes * rules.mean_rounds / outcomes.sum(axis=-1, keepdims=True))
