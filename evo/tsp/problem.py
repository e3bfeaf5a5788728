"""Open paths, fixed ends and fixed edges, reduced to one problem: a closed tour through given edges."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from evo.errors import InputError
from evo.tsp.graph import ROUNDING, Graph, bare_graph, split_graph, with_neighbours
from evo.tsp.instance import Instance
from evo.tsp.metric import MATRIX, NO_CITY, Indices, Metric


@dataclass(frozen=True, eq=False)
class Problem:
    """A closed-tour problem. An *order* answers the instance; a *tour* answers this, and holds the dummy."""

    instance: Instance
    closed_metric: Metric
    """The instance's metric, and a dummy as the last city if it asks for an open path."""
    fixed_edges: Indices
    """(edges, 2), with those that tie the dummy to a fixed start and end. Directed if the metric is."""

    @property
    def size(self) -> int:
        """The number of cities in a tour."""
        return self.closed_metric.size

    @property
    def metric(self) -> Metric:
        """The distances of `closed_metric`, in their quickest form."""
        return self.graph.metric

    @cached_property
    def graph(self) -> Graph:
        """The problem for kernels; directed if the metric is."""
        return with_neighbours(bare_graph(self.closed_metric, self.fixed_edges))

    @cached_property
    def undirected_graph(self) -> Graph:
        """`graph` if that is symmetric, and otherwise its split form."""
        if self.closed_metric.symmetric:
            return self.graph
        return with_neighbours(split_graph(self.closed_metric, self.fixed_edges))

    @cached_property
    def first_twins(self) -> Indices:
        """For each of the instance's cities, the first at the same place. One on a fixed edge is its own."""
        points, cities = self.instance.metric.points, np.arange(self.instance.size)
        if not len(points):
            return cities
        # One number for each place rules out nearly all cities, and sorts far faster than three.
        keys = points[:, 0] + np.pi * points[:, 1] + np.e * points[:, 2]
        _, key, sharing = np.unique(keys, return_inverse=True, return_counts=True)
        free = cities[(sharing[key] > 1) & ~np.isin(cities, self.fixed_edges)]
        by_place = free[np.lexsort(points[free].T)]
        is_first = np.diff(points[by_place], axis=0, prepend=np.inf).any(axis=1)
        cities[by_place] = by_place[is_first][np.cumsum(is_first) - 1]
        return cities

    def to_order(self, tour: ArrayLike) -> Indices:
        """The instance's order for a `tour`: from the start, or from city 0 if a closed tour has none.

        Cities at one place are brought together, unless that is longer.
        """
        order = self._from_start(np.asarray(tour, dtype=np.int64))
        if not self._has_twins:
            return order
        _, first_visit, place = np.unique(self.first_twins[order], return_index=True, return_inverse=True)
        together = order[np.argsort(first_visit[place], kind="stable")]
        no_longer = self.instance.length(together) <= self.instance.length(order) * (1 + ROUNDING)
        return together if no_longer else order

    @cached_property
    def _has_twins(self) -> bool:
        return bool((self.first_twins != np.arange(self.instance.size)).any())

    def _from_start(self, tour: Indices) -> Indices:
        start, end = self.instance.start, self.instance.end
        if self.instance.closed:
            return np.roll(tour, -int(np.argmax(tour == (start or 0))))
        path = np.roll(tour, -int(np.argmax(tour == self.closed_metric.dummy)))[1:]
        backward = (start is not None and path[0] != start) or (end is not None and path[-1] != end)
        return path[::-1].copy() if backward else path

    def to_orders(self, tours: ArrayLike) -> Indices:
        """`to_order` for each row."""
        return np.array([self.to_order(tour) for tour in np.asarray(tours)]).reshape(-1, self.instance.size)

    def to_tours(self, orders: ArrayLike) -> Indices:
        """A feasible tour for each row of `orders`, which may be any permutations of the instance's cities.

        Cities that fixed edges join are gathered where the first of them stands.
        """
        tours = checked_tours(orders, self.instance.size)
        if not self.instance.closed:
            tours = np.column_stack([np.full(len(tours), self.closed_metric.dummy), tours])
        if not len(self.fixed_edges):
            return tours
        places = np.argsort(tours, axis=1).astype(np.float64)
        for chain in self._chains:
            first = places[:, chain].min(axis=1, keepdims=True)
            steps = np.arange(len(chain)) / len(chain)
            places[:, chain] = first + np.where(self._is_backward(places, chain)[:, None], steps[::-1], steps)
        return np.argsort(places, axis=1)

    def _is_backward(self, places: np.ndarray, chain: list[int]) -> np.ndarray:
        """Whether each row meets `chain` from its last city, and may do so."""
        if not self.closed_metric.symmetric:
            return np.zeros(len(places), bool)
        # Measured round the ring, since a chain may run over the end of the row.
        ahead = (places[:, chain[1]] - places[:, chain[0]]) % self.size
        return np.asarray(ahead > self.size / 2)

    @cached_property
    def _chains(self) -> list[list[int]]:
        """The paths that the fixed edges form, each in the direction of its edges if they have one."""
        partners = bare_graph(self.closed_metric, self.fixed_edges).partners.tolist()
        arcs = {(a, b) for a, b in self.fixed_edges.tolist()}
        ends = [city for city, (one, other) in enumerate(partners) if one != NO_CITY and other == NO_CITY]
        chains, seen = [], set()
        for city in ends or [0]:
            chain = []
            while city != NO_CITY and city not in seen:
                seen.add(city)
                chain.append(city)
                city = next((partner for partner in partners[city] if partner not in seen), NO_CITY)
            if chain:
                chains.append(chain if (chain[0], chain[1]) in arcs else chain[::-1])
        return chains


def reduce(instance: Instance) -> Problem:
    """The closed-tour problem whose best tour gives the best order of `instance`."""
    metric, edges = instance.metric, instance.fixed_edges.tolist()
    if not instance.closed:
        dummy = metric.size
        matrix = np.pad(metric.matrix, (0, 1)) if metric.kind == MATRIX else metric.matrix
        metric = metric._replace(size=dummy + 1, dummy=dummy, matrix=matrix)
        edges += [edge for edge in ([dummy, instance.start], [instance.end, dummy]) if None not in edge]
    return Problem(instance, metric, np.array(edges, dtype=np.int64).reshape(-1, 2))


def checked_tours(rows: ArrayLike, size: int) -> Indices:
    """A copy of `rows`, if each is a permutation of `size` cities."""
    tours = np.asarray(rows)
    fits = tours.ndim == 2 and tours.shape[1] == size and tours.dtype.kind in "iu"
    if not fits or (np.sort(tours, axis=1) != np.arange(size)).any():
        raise InputError(f"each row must hold the whole numbers 0 to {size - 1}, once each")
    return tours.astype(np.int64, order="C")
