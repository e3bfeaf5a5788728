"""What Numba would let a coded strategy get wrong in silence, and plain words for what it refuses."""

import re
from collections.abc import Iterator, Mapping
from operator import contains, eq, ne
from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.errors import TypingError
from numba.core.typed_passes import NopythonTypeInference

from evo.ipd.seat import GAME, VISIBLE

_RANDOM_STATE = re.compile(r"numba_get_(np|py)_random_state")


def explain(error: Exception) -> str:
    """The gist of Numba's many lines."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    if unknown := re.search(r"Unknown attribute '(\w+)' of type Game", text):
        return f"game has no {unknown[1]}; it has {', '.join(VISIBLE)}"
    if isinstance(error, KeyError):
        return f"{text} is not declared in memory={{...}}"
    if unknown := re.search(r"Field '(\w+)' was not found", text):
        return f"{unknown[1]!r} is not declared in memory={{...}}"
    if untyped := re.search(r"Untyped global name '(\w+)'", text):
        return f"Numba cannot use {untyped[1]}; use numbers, tuples, arrays and @evo.ipd.helper functions"
    if listed := re.search(r"reflected list.* variable '(\w+)' in globals", text):
        return f"Numba cannot use the list {listed[1]}; make it a tuple or an array"
    if "readonly array" in text and "setitem" in text:
        return "the histories and global arrays are read-only; keep state in memory={...}"
    if isinstance(error, AttributeError | AssertionError):
        return (
            "Numba failed on it without a reason; look for arithmetic in place that changes an array's type"
        )
    lines = [line.strip() for line in text.splitlines() if line.strip() and "Failed in nopython" not in line]
    return " ".join(lines[:1] + [line for line in lines[1:3] if line.startswith(">>>")])


def fault_in_result(returned: Any) -> str | None:
    """What is wrong with a strategy that returns this Numba type."""
    if isinstance(returned, types.Integer):
        return None
    if isinstance(returned, types.Optional | types.NoneType):
        return "it must return C or D on every path, and on some it returns nothing"
    if isinstance(returned, types.Boolean):
        return "it returns True or False, which are no moves; write D if ... else C"
    return (
        f"it must return evo.ipd.C or D, which are 0 and 1, not {'text' if _is_text(returned) else returned}"
    )


def draws_unseeded(llvm: str) -> bool:
    """Whether compiled code calls `random` or `numpy.random`, directly or not."""
    return bool(_RANDOM_STATE.search(llvm))


def _faults(function: Any, kinds: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each unsafe step in the typed IR of a `function`, with its place in the source."""
    for block in function.blocks.values():
        for step in block.find_insts((ir.SetAttr, ir.SetItem, ir.StaticSetItem)):
            target = kinds[step.target.name]
            if target == GAME:
                yield "game is read-only; keep state in memory={...}", step.loc
            elif isinstance(target, types.Record):
                target = target.typeof(step.attr if isinstance(step, ir.SetAttr) else step.index)
            if _truncates(target, kinds[step.value.name]):
                yield "it stores a fraction among whole numbers; start them at 0.0, not 0", step.loc
        for step in block.find_insts(ir.Assign):
            if fault := _fault_in_value(step.value, kinds[step.target.name], kinds):
                yield fault, step.loc


def _fault_in_value(value: Any, kind: Any, kinds: Mapping[str, Any]) -> str | None:
    # The subclass of Dispatcher is for blocks of plain Python, which checks its own indices.
    if type(kind) is types.Dispatcher and not kind.dispatcher.targetoptions.get("boundscheck"):
        return f"{kind.dispatcher.__name__} would not check its indices; mark it @evo.ipd.helper instead"
    if isinstance(kind, types.NumpyFlatType):
        return ".flat would not check its indices; use .ravel()"
    compares = isinstance(value, ir.Expr) and value.op == "binop" and value.fn in (eq, ne, contains)
    if compares and _is_text(kinds[value.lhs.name]) != _is_text(kinds[value.rhs.name]):
        return "it compares a number with text; moves are the numbers evo.ipd.C and D"
    return None


def _truncates(target: Any, value: Any) -> bool:
    whole = isinstance(getattr(target, "dtype", target), types.Integer | types.Boolean)
    return whole and isinstance(getattr(value, "dtype", value), types.Float)


def _is_text(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return any(map(_is_text, kind))
    return isinstance(types.unliteral(getattr(kind, "dtype", kind)), types.UnicodeType)


@register_pass(mutates_CFG=False, analysis_only=True)
class _CheckSafety(AnalysisPass):  # type: ignore[misc]
    _name = "evo_check_safety"

    def __init__(self) -> None:
        """Numba declares this abstract."""
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for fault, place in _faults(state.func_ir, state.typemap):
            raise TypingError(fault, place)
        return False


class _CheckingCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheckSafety, NopythonTypeInference)
        passes.finalize()
        return [passes]


CHECKED: dict[str, Any] = {"boundscheck": True, "pipeline_class": _CheckingCompiler}
"""Numba's options for strategies and their helpers."""
