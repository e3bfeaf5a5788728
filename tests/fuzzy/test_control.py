"""Conversions, judged by scikit-fuzzy's own simulation."""

from dataclasses import replace

import numpy as np
import pytest
import skfuzzy
from skfuzzy import control

from evo import InputError, fuzzy

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:skfuzzy")

ROWS = np.random.default_rng(0).uniform(0, 10, (12, 2))


@pytest.fixture
def variables():
    quality, service = (control.Antecedent(np.arange(11), name) for name in ("quality", "service"))
    quality.automf(3)
    service.automf(3)
    tip = control.Consequent(np.arange(26), "tip")
    for name, corners in {"low": [0, 0, 13], "medium": [0, 13, 25], "high": [13, 25, 25]}.items():
        tip[name] = skfuzzy.trimf(tip.universe, corners)
    return quality, service, tip


def simulated(source, system, rows):
    simulation, outputs = control.ControlSystemSimulation(source, cache=False), []
    for row in rows:
        simulation.inputs({variable.name: value for variable, value in zip(system.inputs, row, strict=True)})
        simulation.compute()
        outputs.append([simulation.output[output.name] for output in system.outputs])
    return outputs


def test_the_tipping_example_of_scikit_fuzzy(variables):
    quality, service, tip = variables
    source = control.ControlSystem(
        [
            control.Rule(quality["poor"] | service["poor"], tip["low"]),
            control.Rule(service["average"], tip["medium"]),
            control.Rule(service["good"] | quality["good"], tip["high"]),
        ]
    )
    system = fuzzy.from_control_system(source)
    assert system.evaluate([6.5, 9.8]) == pytest.approx(19.85, abs=0.005)
    assert fuzzy.from_control_system(source, inputs=["service", "quality"]).evaluate(
        [9.8, 6.5]
    ) == system.evaluate([6.5, 9.8])
    assert fuzzy.parse_fis(fuzzy.format_fis(system)) == system
    rows = np.vstack([ROWS, [[-3, 4], [12, 11]]])
    np.testing.assert_allclose(system.evaluate(rows), simulated(source, system, rows), atol=1e-10)
    tip.defuzzify_method = "bisector"
    system = fuzzy.from_control_system(source)
    np.testing.assert_allclose(system.evaluate(rows), simulated(source, system, rows), atol=0.06)


def test_nested_rules_weights_and_sampled_curves(variables):
    quality, service, tip = variables
    service["odd"] = skfuzzy.gaussmf(service.universe, 4, 2)
    source = control.ControlSystem(
        [
            control.Rule(~(quality["good"] | service["odd"]) | service["poor"], tip["low"] % 0.6),
            control.Rule(service["odd"] | service["good"], [tip["medium"], tip["high"] % 0.3]),
            control.Rule((quality["good"] | quality["average"]) & ~service["poor"], tip["high"]),
        ]
    )
    system = fuzzy.from_control_system(source)
    np.testing.assert_allclose(system.evaluate(ROWS), simulated(source, system, ROWS), atol=1e-10)


@pytest.mark.parametrize("methods", [{}, {"and_method": "prod", "or_method": "probor"}])
def test_there_and_back(methods):
    tipper = fuzzy.tipper()
    rules = [
        *tipper.rules,
        "if service is very good and food is not rancid then tip is not cheap with weight 0.4",
    ]
    system = fuzzy.mamdani(tipper.inputs, tipper.outputs, rules, **methods)
    converted, expected = fuzzy.to_control_system(system), system.evaluate(ROWS, points=50_001)
    np.testing.assert_allclose(simulated(converted, system, ROWS), expected, atol=2e-3)
    np.testing.assert_allclose(fuzzy.from_control_system(converted).evaluate(ROWS), expected, atol=2e-3)


def test_what_would_not_carry_over_is_refused(variables):
    quality, service, tip = variables
    both = quality["poor"] & service["poor"]
    for rule, message in (
        (control.Rule(both, tip["low"], and_func=lambda a, b: (a + b) / 2), "unsupported and_func"),
        (control.Rule(both | service["good"], tip["low"], and_func=np.multiply), "mixes & and"),
        (control.Rule(quality["poor"], service["poor"]), "Consequents"),
    ):
        with pytest.raises(InputError, match=message):
            fuzzy.from_control_system(
                control.ControlSystem([control.Rule(both, tip["high"], and_func=rule.and_func), rule])
            )
    with pytest.raises(InputError, match="implication 'prod'"):
        fuzzy.to_control_system(replace(fuzzy.tipper(), implication="prod"))
