"""A few numbers for each generation."""

from array import array
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from evo.errors import InputError
from evo.search.objective import Floats
from evo.search.population import Population
from evo.search.result import History


class Logbook:
    """Columns that grow a row at a time. Numbers are packed, at eight bytes each."""

    def __init__(self, history: History | None = None) -> None:
        self._columns: dict[str, Any] = {}
        for name, values in (history or {}).items():
            packed = values.ndim == 1 and values.dtype.kind in "if"
            code = "q" if values.dtype.kind == "i" else "d"
            self._columns[name] = array(code, values.tolist()) if packed else list(values)

    def append(self, row: Mapping[str, Any]) -> None:
        if not self._columns:
            self._columns = {name: _column_for(value) for name, value in row.items()}
        if row.keys() != self._columns.keys():
            odd = sorted(row.keys() ^ self._columns.keys())
            raise InputError(f"record= must give the same columns in every generation, and {odd[0]!r} varies")
        for name, value in row.items():
            column = self._columns[name]
            try:
                column.append(np.array(value) if type(column) is list else value)
            except (TypeError, OverflowError):
                if not isinstance(value, Real):
                    raise InputError(f"the column {name!r} held numbers, and then {value!r}") from None
                # The column began with whole numbers.
                self._columns[name] = array("d", [*column, float(value)])

    def columns(self, rows: int | None = None) -> History:
        """The first `rows` generations, or all."""
        try:
            return {name: np.array(column[:rows]) for name, column in self._columns.items()}
        except ValueError:
            raise InputError("an array from record= must have the same shape in every generation") from None


def _column_for(value: object) -> Any:
    return array("q" if isinstance(value, int | np.integer) else "d") if isinstance(value, Real) else []


def statistics(population: Population, leader: int) -> dict[str, float]:
    """Fitness in one generation, of which `leader` has the most merit. Failed evaluations are left out."""
    if len(population.signs) == 1:
        row = _spread(population.fitness[:, 0], population.signs.item(0))
        row["best"] = population.fitness.item(leader)
    else:
        sound = population.sound
        fitness = population.fitness[sound] if len(sound) else population.fitness
        spreads = map(_spread, fitness.T, population.signs)
        row = {f"{name}_{n}": s[name] for n, s in enumerate(spreads, 1) for name in ("best", "mean")}
    if population.violation is not None:
        row["feasible"] = np.count_nonzero(population.violation == 0) / len(population)
    for name, values in population.traits.items():
        row[name] = values.sum() / len(values)
    return row


def _spread(values: Floats, sign: float) -> dict[str, float]:
    ordered = values.copy()
    ordered.sort()
    if ordered[-1] != ordered[-1]:  # NaN sorts last.
        ordered = ordered[: max(1, np.count_nonzero(ordered == ordered))]
    count, low, high = len(ordered), ordered.item(0), ordered.item(-1)
    return {
        "best": high if sign > 0 else low,
        "mean": float(np.add.reduce(ordered)) / count
        if high - low < 1e300
        else sum(ordered.tolist()) / count,
        "median": ordered.item(count // 2) / 2 + ordered.item((count - 1) // 2) / 2,
        "worst": low if sign > 0 else high,
    }
