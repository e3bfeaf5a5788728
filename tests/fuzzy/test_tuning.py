from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from evo import InputError, data_file, fuzzy
from evo.fuzzy.consequents import LeastSquares

QUICK = {"population": 20, "generations": 20, "seed": 1}


def rmse(system, rows, targets):
    return np.sqrt(np.mean((system.evaluate(rows)[:, 0] - targets) ** 2))


@pytest.fixture(scope="module")
def meals():
    rows = np.random.default_rng(0).uniform(0, 10, (400, 2))
    return rows, fuzzy.tipper().evaluate(rows)[:, 0]


def test_consequents_are_those_of_ridge_regression_about_the_plane():
    rng = np.random.default_rng(0)
    rows, targets, strengths = rng.normal(size=(80, 2)), rng.normal(size=80), rng.random((80, 3))
    basis = np.column_stack([(rows - rows.mean(0)) / rows.std(0), np.ones(80)])
    shares = strengths / strengths.sum(1, keepdims=True)
    design = np.hstack([share[:, None] * basis for share in shares.T])
    hat = design @ np.linalg.solve(design.T @ design + 0.3 * np.eye(9), design.T)
    plane = basis @ np.linalg.lstsq(basis, targets)[0]
    expected = plane + hat @ (targets - plane)

    solver = LeastSquares(rows, targets, 3, sloped=True, average=True)
    fit = solver.fit(strengths, 0.3)
    functions = np.column_stack([rows, np.ones(80)]) @ np.transpose([t.parameters for t in solver.terms(fit)])
    np.testing.assert_allclose((shares * functions).sum(1), expected)

    left_out, residuals = [], targets - plane
    for row, others in enumerate(~np.eye(80, dtype=bool)):
        part = design[others]
        departures = np.linalg.solve(part.T @ part + 0.3 * np.eye(9), part.T @ residuals[others])
        left_out.append(residuals[row] - design[row] @ departures)
    share = (3 + hat.trace()) / 80
    assert fit.error == pytest.approx(np.sqrt(np.mean(np.square(left_out))) * (1 - share) / (1 - 1.4 * share))


@pytest.mark.parametrize("settings", [{}, {"rules": 5}, {"terms": 2}])
def test_a_plane_is_learned_exactly_in_any_units(settings):
    rows = np.random.default_rng(0).random((60, 3)) * [1e-6, 1, 1e6] + [0, 2000, 0]
    system = fuzzy.learn_system(rows[:40], rows[:40] @ [2e6, -1, 3e-6], seed=0, **settings)
    assert len(system.rules) == settings.get("rules", settings.get("terms", 3) ** 3)
    assert rmse(system, rows[40:], rows[40:] @ [2e6, -1, 3e-6]) < 1e-8


def test_c_means_puts_a_rule_on_each_cluster():
    centres = np.array([[0, 0], [0, 10], [10, 5]])
    rows = np.repeat(centres, 30, axis=0) + np.random.default_rng(0).normal(0, 0.2, (90, 2))
    system = fuzzy.learn_system(rows, np.repeat([1, 2, 3], 30), kind="mamdani", rules=3, seed=0)
    assert system.sentences() == [
        "if x1 is low and x2 is low then y is lowest",
        "if x1 is low and x2 is high then y is medium",
        "if x1 is high and x2 is medium then y is highest",
    ]


def test_tuning_mends_a_wrong_rule(meals):
    rows, tips = meals
    tipper = fuzzy.tipper()
    wrong = fuzzy.mamdani(
        tipper.inputs, tipper.outputs, [s.replace("is generous", "is average") for s in tipper.sentences()]
    )
    tuned = fuzzy.tune(wrong, rows[:300], tips[:300], **QUICK)
    assert tuned.sentences()[2].split(" then ")[1].startswith("tip is generous")
    assert rmse(tuned, rows[300:], tips[300:]) < rmse(wrong, rows[300:], tips[300:]) / 2
    assert fuzzy.tune(wrong, rows, tips, keep_rules=True, **QUICK).rules == wrong.rules


def test_tuning_does_not_spoil_a_perfect_system(meals):
    assert rmse(fuzzy.tune(fuzzy.tipper(), *meals, population=10, generations=3, seed=0), *meals) < 1e-9


def test_the_fitness_is_the_error_of_the_decoded_system(meals):
    tipper = fuzzy.tipper()
    rules = [*tipper.rules, "if service is very good and food is not rancid then tip is not cheap"]
    start = fuzzy.mamdani(tipper.inputs, tipper.outputs, rules)
    tuning = fuzzy.Tuning(start, *meals, seed=0)
    genomes, compared = tuning.population(30), 0
    for genome, fitness in zip(genomes, tuning.errors(genomes), strict=True):
        if not np.isnan(error := rmse(tuning.system(genome), *meals)):
            changes = (fitness / error - 1) * len(meals[0])
            assert round(changes, 6) in range(12)
            compared += 1
    assert compared > 10


def test_few_noisy_rows_do_no_worse_than_a_plane():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(1040, 4))
    targets = rows @ [1, 2, 0, -1] + rng.normal(size=1040)
    tuned = fuzzy.tune(fuzzy.learn_system(rows[:40], targets[:40]), rows[:40], targets[:40], **QUICK)
    assert rmse(tuned, rows[40:], targets[40:]) < 1.2


@pytest.mark.parametrize("seed", range(3))
def test_skewed_inputs_are_predicted_better_than_by_a_plane(seed):
    rng = np.random.default_rng(seed)
    rows = rng.lognormal(size=(1300, 3))
    targets = np.log(rows[:, 0]) * np.tanh(rows[:, 1]) + rng.normal(0, 0.1, 1300)
    basis = np.column_stack([rows, np.ones(1300)])
    misses = basis[300:] @ np.linalg.lstsq(basis[:300], targets[:300])[0] - targets[300:]
    tuned = fuzzy.tune(fuzzy.learn_system(rows[:300], targets[:300]), rows[:300], targets[:300], **QUICK)
    assert rmse(tuned, rows[300:], targets[300:]) < np.sqrt(np.mean(misses**2))


def test_named_columns_are_matched_by_name(meals):
    rows, tips = meals
    frame = pd.DataFrame({"food": rows[:, 1], "service": rows[:, 0]})
    assert rmse(fuzzy.tune(fuzzy.tipper(), frame, tips, population=10, generations=3, seed=0), *meals) < 1e-9
    learned = fuzzy.learn_system(frame, tips)
    assert [variable.name for variable in learned.inputs] == ["food", "service"]
    assert rmse(learned, frame[["service", "food"]], tips) < tips.std() / 10


def test_a_table_of_the_greatest_width_can_be_tuned():
    rows = np.random.default_rng(0).random((400, 100))
    targets = rows[:, 0] - rows[:, 99]
    start = fuzzy.learn_system(rows[:300], targets[:300], seed=0)
    tuned = fuzzy.tune(start, rows[:300], targets[:300], population=6, generations=2, seed=0)
    assert rmse(tuned, rows[300:], targets[300:]) < 1e-6


def test_tuning_repeats_with_its_seed(meals):
    start = fuzzy.learn_system(*meals, rules=4, seed=0)
    assert fuzzy.tune(start, *meals, **QUICK) == fuzzy.tune(start, *meals, **QUICK) != start


def test_every_real_system_can_be_tuned(shared):
    rng = np.random.default_rng(0)
    for path in sorted((shared / "fuzzy" / "fis").glob("*.fis")):
        system = fuzzy.read_fis(path)
        system = fuzzy.one_output(system, system.outputs[0].name)
        rows = np.column_stack([rng.uniform(v.low, v.high, 200) for v in system.inputs])
        tuning = fuzzy.Tuning(system, rows, system.evaluate(rows, no_rule="midpoint"), seed=rng)
        genomes = tuning.population(4)
        assert np.isfinite(tuning.errors(genomes)).all(), path.name
        tuned = tuning.system(genomes[-1])
        assert fuzzy.parse_fis(fuzzy.format_fis(tuned)) == tuned, path.name


def test_what_cannot_be_tuned_is_refused(meals):
    rows, tips = meals
    tipper = fuzzy.tipper()
    twice = replace(tipper, outputs=[*tipper.outputs, replace(tipper.outputs[0], name="other")])
    for attempt, message in (
        (lambda: fuzzy.Tuning(twice, rows, tips), "several outputs"),
        (lambda: fuzzy.Tuning(tipper, rows + 1000, tips), "no training row fires"),
        (lambda: fuzzy.Tuning(tipper, rows[:, :1], tips), "each of 2 inputs"),
        (lambda: fuzzy.Tuning(tipper, rows, tips).system([0.5]), "a genome must be"),
        (lambda: fuzzy.Tuning("tipper.fis", rows, tips), "expected a System"),
        (lambda: fuzzy.Tuning(tipper, rows, np.ma.masked_greater(tips, 20)), "has a missing"),
        (lambda: fuzzy.learn_system(rows, tips[1:]), "a target a row"),
        (lambda: fuzzy.learn_system(rows, tips * np.nan), "row 1 has a missing"),
        (lambda: fuzzy.learn_system(rows * [1, 0], tips), "'x2' is 0 in every training row"),
        (lambda: fuzzy.learn_system(rows, tips, terms=40), "more than 1,000 rules"),
    ):
        with pytest.raises(InputError, match=message):
            attempt()


def test_the_default_table_is_the_mackey_glass_series():
    x, t = fuzzy.mackey_glass(1124), np.arange(118, 1118)
    np.testing.assert_allclose(x[:18], 1.2 * np.exp(-0.1 * np.arange(18)))
    drive = 0.2 * x[t - 17] / (1 + x[t - 17] ** 10) - 0.1 * x[t]
    np.testing.assert_allclose((x[t + 1] - x[t - 1]) / 2, drive, atol=0.003)
    table = np.loadtxt(data_file("mackey_glass.csv"), delimiter=",", skiprows=1)
    np.testing.assert_allclose(table, x[t[:, None] + [-18, -12, -6, 0, 6]], atol=1e-6)
