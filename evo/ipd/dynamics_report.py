"""Changing populations in words, tables and figures: the ecology and the Moran process."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evo.intervals import mean_interval
from evo.ipd.heat_map import draw_heat_map, heat_map_size
from evo.plotting import PALETTE, draw_runs, shorten
from evo.records import Chart, Table

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

Floats = NDArray[np.float64]

_COLOURS = PALETTE[:-1]
UNFEATURED = "#D9D9D9"
_MOST_POINTS = 1001


@dataclass(frozen=True)
class Shares:
    """The share of a population that each of `names` holds, as (runs × generations + 1 × strategies)."""

    names: list[str]
    runs: Floats

    @cached_property
    def mean(self) -> Floats:
        """The mean over the runs, as (generations + 1 × strategies)."""
        return np.asarray(self.runs.mean(axis=0))

    @property
    def generations(self) -> int:
        """The number of the last generation."""
        return len(self.mean) - 1

    @cached_property
    def settled(self) -> Floats:
        """Each run's mean shares over the second half of its generations, as (runs × strategies)."""
        return np.asarray(self.runs[:, self.generations // 2 :].mean(axis=1))

    @property
    def settled_span(self) -> str:
        """The generations that `settled` covers, in words."""
        return f"generations {self.generations // 2:,} to {self.generations:,}"

    @property
    def leader(self) -> int:
        """The strategy with the largest share at the end."""
        return int(self.mean[-1].argmax())

    @property
    def bubble(self) -> int | None:
        """Of the strategies that rose by a quarter and then lost over half, the one that fell furthest."""
        peak, end = self.mean.max(axis=0), self.mean[-1]
        fall = (peak - end) * (peak > 1.25 * self.mean[0]) * (end < peak / 2)
        return int(fall.argmax()) if fall.any() else None

    @cached_property
    def colours(self) -> dict[int, str]:
        """A colour for each of the few strategies that matter most; the rest are drawn in grey."""
        featured = np.argsort(-self.mean.max(axis=0) - self.mean[-1], kind="stable")[: len(_COLOURS)]
        if len(self.names) <= len(_COLOURS):
            featured = np.sort(featured)
        return dict(zip(featured.tolist(), _COLOURS, strict=False))

    def by_name(self, values: Floats) -> dict[str, float]:
        """One of `values` a strategy, largest first."""
        return {self.names[index]: float(values[index]) for index in np.argsort(-values, kind="stable")}

    def settled_by_name(self) -> dict[str, float]:
        """The mean of `settled`, largest first."""
        return self.by_name(self.settled.mean(axis=0))

    def holding(self, index: int) -> str:
        """What one strategy holds once the start is forgotten, in words."""
        settled = self.settled[:, index]
        return f"{settled.mean():.1%} over {self.settled_span}{_interval(settled)}"

    def commonest(self) -> str:
        """Which strategy holds most once the start is forgotten, in words."""
        index = int(self.settled.mean(axis=0).argmax())
        leaders = len(set(self.settled.argmax(axis=1).tolist()))
        spread = f"; but runs differ, and {leaders} strategies lead at least one" if leaders > 1 else ""
        return f"{self.names[index]} is commonest, with {self.holding(index)}{spread}"

    def table(self, name: str, title: str) -> Table:
        """The mean shares, a row a generation; of a long study, a thousand evenly spaced."""
        shown = self._shown_generations()
        columns = {f"share of {name}": self.mean[shown, index] for index, name in enumerate(self.names)}
        return Table(name, title, {"generation": shown} | columns, shown=0)

    def draw_stack(self, axes: Axes, run: int | None = None) -> None:
        """Stack the mean shares, or those of one `run`, with the featured strategies at the bottom."""
        shown = self._shown_generations()
        shares = 100 * (self.mean if run is None else self.runs[run])[shown].T
        others = [index for index in np.argsort(-shares.sum(axis=1)).tolist() if index not in self.colours]
        bands = axes.stackplot(
            shown,
            shares[[*self.colours, *others]],
            colors=[*self.colours.values(), *[UNFEATURED] * len(others)],
            edgecolor="white",
            linewidth=0.2,
        )
        labels = [self.names[index] for index in self.colours] + [f"{len(others)} more"] * bool(others)
        draw_key(axes, bands[: len(labels)][::-1], labels[::-1])
        _label_axes(axes, top=100)
        axes.margins(x=0)
        axes.grid(False)

    def draw_lines(self, axes: Axes) -> None:
        """Draw the share of each featured strategy: every run faint, and the mean with its interval."""
        for index, colour in self.colours.items():
            shares = 100 * self.runs[..., index]
            draw_runs(axes, np.arange(len(self.mean)), shares, colour=colour, label=self.names[index])
        draw_key(axes, axes.lines, [str(line.get_label()) for line in axes.lines])
        _label_axes(axes, top=min(axes.get_ylim()[1], 102))

    def _shown_generations(self) -> NDArray[np.int64]:
        return np.unique(np.linspace(0, self.generations, _MOST_POINTS).round().astype(np.int64))


def draw_key(axes: Axes, marks: Iterable[Artist], names: Iterable[str]) -> None:
    """A legend beside the axes. One that matplotlib gathered would leave out a name that begins with _."""
    axes.legend(list(marks), list(map(shorten, names)), loc="center left", bbox_to_anchor=(1, 0.5))


def ecology_findings(shares: Shares) -> list[str]:
    """Who leads the ecology, and who rose only to fall."""
    findings = [f"{_ecology_lead(shares)}{_interval(shares.runs[:, -1, shares.leader])}."]
    if (bubble := shares.bubble) is not None:
        curve = shares.mean[:, bubble]
        findings.append(
            f"{shares.names[bubble]} rises to {curve.max():.1%} by generation {curve.argmax():,}, "
            f"then falls to {curve[-1]:.1%}."
        )
    return findings


def ecology_charts(shares: Shares) -> list[Chart]:
    """The stacked shares, and the courses of the strategies that matter most."""
    if shares.bubble is None:
        survivors = (shares.mean[-1] >= 0.001).sum()
        title = f"{survivors} of {len(shares.names)} strategies end with 0.1% or more"
    else:
        title = f"{shares.names[shares.bubble]} rises, then falls"
    return [
        Chart("shares", _ecology_lead(shares), shares.draw_stack, "The mean of the runs."),
        Chart("courses", title, shares.draw_lines, "Each run, faint, has a tournament of its own."),
    ]


def ecology_summary(shares: Shares) -> dict[str, Any]:
    """The ecology's outcome as plain data."""
    return {
        "leader": shares.names[shares.leader],
        "final_shares": shares.by_name(shares.mean[-1]),
        "peak_shares": shares.by_name(shares.mean.max(axis=0)),
        "peak_generations": dict(zip(shares.names, shares.mean.argmax(axis=0).tolist(), strict=True)),
    }


def moran_chart(shares: Shares) -> Chart:
    """One run of the Moran process: a mean of several would hide the drift."""
    first = Shares(shares.names, shares.runs[:1])
    index = int(first.mean.mean(axis=0).argmax())
    held = first.mean[:, index].mean()
    title = f"In the first Moran run, {first.names[index]} holds most: {held:.0%} on average"
    return Chart("moran", title, first.draw_stack)


@dataclass(frozen=True)
class Invasions:
    """The `chances` (mutants × residents) that one mutant among `population` individuals takes over."""

    names: list[str]
    chances: Floats
    population: int

    @cached_property
    def resistant(self) -> list[str]:
        """The residents against which no mutant has a better chance than drift would give it."""
        safe = self.chances.max(axis=0) * self.population <= 1 + 1e-9
        return [name for name, resists in zip(self.names, safe, strict=True) if resists]

    def finding(self) -> str:
        """What the chances say, in a sentence."""
        named = f": {', '.join(self.resistant)}" if 0 < len(self.resistant) <= 5 else ""
        return (
            f"{self._title()}{named}. To resist is to give no lone mutant a better chance of taking over "
            f"than a neutral one's, 1/{self.population:,}."
        )

    def summary(self) -> dict[str, Any]:
        """The chances as plain data, by mutant and then by resident."""
        rows = [dict(zip(self.names, row, strict=True)) for row in self.chances.tolist()]
        return {
            "neutral_fixation": 1 / self.population,
            "resist_invasion": self.resistant,
            "fixation": dict(zip(self.names, rows, strict=True)),
        }

    def chart(self) -> Chart:
        """The chances as a heat map."""
        caption = "Red mutants are favoured by selection, blue ones opposed, and white ones drift."
        return Chart("fixation", self._title(), self._draw, caption, size=heat_map_size(self.names))

    def table(self) -> Table:
        """The chances, a row a pair, likeliest first."""
        mutants, residents = np.divmod(np.argsort(-self.chances, axis=None, kind="stable"), len(self.names))
        names = np.array(self.names)
        columns = {"mutant": names[mutants], "resident": names[residents]}
        chances = {"chance": self.chances[mutants, residents]}
        return Table("fixation", "Fixation probabilities", columns | chances, shown=10)

    def _title(self) -> str:
        return f"{len(self.resistant)} of {len(self.names)} strategies resist invasion"

    def _draw(self, axes: Axes) -> None:
        from matplotlib.colors import LogNorm

        relative = np.clip(self.chances * self.population, 1 / 30, 30)
        image = draw_heat_map(axes, relative, self.names, cmap="RdBu_r", norm=LogNorm(1 / 30, 30))
        label = "chance of taking over ÷ a neutral mutant's"
        axes.figure.colorbar(image, ax=axes, label=label, shrink=0.7, extend="both", format="%g")
        axes.set(xlabel="resident", ylabel="mutant")


def _label_axes(axes: Axes, top: float) -> None:
    axes.set(xlabel="generation", ylabel="share of the population (%)", ylim=(0, top))
    axes.locator_params(axis="x", integer=True)


def _ecology_lead(shares: Shares) -> str:
    final = shares.mean[-1]
    level = int(np.isclose(final, final.max(), rtol=1e-9).sum()) - 1
    verb = f"and {level} more lead" if level else "leads"
    return (
        f"{shares.names[shares.leader]} {verb} the ecology at generation {shares.generations:,} "
        f"with {final.max():.1%}{' each' if level else ''}"
    )


def _interval(shares: Floats) -> str:
    _, low, high = mean_interval(shares)
    return f" (95% interval {max(low, 0):.1%} to {min(high, 1):.1%})" if high - low > 1e-9 else ""
