"""The result of a tournament."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evo.intervals import Estimate, mean_interval


@dataclass(frozen=True, eq=False, repr=False)
class Standings:
    """What the players scored. Arrays are in the order of `names`; dicts put the best first."""

    names: list[str]
    games: NDArray[np.float64]
    """The row's mean points a game against the column, as (repetitions × players × players)."""

    @cached_property
    def matrix(self) -> NDArray[np.float64]:
        """The mean of `games` over the repetitions, from which the ecology and the lattice start."""
        return np.asarray(self.games.mean(axis=0))

    @cached_property
    def points(self) -> Estimate:
        """Each player's mean points a game, with the ends of its 95% interval."""
        return mean_interval(self.games.mean(axis=2))

    @cached_property
    def places(self) -> NDArray[np.int64]:
        """Each player's rank. Players who differ only by rounding share one."""
        points = self.matrix.mean(axis=1)
        return np.asarray(1 + (points - points[:, None] > 1e-12 * np.abs(points).max()).sum(axis=1))

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The players' indices, best first."""
        return np.argsort(self.places, kind="stable")

    @property
    def scores(self) -> dict[str, float]:
        """Mean points a game, by name."""
        points = self.matrix.mean(axis=1)
        return {self.names[player]: float(points[player]) for player in self.order}

    @property
    def ranks(self) -> dict[str, int]:
        """`places` by name."""
        return {self.names[player]: int(self.places[player]) for player in self.order}

    @property
    def winner(self) -> str:
        """The best player; of several equal ones, the first entered."""
        return self.names[int(self.order[0])]

    @cached_property
    def leads(self) -> Estimate:
        """The winner's lead over each of the others, best first."""
        points = self.games.mean(axis=2)[:, self.order]
        return mean_interval(points[:, :1] - points[:, 1:])

    @property
    def settled(self) -> bool:
        """Whether the winner's lead over each of the others is beyond chance. It takes two repetitions."""
        return bool((self.places == 1).sum() == 1 and (self.leads.low > 0).all())

    def __repr__(self) -> str:
        return f"<Standings of {len(self.names):,} players, led by {self.winner}>"
