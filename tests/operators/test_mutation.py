import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import evo
from evo import operators as ops


@pytest.mark.parametrize("rate", [None, 0, 0.01, 0.25, 0.4, 1])
def test_each_bit_flips_alone_at_the_rate(rate, rng):
    genomes = np.zeros((40_000, 10), dtype=np.uint8)
    ops.flip_bits(genomes, rng, rate=rate)
    chance = 0.1 if rate is None else rate
    assert genomes.mean(axis=0) == pytest.approx(chance, abs=0.01)
    flips = np.bincount(genomes.sum(axis=1, dtype=int), minlength=11) / len(genomes)
    assert flips == pytest.approx(stats.binom.pmf(range(11), 10, chance), abs=0.01)


def test_exactly_one_bit_flips(rng):
    genomes = np.ones((5000, 6), dtype=np.uint8)
    ops.flip_one_bit(genomes, rng)
    assert set(genomes.sum(axis=1)) == {5}
    assert stats.chisquare((genomes == 0).sum(axis=0)).pvalue > 0.001


@pytest.mark.parametrize(
    ("mutate", "settings", "law"),
    [
        (ops.gaussian, {"sigma": 2}, stats.norm(0, 2).cdf),
        (ops.gaussian, {}, stats.norm(0, 10).cdf),
        (ops.polynomial, {"eta": 20}, lambda x: 0.5 + np.sign(x) * (1 - (1 - abs(x) / 100) ** 21) / 2),
        (ops.random_reset, {}, stats.uniform(-50, 100).cdf),
    ],
)
def test_steps_follow_their_laws(mutate, settings, law, rng):
    genomes = np.zeros((8000, 4))
    mutate(genomes, rng, space=evo.Reals(-50, 50, 4), rate=0.2, **settings)
    assert (genomes != 0).mean() == pytest.approx(0.2, abs=0.01)
    assert stats.kstest(genomes[genomes != 0], law).pvalue > 0.001


@pytest.mark.parametrize("mutate", [ops.gaussian, ops.polynomial])
def test_a_whole_gene_takes_a_whole_step(mutate, rng):
    genomes = np.full((500, 2), 3)
    mutate(genomes, rng, space=evo.Integers(0, 6, 2), rate=1)
    assert 3 not in genomes
    assert {2, 4} <= set(genomes.ravel()) <= set(range(7))


def swapped(genes, u, v):
    return (*genes[:u], genes[v], *genes[u + 1 : v], genes[u], *genes[v + 1 :])


def inverted(genes, u, v):
    return (*genes[:u], *genes[u : v + 1][::-1], *genes[v + 1 :])


def moved(genes, u, v, w):
    return (*genes[:u], *genes[v + 1 : w + 1], *genes[u : v + 1], *genes[w + 1 :])


@pytest.mark.parametrize(
    ("mutate", "plain", "loci"),
    [(ops.swap, swapped, 2), (ops.inversion, inverted, 2), (ops.segment_insertion, moved, 3)],
)
def test_rearrangements_are_uniform_over_their_loci(mutate, plain, loci, rng):
    genomes = np.tile(np.arange(6), (6000, 1))
    mutate(genomes, rng)
    counts = Counter(map(tuple, genomes.tolist()))
    assert set(counts) == {plain(range(6), *chosen) for chosen in itertools.combinations(range(6), loci)}
    assert stats.chisquare(list(counts.values())).pvalue > 0.001
