"""Coded strategies: small Python functions, compiled when a game first needs them."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import Any, TypeVar, overload

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.errors import NumbaError, TypingError, UnsupportedBytecodeError
from numba.core.typed_passes import NopythonTypeInference
from numba.extending import register_jitable
from numpy.typing import NDArray

from evo.compiled import kernel
from evo.errors import InputError
from evo.ipd.roster import PLAYER, Arrays, Strategy
from evo.ipd.seat import GAME, VISIBLE

F = TypeVar("F", bound=Callable[..., Any])
Rule = Callable[..., int]

_RANDOM_STATE = re.compile(r"numba_get_(np|py)_random_state")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Coded(Strategy):
    """A strategy made by `coded`. `memory` holds one record: its memory at the start of a game."""

    function: Rule
    memory: NDArray[np.void]

    @cached_property
    def deterministic(self) -> bool:
        # A user's code may reach u in ways that a search of its names would miss.
        return self._built_in and "u" not in _names_used(self.function.__code__, self.function.__globals__)

    def arrays(self) -> Arrays:
        words = self.memory.view(np.int64)
        player = np.zeros(1, PLAYER)
        player["rule"] = self._compiled.library.get_pointer_to_function(self._compiled.fndesc.llvm_func_name)
        player["words"] = len(words)
        return Arrays(player, words)

    @property
    def _built_in(self) -> bool:
        return (self.function.__module__ or "").startswith("evo.ipd.strategies.")

    @cached_property
    def _compiled(self) -> Any:
        # Only our own files are cached: a cache cannot see all that a user's function depends on.
        compiler = kernel if self._built_in else numba.njit
        rule: Any = compiler(**_SAFE, no_cpython_wrapper=True, no_cfunc_wrapper=True)(self.function)
        signature = (GAME, numba.from_dtype(self.memory.dtype))[: self.function.__code__.co_argcount]
        try:
            rule.compile(signature)
        except (NumbaError, UnsupportedBytecodeError, NotImplementedError, KeyError) as error:
            raise self._refusal(_explain(error), getattr(error, "loc", None)) from error
        compiled = rule.overloads[signature]
        if not isinstance(returned := compiled.signature.return_type, types.Integer):
            raise self._refusal(f"it must return C or D on every path, but returns {_spell(returned)}")
        if not self._built_in and _RANDOM_STATE.search(rule.inspect_llvm(signature)):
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
    jitable: F = register_jitable(**_SAFE)(function)
    # The name under which the kernels' cache looks for a callee's source.
    vars(jitable)["py_func"] = function
    return jitable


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


def _explain(error: Exception) -> str:
    """The gist of Numba's many lines."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    if unknown := re.search(r"Unknown attribute '(\w+)' of type Game", text):
        return f"game has no {unknown[1]}; it has {', '.join(VISIBLE)}"
    if unknown := re.search(r"Field '(\w+)' was not found", text):
        return f"{unknown[1]} is not declared in memory={{...}}"
    if untyped := re.search(r"Untyped global name '(\w+)'", text):
        return f"Numba cannot use {untyped[1]}; use numbers, tuples, arrays and @evo.ipd.helper functions"
    if "readonly array" in text and "setitem" in text:
        return "the histories and global arrays are read-only; keep state in memory={...}"
    lines = [line.strip() for line in text.splitlines() if line.strip() and "Failed in nopython" not in line]
    detail = [line for line in lines[1:3] if line.startswith(">>>")]
    return " ".join(lines[:1] + detail)


def _spell(kind: Any) -> str:
    if isinstance(kind, types.Optional | types.NoneType):
        return "None"
    return "True or False" if isinstance(kind, types.Boolean) else str(types.unliteral(kind))


@register_pass(mutates_CFG=False, analysis_only=True)
class _CheckStores(AnalysisPass):  # type: ignore[misc]
    """Numba would silently cut 0.5 to 0 when storing it in a whole-number field."""

    _name = "evo_check_stores"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for store in block.find_insts((ir.SetAttr, ir.SetItem, ir.StaticSetItem)):
                target, value = state.typemap[store.target.name], state.typemap[store.value.name]
                if target == GAME:
                    raise TypingError("game is read-only; keep state in memory={...}", store.loc)
                if isinstance(target, types.Record):
                    target = target.typeof(store.attr if isinstance(store, ir.SetAttr) else store.index)
                whole = isinstance(getattr(target, "dtype", target), types.Integer | types.Boolean)
                if whole and isinstance(getattr(value, "dtype", value), types.Float):
                    raise TypingError(
                        "it stores a float among whole numbers; start them at 0.0, not 0", store.loc
                    )
        return False


class _CheckingCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheckStores, NopythonTypeInference)
        passes.finalize()
        return [passes]


_SAFE: dict[str, Any] = {"boundscheck": True, "pipeline_class": _CheckingCompiler}
