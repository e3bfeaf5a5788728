"""The decorators that make an operator of a function over arrays."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias, overload

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.errors import InputError, unknown_name
from evo.genomes import Space
from evo.operators import deap_calls

Indices: TypeAlias = NDArray[np.intp]
Kind: TypeAlias = Literal["selection", "crossover", "mutation", "survival"]
Spaces: TypeAlias = type[Space] | tuple[type[Space], ...]

_ARGUMENTS: dict[Kind, tuple[str, ...]] = {
    "selection": ("merit", "count", "rng"),
    "crossover": ("first", "second", "rng"),
    "mutation": ("genomes", "rng"),
    "survival": ("parent_merit", "child_merit", "rng"),
}


class Operator:
    """A function over whole arrays that also answers DEAP's calling convention.

    Called with a Generator, it is the function as written. Called without one, it takes DEAP's individuals
    and draws its randomness from the `random` module.
    """

    def __init__(self, kind: Kind, function: Callable[..., Any], spaces: Spaces) -> None:
        functools.update_wrapper(self, function, updated=())
        self.kind, self.function = kind, function
        self.name: str = getattr(function, "__name__", type(function).__name__)
        self.spaces = spaces if isinstance(spaces, tuple) else (spaces,)
        if not all(isinstance(space, type) and issubclass(space, Space) for space in self.spaces):
            raise InputError(f"on= takes kinds of space, such as evo.Bits, not {spaces!r}")
        expected = _ARGUMENTS[kind]
        parameters = list(inspect.signature(function).parameters.values())
        if sum(p.kind is not p.KEYWORD_ONLY for p in parameters) < len(expected):
            raise InputError(f"a {kind} takes ({', '.join(expected)}, *, settings), and {self.name} does not")
        rest = parameters[len(expected) :]
        self.takes_any = any(p.kind is p.VAR_KEYWORD for p in rest)
        self.defaults = {p.name: p.default for p in rest if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        if "rng" in settings or any(isinstance(argument, Generator) for argument in arguments):
            return self.function(*arguments, **settings)
        return deap_calls.answer(self, arguments, settings)

    def settings_for(self, given: Mapping[str, Any], **context: Any) -> dict[str, Any]:
        """The `given` settings, checked, with whatever of the `context` the function declares."""
        for name in given:
            if name not in self.defaults and not self.takes_any:
                raise unknown_name(f"setting of {self.name}:", name, self.defaults)
        space = context.get("space")
        if space is not None and not isinstance(space, self.spaces):
            raise InputError(f"{self.name} does not suit genomes of {space}; it is for {self.suits}")
        declared = {name: v for name, v in context.items() if name in self.defaults and v is not None}
        settings = declared | dict(given)
        for name, default in self.defaults.items():
            if default is inspect.Parameter.empty and name not in settings and name != "genomes":
                raise InputError(f"{self.name} needs a value for its setting {name!r}")
        return settings

    @property
    def suits(self) -> str:
        """The spaces that it is for, in words."""
        wording = {"Space": "any genome", "Box": "Reals, Integers, Mixed"}
        return ", ".join(wording.get(space.__name__, space.__name__) for space in self.spaces)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"


class _Decorator:
    """Used bare, as `@mutation`, or naming the spaces that the operator suits, as `@mutation(on=Bits)`."""

    def __init__(self, kind: Kind) -> None:
        self.kind: Kind = kind

    @overload
    def __call__(self, function: Callable[..., Any], /) -> Operator: ...
    @overload
    def __call__(self, /, *, on: Spaces = ...) -> Callable[[Callable[..., Any]], Operator]: ...
    def __call__(self, function: Callable[..., Any] | None = None, /, *, on: Spaces = Space) -> Any:
        if function is None:
            return functools.partial(Operator, self.kind, spaces=on)
        return Operator(self.kind, function, on)


selection = _Decorator("selection")
crossover = _Decorator("crossover")
mutation = _Decorator("mutation")
survival = _Decorator("survival")
