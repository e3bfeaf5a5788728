"""The proven shortest route of a small instance, by integer programming.

Linear programs with cuts give a lower bound. Their prices show that most edges can be in no tour shorter
than a known one, and SciPy's `milp` settles the few that are left.
"""

import math
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp
from scipy.sparse.csgraph import depth_first_order

from evo.errors import InputError, check_number
from evo.tsp.annealing import anneal
from evo.tsp.cuts import TOLERANCE, Cut, broken_cuts
from evo.tsp.instance import Instance, Tour, as_instance
from evo.tsp.metric import Floats, Indices, tabulated
from evo.tsp.problem import Problem, reduce

MAX_EXACT_STOPS = 1000

_FIRST_EDGES = 6
"""Of each city's edges, the linear program starts with this many of the shortest."""
_START_MOVES = 10_000
_FIRST_MARGIN = 0.006
_INFEASIBLE = 2
# There is seldom a shorter tour to find, so HiGHS's heuristics would only waste time.
_SEARCH = {"mip_rel_gap": 0} | {
    f"mip_heuristic_run_{name}": False for name in ("rins", "rens", "root_reduced_cost")
}
_PRECISION = 1e-9
"""Where lengths are not whole, or pass 1e9, a route is optimal if none is shorter by this share."""


@dataclass(frozen=True, eq=False)
class Proof(Tour):
    """The shortest route that was found, and a length that no route can beat."""

    lower_bound: float

    @property
    def optimal(self) -> bool:
        """Whether the route is proven to be the shortest."""
        return self.lower_bound >= self.length


class _UnsolvedError(Exception):
    """HiGHS ran out of time, or of precision."""


def solve_exactly(
    instance_or_points: Instance | ArrayLike, time_limit: float = 60.0, *, order: ArrayLike | None = None
) -> Proof:
    """Prove a route to be the shortest or, failing that in `time_limit` seconds, bound the optimum.

    A good `order` to start from makes the proof quick; by default annealing finds one.
    """
    instance = as_instance(instance_or_points)
    check_number("time_limit", time_limit, positive=True)
    check_exact_size(instance)
    if order is None:
        order = anneal(instance, moves=_START_MOVES * instance.size, seed=0).order
    problem = reduce(instance)
    tour = problem.to_tours([instance.check_order(order)])[0]
    deadline = time.perf_counter() + time_limit
    program = _Program(problem, tour, deadline)
    with suppress(_UnsolvedError):
        # A program is precise to a share of its first tour, which a missing road may have made huge.
        while program.solve() < program.first_length / 2:
            program = _Program(problem, program.tour, deadline)
    best = problem.to_order(program.tour)
    length = instance.length(best)
    return Proof(best, length, length if program.proven else min(program.lower_bound, length))


def check_exact_size(instance: Instance) -> None:
    """Refuse an instance that is past the exact solver's limit."""
    if instance.size > MAX_EXACT_STOPS:
        raise InputError(f"the exact solver takes up to {MAX_EXACT_STOPS:,} stops, not {instance.size:,}")


class _Program:
    """A variable an edge; equations for the cities' degrees; and the cuts that have been needed so far."""

    def __init__(self, problem: Problem, tour: Indices, deadline: float) -> None:
        self._metric, self._deadline, self._cuts = tabulated(problem.closed_metric), deadline, list[Cut]()
        self._size, self.tour, self._bound = problem.size, tour, 0.0
        self._allowed = ~(np.tri if self._metric.symmetric else np.eye)(self._size, dtype=bool)
        self._fixed = self._marked(problem.fixed_edges)
        self.first_length = length = _length(self._metric.matrix, tour)
        # The solver's tolerances are absolute, so it gets a typical edge of about a thousand.
        self._unit = 1.0 if self._metric.integral and length < 1e9 else (length or 1.0) / self._size / 1000
        # An edge that is longer than the known tour is of no use, however long it is.
        self._costs = np.minimum(self._metric.matrix, 2 * length) / self._unit
        self.proven = self._size < 3 or length == 0

    @property
    def lower_bound(self) -> float:
        bound = max(self._bound * self._unit - _PRECISION * self.first_length, 0.0)
        return math.ceil(bound) if self._metric.integral else bound

    def solve(self) -> float:
        """Make `tour` the shortest, and return its length."""
        if not self.proven:
            self._branch(self._relax())
            self.proven = True
        return _length(self._metric.matrix, self.tour)

    @property
    def _to_beat(self) -> float:
        """The most that a tour may cost, if it is to count as shorter than the known one."""
        length = _length(self._costs, self.tour)
        return length - 0.99 if self._metric.integral and self._unit == 1 else length * (1 - _PRECISION)

    def _relax(self) -> Floats:
        """Add cuts and edges until none helps. Returns, for each edge, the least a tour with it can cost."""
        nearest = np.argsort(self._costs, axis=1)[:, : _FIRST_EDGES + 1]
        near = np.column_stack([np.arange(self._size).repeat(nearest.shape[1]), nearest.ravel()])
        active = self._marked(near) | self._in_tour
        while True:
            edges = np.argwhere(active)
            (degrees, each), (cuts, most) = self._degree_rows(edges), self._cut_rows(edges)
            limits = np.column_stack([self._fixed[active], np.ones(len(edges))])
            options = {"time_limit": self._time_left()}
            relaxed = _solved(
                linprog(self._costs[active], cuts, most, degrees, each, limits, options=options)
            )
            reduced, bound = self._price(relaxed.eqlin.marginals, np.minimum(relaxed.ineqlin.marginals, 0))
            self._bound = max(self._bound, bound)
            wanted = self._allowed & ~active & (reduced < -TOLERANCE)
            new_cuts = broken_cuts(self._size, edges, relaxed.x)
            if bound > self._to_beat or not (new_cuts or wanted.any()):
                return bound + np.where(self._fixed, 0, np.maximum(reduced, 0))
            self._cuts += new_cuts
            if wanted.any():
                active |= wanted & (reduced <= np.sort(reduced[wanted])[: 2 * self._size][-1])

    def _price(self, degree_prices: Floats, cut_prices: Floats) -> tuple[Floats, float]:
        """Every edge's reduced cost, and a Lagrangian bound, which holds however inexact the prices are."""
        leaving, arriving = degree_prices[: self._size], degree_prices[-self._size :]
        reduced = self._costs - leaving[:, None] - arriving
        bound = leaving.sum() + arriving.sum()
        for cut, price in zip(self._cuts, cut_prices, strict=True):
            for cities in cut.sets if price else ():
                reduced[np.ix_(cities, cities)] -= price
            bound += price * cut.most
        return reduced, float(bound + reduced[self._fixed | (self._allowed & (reduced < 0))].sum())

    def _branch(self, least_with: Floats) -> None:
        """Seek a tour just above the bound, where few edges qualify, and then ever farther above it."""
        margin = _FIRST_MARGIN * (self._bound or self._to_beat)
        while self._bound <= self._to_beat:
            # A last small step would repeat most of the work of the one before.
            is_last = self._bound + 2 * margin >= self._to_beat
            ceiling = self._to_beat if is_last else self._bound + margin
            found = self._shortest_within(ceiling, self._allowed & (least_with <= ceiling) | self._in_tour)
            if found is not None:
                self.tour = found
            if found is not None or is_last:
                return
            margin *= 2

    def _shortest_within(self, ceiling: float, active: NDArray[np.bool_]) -> Indices | None:
        """The shortest tour on the `active` edges, if it costs `ceiling` at most."""
        edges = np.argwhere(active)
        degrees, each = self._degree_rows(edges)
        while True:
            cuts, most = self._cut_rows(edges)
            with warnings.catch_warnings():
                # SciPy hands the options that it does not know on to HiGHS, and says so.
                warnings.filterwarnings("ignore", "Unrecognized options")
                whole = milp(
                    self._costs[active],
                    integrality=1,
                    bounds=Bounds(self._fixed[active], 1),
                    constraints=[LinearConstraint(degrees, each, each), LinearConstraint(cuts, ub=most)],
                    options=_SEARCH | {"time_limit": self._time_left(), "objective_bound": ceiling},
                )
            if whole.status == _INFEASIBLE:
                return None
            chosen = edges[_solved(whole).x > 0.5]
            if self._costs[*chosen.T].sum() > ceiling:
                return None
            if not (subtours := broken_cuts(self._size, chosen, np.ones(len(chosen)))):
                return self._tour_of(chosen)
            self._cuts += subtours

    def _time_left(self) -> float:
        if (left := self._deadline - time.perf_counter()) <= 0:
            raise _UnsolvedError
        return left

    def _degree_rows(self, edges: Indices) -> tuple[sparse.sparray, Floats]:
        """Two edges meet at each city or, if they have directions, one leaves and one arrives."""
        rows = self._size * (1 if self._metric.symmetric else 2)
        ends = (edges + np.array([0, rows - self._size])).ravel()
        matrix = sparse.csr_array((np.ones(len(ends)), (ends, np.arange(len(ends)) // 2)), (rows, len(edges)))
        return matrix, np.full(rows, 2 * self._size / rows)

    def _cut_rows(self, edges: Indices) -> tuple[sparse.sparray, Floats]:
        rows = [
            (cut.sets[:, edges[:, 0]] & cut.sets[:, edges[:, 1]]).sum(axis=0, dtype=np.int8)
            for cut in self._cuts
        ]
        matrix = sparse.csr_array(np.reshape(rows, (len(rows), len(edges))), dtype=np.float64)
        return matrix, np.array([cut.most for cut in self._cuts], dtype=np.float64)

    def _marked(self, edges: Indices) -> NDArray[np.bool_]:
        """(cities, cities): the variables of `edges`."""
        marks = np.zeros_like(self._allowed)
        marks[*edges.T] = True
        return np.asarray((marks | marks.T if self._metric.symmetric else marks) & self._allowed)

    @property
    def _in_tour(self) -> NDArray[np.bool_]:
        """The known tour's variables. With them, every program has a solution."""
        return self._marked(np.column_stack([self.tour, np.roll(self.tour, -1)]))

    def _tour_of(self, edges: Indices) -> Indices:
        joined = sparse.csr_array((np.ones(len(edges)), edges.T), (self._size, self._size))
        return np.asarray(depth_first_order(joined, 0, not self._metric.symmetric, False), np.int64)


def _length(costs: Floats, tour: Indices) -> float:
    return float(costs[tour, np.roll(tour, -1)].sum())


def _solved(result: Any) -> Any:
    if not result.success:
        raise _UnsolvedError
    return result
