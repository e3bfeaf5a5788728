"""A problem as it is quickest to search: symmetric, no two cities in one place, near ones near in memory."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from evo.tsp.graph import Cities, Graph, bare_graph, split_graph, unsplit_tour
from evo.tsp.metric import NO_CITY, Indices, distances
from evo.tsp.neighbours import has_map, positions
from evo.tsp.problem import Problem

_MOST_WITH_TWINS = 100
"""Rounding can make it shorter to visit a place twice, and so few cities can afford to find out."""


@dataclass(frozen=True)
class Layout:
    """The `graph` to search, as yet without neighbours, and the way back to the problem."""

    graph: Graph
    stand_ins: Indices | None = None
    """For each city of the problem, the city of the graph at its place; None if the graph is split."""
    extra_length: float = 0.0
    """Of the legs between twins, which TSPLIB's GEO metric sets 1 apart."""

    def to_tour(self, tour: Indices | Cities) -> Indices:
        """The problem's tour for a `tour` of the graph."""
        if self.stand_ins is None:
            return unsplit_tour(tour.astype(np.int64))
        place = np.empty(len(tour), np.int64)
        place[tour] = np.arange(len(tour))
        return np.argsort(place[self.stand_ins])


def lay_out(problem: Problem) -> Layout:
    """The layout of `problem`."""
    metric, cities = problem.closed_metric, np.arange(problem.size)
    if not metric.symmetric:
        return Layout(split_graph(metric, problem.fixed_edges))
    if not has_map(metric):
        return Layout(bare_graph(metric, problem.fixed_edges), cities)
    real = cities[: problem.instance.size]
    twins = real if metric.integral and len(real) <= _MOST_WITH_TWINS else problem.first_twins
    kept = real[twins == real]
    kept = kept[KDTree(positions(metric)[kept], leafsize=4, balanced_tree=False).indices]
    # What is left unnumbered is the dummy, which stays last.
    numbers = np.full(problem.size, len(kept))
    numbers[kept] = np.arange(len(kept))
    numbers[real] = numbers[twins]
    dummy = NO_CITY if metric.dummy == NO_CITY else len(kept)
    compact = metric._replace(size=len(kept) + (dummy != NO_CITY), points=metric.points[kept], dummy=dummy)
    extra_length = float(distances(metric, real, twins).sum())
    return Layout(bare_graph(compact, numbers[problem.fixed_edges]), numbers, extra_length)
