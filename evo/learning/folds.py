"""Which rows are held out, and which are trained on."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.errors import InputError

_FEWEST_DISTINCT = 20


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


def find_copies(X: NDArray[np.float64], numeric: int) -> NDArray[np.intp] | None:
    """For each row, the first that equals it; None if none repeats, or if chance explains those that do.

    A model that was trained on a row's copy has seen its answer. But rows of a few levels, such as ratings
    or doses, coincide by nature, and new rows will too.
    """
    _, firsts, which = np.unique(np.nan_to_num(X, nan=np.inf), return_index=True, return_inverse=True, axis=0)
    if not _FEWEST_DISTINCT <= len(firsts) < len(X):
        return None
    shares = (np.unique(column, return_counts=True)[1] / len(firsts) for column in X[firsts, :numeric].T)
    by_chance = len(X) * len(firsts) * math.prod(share @ share for share in shares)
    return np.asarray(firsts[which]) if by_chance < (len(X) - len(firsts)) / 10 else None


def shuffled_folds(
    strata: NDArray[np.generic], count: int, rng: Generator, originals: NDArray[np.intp] | None = None
) -> list[Fold]:
    """Up to `count` folds that hold out every row once, together with its row in `originals`."""
    dealt, which = np.unique(np.arange(len(strata)) if originals is None else originals, return_inverse=True)
    fold_of = deal(strata[dealt], count, rng)[which]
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
