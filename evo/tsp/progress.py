"""The best tour so far, and the clock and target that can end a search at any moment."""

import math
import time

from evo.tsp.graph import Cities, tour_length
from evo.tsp.metric import Indices, Metric

_CLOSE_ENOUGH = 1e-12


class Stop(Exception):  # noqa: N818
    """Ends the search, however deep it is. Its argument is the reason."""


class Progress:
    """What a search has found. It always holds a valid `tour`."""

    def __init__(self, metric: Metric, tour: Indices | Cities, deadline: float, target: float) -> None:
        self.metric, self.tour, self.length = metric, tour, tour_length(metric, tour)
        self.deadline = deadline
        """On the clock of `time.perf_counter`."""
        self.target = target + _CLOSE_ENOUGH * abs(target) if math.isfinite(target) else target
        self.lengths = [self.length]
        """The best length at the end of each generation."""

    @property
    def time_left(self) -> float:
        return self.deadline - time.perf_counter()

    def offer(self, tour: Indices | Cities) -> None:
        """Keep a copy of `tour` if it is the shortest yet."""
        # Measured afresh: a running total drowns in rounding where forbidden legs cost, say, 1e30.
        length = tour_length(self.metric, tour)
        if length < self.length:
            self.tour, self.length = tour.copy(), length

    def end_generation(self) -> None:
        """Add to the history, and `check`."""
        self.lengths.append(self.length)
        self.check()

    def check(self) -> None:
        """Raise Stop if the target is met or the time is up."""
        if self.length <= self.target:
            raise Stop("target")
        if self.time_left <= 0:
            raise Stop("time_limit")
