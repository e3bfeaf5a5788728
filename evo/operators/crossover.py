"""Crossover: row i of `first` with row i of `second`, both (pairs × loci), changed in place."""

from functools import lru_cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.errors import InputError, check_chance, check_count, check_number
from evo.genomes import Bits, Box, Genomes, Permutation
from evo.operators.base import Indices, crossover
from evo.operators.loci import below, distinct, row_starts, scattered

Mask = NDArray[np.bool_]

_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


@crossover(on=(Bits, Box))
def one_point(first: Genomes, second: Genomes, rng: Generator, *, after: int | None = None) -> None:
    """Exchange the tails beyond one cut: between two random loci, or `after` so many genes."""
    pairs, length = first.shape
    if after is None:
        cuts = 1 + below(length - 1, (pairs, 1), rng)
    else:
        cuts = np.full((pairs, 1), check_count("after", after, least=0, most=length))
    _exchange(first, second, _beyond(cuts, length))


@crossover(on=(Bits, Box))
def two_point(first: Genomes, second: Genomes, rng: Generator) -> None:
    """Exchange the stretch between two cuts."""
    pairs, length = first.shape
    if length > 1:
        start, stop = distinct(length, 2, pairs, rng)
        _exchange(first, second, _beyond(start + 1, length) ^ _beyond(stop + 1, length))


@crossover(on=(Bits, Box))
def per_locus(first: Genomes, second: Genomes, rng: Generator, *, rate: float | None = None) -> None:
    """Cut before each locus with chance `rate`, by default once a pair, and swap alternate stretches."""
    cuts = np.zeros(first.shape, dtype=np.bool_)
    cuts.flat[scattered(first, rate, rng)] = True
    _exchange(first, second, np.logical_xor.accumulate(cuts, axis=1))


@crossover(on=(Bits, Box))
def uniform(first: Genomes, second: Genomes, rng: Generator, *, rate: float = 0.5) -> None:
    """Exchange each gene with chance `rate`."""
    _exchange(first, second, _tosses(first.shape, check_chance("rate", rate), rng))


@crossover(on=Box)
def blend(first: Genomes, second: Genomes, rng: Generator, *, alpha: float = 0.5) -> None:
    """Draw each gene from the parents' interval, widened on both sides by `alpha` of its width (BLX-α)."""
    alpha = check_number("alpha", alpha, least=0)
    shift = (second - first) * rng.uniform(-alpha, 1 + alpha, first.shape)
    if first.dtype.kind != "f":
        shift = np.rint(shift).astype(first.dtype)
    first += shift
    second -= shift


@crossover(on=Box)
def sbx(first: Genomes, second: Genomes, rng: Generator, *, eta: float = 15.0, rate: float = 0.5) -> None:
    """Simulated binary crossover of each gene with chance `rate`; a larger `eta` stays nearer the parents.

    The spread follows Deb and Agrawal (1995), and each crossed gene goes to either child.
    """
    power = 1 / (check_number("eta", eta, least=0) + 1)
    crossed = np.flatnonzero(_tosses(first.shape, check_chance("rate", rate), rng))
    one, other = first.take(crossed), second.take(crossed)
    # The spread factor is u^power or its reciprocal, with either sign, each equally likely.
    size, side = rng.random((2, len(crossed))) - 0.5
    spread = np.copysign((1 - 2 * np.abs(size) + 1e-16) ** np.copysign(power, size), side)
    shift = (other - one) * (1 - spread) / 2
    if first.dtype.kind != "f":
        shift = np.rint(shift).astype(first.dtype)
    first.put(crossed, one + shift)
    second.put(crossed, other - shift)


@crossover(on=Permutation)
def order(first: Genomes, second: Genomes, rng: Generator) -> None:
    """Keep a stretch, and go on from its end with the other genes in the other parent's order (OX)."""
    keepers, donors, start, stop = _both_ways(first, second, rng)
    length, rows = first.shape[1], row_starts(keepers)
    # Seen from the end of the stretch, the loci to fill come first and the stretch last.
    turned = np.arange(length) + stop
    turned += rows - length * (turned >= length)
    children, offered = keepers.take(turned), donors.take(turned)
    to_fill = np.arange(length) < length - (stop - start)
    missing = np.empty(keepers.size, dtype=np.bool_)
    missing[children + rows] = to_fill
    children[to_fill] = offered.compress(missing.take(offered + rows).ravel())
    keepers.ravel()[turned] = children
    first[:], second[:] = keepers[: len(first)], keepers[len(first) :]


@crossover(on=Permutation)
def partially_mapped(first: Genomes, second: Genomes, rng: Generator) -> None:
    """Exchange a stretch, and mend repeats outside it by the mapping between the two stretches (PMX)."""
    keepers, donors, start, stop = _both_ways(first, second, rng)
    length, rows = first.shape[1], row_starts(keepers)
    inside = _beyond(start, length) ^ _beyond(stop, length)
    keepers += rows
    donors += rows
    mapping = np.arange(keepers.size)
    mapping[donors[inside]] = keepers[inside]
    # A repeat follows the mapping to its end. Squaring it takes log(length) steps for any chain.
    for _ in range(length.bit_length()):
        mapping = mapping.take(mapping)
    children = np.where(inside, donors, mapping.take(keepers)) - rows
    first[:], second[:] = children[: len(first)], children[len(first) :]


def _both_ways(first: Genomes, second: Genomes, rng: Generator) -> tuple[Genomes, Genomes, Indices, Indices]:
    """Each pair of permutations in both roles, stacked, with the start and stop of the pair's stretch."""
    _check_pair(first, second)
    keepers = np.concatenate([first, second], dtype=np.intp, casting="unsafe")
    Permutation(first.shape[1]).repair(keepers)
    start, stop = distinct(first.shape[1] + 1, 2, len(first), rng)
    donors = np.concatenate([keepers[len(first) :], keepers[: len(first)]])
    return keepers, donors, np.concatenate([start, start]), np.concatenate([stop, stop])


def _beyond(cuts: Indices, length: int) -> Mask:
    """For each cut in a column, which of `length` loci lie beyond it."""
    beyond: Mask = _steps(length)[cuts[:, 0]]
    return beyond


@lru_cache(maxsize=8)
def _steps(length: int) -> Mask:
    """Row k is True from locus k on. All are windows on one array, and copying one beats comparing."""
    return np.lib.stride_tricks.sliding_window_view(np.arange(2 * length) >= length, length)[::-1]


def _tosses(shape: tuple[int, ...], chance: float, rng: Generator) -> Mask:
    # A fair toss needs one random bit, where any other needs a whole number.
    return rng.integers(2, size=shape, dtype=np.bool_) if chance == 0.5 else rng.random(shape) < chance


def _exchange(first: Genomes, second: Genomes, where: Mask) -> None:
    """Swap the marked genes. Doing it on their bit patterns has no branch for the processor to mispredict."""
    _check_pair(first, second)
    one, other = first.view(_UNSIGNED[first.itemsize]), second.view(_UNSIGNED[first.itemsize])
    difference = one ^ other
    difference *= where.view(np.uint8)
    one ^= difference
    other ^= difference


def _check_pair(first: Genomes, second: Genomes) -> None:
    if first.shape != second.shape or first.dtype != second.dtype:
        described = " and ".join(f"{parents.shape} of {parents.dtype}" for parents in (first, second))
        raise InputError(f"parents must be arrays of one shape and type, not {described}")
