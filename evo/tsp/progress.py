"""The best tour so far, and the clock and target that can end a search at any moment."""

import math
import time

from evo.tsp.graph import Cities
from evo.tsp.metric import Indices

_CLOSE_ENOUGH = 1e-12


class Stop(Exception):  # noqa: N818
    """Ends the search, however deep it is. Its argument is the reason."""


class Progress:
    """What a search has found. It always holds a valid `tour`."""

    def __init__(self, tour: Indices | Cities, length: float, deadline: float, target: float) -> None:
        self.tour, self.length = tour, length
        self.deadline = deadline
        """On the clock of `time.perf_counter`."""
        self.target = target + _CLOSE_ENOUGH * abs(target) if math.isfinite(target) else target
        self.lengths = [length]
        """The best length at the end of each generation."""

    @property
    def time_left(self) -> float:
        return self.deadline - time.perf_counter()

    def offer(self, tour: Indices | Cities, length: float) -> None:
        """Keep a copy of `tour` if it is the shortest yet."""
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
