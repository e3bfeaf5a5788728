import pickle
import tracemalloc
from dataclasses import FrozenInstanceError, replace
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd
import pytest

from evo import InputError, fuzzy
from evo.fuzzy import Clause, Rule, Variable
from evo.threads import limit_threads

OPERATORS = {
    "min": np.minimum,
    "prod": np.multiply,
    "einstein_product": lambda a, b: a * b / (1 + (1 - a) * (1 - b)),
    "max": np.maximum,
    "sum": np.add,
    "probor": lambda a, b: a + b - a * b,
    "einstein_sum": lambda a, b: (a + b) / (1 + a * b),
}


def degree(clause, variables, x):
    hedged = variables[clause.variable].terms[clause.term].degree(x) ** clause.power
    return 1 - hedged if clause.negated else hedged


def plain_strengths(system, rows):
    methods = {"and": system.and_method, "or": system.or_method}
    strengths = []
    for rule in system.rules:
        degrees = [degree(clause, system.inputs, rows[:, clause.variable]) for clause in rule.conditions]
        strengths.append(rule.weight * reduce(OPERATORS[methods[rule.connective]], degrees))
    return np.column_stack(strengths)


def plain_defuzzify(method, x, mu):
    if not mu.any():
        return np.nan
    if method == "centroid":
        return x @ mu / mu.sum()
    if method == "bisector":
        return x[np.argmax(mu.cumsum() >= mu.cumsum()[-1] / 2)]
    return {"mom": np.mean, "som": np.min, "lom": np.max}[method](x[mu == mu.max()])


def plain_mamdani(system, rows, output):
    x = system.outputs[output].grid(system.points)
    aggregates = np.zeros((len(rows), len(x)))
    for rule, strength in zip(system.rules, plain_strengths(system, rows).T, strict=True):
        for clause in rule.conclusions:
            if clause.variable == output:
                implied = OPERATORS[system.implication](strength[:, None], degree(clause, system.outputs, x))
                aggregates = OPERATORS[system.aggregation](aggregates, implied)
    return [plain_defuzzify(system.defuzzifier, x, mu) for mu in aggregates]


def random_variable(name, rng):
    triangles = [fuzzy.triangle(f"t{k}", *np.sort(rng.uniform(-6, 6, 3))) for k in range(3)]
    return Variable(name, -5, 5, [*triangles, fuzzy.gaussian("g", mean=rng.normal(), sigma=1.0)])


def random_system(rng, rules, **settings):
    def clauses(count):
        chosen = rng.permutation(count)[: rng.integers(1, count + 1)]
        return [Clause(v, rng.integers(4), rng.random() < 0.15, rng.choice([1, 1, 2, 0.5])) for v in chosen]

    return fuzzy.mamdani(
        [random_variable(name, rng) for name in "abc"],
        [random_variable(name, rng) for name in "yz"],
        [
            Rule(clauses(3), clauses(2), "or" if rng.random() < 0.2 else "and", rng.random())
            for _ in range(rules)
        ],
        **settings,
    )


def test_the_tipper_gives_the_values_that_mathworks_prints():
    tips = fuzzy.tipper().evaluate([[1, 2], [2, 1], [4, 5], [7, 8]])
    np.testing.assert_allclose(tips, [[5.5586], [7.0169], [14.4585], [20.3414]], atol=5e-5)


def test_the_centroid_is_a_plain_sum_unless_a_polyline_is_asked_for():
    output = Variable("y", 0, 1, [fuzzy.triangle("up", 0, 1, 1)])
    system = fuzzy.mamdani([Variable("x", 0, 1)], [output], ["if anything then y is up"])
    # The sum of k² over the sum of k, for k up to n, is (2n + 1) / 3.
    assert system.evaluate(0.5) == pytest.approx(201 / 300)
    assert system.evaluate(0.5, points=1001) == pytest.approx(2001 / 3000)
    assert replace(system, integration="polyline").evaluate(0.5) == pytest.approx(2 / 3)


@pytest.mark.parametrize("defuzzifier", ["centroid", "bisector", "mom", "som", "lom"])
@pytest.mark.parametrize(
    ("implication", "aggregation"), list(product(["min", "prod"], ["max", "sum", "probor"]))
)
def test_mamdani_inference_equals_a_plain_one(defuzzifier, implication, aggregation):
    rng = np.random.default_rng(1)
    for points in (101, 16, 37):
        methods = {"defuzzifier": defuzzifier, "implication": implication, "aggregation": aggregation}
        system, rows = random_system(rng, 5, points=points, **methods), rng.uniform(-6, 6, (30, 3))
        expected = np.column_stack([plain_mamdani(system, rows, output) for output in range(2)])
        np.testing.assert_allclose(system.evaluate(rows), expected, atol=1e-10)


@pytest.mark.parametrize("rules", [1, 63, 64, 65, 200])
@pytest.mark.parametrize(
    ("both", "either"), [("min", "max"), ("prod", "probor"), ("einstein_product", "einstein_sum")]
)
def test_strengths_equal_plain_ones(rules, both, either):
    rng = np.random.default_rng(rules)
    system, rows = random_system(rng, rules, and_method=both, or_method=either), rng.uniform(-6, 6, (40, 3))
    np.testing.assert_allclose(system.strengths(rows), plain_strengths(system, rows), atol=1e-14)


def test_a_large_grid_of_rules_interpolates_a_plane():
    terms = [fuzzy.triangle(f"t{k}", k - 1, k, k + 1) for k in range(70)]
    heights = Variable("z", 0, 207, [fuzzy.constant(f"c{k}", k) for k in range(208)])
    rules = [Rule([Clause(0, i), Clause(1, j)], [Clause(0, i + 2 * j)]) for i, j in np.ndindex(70, 70)]
    system = fuzzy.sugeno([Variable(name, 0, 69, terms) for name in "xy"], [heights], rules)
    rows = np.random.default_rng(0).uniform(0, 69, (5000, 2))
    np.testing.assert_allclose(system.evaluate(rows)[:, 0], rows @ [1, 2])


def test_sugeno_inference_by_hand():
    x = Variable("x", 0, 4, [fuzzy.triangle("low", 0, 0, 4), fuzzy.triangle("high", 0, 4, 4)])
    y = Variable("y", 0, 20, [fuzzy.constant("flat", 10), fuzzy.linear("steep", [3], 1)])
    z = Variable("z", 0, 20, [fuzzy.constant("six", 6)])
    rules = ["if x is low then y is flat and z is six", "if x is high then y is steep with weight 0.5"]
    system = fuzzy.sugeno([x], [y, z], rules)
    # At 1 the rules fire at 0.75 and 0.125, and say 10 and 4.
    assert system.evaluate(1) == pytest.approx([8 / 0.875, 6])
    assert replace(system, defuzzifier="wtsum").evaluate(1) == pytest.approx([8, 4.5])
    assert replace(system, silent_rules="zero").evaluate(1) == pytest.approx([8 / 0.875, 4.5 / 0.875])
    np.testing.assert_array_equal(system.evaluate(4), [13, np.nan])


def test_unfired_missing_and_outlying_rows_are_marked():
    x = Variable("x", 0, 10, [fuzzy.triangle("low", -4, 0, 4)])
    system = fuzzy.sugeno(
        [x], [Variable("y", 0, 8, [fuzzy.linear("same", [1])])], "if x is low then y is same"
    )
    rows = [1, 7, -2, np.nan]
    found = system.infer(rows)
    np.testing.assert_array_equal(found.outputs[:, 0], [1, np.nan, -2, np.nan])
    assert found.unfired[:, 0].tolist() == [False, True, False, False]
    assert found.out_of_range[:, 0].tolist() == [False, False, True, False]
    assert found.missing.tolist() == [False, False, False, True]
    np.testing.assert_array_equal(system.evaluate(rows, no_rule="midpoint")[:, 0], [1, 4, -2, np.nan])


def test_a_missing_input_is_not_hidden_by_an_or():
    assert np.isnan(fuzzy.tipper().evaluate([[5, np.nan], [np.inf, 1]])).all()
    assert np.isnan(fuzzy.tipper().evaluate(np.ma.masked_equal([[5, -99]], -99))).all()


def test_a_system_without_rules_or_terms_fires_nothing():
    for build in (fuzzy.mamdani, fuzzy.sugeno):
        assert build([Variable("x", 0, 1)], [Variable("y", 0, 1)], []).infer([0.5]).unfired.all()


def test_rows_may_come_in_any_form():
    system, rows = fuzzy.tipper(), np.array([[1.0, 2.0], [7.0, 8.0]])
    expected, named = system.evaluate(rows), {"food": [2, 8], "note": ["a", "b"], "service": [1, 7]}
    for form in (
        rows.astype(np.uint8),
        np.asfortranarray(rows),
        named,
        pd.DataFrame(named),
        pd.DataFrame(rows),
    ):
        np.testing.assert_array_equal(system.evaluate(form), expected)
    for single in ([1, 2], {"food": 2, "service": 1}):
        np.testing.assert_array_equal(system.evaluate(single), expected[0], strict=True)
    assert system.evaluate(np.empty((0, 2))).shape == (0, 1)


@pytest.mark.parametrize(
    "rows",
    [[1, 2, 3], [[1], [2]], [[1, 2], [3]], [["a", "b"]], [[1j, 2]], np.ones((2, 2, 2)), {"food": 1}, None],
)
def test_bad_rows_are_refused(rows):
    with pytest.raises(InputError):
        fuzzy.tipper().evaluate(rows)


@pytest.mark.parametrize(
    "setting",
    [{"points": 1}, {"points": 10**9}, {"defuzzifier": "wtaver"}, {"and_method": "max"}, {"pionts": 5}],
)
def test_bad_settings_are_refused(setting):
    tipper = fuzzy.tipper()
    with pytest.raises(InputError, match=next(iter(setting))):
        fuzzy.mamdani(tipper.inputs, tipper.outputs, tipper.rules, **setting)


def test_many_rows_need_little_memory_and_agree_with_single_rows():
    system, rows = fuzzy.tipper(), np.random.default_rng(0).uniform(0, 10, (1_000_000, 2)).astype(np.float32)
    singles = [system.evaluate(row) for row in rows[::9973]]
    tracemalloc.start()
    with limit_threads(2):
        outputs = system.evaluate(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < outputs.nbytes + 8e6
    np.testing.assert_allclose(outputs[::9973], singles, rtol=1e-13)


def test_an_explanation_leads_to_the_output():
    steps = fuzzy.tipper().explain([5, 2])
    assert steps.strengths == pytest.approx([0.5, 1, np.exp(-25 / 4.5)])
    assert np.average(np.linspace(0, 30, 101), weights=steps.aggregates[0]) == pytest.approx(steps.outputs[0])


def test_systems_are_values():
    system = fuzzy.tipper()
    before = system.evaluate([1, 2])
    with pytest.raises(FrozenInstanceError):
        system.defuzzifier = "mom"
    assert replace(system, defuzzifier="mom").evaluate([1, 2]) != before
    copy = pickle.loads(pickle.dumps(system))
    assert {copy} == {system}
    assert copy.evaluate([1, 2]) == before


def test_a_set_is_refused_where_order_matters():
    tipper = fuzzy.tipper()
    with pytest.raises(InputError, match=r"order of the inputs matters"):
        fuzzy.mamdani(set(tipper.inputs), tipper.outputs, tipper.sentences())
    with pytest.raises(InputError, match=r"order of the slopes of 'f' matters"):
        fuzzy.linear("f", {2, 1})


def test_one_slope_rule_or_input_name_needs_no_list():
    line = Variable("y", 0, 9, fuzzy.linear("f", 2, 1))
    assert fuzzy.sugeno(Variable("x", 0, 9), line, Rule([], Clause(0, 0))).evaluate(3).tolist() == [7]
    assert fuzzy.learn_system(range(9), range(9), inputs="heat").inputs[0].name == "heat"
