"""A tournament in words, tables and figures."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evo.ipd.heat_map import MOST_LABELS, draw_heat_map, heat_map_size
from evo.ipd.standings import Standings
from evo.plotting import BLUE, GREY, ORANGE, shorten
from evo.records import Chart, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class TournamentReport(Standings):
    """Standings, with each player's author and rank in 1980 (0 for a newcomer)."""

    authors: list[str]
    ranks_1980: NDArray[np.int64]

    @property
    def rank_correlation(self) -> float | None:
        """Spearman's correlation with 1980, among the players who took part then."""
        veterans = self.ranks_1980 > 0
        then, now = _mid_ranks(self.ranks_1980[veterans]), _mid_ranks(self.places[veterans])
        if len(then) < 3 or not (then.std() and now.std()):
            return None
        return float(np.corrcoef(then, now)[0, 1])

    def summary(self) -> dict[str, Any]:
        """The standings as plain data, best first."""
        return {
            "winner": self.winner,
            "winner_settled": self.settled,
            "scores": self.scores,
            "ranks": self.ranks,
            "rank_correlation_with_1980": self.rank_correlation,
        }

    def findings(self, added: Iterable[int]) -> list[str]:
        """Who won and how surely, where the `added` players came, and how 1980 compares."""
        findings = [f"{self._headline()}.", *self._margin()]
        findings += [
            f"{self.names[player]} comes {ordinal(self.places[player])} of {len(self.names)}, "
            f"with {_points(self.points.value[player])} points a game."
            for player in added
        ]
        if self.rank_correlation is not None:
            mover = self._movers()[0]
            moved = (
                f" The furthest from its old place is {self.names[mover]}: {ordinal(self.ranks_1980[mover])} "
                f"in 1980, {ordinal(self.places[mover])} of {len(self.names)} here."
            )
            unchanged = np.isclose(self.rank_correlation, 1, rtol=1e-9)
            agreement = f"The rank correlation with 1980 is {self.rank_correlation:.2f}."
            findings.append(agreement if unchanged else agreement + moved)
        return findings

    def charts(self) -> list[Chart]:
        """The ranking, the heat map and, where there are veterans enough, the comparison with 1980."""
        rows = min(len(self.names), MOST_LABELS)
        caption = "Bars are 95% intervals, often narrower than the dot."
        caption += "" if self.ranks_1980.all() else " Orange players did not enter in 1980."
        charts = [
            Chart("ranking", self._headline(), self._draw_ranking, caption, size=(8, 2 + 0.14 * rows)),
            Chart(
                "payoffs",
                self._heat_title(),
                self._draw_heat_map,
                "The row's mean points a game against the column, both in order of rank.",
                size=heat_map_size(self.names),
            ),
        ]
        if self.rank_correlation is not None:
            title = f"The ranks correlate with those of 1980 at {self.rank_correlation:.2f}"
            charts.append(Chart("ranks_1980", title, self._draw_ranks, size=(7, 6)))
        return charts

    def tables(self) -> list[Table]:
        """The ranking with its intervals, and every pairing's score."""
        order, (score, low, high) = self.order, self.points
        names = [self.names[player] for player in order]
        ranking = {
            "rank": self.places[order],
            "player": names,
            "points a game": score[order],
            "95% low": low[order],
            "95% high": high[order],
            "rank in 1980": [int(rank) or "" for rank in self.ranks_1980[order]],
            "author": [self.authors[player] for player in order],
        }
        pairings = {
            "player": np.repeat(names, len(names)),
            "opponent": np.tile(names, len(names)),
            "points a game": self._sorted_games().ravel(),
        }
        return [
            Table("ranking", "The ranking", ranking),
            Table("payoffs", "Every pairing", pairings, shown=0),
        ]

    def _headline(self) -> str:
        best, leaders = _points(self.points.value.max()), int((self.places == 1).sum())
        if leaders > 1:
            other = self.names[self.order[1]] if leaders == 2 else f"{leaders - 1} others"
            return f"{self.winner} ties with {other} at {best} points a game"
        return f"{self.winner} {'wins' if self.settled else 'leads'} with {best} points a game"

    def _margin(self) -> list[str]:
        if len(self.names) == 1 or (self.places == 1).sum() > 1:
            return []
        lead, low, high = (column[0] for column in self.leads)
        margin = f"Its lead over {self.names[self.order[1]]} is {lead:.2f} points"
        if len(self.games) == 1:
            return [f"{margin}, in one repetition: it takes more to give an interval."]
        verdict = "the winner is settled" if self.settled else "it takes more runs to settle the winner"
        if low > 0 and not self.settled:
            doubtful = self.order[1 + np.argmin(self.leads.low > 0)]
            verdict += f", since its lead over {self.names[doubtful]} is less sure"
        return [
            f"{margin} (95% interval {low:.2f} to {high:.2f}, {len(self.games):,} repetitions): {verdict}."
        ]

    def _heat_title(self) -> str:
        games = self._sorted_games()
        player, victim = np.unravel_index(np.argmax(games - games.T), games.shape)
        if player == victim:
            return "No player outscores any opponent"
        return (
            f"The most one-sided pairing: {self.names[self.order[player]]} {_points(games[player, victim])}, "
            f"{self.names[self.order[victim]]} {_points(games[victim, player])}"
        )

    def _sorted_games(self) -> NDArray[np.float64]:
        return np.asarray(self.matrix[np.ix_(self.order, self.order)])

    def _movers(self) -> NDArray[np.intp]:
        """The veterans, those whose place among the veterans has changed most coming first."""
        (veterans,) = np.nonzero(self.ranks_1980)
        change = _mid_ranks(self.places[veterans]) - _mid_ranks(self.ranks_1980[veterans])
        return veterans[np.argsort(-np.abs(change), kind="stable")]

    def _draw_ranking(self, axes: Axes) -> None:
        shown = self.order[:MOST_LABELS]
        score, low, high = (column[shown] for column in self.points)
        rows, colours = np.arange(len(shown)), np.where(self.ranks_1980[shown] > 0, BLUE, ORANGE)
        axes.hlines(rows, low, high, colors=colours.tolist())
        axes.scatter(score, rows, s=14, c=colours.tolist(), zorder=3)
        axes.set_yticks(
            rows, [f"{shorten(self.names[player])}  {self.places[player]}" for player in shown], fontsize=8
        )
        axes.set(xlabel="mean points a game", ylabel="player and rank", ylim=(len(shown) - 0.3, -0.7))
        axes.grid(axis="y", color="0.92")

    def _draw_heat_map(self, axes: Axes) -> None:
        names = [self.names[player] for player in self.order]
        image = draw_heat_map(axes, self._sorted_games(), names, cmap="viridis")
        axes.figure.colorbar(image, ax=axes, label="points a game", shrink=0.7)
        axes.set(xlabel="opponent", ylabel="player")

    def _draw_ranks(self, axes: Axes) -> None:
        movers = self._movers()
        then, now = self.ranks_1980[movers], self.places[movers]
        axes.plot(
            np.sort(then), np.sort(now), color=GREY, linestyle="--", linewidth=1, label="order unchanged"
        )
        axes.scatter(then, now, s=20, color=BLUE, zorder=3)
        for player in movers[:2]:
            fell = (self.places[movers] < self.places[player]).sum() > (then < self.ranks_1980[player]).sum()
            place = self.ranks_1980[player], self.places[player]
            axes.annotate(self.names[player], place, (0, 7 if fell else -13), textcoords="offset points")
        axes.set(xlabel="rank in 1980", ylabel="rank here")
        axes.locator_params(integer=True)
        axes.legend(loc="upper left")


def ordinal(number: int) -> str:
    """1st, 2nd, 3rd, 4th, ..."""
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def _points(score: float) -> str:
    return f"{score:,.1f}" if abs(score) >= 100 else f"{score:.3g}"


def _mid_ranks(values: NDArray[np.int64]) -> NDArray[np.float64]:
    """Ranks from the least value, with equal values sharing the mean of theirs."""
    return np.asarray((values < values[:, None]).sum(axis=1) + (values == values[:, None]).sum(axis=1) / 2)
