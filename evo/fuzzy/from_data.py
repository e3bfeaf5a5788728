"""A first system, learned from a table: terms spread evenly, and rules on a grid or at fuzzy clusters."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import skfuzzy
from numpy.typing import ArrayLike

from evo.errors import InputError, check_count
from evo.fuzzy.consequents import LeastSquares
from evo.fuzzy.rows import check_examples, column_names
from evo.fuzzy.rules import Clause, Rule
from evo.fuzzy.shapes import Floats, Indices
from evo.fuzzy.system import System, check_setting, mamdani, sugeno
from evo.fuzzy.variables import Variable, gaussian, triangle, tuple_of
from evo.randomness import Seed, as_generator

MOST_RULES = 1000
MOST_INPUTS = 100

_TERM_NAMES = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("lowest", "low", "high", "highest"),
    5: ("lowest", "low", "medium", "high", "highest"),
    6: ("lowest", "lower", "low", "high", "higher", "highest"),
    7: ("lowest", "lower", "low", "medium", "high", "higher", "highest"),
}
_MOST_NAMED = max(_TERM_NAMES)
# By default a system has about as many numbers in its conclusions as a few hundred rows can settle.
_USUAL_COEFFICIENTS = 110
_MOST_CLUSTERED_ROWS = 5000


def learn_system(
    rows: ArrayLike,
    targets: ArrayLike,
    *,
    inputs: Sequence[str] | None = None,
    output: str = "y",
    kind: str = "sugeno",
    terms: int | None = None,
    rules: int | None = None,
    seed: Seed = None,
) -> System:
    """A system that predicts `targets` from `rows` (rows × inputs), with `terms` Gaussians on each input.

    There is a rule for each combination of terms or, if `rules` is given or the inputs are many, a rule for
    each cluster that fuzzy c-means finds. The columns of a dict or data frame name the inputs.
    """
    inputs = column_names(rows) if inputs is None else tuple_of(str, "the inputs", inputs)
    table, wanted = check_examples(rows, targets, inputs)
    check_setting("kind", kind, kind)
    width = check_count("the number of inputs", table.shape[1], 1, MOST_INPUTS)
    names = inputs or [f"x{column + 1}" for column in range(width)]
    terms, rules = _size(width, _USUAL_COEFFICIENTS // (width + 1 if kind == "sugeno" else 1), terms, rules)
    variables = [_input(name, values, terms) for name, values in zip(names, table.T, strict=True)]
    if rules is None:
        cells = np.array(list(product(range(terms), repeat=width)))
    else:
        cells = _clustered_cells(table, wanted, terms, rules, seed)
    ifs = [Rule([Clause(column, term) for column, term in enumerate(cell)], ()) for cell in cells.tolist()]
    build = sugeno if kind == "sugeno" else mamdani
    premises = build(variables, [Variable(output, *_span(output, wanted))], ifs, name="learned")
    conclude = _conclude_functions if kind == "sugeno" else _conclude_sets
    return conclude(premises, table, wanted)


def _size(width: int, usual_rules: int, terms: int | None, rules: int | None) -> tuple[int, int | None]:
    """The terms an input, and the number of clusters or None for a full grid."""
    if terms is not None:
        terms = check_count("terms", terms, 2, 50)
    if rules is None:
        fitting = [count for count in _TERM_NAMES if count**width <= usual_rules]
        if terms is None and fitting:
            return fitting[-1], None
        if terms is not None and terms**width <= MOST_RULES:
            return terms, None
        if terms is not None:
            raise InputError(
                f"{terms} terms on each of {width} inputs make more than {MOST_RULES:,} rules; "
                "give a number of rules, or fewer terms"
            )
        rules = min(max(usual_rules, 4), 20)
    rules = check_count("rules", rules, 2, MOST_RULES)
    return terms or max(3, math.ceil(rules ** (1 / width))), rules


def _span(name: str, values: Floats) -> tuple[float, float]:
    if values.min() == values.max():
        raise InputError(f"{name!r} is {values[0]:g} in every training row; it must vary")
    return values.min(), values.max()


def _input(name: str, values: Floats, count: int) -> Variable:
    """Gaussians from end to end, that cross their neighbours at one half."""
    low, high = _span(name, values)
    means, step = np.linspace(low, high, count, retstep=True)
    sigma = step / math.sqrt(8 * math.log(2))
    labels = _TERM_NAMES.get(count) or [f"level{k + 1}" for k in range(count)]
    terms = [gaussian(label, mean=mean, sigma=sigma) for label, mean in zip(labels, means, strict=True)]
    return Variable(name, low, high, terms)


def _clustered_cells(table: Floats, targets: Floats, terms: int, count: int, seed: Seed) -> Indices:
    """(rules × inputs): the terms nearest to each cluster's centre, in inputs and target together."""
    rng = as_generator(seed)
    points = np.column_stack([table, targets])
    points = (points - points.min(axis=0)) / np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    points = points[rng.permutation(len(points))[:_MOST_CLUSTERED_ROWS]]
    # At the usual exponent of 2, the centres all drift to the mean when the dimensions are many.
    exponent = min(2, 1 + 2 / points.shape[1])
    first = rng.dirichlet(np.ones(count), len(points)).T
    centres = skfuzzy.cmeans(points.T, count, exponent, error=1e-3, maxiter=100, init=first)[0]
    # Where clusters share a cell, the cells of the (shuffled) rows make up the number.
    cells = np.rint(np.vstack([centres, points])[:, :-1] * (terms - 1)).astype(np.int64)
    return np.unique(cells[np.sort(np.unique(cells, axis=0, return_index=True)[1])[:count]], axis=0)


def _conclude_functions(premises: System, table: Floats, targets: Floats) -> System:
    solver = LeastSquares(table, targets, len(premises.rules), sloped=True, average=True)
    strengths = premises.strengths(table)
    terms = solver.terms(solver.fit(strengths, solver.best_penalty(strengths)))
    return _concluded(premises, replace(premises.outputs[0], terms=terms), range(len(terms)))


def _conclude_sets(premises: System, table: Floats, targets: Floats) -> System:
    """Each rule takes the set nearest to the mean target of the rows that fire it, weighed by strength."""
    output = premises.outputs[0]
    peaks, step = np.linspace(output.low, output.high, _MOST_NAMED, retstep=True)
    labels = _TERM_NAMES[_MOST_NAMED]
    terms = [
        triangle(label, peak - step, peak, peak + step) for label, peak in zip(labels, peaks, strict=True)
    ]
    weights = premises.strengths(table) ** 2 + np.finfo(float).tiny
    choices = np.rint((targets @ (weights / weights.sum(axis=0)) - output.low) / step).astype(int)
    # The range holds the outer triangles whole, or no centroid could reach the extreme targets.
    whole = Variable(output.name, output.low - step, output.high + step, terms)
    return _concluded(premises, whole, choices.tolist())


def _concluded(premises: System, output: Variable, terms: Sequence[int]) -> System:
    rules = [replace(rule, conclusions=[Clause(0, k)]) for rule, k in zip(premises.rules, terms, strict=True)]
    return replace(premises, outputs=[output], rules=rules)
