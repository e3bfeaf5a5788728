"""The report on the second experiment: strategies that evolve against each other."""

from functools import cached_property

import numpy as np

from evo.intervals import mean_interval
from evo.ipd.experiment_report import Experiment, counted, published_table
from evo.ipd.settings import GameParameters
from evo.records import Outcomes, Report

_COOPERATIVE = 0.75
"""The share of C's from which a population counts as cooperative."""
_SWING = 0.02
"""A smaller change in the share of C's is no fall or rise."""


def report_coevolution(parameters: GameParameters, outcomes: Outcomes) -> Report:
    """The report on runs whose conclusion is that of `crown_champion`."""
    study = _Coevolution(parameters, outcomes)
    cooperative = int((study.cooperation[:, -1] >= _COOPERATIVE).sum())
    tit_for_tat = "tit for tat in the final populations"
    return Report(
        title="The co-evolution of cooperation",
        findings=[
            f"{study.headline}: {study.course}.",
            f"{cooperative:,} of {counted(len(outcomes), 'run')} ended cooperative, with C on at least "
            f"{_COOPERATIVE:.0%} of moves. Mutual cooperation is worth "
            f"{study.points(study['mutual_cooperation'])} points a game, and mutual defection "
            f"{study.points(study['mutual_defection'])}.",
            *study.champion_findings("in the final populations", "the textbook strategies"),
            *study.game_findings(),
        ],
        summary={
            "lowest_generation": study.lowest + 1,
            "recovery_generation": None if study.recovery is None else study.recovery + 1,
            "cooperative_runs": cooperative,
            **study.summary(),
        },
        charts=[
            study.score_chart(study.headline, "mean points a game", tit_for_tat),
            study.cooperation_chart(tit_for_tat),
            study.best_generation_chart("in the run's final population"),
            *study.champion_charts(),
        ],
        tables=[published_table(study.comparisons()), study.opponents_table()],
        files={"champion.json": study["champion"]},
        notes=[
            "Fitness is the mean of the points a game against the whole generation, oneself included.",
            *study.notes(),
        ],
    )


class _Coevolution(Experiment):
    """Generations are counted from 0 here, and from 1 in the report."""

    @cached_property
    def shares(self) -> list[float]:
        """The share of C's in each generation, over all runs."""
        return list(self.cooperation.mean(axis=0).tolist())

    @cached_property
    def lowest(self) -> int:
        return int(np.argmin(self.shares))

    def change(self, earlier: int, later: int) -> int:
        """1 or -1 if the share of C's rose or fell between two generations by more than chance; else 0."""
        change, low, high = mean_interval(self.cooperation[:, later] - self.cooperation[:, earlier])
        return 0 if abs(change) <= _SWING or low <= 0 <= high else int(np.sign(change))

    @cached_property
    def fell(self) -> bool:
        return self.change(0, self.lowest) < 0

    @cached_property
    def recovery(self) -> int | None:
        """The first generation after a fall to be as cooperative as the first."""
        later = range(self.lowest, len(self.shares)) if self.fell else ()
        return next((generation for generation in later if self.shares[generation] >= self.shares[0]), None)

    @cached_property
    def headline(self) -> str:
        change = self.change(0, -1)
        if change < 0:
            return "Cooperation falls, and ends lower than it began"
        if self.fell and self.change(self.lowest, -1) > 0:
            return "Cooperation first falls, then returns"
        return "Cooperation grows" if change else "Cooperation shows no clear change from start to end"

    @cached_property
    def course(self) -> str:
        scores, last = self.scores.mean(axis=0), len(self.shares) - 1
        stages = sorted({0, self.lowest if self.fell else 0, last})
        steps = [
            f"{self.shares[stage]:.0%} in generation {stage + 1:,} ({self.points(scores[stage])}"
            f"{'' if stage else ' points a game'})"
            for stage in stages
        ]
        return f"the share of moves that are C is {', then '.join(steps)}"

    def comparisons(self) -> list[tuple[str, str, str]]:
        fall, back = "not clearly", "no fall to return from"
        if self.fell:
            first, least = self.shares[0], self.shares[self.lowest]
            fall = f"it falls from {first:.0%} of moves to {least:.0%}, in generation {self.lowest + 1:,}"
            back = f"not within {counted(len(self.shares), 'generation')}"
        if self.recovery is not None:
            back = f"back to its starting level in generation {self.recovery + 1:,}"
            if len(self.shares) >= 20:
                back += f"; {self.shares[19]:.0%} of moves in generation 20"
        return [
            ("Does cooperation collapse at first?", "yes", fall),
            ("When does it return?", "after 10 to 20 generations", back),
        ]
