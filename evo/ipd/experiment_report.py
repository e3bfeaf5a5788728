"""The parts of a report that the two experiments share."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evo.ipd import portrait
from evo.ipd.automata import Automaton
from evo.ipd.game import Payoffs
from evo.ipd.saving import from_json
from evo.ipd.settings import GameParameters
from evo.plotting import BLUE, GREEN, GREY, ORANGE, RED, draw_reference, draw_runs, shorten
from evo.records import Chart, Outcomes, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 12
_MOST_NAMES = 4


@dataclass(frozen=True)
class Experiment:
    """The runs of either experiment, with the conclusion that `crown_champion` drew from them."""

    parameters: GameParameters
    outcomes: Outcomes

    def __getitem__(self, name: str) -> Any:
        """A number or an array of the conclusion."""
        conclusion = self.outcomes.conclusion
        return conclusion.numbers[name] if name in conclusion.numbers else conclusion.arrays[name]

    @cached_property
    def champion(self) -> Automaton:
        return from_json(self["champion"])

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        """The population's mean fitness (runs × generations)."""
        return self.outcomes.curves("mean")

    @cached_property
    def cooperation(self) -> NDArray[np.float64]:
        return self.outcomes.curves("cooperation")

    @cached_property
    def exploited(self) -> list[str]:
        """The opponents from whom the champion takes clearly more than they get and than cooperation pays."""
        rules = self.parameters.rules
        mutual = Payoffs(*rules.payoffs).R * rules.mean_rounds
        gain = self["champion_points"] - np.maximum(self["opponent_points"], mutual)
        order = np.argsort(-self["champion_points"], kind="stable")
        return list(self["opponents"][order][gain[order] > 0.02 * abs(mutual)].tolist())

    def points(self, value: float) -> str:
        """A score, with decimals to suit the size of this game's scores."""
        size = max(map(abs, self.parameters.rules.payoffs)) * self.parameters.rules.mean_rounds
        return f"{value:,.1f}" if 100 <= size < 1e9 else f"{value:.4g}"

    def summary(self) -> dict[str, Any]:
        return {
            "runs": len(self.outcomes),
            "tit_for_tat_fitness": self["tit_for_tat_fitness"],
            "final_mean_score": float(self.scores[:, -1].mean()),
            "final_cooperation": float(self.cooperation[:, -1].mean()),
            "median_best_generation": float(np.median(self.outcomes.numbers("best_generation"))),
            "champion": json.loads(self["champion"]),
            "champion_run": self["champion_run"],
            "champion_fitness": self["champion_fitness"],
            "champion_character": portrait.character(self.champion)._asdict(),
            "champion_exploits": self.exploited,
            "mean_score_by_generation": self.scores.mean(axis=0).tolist(),
            "cooperation_by_generation": self.cooperation.mean(axis=0).tolist(),
        }

    def champion_findings(self, where: str, whom: str) -> list[str]:
        """The champion's score `where` it was chosen, its ways, and which of `whom` it exploits."""
        ours, theirs = self.points(self["champion_fitness"]), self.points(self["tit_for_tat_fitness"])
        victims = listed(self.exploited) if self.exploited else "none"
        return [
            f"The champion, from run {self['champion_run']}, scores {ours} {where}; tit for tat scores "
            f"{theirs}.",
            f"{portrait.describe(self.champion)} Among {whom} it exploits {victims}.",
        ]

    def game_findings(self) -> list[str]:
        """A warning if the game is not the one that its name promises, as when payoffs are misordered."""
        game = Payoffs(*self.parameters.rules.payoffs)
        if game.T > game.R > game.P > game.S:
            return []
        given = ", ".join(f"{name} = {points:g}" for name, points in game._asdict().items())
        return [f"This game ({given}) is no prisoner's dilemma, which needs T > R > P > S."]

    def score_chart(self, title: str, label: str, tit_for_tat: str) -> Chart:
        def draw(axes: Axes) -> None:
            self._draw_curves(axes, self.scores, label)
            draw_reference(axes, self["mutual_cooperation"], "mutual cooperation", colour=GREEN, style=":")
            draw_reference(axes, self["tit_for_tat_fitness"], tit_for_tat, colour="black")
            draw_reference(axes, self["mutual_defection"], "mutual defection", colour=RED, style=":")

        return Chart("score", title, draw, "Each faint line is the mean of one run's population.")

    def cooperation_chart(self, tit_for_tat: str) -> Chart:
        def draw(axes: Axes) -> None:
            self._draw_curves(axes, 100 * self.cooperation, "moves that are C (%)")
            draw_reference(axes, 100 * self["tit_for_tat_cooperation"], tit_for_tat, colour="black")
            axes.set_ylim(-2, 102)

        first, last = self.cooperation[:, [0, -1]].mean(axis=0)
        return Chart(
            "cooperation", f"Cooperation goes from {first:.0%} of moves to {last:.0%}", draw, size=(8, 4)
        )

    def best_generation_chart(self, judged: str) -> Chart:
        found, last = self.outcomes.numbers("best_generation"), self.scores.shape[1]

        def draw(axes: Axes) -> None:
            width = -(-last // 25)
            axes.hist(found, np.arange(0.5, last + width, width).tolist(), color=BLUE, edgecolor="white")
            axes.set(xlabel="generation in which a run's best strategy first led", ylabel="runs")
            axes.locator_params(integer=True, min_n_ticks=1)

        subject = "The run" if len(found) == 1 else "The median run"
        caption = f"Each generation's fittest is scored afresh {judged}; the top one is the run's best."
        title = f"{subject} found its best in generation {np.median(found):g}"
        return Chart("best_generation", title, draw, caption, size=(8, 3))

    def champion_charts(self) -> list[Chart]:
        count, victims = len(self["opponents"]), len(self.exploited)
        shown = f" The {_MOST_BARS} against whom the two differ most are shown." if count > _MOST_BARS else ""
        return [
            Chart(
                "champion",
                f"The champion is {portrait.character(self.champion).adjectives}",
                lambda axes: portrait.draw_strategy(axes, self.champion),
                portrait.picture_caption(self.champion),
                size=portrait.picture_size(self.champion),
            ),
            Chart(
                "opponents",
                f"The champion exploits {victims or 'none'} of {counted(count, 'opponent')}",
                self._draw_opponents,
                "To exploit is to score more than the opponent does, and more than mutual cooperation pays."
                + shown,
                size=(8, 1.8 + 0.34 * min(count, _MOST_BARS)),
            ),
        ]

    def opponents_table(self) -> Table:
        columns = {
            "opponent": self["opponents"],
            "champion's points": self["champion_points"],
            "its points against the champion": self["opponent_points"],
            "tit for tat's points": self["tit_for_tat_points"],
        }
        return Table("opponents", "Points a game against each opponent", columns, shown=_MOST_BARS)

    def notes(self) -> list[str]:
        notes = [
            "The champion is the best of the runs' bests. Every figure for it comes from fresh games, not "
            "from those that chose it. It is saved as champion.json, which can be named wherever a "
            "strategy can.",
            "We know Axelrod's 1987 protocol through Mitchell, An Introduction to Genetic Algorithms "
            "(1996). The default length of a game and the default rates of crossover and mutation are our "
            "settings.",
        ]
        if self.parameters.end_chance is not None and not self.parameters.exact:
            notes.append(
                "Games end by chance. Points are pooled over several, and scaled to a game of mean length."
            )
        return notes

    def _draw_curves(self, axes: Axes, curves: NDArray[np.float64], label: str) -> None:
        draw_runs(axes, np.arange(1, curves.shape[1] + 1), curves)
        axes.set(xlabel="generation", ylabel=label)
        axes.margins(x=0.01)
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)

    def _draw_opponents(self, axes: Axes) -> None:
        lead = self["champion_points"] - self["tit_for_tat_points"]
        shown = np.argsort(-np.abs(lead), kind="stable")[:_MOST_BARS]
        shown = shown[np.argsort(lead[shown], kind="stable")]
        rows, rules = np.arange(len(shown)), self.parameters.rules
        axes.barh(rows + 0.2, self["champion_points"][shown], 0.4, color=ORANGE, label="the champion")
        axes.barh(rows - 0.2, self["tit_for_tat_points"][shown], 0.4, color=GREY, label="tit for tat")
        mutual = Payoffs(*rules.payoffs).R * rules.mean_rounds
        axes.axvline(mutual, color=GREEN, linestyle=":", label="mutual cooperation")
        axes.set_yticks(rows, list(map(shorten, self["opponents"][shown])))
        axes.set_xlabel("points a game against each opponent")
        axes.grid(False, axis="y")


def published_table(rows: Iterable[tuple[str, str, str]]) -> Table:
    """Rows of (question, Axelrod's answer, ours)."""
    columns = dict(zip(("question", "Axelrod (1987)", "this study"), zip(*rows, strict=True), strict=True))
    caption = "The published results are for 20 tables of memory three, over 50 generations, without noise."
    return Table("published", "Our figures beside the published ones", columns, caption)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: list[str]) -> str:
    """Names in a sentence, cut short if they are many."""
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} more"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
