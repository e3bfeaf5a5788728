"""Which rows are held out, and which are trained on."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.errors import InputError


class Fold(NamedTuple):
    """Indices of the rows to `train` on and to `test`."""

    train: NDArray[np.intp]
    test: NDArray[np.intp]


def deal(strata: NDArray[np.generic], count: int, rng: Generator) -> NDArray[np.intp]:
    """A fold for each row, dealt like cards, so that even the rarest of the `strata` is spread evenly."""
    order = rng.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    fold_of = np.empty(len(strata), np.intp)
    fold_of[order] = np.arange(len(strata)) % count
    return fold_of


def shuffled_folds(strata: NDArray[np.generic], count: int, rng: Generator) -> list[Fold]:
    """Up to `count` folds that hold out every row once."""
    fold_of = deal(strata, count, rng)
    return [Fold(np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in np.unique(fold_of)]


def rolling_folds(times: NDArray[np.float64], count: int) -> list[Fold]:
    """The later half of the `times` in up to `count` steps, each trained on all that is strictly earlier."""
    moments = np.unique(times)
    if len(moments) < 4:
        raise InputError(f"rolling validation needs at least 4 different times, and there are {len(moments)}")
    later = moments[len(moments) // 2 :]
    return [
        Fold(np.flatnonzero(times < step[0]), np.flatnonzero((times >= step[0]) & (times <= step[-1])))
        for step in np.array_split(later, min(count, len(later)))
    ]
