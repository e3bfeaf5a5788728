"""The one way to compile a function: Numba, cached on disk, without the interpreter lock."""

import hashlib
import inspect
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, overload

import numba
import numpy as np
from numba.core.caching import FunctionCache

from evo.threads import has_compiled

F = TypeVar("F", bound=Callable[..., Any])

_log = logging.getLogger(__name__)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(signature: object = None, /, **options: Any) -> Callable[[F], F]: ...
def kernel(first: Any = None, /, **options: Any) -> Any:
    """Compile a function, as `@kernel` or `@kernel(signature, **options)`; the options are `numba.njit`'s."""
    if inspect.isfunction(first):
        return kernel()(first)

    def compile_function(function: F) -> Any:
        dispatcher = numba.njit(nogil=True, **options)(function)
        if numba.config.DISABLE_JIT:
            return dispatcher
        # This is `cache=True`, with a stricter cache. A function typed at a prompt has no file to cache by.
        with suppress(RuntimeError):
            dispatcher._cache = _WatchfulCache(function)
        if first is not None:
            dispatcher.compile(first)
            dispatcher.disable_compile()
        return dispatcher

    return compile_function


class _WatchfulCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache watches a kernel's own file, though callees and constants from others are compiled in."""

    def _index_key(self, signature: object, codegen: object) -> object:
        ingredients = b"".join(_ingredients(self._py_func, set()))
        return super()._index_key(signature, codegen), hashlib.sha256(ingredients).hexdigest()

    def load_overload(self, signature: object, context: object) -> object:
        compiled = super().load_overload(signature, context)
        if compiled is None:
            has_compiled.set()
            _log.info("Compiling %s", self._py_func.__name__.strip("_"))
        return compiled

    def save_overload(self, signature: object, compiled: object) -> None:
        # A full disk should cost the cache, not the run.
        with suppress(OSError):
            super().save_overload(signature, compiled)


def _ingredients(function: FunctionType, seen: set[FunctionType]) -> Iterator[bytes]:
    """The source files and constants that go into compiling `function`."""
    seen.add(function)
    yield _file_digest(function.__code__.co_filename)
    names = function.__code__.co_names
    named = [function.__globals__.get(name) for name in names]
    modules = [value for value in named if isinstance(value, ModuleType)]
    for value in named + [vars(module).get(name) for module in modules for name in names]:
        callee = getattr(value, "py_func", None) if callable(value) else None
        if isinstance(callee, FunctionType) and callee not in seen:
            yield from _ingredients(callee, seen)
        elif _is_constant(value):
            yield pickle.dumps(value.tolist()) if isinstance(value, np.ndarray) else repr(value).encode()


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, int | float | str | np.number | np.ndarray)


@cache
def _file_digest(name: str) -> bytes:
    path = Path(name)
    return hashlib.sha256(path.read_bytes()).digest() if path.is_file() else b""
