"""A round robin of prisoner's dilemma strategies; by default, Axelrod's second tournament of 1980.

Every player meets every player, itself included, in a game of each of five lengths, and is ranked by its mean
points a game. Many strategies play at random, so a run is one repetition and the ranking has intervals.
Enter your own with --add.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

import evo
from evo.ipd.tournament_report import TournamentReport
from evo.ipd.tournament_settings import TournamentParameters


@dataclass(frozen=True)
class Parameters(TournamentParameters):
    """Who plays, and by what rules."""


RUNS = 40
MEASURE = evo.Measure("mean_score")


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    scores = parameters.tournament.play(seed=rng).matrix
    return evo.Outcome(numbers={"mean_score": float(scores.mean())}, arrays={"scores": scores})


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: Generator) -> evo.Outcome:
    tournament = parameters.tournament
    entrants = {
        "names": np.array(tournament.names),
        "authors": np.array([player.author for player in tournament.players]),
        "ranks_1980": np.array(tournament.ranks_1980),
    }
    return evo.Outcome(
        numbers={"first_added": len(evo.ipd.strategy_list(parameters.players))}, arrays=entrants
    )


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    entrants = outcomes.conclusion.arrays
    names, ranks_1980 = entrants["names"].tolist(), entrants["ranks_1980"]
    result = TournamentReport(names, outcomes.arrays("scores"), entrants["authors"].tolist(), ranks_1980)
    notes = ["A score is the mean over all opponents, the player itself among them, and all lengths of game."]
    if ranks_1980.any():
        notes.append(
            "The entries of 1980 follow the surviving Fortran program, which does not give quite the "
            "published ranking either: there Champion, second in 1980, comes twelfth."
        )
    return evo.Report(
        title=f"A round robin of {len(names):,} strategies",
        findings=result.findings(added=range(outcomes.conclusion.numbers["first_added"], len(names))),
        summary=result.summary(),
        charts=result.charts(),
        tables=result.tables(),
        notes=notes,
    )
