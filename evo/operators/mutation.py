"""Mutation: `genomes` (individuals × loci) are changed in place.

`rate` is always a chance for each gene; by default it is such that one gene a genome changes on average.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.errors import check_number
from evo.genomes import Bits, Box, Genomes
from evo.operators.base import Indices, mutation
from evo.operators.loci import below, distinct, row_starts, scattered


@mutation(on=Bits)
def flip_bits(genomes: Genomes, rng: Generator, *, rate: float | None = None) -> None:
    """Flip each bit with chance `rate`."""
    flipped = scattered(genomes, rate, rng)
    genomes.put(flipped, genomes.take(flipped) == 0)


@mutation(on=Bits)
def flip_one_bit(genomes: Genomes, rng: Generator) -> None:
    """Flip exactly one bit of each genome."""
    flipped = row_starts(genomes) + below(genomes.shape[1], (len(genomes), 1), rng)
    genomes.put(flipped, genomes.take(flipped) == 0)


@mutation(on=Box)
def gaussian(
    genomes: Genomes, rng: Generator, *, space: Box, rate: float | None = None, sigma: float | None = None
) -> None:
    """Add normal noise to each gene with chance `rate`; `sigma` is by default a tenth of the gene's range."""
    genes = scattered(genomes, rate, rng)
    loci = genes % space.length
    scale = space.span[loci] / 10 if sigma is None else check_number("sigma", sigma, least=0)
    _move(genomes, genes, rng.standard_normal(len(genes)) * scale, space, rng)


@mutation(on=Box)
def polynomial(
    genomes: Genomes, rng: Generator, *, space: Box, rate: float | None = None, eta: float = 20.0
) -> None:
    """Move each gene with chance `rate`, by Deb's polynomial law; a larger `eta` gives shorter steps."""
    power = 1 / (check_number("eta", eta, least=0) + 1)
    genes = scattered(genomes, rate, rng)
    draws = 2 * rng.random(len(genes)) - 1
    steps = np.copysign(1 - np.abs(draws) ** power, draws)
    _move(genomes, genes, steps * space.span[genes % space.length], space, rng)


@mutation(on=Box)
def random_reset(genomes: Genomes, rng: Generator, *, space: Box, rate: float | None = None) -> None:
    """Draw each gene afresh from its whole range, with chance `rate`."""
    genes = scattered(genomes, rate, rng)
    genomes.put(genes, space.draw(genes % space.length, rng))


@mutation
def swap(genomes: Genomes, rng: Generator) -> None:
    """Exchange two genes of each genome."""
    if genomes.shape[1] > 1:
        places = np.hstack(distinct(genomes.shape[1], 2, len(genomes), rng)) + row_starts(genomes)
        genomes.put(places, genomes.take(places[:, ::-1]))


@mutation
def inversion(genomes: Genomes, rng: Generator) -> None:
    """Reverse one stretch of each genome."""
    if genomes.shape[1] > 1:
        u, v = distinct(genomes.shape[1], 2, len(genomes), rng)
        loci = np.arange(genomes.shape[1])
        _rearrange(genomes, np.where((u <= loci) & (loci <= v), u + v - loci, loci))


@mutation
def segment_insertion(genomes: Genomes, rng: Generator) -> None:
    """Draw loci u < v < w in each genome, and move the genes u..v to just after w."""
    if genomes.shape[1] > 2:
        u, v, w = distinct(genomes.shape[1], 3, len(genomes), rng)
        loci = np.arange(genomes.shape[1])
        turned = u + (loci - u + v + 1 - u) % (w + 1 - u)
        _rearrange(genomes, np.where((u <= loci) & (loci <= w), turned, loci))


def _rearrange(genomes: Genomes, sources: Indices) -> None:
    """Give each locus the gene now at its entry of `sources`, in the same row."""
    sources += row_starts(genomes)
    genomes[:] = genomes.take(sources)


def _move(genomes: Genomes, genes: Indices, steps: NDArray[np.float64], space: Box, rng: Generator) -> None:
    """Add `steps` to the `genes` at those flat indices, within the bounds of `space`."""
    loci = genes % space.length
    values = genomes.take(genes) + steps
    if space.has_whole_genes:
        # A whole gene moves by at least 1, or short steps would round away. A category has no neighbours.
        stepped = genomes.take(genes) + np.copysign(np.ceil(np.abs(steps)), steps)
        values = np.where(space.whole[loci], stepped, values)
        values = np.where(space.unordered[loci], space.draw(loci, rng), values)
    genomes.put(genes, np.minimum(np.maximum(values, space.low[loci]), space.high[loci]))
