"""The report on the first experiment: evolution against fixed opponents."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evo.ipd.experiment_report import Experiment, counted, listed, published_table
from evo.ipd.game import ROUNDS, STANDARD_PAYOFFS
from evo.ipd.settings import GameParameters
from evo.plotting import BLUE, GREY, ORANGE
from evo.records import Chart, Outcomes, Report, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARGIN = 10
"""The lead over tit for tat that counts as substantial in the standard game."""


def report_fixed(parameters: GameParameters, outcomes: Outcomes) -> Report:
    """The report on runs whose conclusion has been through `crown_champion` and `enter_in_field`."""
    study = _FixedExperiment(parameters, outcomes)
    opponents = counted(len(study["opponents"]), "opponent")
    final = study.points(study.scores[:, -1].mean())
    score_title = (
        f"Mean fitness ends at {final}; tit for tat has {study.points(study['tit_for_tat_fitness'])}"
    )
    return Report(
        title=f"Strategies evolved against {opponents}",
        findings=[
            *study.main_findings(),
            *study.champion_findings("against these opponents", "these opponents"),
            study.field_finding(),
            *study.game_findings(),
        ],
        summary={
            "median_fitness": study.median,
            "runs_better_than_tit_for_tat": study.better,
            "share_better_than_tit_for_tat": study.better / len(outcomes),
            "champion_field_score": study.field_score,
            "champion_field_rank": study.field_rank(study.field_score),
            "tit_for_tat_field_score": study.tit_for_tat_field_score,
            **study.summary(),
        },
        charts=[
            study.score_chart(score_title, "fitness (points a game)", "tit for tat"),
            study.cooperation_chart("tit for tat"),
            study.best_generation_chart("against the opponents"),
            *study.champion_charts(),
            study.field_chart(),
        ],
        tables=[study.published_table(), study.opponents_table(), study.field_table()],
        files={"champion.json": study["champion"]},
        notes=[*study.environment_notes(), *study.notes()],
    )


class _FixedExperiment(Experiment):
    @cached_property
    def median(self) -> float:
        return float(np.median(self.outcomes.numbers("final_median")))

    @cached_property
    def margin(self) -> float:
        """`_MARGIN`, in proportion to what is at stake in this game."""
        rules = self.parameters.rules
        return float(_MARGIN * rules.mean_rounds / ROUNDS * np.ptp(rules.payoffs) / np.ptp(STANDARD_PAYOFFS))

    @cached_property
    def better(self) -> int:
        return int((self.outcomes.numbers("final_median") > self["tit_for_tat_fitness"] + self.margin).sum())

    @cached_property
    def field_score(self) -> float:
        return float(self["champion_field_points"].mean())

    @cached_property
    def tit_for_tat_field_score(self) -> float:
        return float(self["tit_for_tat_field_points"].mean())

    def field_rank(self, score: float) -> int:
        """The place of `score` among the 63 entries and the champion."""
        return 1 + int((self._field_with_champion > score).sum())

    @cached_property
    def _field_with_champion(self) -> NDArray[np.float64]:
        return np.append(self["field_scores"], self.field_score)

    def main_findings(self) -> list[str]:
        lead = self.median - self["tit_for_tat_fitness"]
        verdict = (
            "about as well as" if abs(lead) <= self.margin else "better than" if lead > 0 else "worse than"
        )
        published = ""
        if self["weighted"]:
            published = (
                " Axelrod found 11 of 40; the count is sensitive to the choice of opponents, and ours are a "
                "reconstruction of his."
            )
        return [
            f"After {counted(self.scores.shape[1], 'generation')} the median evolved strategy does "
            f"{verdict} tit for tat: its fitness is {self.points(self.median)} against "
            f"{self.points(self['tit_for_tat_fitness'])}.",
            f"In {self.better:,} of {counted(len(self.outcomes), 'run')} "
            f"({self.better / len(self.outcomes):.0%}) the median strategy beats tit for tat by more than "
            f"{self.margin:.3g} points.{published}",
        ]

    def field_finding(self) -> str:
        theirs = self.tit_for_tat_field_score
        return (
            f"How general is it? Against all 63 entries of 1980 the champion scores {self.field_score:.1f} "
            f"and ranks {self.field_rank(self.field_score)} of 64; tit for tat scores {theirs:.1f} and "
            f"ranks {self.field_rank(theirs)}."
        )

    def field_chart(self) -> Chart:
        lead = self["champion_field_points"] - self["tit_for_tat_field_points"]
        order = np.argsort(lead, kind="stable")
        losses = [
            f"{self['field_names'][entry]} ({lead[entry]:+.0f})" for entry in order[:3] if lead[entry] < -1
        ]
        gains = [
            f"{self['field_names'][entry]} ({lead[entry]:+.0f})" for entry in order[:-4:-1] if lead[entry] > 1
        ]
        caption = "Mean points a game against the 63, as in 1980: five lengths, no noise, payoffs 3/0/5/1."
        caption += f" Compared with tit for tat, it gains most from {listed(gains)}." if gains else ""
        caption += f" It loses most to {listed(losses)}." if losses else ""
        rank = self.field_rank(self.field_score)
        title = f"How general is it? The champion ranks {rank} of 64 in the 1980 field"
        return Chart("field", title, self._draw_field, caption, size=(8, 3.8))

    def field_table(self) -> Table:
        columns = {
            "entry": self["field_names"],
            "champion's points": self["champion_field_points"],
            "tit for tat's points": self["tit_for_tat_field_points"],
        }
        return Table("field", "Points a game against each entry of 1980", columns, shown=10)

    def published_table(self) -> Table:
        runs = len(self.outcomes)
        scores = (
            f"{self.points(self.median)}, against {self.points(self['tit_for_tat_fitness'])} for tit for tat"
        )
        count = f"{self.better:,} of {runs:,}" + (
            "" if runs == 40 else f", or {40 * self.better / runs:.1f} in 40"
        )
        return published_table(
            [
                ("How good is the median evolved rule?", "as good as tit for tat", scores),
                ("How many runs do substantially better?", "11 of 40", count),
            ]
        )

    def environment_notes(self) -> list[str]:
        threshold = (
            f"“Substantially better” is our threshold: a final median over tit for tat + {self.margin:.3g}."
        )
        fitness = "Fitness is the mean of the points a game against each opponent."
        if self["weighted"]:
            fitness = (
                "Fitness is a weighted sum of the points against eight entries of 1980, fitted to predict "
                "an entry's score in the whole tournament under its rules."
            )
        reconstruction = (
            "We could not find Axelrod's own eight representatives named anywhere. Our default eight are a "
            "reconstruction: the five that he published for the tournament, and three that improve the "
            "fit. The count of better runs is sensitive to that choice, and ours were chosen partly "
            "because they agree with his count."
        )
        return [fitness, reconstruction, threshold]

    def _draw_field(self, axes: Axes) -> None:
        scores = np.sort(self._field_with_champion)[::-1]
        axes.plot(
            np.arange(1, len(scores) + 1), scores, "o", color=GREY, markersize=4, label="the entries of 1980"
        )
        marked = [
            ("tit for tat", self.tit_for_tat_field_score, BLUE, "s"),
            ("the champion", self.field_score, ORANGE, "D"),
        ]
        for name, score, colour, marker in marked:
            axes.plot(
                self.field_rank(score),
                score,
                marker,
                color=colour,
                markersize=9,
                label=f"{name}: {score:.1f}",
            )
        axes.set(xlabel="rank", ylabel="points a game")
        axes.legend(loc="lower left")
