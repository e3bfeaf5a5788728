"""Seeds, and the care of the global generators that users' code may draw from."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from evo.errors import check_count

Seed: TypeAlias = int | Generator | None


def as_generator(seed: Seed) -> Generator:
    """The generator for a `seed=`: a fresh one for None, and a Generator as it is."""
    if isinstance(seed, Generator):
        return seed
    return np.random.default_rng(None if seed is None else check_count("seed", seed, least=0))


def draw_seed(rng: Generator) -> int:
    """A seed for `seed_globals`, or for another library."""
    return int(rng.random() * 2**32)


def seed_globals(seed: int) -> None:
    """Seed `random` and `numpy.random`, so that code which draws from them repeats with the run."""
    random.seed(seed)
    # Both are Mersenne Twisters, but they expand a seed differently, so their streams are unrelated.
    np.random.seed(seed)  # noqa: NPY002


@contextmanager
def globals_restored() -> Iterator[None]:
    """Leave the caller's `random` and `numpy.random` as they were found."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
