"""How the tour kernels are compiled.

They allocate nothing, so they do without Numba's reference counting, which would touch every array
of a named tuple at every call. Those that only other kernels call also do without a Python wrapper,
which takes longer to compile than they do.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from evo.compiled import kernel

F = TypeVar("F", bound=Callable[..., Any])

_BARE = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def entry(function: F) -> F:
    """A kernel that Python calls."""
    return kernel(**_BARE)(function)


def inner(function: F) -> F:
    """A kernel for kernels alone."""
    return _closed_to_python(kernel(**_BARE, no_cpython_wrapper=True)(function))


def inlined(function: F) -> F:
    """A kernel for kernels alone, which costs less to run than its arguments cost to pass."""
    return _closed_to_python(kernel(**_BARE, no_cpython_wrapper=True, forceinline=True)(function))


def _closed_to_python(dispatcher: F) -> F:
    """Have a call from Python raise an error, where Numba would jump to the missing wrapper and crash."""

    def refuse(*_: object) -> NoReturn:
        raise TypeError(f"{dispatcher.__name__} can be called from compiled code only")

    vars(dispatcher).update(_compile_for_args=refuse, _insert=lambda *_: None)
    return dispatcher
