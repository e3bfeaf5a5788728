"""Linguistic variables and their terms."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from evo.errors import InputError, check_number
from evo.fuzzy.fuzzifier import Fuzzifier
from evo.fuzzy.shapes import SUGENO_SHAPES, Floats, check_shape

Part = TypeVar("Part")


@dataclass(frozen=True)
class Term:
    """A named fuzzy set or Sugeno function, as MATLAB gives it: `Term("good", "gaussmf", (1.5, 5))`."""

    name: str
    shape: str
    parameters: Sequence[float]

    def __post_init__(self) -> None:
        check_name("a term", self.name)
        parameters = _numbers(f"the parameters of {self.name!r}", self.parameters)
        check_shape(self.shape, parameters)
        object.__setattr__(self, "parameters", parameters)

    def degree(self, x: ArrayLike) -> Floats:
        """The degree to which each `x` belongs to this set."""
        if self.shape in SUGENO_SHAPES:
            raise InputError(f"{self.name!r} is a Sugeno function, not a fuzzy set, and has no degrees")
        values = np.array(x, dtype=float, order="C")
        degrees = Fuzzifier([(0, self.shape, self.parameters)]).degrees(values.reshape(-1, 1))
        return np.where(np.isnan(values), np.nan, degrees.reshape(values.shape))


@dataclass(frozen=True)
class Variable:
    """An input or output that ranges from `low` to `high`, and the terms that describe it."""

    name: str
    low: float
    high: float
    terms: Sequence[Term] = ()

    def __post_init__(self) -> None:
        check_name("a variable", self.name)
        for end in ("low", "high"):
            value = check_number(f"the {end} end of {self.name!r}", getattr(self, end), -1e150, 1e150)
            object.__setattr__(self, end, value)
        if self.low >= self.high:
            raise InputError(f"the range of {self.name!r} must rise, not run {self.low:g} to {self.high:g}")
        object.__setattr__(self, "terms", tuple_of(Term, f"the terms of {self.name!r}", self.terms))

    @property
    def middle(self) -> float:
        """The middle of the range."""
        return (self.low + self.high) / 2

    def grid(self, points: int) -> Floats:
        """Evenly spaced values over the range, both ends included."""
        return np.linspace(self.low, self.high, points)


def triangle(name: str, left: float, peak: float, right: float) -> Term:
    """A set that rises from `left` to 1 at `peak`, and falls to `right`."""
    return Term(name, "trimf", (left, peak, right))


def trapezoid(name: str, left: float, top_left: float, top_right: float, right: float) -> Term:
    """A set that rises from `left`, is 1 from `top_left` to `top_right`, and falls to `right`."""
    return Term(name, "trapmf", (left, top_left, top_right, right))


def gaussian(name: str, *, mean: float, sigma: float) -> Term:
    """A Gaussian set. Its parameters go by keyword, as MATLAB and scikit-fuzzy order them differently."""
    return Term(name, "gaussmf", (sigma, mean))


def constant(name: str, value: float) -> Term:
    """A Sugeno function that is always `value`."""
    return Term(name, "constant", (value,))


def linear(name: str, slopes: Iterable[float] | float, intercept: float = 0.0) -> Term:
    """A Sugeno function with a slope for each input."""
    return Term(name, "linear", (*_numbers(f"the slopes of {name!r}", slopes), intercept))


def check_name(owner: str, name: object) -> None:
    """Refuse a name that a sentence or a .fis file could not hold."""
    if not isinstance(name, str) or not name.strip() or name.splitlines() != [name]:
        raise InputError(f"the name of {owner} must be one line of text, not {name!r}")


def tuple_of(kind: type[Part], what: str, parts: object) -> tuple[Part, ...]:
    """`parts` as a tuple, if each is a `kind`. One alone stands for a tuple of one."""
    if isinstance(parts, set | frozenset):
        raise InputError(f"the order of {what} matters, so give a list, not a set")
    found = tuple(parts) if isinstance(parts, Iterable) and not isinstance(parts, kind | str) else (parts,)
    for part in found:
        if not isinstance(part, kind):
            raise InputError(f"each of {what} must be a {kind.__name__}, not {part!r}")
    return found


def _numbers(what: str, values: object) -> tuple[float, ...]:
    return tuple(map(float, tuple_of(numbers.Real, what, values)))  # type: ignore[type-abstract]
