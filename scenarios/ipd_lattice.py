"""Strategies on a grid play their neighbours and copy the best; by default, Nowak and May's spatial chaos.

In their experiment (Nature, 1992) a cell always cooperates or always defects, in one-shot games with R = 1,
T = 1.9 and S = P = 0. Defectors would take over a well-mixed population, yet on a grid ever-shifting clusters
of cooperators hold 31.8% of the cells. Name --players, and they play repeated games instead.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.random import Generator

import evo
from evo.errors import InputError, check_count
from evo.ipd import spatial_report
from evo.ipd.dynamics_report import Shares


@dataclass(frozen=True)
class Parameters:
    players: tuple[str, ...] | None = None
    """Strategies, named as for ipd_tournament; by default always_cooperate and always_defect."""
    shares: tuple[float, ...] | None = None
    """Each player's share of the first grid; by default 0.9 and 0.1, or equal shares with --players."""
    start: Literal["random", "centre"] = "random"
    """Scatter the players by their shares, or put one cell of the last player amid the first."""
    rounds: int | None = None
    """The length of a game; by default 1, or 151 with --players."""
    end_chance: float | None = None
    """The chance that a game ends after each round, in place of a fixed length."""
    payoffs: tuple[float, float, float, float] | None = None
    """R S T P; by default 1 0 1.9 0, or 3 0 5 1 with --players."""
    noise: float = 0.0
    """The chance that a move is flipped."""
    repetitions: int = 100
    """The games behind the mean score of each pair that chance can touch."""
    size: int = 200
    """The cells along each side of the grid."""
    generations: int = 400
    """How often each cell may change."""
    neighbours: Literal[4, 8] = 8
    """8, or 4 to leave out the diagonals."""
    self_play: bool = True
    """Let each cell play itself too."""
    wrap: bool = True
    """Join opposite edges of the grid."""
    update: Literal["synchronous", "asynchronous"] = "synchronous"
    """Change all cells at once, or one by one at random."""

    def __post_init__(self) -> None:
        check_count("size", self.size, least=3, most=10_000)
        check_count("generations", self.generations)
        if self.start == "centre" and self.shares:
            raise InputError("shares belong to a random start, and start is centre")

    @cached_property
    def tournament(self) -> evo.ipd.Tournament:
        classic = self.players is None
        rounds = (1 if classic else 151) if self.rounds is None and self.end_chance is None else self.rounds
        payoffs = self.payoffs or ((1, 0, 1.9, 0) if classic else (3, 0, 5, 1))
        players = ("always_cooperate", "always_defect") if self.players is None else self.players
        return evo.ipd.Tournament(
            players, rounds, noise=self.noise, payoffs=payoffs, end_chance=self.end_chance
        )


RUNS = 5
MEASURE = evo.Measure("first_player_share", curve="first_player_share")


def simulate(parameters: Parameters, rng: Generator, frames: int = 0) -> evo.ipd.LatticeRun:
    scores = parameters.tournament.play(parameters.repetitions, rng).matrix
    if parameters.start == "centre":
        grid = np.zeros((parameters.size, parameters.size), np.uint8)
        grid[parameters.size // 2, parameters.size // 2] = min(len(scores) - 1, 255)
    else:
        shares = parameters.shares or ([0.9, 0.1] if parameters.players is None else None)
        grid = evo.ipd.scatter(len(scores), parameters.size, shares=shares, seed=rng)
    rules = {name: getattr(parameters, name) for name in ("neighbours", "self_play", "wrap", "update")}
    return evo.ipd.lattice(scores, grid, parameters.generations, frames=frames, seed=rng, **rules)


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    shares = simulate(parameters, rng).shares
    return evo.Outcome(
        numbers={"first_player_share": float(shares[parameters.generations // 2 :, 0].mean())},
        arrays={"shares": shares},
        history={"generation": np.arange(len(shares)), "first_player_share": shares[:, 0]},
    )


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: Generator) -> evo.Outcome:
    """One more run, filmed. A larger grid gets fewer frames."""
    film = simulate(parameters, rng, frames=min(101, max(2, 4_100_000 // parameters.size**2)))
    return evo.Outcome(arrays={"names": np.array(parameters.tournament.names), "frames": film.frames})


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    shares = Shares(outcomes.conclusion.arrays["names"].tolist(), outcomes.arrays("shares"))
    # Their figure holds for any large grid, with or without edges.
    published = parameters.size >= 100 and Parameters() == replace(
        parameters, size=200, generations=400, wrap=True
    )
    return spatial_report.lattice_report(shares, outcomes.conclusion.arrays["frames"], published=published)
