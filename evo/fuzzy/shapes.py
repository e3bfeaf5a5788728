"""MATLAB's membership functions, as calls of scikit-fuzzy's. Parameters are always in MATLAB's order."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import skfuzzy
from numpy import inf
from numpy.typing import NDArray

from evo.errors import InputError, unknown_name

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Corners: TypeAlias = tuple[float, float, float, float]

SUGENO_SHAPES = ("constant", "linear")


class Shape(NamedTuple):
    """A family of membership functions."""

    roles: str
    """A letter a parameter: x is a place on the axis, w a width, s a slope, and n has no unit."""
    curve: Callable[..., Any]
    """The degrees of x, given the parameters or, if the shape has them, the corners."""
    corners: Callable[..., Corners] | None = None
    """Where the shape leaves 0, reaches 1, leaves 1 and reaches 0. `curve` sees only x on the slopes."""
    repeats: bool = False
    """Whether `roles` stand for one of any number of groups."""


def _triangle(x: Floats, corners: Floats) -> Any:
    return skfuzzy.trimf(x, corners[[0, 1, 3]])


def _trapezoid(x: Floats, corners: Floats) -> Any:
    a, b, c, d = corners
    if b <= c:
        return skfuzzy.trapmf(x, corners)
    # MATLAB lets the slopes cross below 1; scikit-fuzzy does not.
    return np.minimum(skfuzzy.trapmf(x, [a, b, inf, inf]), skfuzzy.trapmf(x, [-inf, -inf, c, d]))


def _pi(x: Floats, corners: Floats) -> Any:
    a, b, c, d = corners
    return skfuzzy.pimf(x, a, b, c, d) if b <= c else skfuzzy.smf(x, a, b) * skfuzzy.zmf(x, c, d)


def _edge(start: float, end: float) -> tuple[float, float]:
    """A spline that would run backwards is a step halfway."""
    return (start, end) if start < end else ((start + end) / 2,) * 2


def _two_gaussians(x: Floats, sigma1: Floats, mean1: Floats, sigma2: Floats, mean2: Floats) -> Any:
    # scikit-fuzzy's gauss2mf refuses mean1 > mean2, which MATLAB allows.
    left = skfuzzy.gaussmf(np.minimum(x, mean1), mean1, sigma1)
    return left * skfuzzy.gaussmf(np.maximum(x, mean2), mean2, sigma2)


def _polyline(x: Floats, *pairs: Floats) -> Any:
    """Straight lines through (x, degree) pairs, level beyond the ends."""
    places, degrees = np.hstack(pairs[::2]), np.hstack(pairs[1::2])
    return [
        skfuzzy.interp_membership(*line, zero_outside_x=False)
        for line in zip(places, degrees, x, strict=True)
    ]


# Shapes without corners take x as (terms × rows) and each parameter as (terms × 1).
SHAPES = {
    "trimf": Shape("xxx", _triangle, lambda a, b, c: (a, b, b, c)),
    "trapmf": Shape("xxxx", _trapezoid, lambda a, b, c, d: (a, b, c, d)),
    "linsmf": Shape("xx", _trapezoid, lambda a, b: (a, b, inf, inf)),
    "linzmf": Shape("xx", _trapezoid, lambda a, b: (-inf, -inf, a, b)),
    "smf": Shape("xx", lambda x, at: skfuzzy.smf(x, *at[:2]), lambda a, b: (*_edge(a, b), inf, inf)),
    "zmf": Shape("xx", lambda x, at: skfuzzy.zmf(x, *at[2:]), lambda a, b: (-inf, -inf, *_edge(a, b))),
    "pimf": Shape("xxxx", _pi, lambda a, b, c, d: (*_edge(a, b), *_edge(c, d))),
    "gaussmf": Shape("wx", lambda x, sigma, mean: skfuzzy.gaussmf(x, mean, sigma)),
    "gauss2mf": Shape("wxwx", _two_gaussians),
    "gbellmf": Shape("wnx", lambda x, a, b, c: skfuzzy.gbellmf(x, a, b, c)),
    "sigmf": Shape("sx", lambda x, a, c: skfuzzy.sigmf(x, c, a)),
    # scikit-fuzzy's dsigmf can be negative; MATLAB takes the absolute value.
    "dsigmf": Shape("sxsx", lambda x, a1, c1, a2, c2: np.abs(skfuzzy.dsigmf(x, c1, a1, c2, a2))),
    "psigmf": Shape("sxsx", lambda x, a1, c1, a2, c2: skfuzzy.psigmf(x, c1, a1, c2, a2)),
    # Not MATLAB's but fuzzylite's. It holds the sampled terms of a scikit-fuzzy system.
    "discretemf": Shape("xn", _polyline, repeats=True),
}


def check_shape(shape: str, parameters: tuple[float, ...]) -> None:
    """Refuse an unknown `shape`, or `parameters` that draw no such shape."""
    if shape not in SHAPES and shape not in SUGENO_SHAPES:
        offer = unknown_name("function", shape, [*SHAPES, *SUGENO_SHAPES])
        raise InputError(f"unsupported membership function: {offer}")
    if need := _unmet_count(shape, len(parameters)) or _unmet_form(shape, parameters):
        shown = " ".join(f"{value:.12g}" for value in parameters[:12])
        raise InputError(f"{shape} needs {need}, not [{shown}{' ...' if len(parameters) > 12 else ''}]")


def _unmet_count(shape: str, count: int) -> str | None:
    if shape == "linear":
        return None if count >= 2 else "a slope for each input and then a constant"
    if shape == "constant":
        return None if count == 1 else "1 parameter"
    if SHAPES[shape].repeats:
        return None if count >= 4 and count % 2 == 0 else "two or more pairs of place and degree"
    return None if count == len(SHAPES[shape].roles) else f"{len(SHAPES[shape].roles)} parameters"


def _unmet_form(shape: str, parameters: tuple[float, ...]) -> str | None:
    finite = parameters
    if shape == "trapmf":  # A shoulder may run on for ever.
        finite = parameters[2 * (parameters[:2] == (-inf, -inf)) : 4 - 2 * (parameters[2:] == (inf, inf))]
    if not all(map(math.isfinite, finite)):
        return "finite parameters"
    if shape in SUGENO_SHAPES:
        return None
    roles, _, corners, repeats = SHAPES[shape]
    if repeats:
        rising = all(left < right for left, right in pairwise(parameters[::2]))
        valid = rising and all(0 <= degree <= 1 for degree in parameters[1::2])
        return None if valid else "rising places, and degrees from 0 to 1"
    if corners:
        a, b, c, d = corners(*parameters)
        return None if a <= b <= c <= d or (a < b and c < d and a < d) else "its parameters in rising order"
    widths = [value for role, value in zip(roles, parameters, strict=True) if role == "w"]
    return None if all(1e-150 < abs(width) < 1e150 for width in widths) else "a width other than 0"
