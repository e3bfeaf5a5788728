"""What a chromosome is: its bounds, how to sample it, and how to decode it.

A population is stored as one array, a row an individual. Operators work on stored rows; fitness functions
see decoded ones.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError, check_count, check_memory, unknown_name

Genomes: TypeAlias = NDArray[Any]

# Whole numbers pass through float64 in arithmetic operators, which is exact up to here.
_LARGEST_INTEGER = 2**53


class Space(ABC):
    """The set of valid genomes of `length` genes."""

    length: int
    dtype: type[np.generic]

    @abstractmethod
    def sample(self, count: int, rng: Generator) -> Genomes:
        """`count` uniformly random genomes, as (count × length)."""

    @abstractmethod
    def repair(self, genomes: Genomes) -> None:
        """Make numeric `genomes` valid in place, or raise an InputError that shows one that cannot be."""

    def decode(self, genomes: Genomes) -> Any:
        """A fresh copy of `genomes` as a vectorized fitness function sees them: int64 or float64."""
        return genomes.astype(np.float64 if self.dtype is np.float64 else np.int64)

    def decode_each(self, genomes: Genomes) -> Sequence[Any]:
        """`genomes` one by one, as an ordinary fitness function sees them."""
        return list(self.decode(genomes))

    def encode(self, solutions: Any) -> Genomes:
        """One or several known `solutions`, stored or decoded, as stored rows. Invalid ones are refused."""
        given = self.as_rows(solutions)
        genomes = given.copy()
        self.repair(genomes)
        self._refuse(given, genomes != given, "is out of bounds, or has a fraction for a whole number")
        return genomes.astype(self.dtype)

    def as_rows(self, solutions: Any) -> NDArray[np.float64]:
        """`solutions` as a fresh (individuals × length) array of numbers, not yet known to be valid."""
        rows = _as_numbers(solutions)
        if rows.shape[1] != self.length:
            raise InputError(f"a genome of {self} has {self.length} genes, not {rows.shape[1]}")
        return rows

    def _refuse(self, genomes: Genomes, faulty: NDArray[np.bool_], fault: str) -> None:
        if np.count_nonzero(faulty):
            raise InputError(f"the genome {show_genome(genomes[faulty.any(axis=1).argmax()])} {fault}")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.length})"


class Bits(Space):
    """Strings of `length` zeros and ones."""

    dtype = np.uint8

    def __init__(self, length: int) -> None:
        self.length = check_count("the number of bits", length)

    def sample(self, count: int, rng: Generator) -> Genomes:
        return rng.integers(2, size=(count, self.length), dtype=np.bool_).view(np.uint8)

    def repair(self, genomes: Genomes) -> None:
        if genomes.dtype != np.uint8 or genomes.max(initial=0) > 1:
            self._refuse(genomes, (genomes != 0) & (genomes != 1), "has a gene that is neither 0 nor 1")


class BinaryReals(Bits):
    """Real numbers from `low` to `high`, each coded in `bits` bits, the most significant first.

    In Gray code, neighbouring values differ in one bit. Without `endpoint`, `high` itself is left out.
    """

    def __init__(
        self,
        low: ArrayLike,
        high: ArrayLike,
        length: int | None = None,
        *,
        bits: int = 16,
        gray: bool = False,
        endpoint: bool = True,
    ) -> None:
        self.values = Reals(low, high, length)
        self.bits, self.gray = check_count("bits", bits, most=52), gray
        super().__init__(self.values.length * self.bits)
        self._places = 1 << np.arange(self.bits)[::-1]
        self._step = self.values.span / (2**self.bits - endpoint)

    def decode(self, genomes: Genomes) -> Any:
        digits = genomes.reshape(len(genomes), self.values.length, self.bits)
        if self.gray:
            digits = np.bitwise_xor.accumulate(digits, axis=2)
        return np.minimum(self.values.low + (digits @ self._places) * self._step, self.values.high)

    def encode(self, solutions: Any) -> Genomes:
        if _as_numbers(solutions).shape[1] == self.length:
            return super().encode(solutions)
        offsets = self.values.encode(solutions) - self.values.low
        levels = np.rint(offsets / np.where(self._step > 0, self._step, 1)).astype(np.int64)
        levels = np.minimum(levels, 2**self.bits - 1)
        if self.gray:
            levels ^= levels >> 1
        return np.asarray(levels[..., None] & self._places > 0, dtype=np.uint8).reshape(-1, self.length)

    def __repr__(self) -> str:
        return f"Binary{repr(self.values)[:-1]}, bits={self.bits}, gray={self.gray})"


class Permutation(Space):
    """Orders of the numbers 0 to `length` − 1."""

    dtype = np.int64

    def __init__(self, length: int) -> None:
        self.length = check_count("the length of a permutation", length)

    def sample(self, count: int, rng: Generator) -> Genomes:
        genomes = np.tile(np.arange(self.length, dtype=np.int64), (count, 1))
        return rng.permuted(genomes, axis=1, out=genomes)

    def repair(self, genomes: Genomes) -> None:
        faulty = np.sort(genomes, axis=1) != np.arange(self.length)
        self._refuse(genomes, faulty, f"does not hold each of 0 to {self.length - 1} once")


class Box(Space):
    """Genes between bounds, both included. `whole` marks integer genes, and `unordered` categories."""

    dtype: type[np.generic] = np.float64

    def __init__(self, low: ArrayLike, high: ArrayLike, length: int | None = None) -> None:
        self.low, self.high = _as_bounds(low, high, length)
        self.length = len(self.low)
        self.span = self.high - self.low
        self.whole = np.zeros(self.length, dtype=np.bool_)
        self.unordered = np.zeros(self.length, dtype=np.bool_)

    @cached_property
    def has_whole_genes(self) -> bool:
        return bool(self.whole.any())

    def sample(self, count: int, rng: Generator) -> Genomes:
        return self.draw(np.broadcast_to(np.arange(self.length), (count, self.length)), rng)

    def draw(self, loci: NDArray[np.intp], rng: Generator) -> Genomes:
        """A uniformly random value for the gene at each of `loci`."""
        whole = self.whole[loci]
        offsets = rng.random(loci.shape) * (self.span[loci] + whole)
        values = self.low[loci] + np.where(whole, np.floor(offsets), offsets)
        return np.asarray(np.minimum(values, self.high[loci]), dtype=self.dtype)

    def repair(self, genomes: Genomes) -> None:
        np.maximum(genomes, self.low, out=genomes, casting="unsafe")
        np.minimum(genomes, self.high, out=genomes, casting="unsafe")
        if genomes.dtype.kind == "f":
            self._refuse(genomes, np.isnan(genomes), "has a gene that is not a number")
            if self.has_whole_genes:
                np.rint(genomes, out=genomes, where=self.whole)

    def __repr__(self) -> str:
        low, high = (_show_bound(bound) for bound in (self.low, self.high))
        return f"{type(self).__name__}({low}, {high}, {self.length})"


class Reals(Box):
    """Real genes from `low` to `high`: arrays of bounds, or two numbers and a `length`."""


class Integers(Box):
    """Whole genes from `low` to `high`, both included: arrays of bounds, or two numbers and a `length`."""

    dtype = np.int64

    def __init__(self, low: ArrayLike, high: ArrayLike, length: int | None = None) -> None:
        super().__init__(low, high, length)
        bounds = np.concatenate([self.low, self.high])
        if (faulty := (bounds % 1 != 0) | (np.abs(bounds) >= _LARGEST_INTEGER)).any():
            raise InputError(f"bounds of Integers are whole numbers within ±2^53, not {bounds[faulty][0]:g}")
        self.whole[:] = True


class RandomKeys(Reals):
    """Keys from 0 to 1 that decode to the order which sorts them; equal keys keep their order."""

    def __init__(self, length: int) -> None:
        super().__init__(0, 1, check_count("the number of keys", length))

    def decode(self, genomes: Genomes) -> Any:
        return np.argsort(genomes, axis=1, kind="stable").astype(np.int64, copy=False)

    def encode(self, solutions: Any) -> Genomes:
        rows = self.as_rows(solutions)
        if rows.max(initial=0) <= 1 and np.asarray(solutions).dtype.kind == "f":
            return super().encode(rows)
        return (np.argsort(Permutation(self.length).encode(rows), axis=1) + 0.5) / self.length

    __repr__ = Space.__repr__


class LogScale:
    """A gene of `Mixed`: a positive real from `low` to `high`, for which every decade is equally likely."""

    def __init__(self, low: float, high: float) -> None:
        self.values = Reals(low, high, 1)
        if low <= 0:
            raise InputError(f"a log scale needs bounds above 0, not {low}")
        self.stored = Reals(np.log(low), np.log(high))

    def decode(self, genes: Genomes) -> NDArray[Any]:
        return np.asarray(np.clip(np.exp(genes), self.values.low, self.values.high))

    def encode(self, value: Any) -> Genomes:
        return np.asarray(np.clip(np.log(self.values.encode(value)), self.stored.low, self.stored.high))

    def __repr__(self) -> str:
        return f"LogScale({self.values.low[0]:g}, {self.values.high[0]:g})"


class _Choice:
    """A gene of `Mixed` that is one of several objects, stored as its index."""

    def __init__(self, options: list[Any]) -> None:
        self.options = np.fromiter(options, dtype=object)
        self.stored = Integers(0, len(options) - 1)

    def decode(self, genes: Genomes) -> NDArray[Any]:
        return self.options[genes.astype(np.intp)]

    def encode(self, value: Any) -> Genomes:
        options = self.options.tolist()
        if value not in options:
            raise unknown_name("choice", value, map(str, options))
        return np.array([[options.index(value)]])

    def __repr__(self) -> str:
        # A checkpoint compares this text, so it must hold no address in memory.
        plain = str | int | float | None
        return str(
            [o if isinstance(o, plain) else getattr(o, "__name__", type(o).__name__) for o in self.options]
        )


Gene: TypeAlias = Integers | Reals | LogScale | list[Any]


class Mixed(Box):
    """Named genes of several kinds. A fitness function gets a dict of Python values.

    `Mixed(depth=Integers(1, 8), dropout=Reals(0, 0.5), rate=LogScale(1e-5, 0.1), kernel=["rbf", "linear"])`
    """

    def __init__(self, named: Mapping[str, Gene] | None = None, /, **genes: Gene) -> None:
        if not (genes := dict(named or {}) | genes):
            raise InputError("Mixed needs at least one named gene")
        self.genes = {name: _as_gene(name, gene) for name, gene in genes.items()}
        boxes = [gene if isinstance(gene, Box) else gene.stored for gene in self.genes.values()]
        lengths = [box.length for box in boxes]
        super().__init__(np.hstack([box.low for box in boxes]), np.hstack([box.high for box in boxes]))
        self.whole = np.hstack([box.whole for box in boxes])
        self.unordered = np.repeat([isinstance(gene, _Choice) for gene in self.genes.values()], lengths)
        self._cuts = np.cumsum(lengths)[:-1]

    def decode(self, genomes: Genomes) -> dict[str, NDArray[Any]]:
        parts = zip(self.genes.items(), np.split(genomes, self._cuts, axis=1), strict=True)
        decoded = {name: gene.decode(part) for (name, gene), part in parts}
        return {name: values[:, 0] if values.shape[1] == 1 else values for name, values in decoded.items()}

    def decode_each(self, genomes: Genomes) -> Sequence[Any]:
        columns = [values.tolist() for values in self.decode(genomes).values()]
        return [dict(zip(self.genes, values, strict=True)) for values in zip(*columns, strict=True)]

    def encode(self, solutions: Any) -> Genomes:
        if isinstance(solutions, Mapping):
            solutions = [solutions]
        return super().encode([self._encode_named(s) if isinstance(s, Mapping) else s for s in solutions])

    def _encode_named(self, solution: Mapping[str, Any]) -> Genomes:
        for name in solution.keys() - self.genes.keys():
            raise unknown_name("gene", name, self.genes)
        for name in self.genes.keys() - solution.keys():
            raise InputError(f"the solution {solution} lacks the gene {name!r}")
        return np.hstack([gene.encode(solution[name])[0] for name, gene in self.genes.items()])

    def __repr__(self) -> str:
        return f"Mixed({', '.join(f'{name}={gene}' for name, gene in self.genes.items())})"


def show_genome(genome: object) -> str:
    """A genome on one line, in full unless it is very long."""
    if isinstance(genome, np.ndarray):
        genome = [
            int(gene) if isinstance(gene, float) and gene % 1 == 0 else gene for gene in genome.tolist()
        ]
    text = " ".join(str(genome).split())
    return text if len(text) <= 2000 else f"{text[:1500]} ... {text[-400:]}"


def _as_gene(name: str, gene: object) -> Box | LogScale | _Choice:
    if isinstance(gene, Integers | Reals | LogScale):
        return gene
    # A tuple such as (0, 1) is more likely meant as bounds than as two choices.
    if isinstance(gene, Iterable) and not isinstance(gene, str | tuple | set) and (options := list(gene)):
        return _Choice(options)
    raise InputError(
        f"the gene {name!r} must be Integers, Reals, LogScale or a list of choices, not {gene!r}"
    )


def _as_numbers(solutions: Any) -> NDArray[np.float64]:
    try:
        rows = np.array(solutions, dtype=np.float64, ndmin=2)
    except (TypeError, ValueError):
        rows = np.empty(())
    if rows.ndim != 2:
        raise InputError(
            f"genomes must be rows of numbers, of equal length, not {show_genome(solutions)[:200]}"
        )
    return rows


def _as_bounds(low: ArrayLike, high: ArrayLike, length: int | None) -> NDArray[np.float64]:
    """The bounds as (2 × genes)."""
    shape = (1,) if length is None else (check_count("length", length),)
    check_memory(f"a genome of {shape[0]:,} genes", 48 * shape[0])
    try:
        bounds = np.array(np.broadcast_arrays(low, high, np.empty(shape))[:2], dtype=np.float64)
    except (TypeError, ValueError):
        bounds = np.empty(0)
    if bounds.ndim != 2 or not bounds.size or length not in (None, bounds.shape[1]):
        raise InputError(f"low and high must be numbers, or lists of one length, not {low!r} and {high!r}")
    with np.errstate(over="ignore", invalid="ignore"):
        span = bounds[1] - bounds[0]
    for gene in np.flatnonzero(~np.isfinite(span) | (span < 0)):
        lowest, highest = bounds[:, gene]
        raise InputError(f"gene {gene} needs finite bounds with low ≤ high, not {lowest:g} and {highest:g}")
    return bounds


def _show_bound(bound: NDArray[np.float64]) -> str:
    return f"{bound[0]:g}" if (bound == bound[0]).all() else show_genome(bound)
