"""Draw a k-d tree, and find nearest neighbours with one.

The tree splits the points at the median of each axis in turn. Queries are answered by SciPy's tree and
checked against linear search; a last figure shows how the work of each grows with the number of points.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

import evo

SIZES = (10, 100, 1_000, 10_000, 100_000)


@dataclass(frozen=True)
class Parameters:
    data: Path | None = None
    """A table of points; by default, the textbook's six."""
    features: tuple[str, ...] | None = None
    """The columns that hold coordinates; by default, all numeric columns but identifiers."""
    query: tuple[float, ...] = ()
    """The coordinates of one or more points to look up, one point after another."""
    queries: Path | None = None
    """A table of points to look up. With neither this nor --query, the centre of the points is looked up."""
    neighbours: int = 1
    """The neighbours to find for each query."""


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    cloud = evo.learning.read_points(parameters.data or evo.data_file("six_points.csv"), parameters.features)
    queries, k = cloud.queries(parameters.query, parameters.queries), parameters.neighbours

    index = evo.learning.NeighbourIndex(cloud.points)
    found = index.query(queries, k)
    # Linear search is what the tree is there to avoid, so it checks only as many queries as is quick.
    checked = min(len(queries), 10_000, max(1, 10**8 // cloud.points.size))
    expected = index.linear_search(queries[:checked], k)
    agreeing = np.isclose(found.distances[:checked], expected.distances, rtol=1e-9, atol=0).all(axis=1)

    numbers = {
        "axes": cloud.axes,
        "notes": cloud.notes,
        "tree": evo.learning.median_split_tree(cloud.points, levels=6),
        "checked": checked,
        "agreeing": int(agreeing.sum()),
    }
    arrays = {
        "points": cloud.points,
        "labels": cloud.labels[found.indices],
        "queries": queries,
        **found._asdict(),
        "sizes": np.array(SIZES),
        "costs": evo.learning.search_costs(SIZES, len(cloud.axes), k, rng),
    }
    return evo.Outcome(numbers, arrays)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    return evo.learning.tree_report(outcomes[0])
