"""A user's points, and the queries to look up among them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError
from evo.learning.encoding import match_columns, why_useless
from evo.learning.wording import counted, listed
from evo.tables import read_table


class PointCloud(NamedTuple):
    """`points` (points × axes), the names of the `axes`, and `labels` from a text column, or blank."""

    points: NDArray[np.float64]
    axes: list[str]
    labels: NDArray[np.str_]
    notes: list[str]

    def queries(self, coordinates: Sequence[float], path: str | Path | None) -> NDArray[np.float64]:
        """The points in a run of `coordinates`, then those in a table; with neither, the cloud's centre."""
        if len(coordinates) % len(self.axes):
            raise InputError(
                f"query has {counted(len(coordinates), 'number')}; expected {len(self.axes)} for each point:"
                f" {listed(self.axes)}"
            )
        queries = np.array(coordinates, np.float64).reshape(-1, len(self.axes))
        if path is not None:
            table = read_table(path)
            queries = np.vstack([queries, table.matrix(list(match_columns(table, self.axes).values()))])
        return queries if len(queries) else self.points.mean(axis=0, keepdims=True)


def read_points(path: str | Path, features: Sequence[str] | None = None) -> PointCloud:
    """The columns `features` of a table as points; by default, its numeric columns without identifiers."""
    table = read_table(path)
    numeric = [name for name in table.names if table.is_numeric(name)]
    axes = (
        [table.column(name) for name in features]
        if features
        else [name for name in numeric if not why_useless(table, name)]
    )
    if not axes:
        raise InputError(f"{path}: no column of coordinates among {listed(table.names)}")
    text = [name for name in table.names if name not in numeric]
    labels = np.array(table.text(text[0])) if text else np.full(len(table), "")
    return PointCloud(
        table.matrix(axes),
        axes,
        labels,
        [f"Distances are Euclidean in {listed(axes)}, unscaled.", *table.notes],
    )
