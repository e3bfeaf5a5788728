"""Cooling schedules for simulated annealing, and their calibration to a problem."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError, check_count, check_number, unknown_name

Shape = Literal["geometric", "linear"]


@dataclass(frozen=True)
class Cooling:
    """`steps` temperatures from `start` down to `final`, by equal ratios or by equal differences."""

    start: float
    final: float
    steps: int
    shape: Shape = "geometric"

    def __post_init__(self) -> None:
        if self.shape not in ("geometric", "linear"):
            raise unknown_name("cooling", self.shape, ["geometric", "linear"])
        check_number("the start temperature", self.start, positive=True)
        check_number("the final temperature", self.final, least=0)
        check_count("steps", self.steps)
        if self.final > self.start:
            raise InputError(f"the final temperature, {self.final:g}, is above the start, {self.start:g}")
        if self.final == 0 and self.shape == "geometric":
            raise InputError("geometric cooling never reaches a final temperature of 0; linear cooling does")

    @classmethod
    def by_factor(cls, start: float, factor: float, steps: int, floor: float) -> "Cooling":
        """Multiply by `factor` at each of `steps` steps, but stop before falling below `floor`."""
        steps = min(steps, 1 + math.floor(math.log(floor / start) / math.log(factor)))
        return cls(start, start * factor ** (steps - 1), steps)

    def at(self, step: ArrayLike) -> NDArray[np.float64]:
        """The temperature at each `step`, counted from 0."""
        progress = np.asarray(step, dtype=np.float64) / max(self.steps - 1, 1)
        if self.shape == "linear":
            return np.asarray(self.start * (1 - progress) + self.final * progress)
        return np.asarray(self.start * (self.final / self.start) ** progress)

    def temperatures(self) -> NDArray[np.float64]:
        """The whole schedule."""
        return self.at(np.arange(self.steps))


def calibrate(costs: ArrayLike, acceptance: float) -> float:
    """The temperature at which the Metropolis rule accepts this share of a sample's uphill moves.

    `costs` says how much worse each sampled move would make things. With none uphill, any temperature does.
    """
    uphill = np.asarray(costs, dtype=np.float64)
    uphill = uphill[np.isfinite(uphill) & (uphill > 0)]
    if not uphill.size:
        return 1.0
    # The answer lies between those for the smallest cost alone and the largest alone.
    cold, hot = np.log([uphill.min(), uphill.max()]) - math.log(-math.log(acceptance))
    while hot - cold > 1e-4:
        middle = (cold + hot) / 2
        if np.exp(-uphill / math.exp(middle)).mean() < acceptance:
            cold = middle
        else:
            hot = middle
    return math.exp((cold + hot) / 2)
