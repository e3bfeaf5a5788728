"""Fuzzy inference beside scikit-fuzzy and pyfuzzylite, and tuning on small and large tables."""

import tempfile
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from skfuzzy import control

from benchmarks.harness import SHARED, Row, best_time
from evo import data_file, fuzzy
from evo.threads import limit_threads

_LITE_TERMS = {"trimf": "Triangle", "trapmf": "Trapezoid", "gaussmf": "Gaussian", "linear": "Linear"}
_LITE_METHODS = {"min": "Minimum", "prod": "AlgebraicProduct", "max": "Maximum", "probor": "AlgebraicSum"}


def run() -> Iterator[Row]:
    table = np.loadtxt(data_file("mackey_glass.csv"), delimiter=",", skiprows=1)
    with limit_threads(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        yield from _beside_scikit_fuzzy()
        yield from _beside_pyfuzzylite(table)
        yield from _scaling()
        yield from _inspection()
        yield from _learning(table)


def _random_rows(system, count):
    low, high = np.transpose([(variable.low, variable.high) for variable in system.inputs])
    return np.random.default_rng(0).uniform(low, high, (count, len(low)))


def _rate(work, count, repeats=3):
    return count / best_time(work, repeats)


def _rate_row(work, ours, peer="", theirs=None, **details):
    return Row(work, ours, peer, theirs, "rows/s", more_is_better=True, **details)


def _one_by_one(evaluate, rows):
    return lambda: [evaluate(row) for row in rows]


def _grid_system(terms):
    """A Mamdani system with a rule for each combination of triangles on four inputs; 16 fire at a time."""
    peaks, step = np.linspace(0, 1, terms, retstep=True)
    sets = [fuzzy.triangle(f"t{k}", peak - step, peak, peak + step) for k, peak in enumerate(peaks)]
    rules = [
        fuzzy.Rule([fuzzy.Clause(*pair) for pair in enumerate(cell)], [fuzzy.Clause(0, sum(cell) // 4)])
        for cell in np.ndindex((terms,) * 4)
    ]
    inputs = [fuzzy.Variable(name, 0, 1, sets) for name in "abcd"]
    return fuzzy.mamdani(inputs, [fuzzy.Variable("y", 0, 1, sets)], rules)


def _beside_scikit_fuzzy():
    tipper = fuzzy.tipper()
    source, rows = fuzzy.to_control_system(tipper, points=101), _random_rows(tipper, 1_000_000)

    def simulate(simulation, values):
        simulation.inputs(dict(zip(("service", "food"), values, strict=True)))
        simulation.compute()
        return simulation.output["tip"]

    batch = partial(simulate, control.ControlSystemSimulation(source), rows[:2000].T)
    np.testing.assert_allclose(batch(), tipper.evaluate(rows[:2000])[:, 0], atol=0.05)
    theirs = _rate(batch, 2000)
    ours = _rate(partial(tipper.evaluate, rows), len(rows))
    yield _rate_row("tipper, in batch", ours, "scikit-fuzzy", theirs, goal=500)
    # At 121 points the corners fall on the grid, so the universe is evenly spaced, as users' are.
    even = fuzzy.from_control_system(fuzzy.to_control_system(tipper, points=121))
    converted = _rate(partial(even.evaluate, rows), len(rows))
    yield _rate_row("tipper converted from scikit-fuzzy, in batch", converted, "scikit-fuzzy", theirs)

    # A simulation remembers its answers, so every call gets a new row.
    single, fresh = partial(simulate, control.ControlSystemSimulation(source)), iter(rows[:5000].tolist())
    ours, theirs = (
        _rate(lambda work=work: [work(next(fresh)) for _ in range(500)], 500)
        for work in (tipper.evaluate, single)
    )
    yield _rate_row("tipper, a row at a time", ours, "scikit-fuzzy", theirs, goal=8)
    yield Row("to_control_system, tipper", best_time(partial(fuzzy.to_control_system, tipper)))
    yield Row("from_control_system, tipper", best_time(partial(fuzzy.from_control_system, source)))


def _lite_evaluator(system):
    """`system` in pyfuzzylite, as a function of rows."""
    import fuzzylite as fl

    def terms(variable):
        for term in variable.terms:
            values = term.parameters[::-1] if term.shape == "gaussmf" else term.parameters
            yield getattr(fl, _LITE_TERMS[term.shape])(
                term.name, *([values] if term.shape == "linear" else values)
            )

    def method(name):
        return getattr(fl, _LITE_METHODS[name])()

    [output], is_sugeno = system.outputs, system.kind == "sugeno"
    merging = (
        {"defuzzifier": fl.WeightedAverage()}
        if is_sugeno
        else {"defuzzifier": fl.Centroid(100), "aggregation": fl.Maximum()}
    )
    block = fl.RuleBlock(
        conjunction=method(system.and_method),
        disjunction=method(system.or_method),
        implication=method(system.implication),
        activation=fl.General(),
        rules=[fl.Rule.create(sentence) for sentence in system.sentences()],
    )
    engine = fl.Engine(
        input_variables=[
            fl.InputVariable(v.name, minimum=v.low, maximum=v.high, terms=terms(v)) for v in system.inputs
        ],
        output_variables=[
            fl.OutputVariable(
                output.name, minimum=output.low, maximum=output.high, terms=terms(output), **merging
            )
        ],
        rule_blocks=[block],
    )

    def evaluate(rows):
        engine.input_values = np.atleast_2d(rows)
        engine.process()
        return engine.output_values

    return evaluate


def _beside_pyfuzzylite(table):
    for name, system, count, goal in (
        ("tipper", fuzzy.tipper(), 200_000, 3),
        ("Sugeno, 16 rules", fuzzy.learn_system(table[:, :4], table[:, 4]), 200_000, 2),
        ("Mamdani, 625 rules", _grid_system(5), 2000, 2),
    ):
        peer, rows = _lite_evaluator(system), _random_rows(system, count)
        span = system.outputs[0].high - system.outputs[0].low
        np.testing.assert_allclose(peer(rows[:200]), system.evaluate(rows[:200]), atol=0.01 * span)
        # The peer does best in batches that stay in cache.
        theirs = max(
            _rate(partial(peer, rows[:size]), size) for size in {min(count, n) for n in (500, 2000, 20_000)}
        )
        ours = _rate(partial(system.evaluate, rows), count)
        yield _rate_row(f"{name}, in batch", ours, "pyfuzzylite", theirs, goal=goal)
        few = rows[: 2000 // (len(system.rules) + 10) + 3]
        ours, theirs = (_rate(_one_by_one(work, few), len(few)) for work in (system.evaluate, peer))
        yield _rate_row(f"{name}, a row at a time", ours, "pyfuzzylite", theirs, goal=2)


def _scaling():
    for system in map(_grid_system, (2, 5, 9)):
        name, rows = f"{len(system.rules):,} rules", _random_rows(system, 200_000)
        yield _rate_row(
            f"evaluate, {name} of which 16 fire", _rate(partial(system.evaluate, rows), len(rows))
        )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "grid.fis")
            yield Row(f"write_fis, {name}", best_time(partial(fuzzy.write_fis, system, path)))
            yield Row(f"read_fis, {name}", best_time(partial(fuzzy.read_fis, path)))
        sentences = partial(fuzzy.mamdani, system.inputs, system.outputs, system.sentences())
        yield Row(f"mamdani, {name} as sentences", best_time(sentences, 2))
    if (path := SHARED / "fuzzy" / "fis" / "asphalt_500_rules.fis").exists():
        yield Row("read_fis, a real file of 500 rules", best_time(partial(fuzzy.read_fis, path)))

    tipper = fuzzy.tipper()
    rows = _random_rows(tipper, 10_000_000)
    yield Row("tipper, ten million rows", best_time(partial(tipper.evaluate, rows), 1, warm_up=False))
    tracemalloc.start()
    outputs = tipper.evaluate(rows)
    spare = tracemalloc.get_traced_memory()[1] - outputs.nbytes
    tracemalloc.stop()
    yield Row("tipper, ten million rows: memory beyond rows and outputs", spare / 1e6, unit="MB")


def _inspection():
    tipper = fuzzy.tipper()
    yield Row("explain, tipper", best_time(partial(tipper.explain, [4, 5])))
    for count in (10_000, 100_000):
        rows = _random_rows(tipper, count)
        with tempfile.TemporaryDirectory() as folder:
            path, table = Path(folder, "meals.csv"), np.hstack([rows, tipper.evaluate(rows)])
            np.savetxt(path, table, "%.6f", ",", header="service,food,tip", comments="")
            for name, work in {
                "infer": partial(tipper.infer, rows),
                "strengths": partial(tipper.strengths, rows),
                "Term.degree": partial(tipper.outputs[0].terms[0].degree, rows[:, 0]),
                "read_cases": partial(fuzzy.read_cases, path, tipper),
                "read_examples": partial(fuzzy.read_examples, path),
                "mackey_glass": partial(fuzzy.mackey_glass, count),
            }.items():
                yield Row(f"{name}, {count:,} rows", best_time(work, 2))


def _learning(table):
    train, test = table[:500], table[500:]
    start, errors = fuzzy.learn_system(train[:, :4], train[:, 4]), []
    for seed in range(5):
        tuned = fuzzy.tune(start, train[:, :4], train[:, 4], seed=seed)
        errors.append(np.sqrt(np.mean((tuned.evaluate(test[:, :4])[:, 0] - test[:, 4]) ** 2)))
    yield Row("tune on Mackey-Glass, held-out error, median of 5", float(np.median(errors)), unit="RMSE")
    series = fuzzy.mackey_glass(5200)
    for count in (500, 5000):
        rows, targets = np.hsplit(series[np.arange(count)[:, None] + [100, 106, 112, 118, 124]], [4])
        for kind in ("sugeno", "mamdani"):
            learn = partial(fuzzy.learn_system, rows, targets, kind=kind)
            yield Row(f"learn_system, {kind}, {count:,} rows", best_time(learn, 3))
            tune = partial(fuzzy.tune, learn(), rows, targets, generations=10, seed=0)
            yield Row(f"tune, {kind}, {count:,} rows, 10 generations", best_time(tune, 1))
