"""How the tour kernels are compiled.

They allocate nothing, so they do without Numba's reference counting, which would touch every array
of a named tuple at every call. Those that only other kernels call also do without a Python wrapper,
which takes longer to compile than they do.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numba
import numpy as np

from evo.compiled import kernel

F = TypeVar("F", bound=Callable[..., Any])

signed = cast(Callable[[Any], int], np.int64)
"""In a kernel, `int` leaves an unsigned number unsigned, and so unfit for subtraction."""
unsigned = cast(Callable[[Any], int], np.uint32)
"""Spares an index the test for being negative."""

_BARE = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def entry(function: F) -> F:
    """A kernel that Python calls."""
    return kernel(**_BARE)(function)


def inner(function: F) -> F:
    """A kernel for kernels alone."""
    return _for_kernels(kernel(**_BARE, no_cpython_wrapper=True)(function))


def inlined(function: F) -> F:
    """A kernel for kernels alone, which costs less to run than its arguments cost to pass."""
    return _for_kernels(kernel(**_BARE, no_cpython_wrapper=True, forceinline=True)(function))


def _for_kernels(function: F) -> F:
    """Compile once for all integer types, and refuse a call from Python, which would crash Numba."""
    if numba.config.DISABLE_JIT:
        return function
    dispatcher: Any = function
    template = dispatcher.get_call_template

    def widened(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        plain = map(numba.types.unliteral, arguments)
        return template(
            [numba.int64 if kind in numba.types.integer_domain else kind for kind in plain], keywords
        )

    def refuse(*_: object) -> NoReturn:
        raise TypeError(f"{dispatcher.__name__} can be called from compiled code only")

    vars(dispatcher).update(get_call_template=widened, _compile_for_args=refuse, _insert=lambda *_: None)
    return function


def _add_one_atomically(_typing: object, counter: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: object, arguments: Any) -> Any:
        data = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", data, context.get_constant(numba.int64, 1), "monotonic")

    return numba.int64(counter), generate


claim: Callable[[Any], int] = numba.extending.intrinsic(_add_one_atomically)
"""In a kernel, `claim(counter)` adds 1 to `counter[0]` and returns the old value, to one thread only."""


def _assume(_typing: object, condition: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: object, arguments: Any) -> Any:
        builder.assume(arguments[0])
        return context.get_dummy_value()

    return numba.void(condition), generate


assume: Callable[[bool], None] = numba.extending.intrinsic(_assume)
"""In a kernel, tells the compiler what always holds. Told an array's width, it can use vector registers."""
