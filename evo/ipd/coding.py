"""Coded strategies: small Python functions, compiled when a game first needs them."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import Any, SupportsIndex, TypeVar, overload

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from evo.compiled import kernel
from evo.errors import InputError
from evo.ipd import safety
from evo.ipd.roster import PLAYER, Arrays, Strategy
from evo.ipd.seat import GAME

F = TypeVar("F", bound=Callable[..., Any])
Rule = Callable[..., int]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Coded(Strategy):
    """A strategy made by `coded`. `memory` holds one record: its memory at the start of a game."""

    function: Rule
    memory: NDArray[np.void]

    @cached_property
    def deterministic(self) -> bool:
        # A user's code may reach u in ways that a search of its names would miss.
        return self._built_in and "u" not in _names_used(self.function.__code__, self.function.__globals__)

    @cached_property
    def arrays(self) -> Arrays:
        words = self.memory.view(np.int64)
        player = np.zeros(1, PLAYER)
        player["rule"] = self._compiled.library.get_pointer_to_function(self._compiled.fndesc.llvm_func_name)
        player["words"] = len(words)
        return Arrays(player, words)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        # A built-in strategy travels by name, so that the other process uses its cached machine code.
        if self._built_in and self.function.__globals__.get(self.name) is self:
            return pkgutil.resolve_name, (f"{self.function.__module__}:{self.name}",)
        return super().__reduce_ex__(protocol)

    @property
    def _built_in(self) -> bool:
        return (self.function.__module__ or "").startswith("evo.ipd.strategies.")

    @cached_property
    def _compiled(self) -> Any:
        # Only our own files are cached: a cache cannot see all that a user's function depends on.
        compiler = kernel if self._built_in else numba.njit
        rule: Any = compiler(**safety.CHECKED, no_cpython_wrapper=True, no_cfunc_wrapper=True)(self.function)
        signature = (GAME, numba.from_dtype(self.memory.dtype))[: self.function.__code__.co_argcount]
        try:
            rule.compile(signature)
        except Exception as error:  # Numba's refusals are of many kinds, and not all its own.
            raise self._refusal(safety.explain(error), getattr(error, "loc", None)) from error
        compiled = rule.overloads[signature]
        if fault := safety.fault_in_result(compiled.signature.return_type):
            raise self._refusal(fault)
        if not self._built_in and safety.draws_unseeded(rule.inspect_llvm(signature)):
            raise self._refusal("it draws random numbers that no seed governs; use game.u")
        return compiled

    def _refusal(self, reason: str, place: Any = None) -> InputError:
        code = self.function.__code__
        line = place.line if place and place.filename == code.co_filename else code.co_firstlineno
        return InputError(f"{code.co_filename}, line {line}: cannot compile strategy {self.name}: {reason}")


@overload
def coded(function: Rule, /) -> Coded: ...
@overload
def coded(
    *, memory: Mapping[str, Any] | None = None, name: str = "", author: str = "", rank: int | None = None
) -> Callable[[Rule], Coded]: ...
def coded(
    function: Rule | None = None,
    /,
    *,
    memory: Mapping[str, Any] | None = None,
    name: str = "",
    author: str = "",
    rank: int | None = None,
) -> Coded | Callable[[Rule], Coded]:
    """Make a strategy of a function `(game)` or `(game, memory)` that returns C or D.

    `memory` gives the fields of its private record with their values at the start of a game: numbers,
    flags or arrays, each of which keeps its type. The docstring's first line is the strategy's idea.
    """

    def make_strategy(rule: Rule) -> Coded:
        expected = "(game, memory)" if memory else "(game)"
        if not inspect.isfunction(rule):
            raise InputError(f"a coded strategy must be a plain Python function {expected}, not {rule!r}")
        if not len(inspect.signature(rule).parameters) == rule.__code__.co_argcount == (2 if memory else 1):
            raise InputError(
                f"strategy {rule.__name__} must take {expected}, since it declares {'' if memory else 'no '}"
                f"memory={{...}}; the round, histories, scores and u are attributes of game"
            )
        idea = inspect.cleandoc(rule.__doc__ or "").partition("\n")[0]
        packed = _pack_memory(memory or {})
        return Coded(
            name=name or rule.__name__, author=author, rank=rank, idea=idea, function=rule, memory=packed
        )

    return make_strategy if function is None else make_strategy(function)


def helper(function: F) -> F:
    """Let coded strategies call `function`, under the same checks as themselves."""
    jitable: F = register_jitable(**safety.CHECKED)(function)
    # py_func is the name under which the kernels' cache looks for a callee's source.
    vars(jitable).update(py_func=function, mark=_HelperMark(function))
    return jitable


@dataclass(frozen=True)
class _HelperMark:
    """Travels with a helper that is pickled by value, and makes it known to the other process's Numba."""

    function: Callable[..., Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return helper, (self.function,)


def _pack_memory(fields: Mapping[str, Any]) -> NDArray[np.void]:
    """One record, padded to whole 64-bit words."""
    if not isinstance(fields, Mapping):
        raise InputError(f"memory must be a dict of names and starting values, not {fields!r}")
    values = {name: np.asarray(value) for name, value in fields.items()}
    for name, value in values.items():
        if not str(name).isidentifier() or value.dtype.kind not in "biuf" or not value.size:
            raise InputError(
                f"memory must hold named numbers, flags or arrays of them, not {name!r}: {fields[name]!r}"
            )
        if value.ndim and value.dtype == bool:
            values[name] = value.astype(np.int8)  # Numba's records cannot hold an array of flags
    layout = [(name, value.dtype, value.shape) for name, value in values.items()]
    record = np.zeros(1, np.dtype([*layout, ("_aligner", np.int64)], align=True))
    for name, value in values.items():
        record[name] = value
    return record


def _names_used(code: CodeType, scope: Mapping[str, Any]) -> Iterator[str]:
    """The attributes and globals that `code` names, with those of its inner functions and helpers."""
    for name in code.co_names:
        yield name
        callee = getattr(scope.get(name), "py_func", None)
        if callee and callee.__code__ is not code:
            yield from _names_used(callee.__code__, callee.__globals__)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_used(constant, scope)
