"""Membership functions against their textbook formulas, one value at a time."""

import math

import numpy as np
import pytest
import skfuzzy

from evo import InputError, fuzzy


def gauss(x, sigma, mean):
    return math.exp(-((x - mean) ** 2) / (2 * sigma**2))


def sigmoid(x, slope, centre):
    return 1 / (1 + math.exp(-slope * (x - centre)))


def rise(x, a, b):
    return 1 if x >= b else 0 if x <= a else (x - a) / (b - a)


def spline(x, a, b):
    if a >= b:
        return float(x >= (a + b) / 2)
    t = rise(x, a, b)
    return 2 * t**2 if t <= 0.5 else 1 - 2 * (1 - t) ** 2


FORMULAS = {
    "trimf": lambda x, a, b, c: min(rise(x, a, b), rise(-x, -c, -b)),
    "trapmf": lambda x, a, b, c, d: min(rise(x, a, b), rise(-x, -d, -c)),
    "linsmf": rise,
    "linzmf": lambda x, a, b: rise(-x, -b, -a),
    "smf": spline,
    "zmf": lambda x, a, b: spline(-x, -b, -a),
    "pimf": lambda x, a, b, c, d: spline(x, a, b) * spline(-x, -d, -c),
    "gaussmf": gauss,
    "gauss2mf": lambda x, s1, c1, s2, c2: gauss(min(x, c1), s1, c1) * gauss(max(x, c2), s2, c2),
    "gbellmf": lambda x, a, b, c: 1 / (1 + abs((x - c) / a) ** (2 * b)),
    "sigmf": sigmoid,
    "dsigmf": lambda x, a1, c1, a2, c2: abs(sigmoid(x, a1, c1) - sigmoid(x, a2, c2)),
    "psigmf": lambda x, a1, c1, a2, c2: sigmoid(x, a1, c1) * sigmoid(x, a2, c2),
    "discretemf": lambda x, *pairs: np.interp(x, pairs[::2], pairs[1::2]),
}
CASES = {
    "trimf": [(1, 2, 5), (1, 1, 4), (1, 4, 4), (3, 3, 3)],
    "trapmf": [(0, 1, 3, 6), (0, 0, 1, 3), (2, 2, 4, 4), (0, 4, 2, 6), (-math.inf, -math.inf, 1, 3)],
    "linsmf": [(1, 4), (2, 2)],
    "linzmf": [(1, 4), (2, 2)],
    "smf": [(1, 4), (2, 2), (4, 1)],
    "zmf": [(1, 4), (2, 2), (4, 1)],
    "pimf": [(0, 2, 3, 6), (1, 1, 3, 3), (0, 4, 2, 6), (2, 0, 3, 5)],
    "gaussmf": [(1.5, 4), (-2, 1)],
    "gauss2mf": [(1, 2, 0.5, 4), (1, 4, 2, 2)],
    "gbellmf": [(2, 1.3, 4)],
    "sigmf": [(-2, 3)],
    "dsigmf": [(1, 2, 5, 3)],
    "psigmf": [(2, 1, -3, 4)],
    "discretemf": [(0, 0.2, 1, 1, 4, 0.5)],
}


@pytest.mark.parametrize(("shape", "parameters"), [(shape, case) for shape in CASES for case in CASES[shape]])
def test_degrees_follow_the_formula(shape, parameters):
    x = np.arange(-2, 8, 0.125)
    expected = [FORMULAS[shape](value, *parameters) for value in x]
    np.testing.assert_allclose(fuzzy.Term("t", shape, parameters).degree(x), expected, atol=1e-14)


@pytest.mark.parametrize("shape", ["trimf", "trapmf", "smf", "zmf", "pimf", "gaussmf", "gbellmf", "sigmf"])
def test_degrees_come_from_scikit_fuzzy(shape, monkeypatch):
    monkeypatch.setattr(skfuzzy, shape, lambda x, *_: np.full(x.shape, 0.123))
    assert 0.123 in fuzzy.Term("t", shape, CASES[shape][0]).degree([0.5, 1.5])


def test_far_values_raise_no_warning_and_nan_has_no_degree():
    with np.errstate(all="raise"):
        degrees = fuzzy.Term("t", "sigmf", (50, 0)).degree([-1e300, 1e300, np.nan])
    np.testing.assert_array_equal(degrees, [0, 1, np.nan])


@pytest.mark.parametrize(
    ("shape", "parameters", "message"),
    [
        ("trimf", (3, 2, 1), "rising order"),
        ("trimf", (1, 2), "needs 3 parameters"),
        ("trimf", (1, 2, math.nan), "finite"),
        ("trapmf", (-math.inf, 0, 1, 2), "finite"),
        ("gaussmf", (0, 5), "width other than 0"),
        ("gausmf", (1, 5), "did you mean gaussmf"),
        ("discretemf", (0, 0, 1, 2), "degrees from 0 to 1"),
        ("constant", ("5",), "must be a Real"),
    ],
)
def test_impossible_terms_are_refused(shape, parameters, message):
    with pytest.raises(InputError, match=message):
        fuzzy.Term("t", shape, parameters)
