"""Routes as random keys (Bean, 1994): a key a stop, and the stops are visited in the order of their keys."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from evo.errors import check_count, check_memory
from evo.genomes import RandomKeys
from evo.operators.base import Operator, mutation
from evo.tsp import local_search
from evo.tsp.instance import Instance, as_instance
from evo.tsp.metric import Floats, Indices, distances
from evo.tsp.problem import checked_tours, reduce

# Decoding and measuring take several copies of the population.
_BYTES_A_KEY = 64


class KeyedRoutes:
    """The genome, fitness and local search of a random-key GA on an instance.

    The base of a closed tour and the fixed ends of a path are pinned: they have no key. A *sequence* is a
    decoded genome, the order of the other stops.
    """

    def __init__(self, instance_or_points: Instance | ArrayLike) -> None:
        instance = as_instance(instance_or_points)
        self._problem = reduce(instance)
        first = 0 if instance.closed and instance.start is None else instance.start
        pinned = [[] if stop is None else [stop] for stop in (first, instance.end)]
        # A genome needs a gene, even where the pins leave no choice.
        self._head, self._tail = pinned if sum(map(len, pinned)) < instance.size else ([], [])
        self._free = np.setdiff1d(np.arange(instance.size), self._head + self._tail)
        self.space = RandomKeys(len(self._free))

    def sample(self, count: int, rng: Generator) -> Floats:
        """The keys of `count` random routes."""
        check_memory(f"{count:,} routes", _BYTES_A_KEY * check_count("count", count) * self.space.length)
        return self.space.sample(count, rng)

    def lengths(self, sequences: ArrayLike) -> Floats:
        """The length of the route for each row of `sequences`: a fitness for `evo.vectorized`."""
        tours = self._tours(sequences)
        return np.asarray(distances(self._problem.metric, tours, np.roll(tours, -1, axis=1)).sum(axis=1))

    def order(self, sequence: ArrayLike) -> Indices:
        """Every stop in visiting order, for a `sequence` such as `result.best`."""
        return self._problem.to_order(self._tours(np.asarray(sequence)[None])[0])

    def two_opt(self, keys: ArrayLike) -> Floats:
        """The keys of each row's route, once no reversal of a stretch would shorten it."""
        tours = self._tours(self.space.decode(self.space.as_rows(keys)))
        local_search.two_opt(self._problem, tours)
        return self._keys(tours)

    @property
    def improve(self) -> Operator:
        """An operator for the toolbox's `improve`: 2-opt and Or-opt, written back into the keys."""

        @mutation(on=RandomKeys)
        def two_opt_and_or_opt(genomes: Floats, rng: Generator) -> None:
            tours = self._tours(self.space.decode(genomes))
            local_search.or_opt(self._problem, tours)
            genomes[:] = self._keys(tours)

        return two_opt_and_or_opt

    def _tours(self, sequences: ArrayLike) -> Indices:
        stops = self._free[checked_tours(sequences, len(self._free))]
        head, tail = (np.tile(np.array(pin, np.int64), (len(stops), 1)) for pin in (self._head, self._tail))
        return self._problem.to_tours(np.hstack([head, stops, tail]))

    def _keys(self, tours: Indices) -> Floats:
        orders = self._problem.to_orders(tours)
        stops = orders[:, len(self._head) : orders.shape[1] - len(self._tail)]
        return self.space.encode(np.searchsorted(self._free, stops))
