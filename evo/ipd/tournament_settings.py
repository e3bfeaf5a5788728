"""The parameters of every scenario that holds a tournament. Nothing here loads Numba until one is held."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from evo import ipd
from evo.ipd.game import Rules

if TYPE_CHECKING:
    from evo.ipd.tournaments import Tournament


@dataclass(frozen=True)
class TournamentParameters:
    """Who plays, and by what rules."""

    players: tuple[str, ...] = ("second_tournament",)
    """Names from `evo list --strategies`, second_tournament, representatives, or whatever --add takes."""
    add: tuple[str, ...] = ()
    """More players: FILE.json for a saved strategy, FILE.py:NAME for a coded one, or axelrod:NAME."""
    rounds: tuple[int, ...] | None = None
    """The lengths of the games that each pair plays; by default those of 1980: 63 77 151 156 308."""
    end_chance: float | None = None
    """The chance that a game ends after each round, in place of fixed lengths."""
    noise: float = 0.0
    """The chance that a move is flipped. Both players see the flipped move."""
    payoffs: tuple[float, float, float, float] = (3, 0, 5, 1)
    """R S T P: for mutual cooperation, a lone cooperator, a lone defector, and mutual defection."""

    def __post_init__(self) -> None:
        Rules(noise=self.noise, payoffs=self.payoffs, end_chance=self.end_chance)

    @cached_property
    def tournament(self) -> Tournament:
        """The tournament, which keeps the scores of its deterministic pairs from one run to the next."""
        entrants = [*self.players, *self.add]
        return ipd.Tournament(
            entrants, self.rounds, noise=self.noise, payoffs=self.payoffs, end_chance=self.end_chance
        )
