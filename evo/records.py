"""The plain records that a scenario hands to a study: outcomes of replicates, and the report on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.errors import unknown_name


@dataclass(frozen=True)
class Measure:
    """The entry of `Outcome.numbers` that `evo compare` judges, and whether more of it is better.

    `curve` is the column of the history that shows its course.
    """

    name: str
    maximize: bool = True
    curve: str = "best_so_far"


@dataclass(frozen=True)
class Outcome:
    """What one replicate found: named plain values, named arrays, and columns with a row a generation."""

    numbers: Mapping[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    history: Mapping[str, NDArray[Any]] = field(default_factory=dict)


class Outcomes(list[Outcome]):
    """The outcomes of a study in replicate order, and the `conclusion` that its scenario drew from them."""

    def __init__(self, outcomes: Iterable[Outcome] = (), conclusion: Outcome | None = None) -> None:
        super().__init__(outcomes)
        self.conclusion = conclusion or Outcome()

    def numbers(self, name: str) -> NDArray[Any]:
        """One named value of every replicate."""
        return np.array([_pick("number", name, outcome.numbers) for outcome in self])

    def arrays(self, name: str) -> NDArray[Any]:
        """One named array of every replicate, stacked along a new first axis."""
        return np.stack([_pick("array", name, outcome.arrays) for outcome in self])

    def curves(self, column: str) -> NDArray[np.float64]:
        """A history column as (replicates × generations). A run that stopped early keeps its last value."""
        columns = [_pick("history column", column, outcome.history) for outcome in self]
        curves = np.empty((len(columns), max(map(len, columns))))
        for curve, values in zip(curves, columns, strict=True):
            curve[: len(values)], curve[len(values) :] = values, values[-1]
        return curves

    def best(self, measure: Measure) -> Outcome:
        """The replicate that did best by `measure`; on a tie, the earliest."""
        values = self.numbers(measure.name).astype(float)
        return self[int(np.argsort(-values if measure.maximize else values, kind="stable")[0])]


@dataclass(frozen=True)
class Chart:
    """A figure, saved as NAME.png. `draw` gets its Axes, or an array of them if there are several `panels`.

    It is called only when a report is wanted. `size` is in inches, and `projection` is matplotlib's.
    """

    name: str
    title: str
    draw: Callable[[Any], object]
    caption: str = ""
    panels: tuple[int, int] = (1, 1)
    size: tuple[float, float] = (8.0, 4.5)
    projection: str | None = None


@dataclass(frozen=True)
class Animation:
    """A moving figure, saved as NAME.gif. `frames()` gives (frames × height × width) indices of `colours`."""

    name: str
    title: str
    frames: Callable[[], NDArray[np.uint8]]
    colours: Sequence[str]
    caption: str = ""
    frames_per_second: float = 10


@dataclass(frozen=True)
class Table:
    """Named columns of equal length, saved whole as NAME.csv. The page shows the first `shown` rows."""

    name: str
    title: str
    columns: Mapping[str, Sequence[Any] | NDArray[Any]]
    caption: str = ""
    shown: int = 70


@dataclass(frozen=True)
class Report:
    """What a study found. `findings` are sentences, the main one first; `summary` becomes summary.json."""

    title: str
    findings: Sequence[str]
    summary: Mapping[str, Any]
    charts: Sequence[Chart | Animation] = ()
    tables: Sequence[Table] = ()
    files: Mapping[str, str | bytes] = field(default_factory=dict)
    notes: Sequence[str] = ()


def _pick(kind: str, name: str, named: Mapping[str, Any]) -> Any:
    if name not in named:
        raise unknown_name(kind, name, named)
    return named[name]
