import itertools

import numpy as np
import pytest
from scipy import stats

import evo
from evo import operators as ops


def cross_opposites(mate, rng, length=10, **settings):
    """The first children of zeros crossed with ones."""
    first, second = np.zeros((20_000, length), np.uint8), np.ones((20_000, length), np.uint8)
    mate(first, second, rng, **settings)
    assert (first + second == 1).all()
    return first.astype(int)


def test_the_textbook_cut(rng):
    first, second = np.array([[1, 0, 0, 0, 0, 1, 0, 0]]), np.ones((1, 8), dtype=int)
    ops.one_point(first, second, rng, after=3)
    assert ["".join(map(str, child[0])) for child in (first, second)] == ["10011111", "11100100"]


@pytest.mark.parametrize(("mate", "outcomes"), [(ops.one_point, 9), (ops.two_point, 45)])
def test_every_way_to_cut_is_equally_likely(mate, outcomes, rng):
    children = cross_opposites(mate, rng)
    assert (np.diff(children) == 1).sum(axis=1).tolist() == [1] * len(children)
    counts = np.unique(children, axis=0, return_counts=True)[1]
    assert len(counts) == outcomes
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("rate", [0.02, 0.2, 0.6])
def test_rates_are_chances_at_each_locus(rate, rng):
    cuts = np.abs(np.diff(cross_opposites(ops.per_locus, rng, rate=rate), prepend=0))
    assert cuts.mean(axis=0) == pytest.approx(rate, abs=0.012)
    assert cross_opposites(ops.uniform, rng, rate=rate).mean(axis=0) == pytest.approx(rate, abs=0.012)


def test_blend_is_uniform_over_the_widened_interval(rng):
    first, second = np.full((5000, 1), 2.0), np.full((5000, 1), 6.0)
    ops.blend(first, second, rng, alpha=0.25)
    assert first + second == pytest.approx(8)
    assert stats.kstest(first.ravel(), "uniform", (1, 6)).pvalue > 0.001


def test_sbx_has_debs_spread(rng):
    first, second = np.full((5000, 1), 2.0), np.full((5000, 1), 6.0)
    ops.sbx(first, second, rng, eta=2, rate=1)
    assert first + second == pytest.approx(8)
    spread = np.abs(first - second).ravel() / 4
    assert stats.kstest(spread, lambda b: np.where(b < 1, b**3 / 2, 1 - b**-3 / 2)).pvalue > 0.001


def plain_order(keeper, donor, start, stop):
    kept = keeper[start:stop]
    rest = [gene for gene in donor[stop:] + donor[:stop] if gene not in kept]
    return rest[len(keeper) - stop :] + kept + rest[: len(keeper) - stop]


def plain_mapped(keeper, donor, start, stop):
    mapping = dict(zip(donor[start:stop], keeper[start:stop], strict=True))

    def mended(gene):
        return mended(mapping[gene]) if gene in mapping else gene

    return [donor[locus] if start <= locus < stop else mended(gene) for locus, gene in enumerate(keeper)]


@pytest.mark.parametrize(("mate", "plain"), [(ops.order, plain_order), (ops.partially_mapped, plain_mapped)])
@pytest.mark.parametrize("length", [1, 2, 5, 16])
def test_permutation_crossovers_equal_the_textbooks_for_some_stretch(mate, plain, length, rng):
    parents = [evo.Permutation(length).sample(60, rng) for _ in range(2)]
    children = [side.copy() for side in parents]
    mate(*children, rng)
    for one, other, *pair in zip(*(side.tolist() for side in parents + children), strict=True):
        stretches = itertools.combinations(range(length + 1), 2)
        assert pair in ([plain(one, other, *cuts), plain(other, one, *cuts)] for cuts in stretches)
    assert length < 5 or (children[0] != parents[0]).any(axis=1).mean() > 0.4


def test_unlike_parents_and_broken_permutations_are_refused(rng):
    with pytest.raises(evo.InputError, match="one shape and type"):
        ops.uniform(np.zeros((2, 3)), np.zeros((2, 3), dtype=int), rng)
    with pytest.raises(evo.InputError, match="each of 0 to 2 once"):
        ops.order(np.array([[0, 1, 7]]), np.array([[0, 1, 2]]), rng)
