"""The classic examples: the tipping problem and the Mackey-Glass series."""

import numpy as np

from evo.errors import check_count
from evo.fuzzy.shapes import Floats
from evo.fuzzy.system import System, mamdani
from evo.fuzzy.variables import Variable, gaussian, trapezoid, triangle


def tipper() -> System:
    """The tip, in percent, for service and food rated from 0 to 10."""
    ratings = {"poor": 0, "good": 5, "excellent": 10}
    service = [gaussian(name, mean=mean, sigma=1.5) for name, mean in ratings.items()]
    food = [trapezoid("rancid", 0, 0, 1, 3), trapezoid("delicious", 7, 9, 10, 10)]
    tip = [triangle("cheap", 0, 5, 10), triangle("average", 10, 15, 20), triangle("generous", 20, 25, 30)]
    return mamdani(
        [Variable("service", 0, 10, service), Variable("food", 0, 10, food)],
        [Variable("tip", 0, 30, tip)],
        [
            "if service is poor or food is rancid then tip is cheap",
            "if service is good then tip is average",
            "if service is excellent or food is delicious then tip is generous",
        ],
        name="tipper",
    )


def mackey_glass(length: int) -> Floats:
    """x(0), x(1), ... of dx/dt = 0.2 x(t-17) / (1 + x(t-17)^10) - 0.1 x(t), with x(0) = 1.2 and 0 before."""
    steps_a_unit = 10
    step, delay = 1 / steps_a_unit, 17 * steps_a_unit
    x = [1.2]
    for now in range((check_count("length", length, 1, 1_000_000) - 1) * steps_a_unit):
        # Runge-Kutta of order 4, with the delayed value interpolated over the step.
        first, last = x[now - delay : now - delay + 2] if now >= delay else (0.0, 0.0)
        start, middle, end = (0.2 * past / (1 + past**10) for past in (first, (first + last) / 2, last))
        k1 = start - 0.1 * x[now]
        k2 = middle - 0.1 * (x[now] + step * k1 / 2)
        k3 = middle - 0.1 * (x[now] + step * k2 / 2)
        k4 = end - 0.1 * (x[now] + step * k3)
        x.append(x[now] + step * (k1 + 2 * k2 + 2 * k3 + k4) / 6)
    return np.array(x[::steps_a_unit])
