"""Kernels side by side on threads. They release the interpreter lock, so plain threads use every core."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from evo.errors import check_count

Item = TypeVar("Item")
Answer = TypeVar("Answer")

has_compiled = threading.Event()
"""Set once this process has had to compile a kernel, after which its timings say little about the work."""

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def core_count() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    """The threads to use now: one a core, unless `limit_threads` or NUMBA_NUM_THREADS says fewer."""
    return _limit.get() or int(os.environ.get("NUMBA_NUM_THREADS") or core_count())


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """Have kernels use `count` threads within the block."""
    token = _limit.set(check_count("threads", count))
    try:
        yield
    finally:
        _limit.reset(token)


def thread_map(function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
    """`[function(item) for item in items]`, spread over `thread_count()` threads."""
    items, threads = list(items), thread_count()
    if threads == 1 or len(items) < 2:
        return [function(item) for item in items]
    return list(_pool(threads, os.getpid()).map(function, items))


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A pool for each `process`, because threads do not survive a fork."""
    # A pool's thread that mapped over the same pool would wait for itself.
    return ThreadPoolExecutor(threads, initializer=_limit.set, initargs=(1,))


def one_blas_thread() -> AbstractContextManager[object]:
    """For many small products: BLAS's threads gain nothing on them, and on a busy machine lose tenfold."""
    limited: AbstractContextManager[object] = _blas().limit(limits=1)
    return limited


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def single_threaded_environment() -> dict[str, str]:
    """Variables for a worker process, so that workers, kernels and BLAS together use each core once."""
    libraries = ("NUMBA", "OMP", "OPENBLAS", "MKL")
    return {f"{library}_NUM_THREADS": "1" for library in libraries} | {"VECLIB_MAXIMUM_THREADS": "1"}
