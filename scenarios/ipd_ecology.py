"""Axelrod's ecological tournament, and the Moran process: strategies that score more leave more offspring.

A run holds a tournament to learn what each strategy earns against each. From equal numbers it then follows
two populations: an infinite one, whose shares grow in proportion to their scores, and a finite one, in which
one birth and one death at a time, with mutation, leave room for chance. The chance that a lone mutant takes
over the finite population is calculated exactly, from the scores of all runs together.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

import evo
from evo.errors import check_chance, check_count
from evo.ipd import dynamics_report as dynamics
from evo.ipd.game import MOST_INDIVIDUALS
from evo.ipd.tournament_settings import TournamentParameters


@dataclass(frozen=True)
class Parameters(TournamentParameters):
    repetitions: int | None = None
    """The tournaments behind each run's scores; by default from 5 for 63 players to 200 for a few."""
    generations: int = 1000
    """How long both populations are followed. A Moran generation is one birth for each individual."""
    population: int = 200
    """The individuals in the Moran process."""
    mutation: float = 0.001
    """The chance that a child in the Moran process takes another strategy at random."""
    intensity: float = 1.0
    """The weight w of the score in the Moran process: fitness is 1 − w + w × score, so 0 is pure drift."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("generations", self.generations)
        check_count("population", self.population, least=2, most=MOST_INDIVIDUALS)
        check_chance("mutation", self.mutation)
        check_chance("intensity", self.intensity)


RUNS = 10
MEASURE = evo.Measure("final_mean_score", curve="mean_score")


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    tournament, repetitions = parameters.tournament, parameters.repetitions
    if repetitions is None:
        # The generations magnify any error in the scores, so a small field spends its time on precision.
        repetitions = min(max(5, 20_000 // len(tournament.names) ** 2), 200)
    scores = tournament.play(repetitions, rng).matrix
    shares = evo.ipd.ecology(scores, parameters.generations)
    # Numbers are as equal as the population allows, and lots decide who gets the remainder.
    each, remainder = divmod(parameters.population, len(scores))
    start = each + (rng.permutation(len(scores)) < remainder)
    counts = evo.ipd.moran(
        scores,
        start,
        parameters.generations,
        mutation=parameters.mutation,
        intensity=parameters.intensity,
        seed=rng,
    )
    mean_score = (shares @ scores * shares).sum(axis=1)
    return evo.Outcome(
        numbers={"final_mean_score": float(mean_score[-1])},
        arrays={"scores": scores, "shares": shares, "counts": counts},
        history={"generation": np.arange(len(shares)), "mean_score": mean_score},
    )


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: Generator) -> evo.Outcome:
    scores = outcomes.arrays("scores").mean(axis=0)
    fixation = evo.ipd.fixation_probabilities(scores, parameters.population, intensity=parameters.intensity)
    return evo.Outcome(arrays={"names": np.array(parameters.tournament.names), "fixation": fixation})


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    names = outcomes.conclusion.arrays["names"].tolist()
    ecology = dynamics.Shares(names, outcomes.arrays("shares"))
    moran = dynamics.Shares(names, outcomes.arrays("counts") / parameters.population)
    invasions = dynamics.Invasions(names, outcomes.conclusion.arrays["fixation"], parameters.population)
    return evo.Report(
        title=f"The ecology of {len(names):,} strategies",
        findings=[
            *dynamics.ecology_findings(ecology),
            f"In a Moran process of {parameters.population:,} individuals, {moran.commonest()}.",
            invasions.finding(),
        ],
        summary=dynamics.ecology_summary(ecology)
        | {"moran_shares": moran.settled_by_name()}
        | invasions.summary(),
        charts=[*dynamics.ecology_charts(ecology), dynamics.moran_chart(moran), invasions.chart()],
        tables=[invasions.table(), ecology.table("shares", "Shares in the ecology")],
        notes=[
            "An individual of the Moran process meets everyone but itself. Generation 0 is the start.",
            "Where play is random the scores are sampled, so a near-neutral invasion may go either way.",
        ],
    )
