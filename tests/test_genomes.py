import numpy as np
import pytest
from scipy import stats

import evo

MIXED = evo.Mixed(
    depth=evo.Integers(1, 8), dropout=evo.Reals(0, 0.5), rate=evo.LogScale(1e-5, 0.1), kernel=["rbf", None, 3]
)
SPACES = [
    evo.Bits(9),
    evo.BinaryReals([-1, 0], [1, 10], bits=5),
    evo.BinaryReals([-1, 0], [1, 10], bits=5, gray=True),
    evo.Integers([-3, 5, 7], [3, 5, 1000]),
    evo.Reals(-2, 3, 4),
    evo.Permutation(7),
    evo.RandomKeys(7),
    MIXED,
]


@pytest.mark.parametrize("space", SPACES, ids=repr)
def test_a_decoded_solution_encodes_to_one_that_decodes_alike(space, rng):
    solutions = space.decode_each(space.sample(50, rng))
    for before, after in zip(solutions, space.decode_each(space.encode(solutions)), strict=True):
        assert after == pytest.approx(before)


@pytest.mark.parametrize("space", SPACES[:-1], ids=repr)
def test_decoding_gives_a_fresh_wide_array(space, rng):
    genomes = space.sample(3, rng)
    decoded = space.decode(genomes)
    assert decoded.dtype in (np.int64, np.float64)
    assert not np.shares_memory(decoded, genomes)


def test_binary_and_gray_codes():
    codes = np.array([[0, 0, 0], [0, 0, 1], [0, 1, 1], [0, 1, 0], [1, 1, 0], [1, 0, 0]], dtype=np.uint8)
    assert evo.BinaryReals(0, 7, bits=3).decode(codes).ravel().tolist() == [0, 1, 3, 2, 6, 4]
    assert evo.BinaryReals(0, 7, bits=3, gray=True).decode(codes).ravel().tolist() == [0, 1, 2, 3, 4, 7]
    assert evo.BinaryReals(0, 8, bits=3, endpoint=False).decode(np.ones((1, 3), np.uint8)).item() == 7


def test_integers_are_uniform_with_both_ends(rng):
    values, counts = np.unique(evo.Integers(-2, 2, 4).sample(5000, rng), return_counts=True)
    assert values.tolist() == [-2, -1, 0, 1, 2]
    assert stats.chisquare(counts).pvalue > 0.001


def test_equal_keys_keep_their_order():
    keys = np.array([[0.5] * 30 + [0.1] * 30])
    assert evo.RandomKeys(60).decode(keys)[0].tolist() == [*range(30, 60), *range(30)]


def test_mixed_genes_are_python_values_and_decades_are_equally_likely(rng):
    solutions = MIXED.decode_each(MIXED.sample(4000, rng))
    assert {(type(s["depth"]), type(s["dropout"]), type(s["rate"])) for s in solutions} == {
        (int, float, float)
    }
    assert {s["kernel"] for s in solutions} == {"rbf", None, 3}
    assert stats.kstest([np.log10(s["rate"]) for s in solutions], "uniform", (-5, 4)).pvalue > 0.001


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: evo.Bits(0), "number of bits"),
        (lambda: evo.Bits(2.5), "whole number"),
        (lambda: evo.Reals([0, 2], [1, 1]), "gene 1 needs finite bounds with low ≤ high"),
        (lambda: evo.Reals(0, np.inf), "finite bounds"),
        (lambda: evo.Reals([0, 0], [1, 1, 1]), "lists of one length"),
        (lambda: evo.Reals(0, 1, 10**13), "GB of memory"),
        (lambda: evo.Integers(0, 2.5), "whole numbers"),
        (lambda: evo.LogScale(0, 1), "above 0"),
        (lambda: evo.Mixed(size=(0, 1)), "list of choices"),
        (lambda: evo.Permutation(3).encode([0, 1, 1]), "each of 0 to 2 once"),
        (lambda: evo.Reals(0, 1, 2).encode([0.5, 2]), "out of bounds"),
        (lambda: evo.Bits(3).encode([1, 0]), "has 3 genes, not 2"),
        (lambda: MIXED.encode({"dept": 1}), "did you mean depth"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(evo.InputError, match=message):
        make()
