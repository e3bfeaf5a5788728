import numpy as np
import pytest

from evo import fuzzy
from evo.fuzzy import Term, Variable
from evo.fuzzy.partition import LEAST_COVER, Partition

TIPPER = fuzzy.tipper()
EDGES = [
    fuzzy.triangle("high", 5, 10, 10),
    fuzzy.triangle("low", 0, 0, 5),
    fuzzy.triangle("middle", 0, 5, 10),
]
SMOOTH = [
    Term("a", "zmf", (1, 4)),
    Term("b", "gbellmf", (1, 2, 3)),
    Term("c", "pimf", (3, 4.5, 5, 7)),
    Term("d", "gauss2mf", (1, 6, 0.5, 7)),
    Term("e", "sigmf", (2, 8)),
]
COVERING = [TIPPER.inputs[0], Variable("edges", 0, 10, EDGES), Variable("smooth", 0, 10, SMOOTH)]


def decoded(variable, genes):
    tables = Partition(variable).parameters(genes)
    for row in range(len(genes)):
        yield [Term(t.name, t.shape, table[row]) for t, table in zip(variable.terms, tables, strict=True)]


@pytest.mark.parametrize("variable", COVERING, ids=lambda v: v.name)
def test_any_genes_give_ordered_terms_that_cover_the_range(variable):
    low, _, high = Partition(variable).genes
    rng, x = np.random.default_rng(0), variable.grid(2001)
    extreme = np.where(rng.random((50, len(low))) < 0.5, low, high)
    order = np.argsort([term.degree(x).argmax() for term in variable.terms])
    for terms in decoded(variable, np.vstack([rng.uniform(low, high, (50, len(low))), extreme])):
        degrees = np.array([terms[k].degree(x) for k in order])
        assert degrees.max(axis=0).min() >= LEAST_COVER
        # The tops of the terms, which may be plateaus, follow one another.
        tops = [x[curve >= curve.max() - 1e-9] for curve in degrees]
        assert all(tops[k][0] < tops[k + 1][-1] for k in range(len(tops) - 1))


@pytest.mark.parametrize("variable", [*COVERING, TIPPER.inputs[1], *TIPPER.outputs], ids=lambda v: v.name)
def test_the_starting_genes_give_the_starting_terms(variable):
    [terms] = decoded(variable, Partition(variable).genes[1:2])
    for new, old in zip(terms, variable.terms, strict=True):
        assert new.parameters == pytest.approx(old.parameters)


@pytest.mark.parametrize("variable", COVERING[:2], ids=lambda v: v.name)
def test_the_outer_terms_stay_the_strongest_at_their_ends(variable):
    low, _, high = Partition(variable).genes
    ends = [variable.low, variable.high]
    outer = np.argmax([term.degree(ends) for term in variable.terms], axis=0)
    for terms in decoded(variable, np.random.default_rng(0).uniform(low, high, (200, len(low)))):
        degrees = np.array([term.degree(ends) for term in terms])
        np.testing.assert_allclose(degrees[outer, [0, 1]], degrees.max(axis=0), atol=0.005)


def test_terms_that_touch_go_on_touching():
    [tip] = TIPPER.outputs
    low, _, high = Partition(tip).genes
    for terms in decoded(tip, np.random.default_rng(0).uniform(low, high, (100, len(low)))):
        starts, _, ends = np.transpose([term.parameters for term in terms])
        assert np.all(np.r_[starts, 30] <= np.r_[0, ends] + 1e-9)
