"""To and from scikit-fuzzy's ControlSystem."""

from __future__ import annotations

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from skfuzzy import control
from skfuzzy.control.term import TermAggregate

from evo.errors import InputError, check_count, unknown_name
from evo.fuzzy.rules import Clause, Rule, term_words
from evo.fuzzy.shapes import SHAPES, Floats
from evo.fuzzy.system import MOST_POINTS, System, check_system
from evo.fuzzy.variables import Term, Variable

_POINTS = 1001
_MOST_ALTERNATIVES = 10_000


def _probor(a: Any, b: Any) -> Any:
    return a + b - a * b


_AND: dict[str, Callable[..., Any]] = {"min": np.fmin, "prod": np.multiply}
_OR: dict[str, Callable[..., Any]] = {"max": np.fmax, "probor": _probor}


def from_control_system(source: Any, *, inputs: Sequence[str] | None = None) -> System:
    """The Mamdani system that answers as a `ControlSystem` (or its simulation) does.

    The inputs come in the order that the rules first name them, unless `inputs` gives another.
    """
    source = getattr(source, "ctrl", source)
    if not isinstance(source, control.ControlSystem):
        raise InputError(f"expected a skfuzzy.control.ControlSystem, not {type(source).__name__}")
    # `source.rules` sorts the rules by dependence, which takes quadratic time.
    rules = [node for node in source.graph if isinstance(node, control.Rule)]
    if not rules:
        raise InputError("the ControlSystem has no rules")
    antecedents, consequents = _in_order(list(source.antecedents), inputs), list(source.consequents)
    _method("accumulation_method", (c.accumulation_method for c in consequents), {"max": np.fmax})
    defuzzifiers = {consequent.defuzzify_method.lower() for consequent in consequents}
    if len(defuzzifiers) > 1:
        raise InputError(
            f"the outputs must share one defuzzify_method, not {', '.join(sorted(defuzzifiers))}"
        )
    and_method = _method("and_func", (rule.and_func for rule in rules if _uses(rule.antecedent, "and")), _AND)
    or_method = _method("or_func", (rule.or_func for rule in rules if _uses(rule.antecedent, "or")), _OR)
    plain = (and_method, or_method) == ("min", "max")
    given, wanted = _clauses_of(antecedents), _clauses_of(consequents)
    return System(
        "mamdani",
        [_to_variable(antecedent) for antecedent in antecedents],
        [_to_variable(consequent) for consequent in consequents],
        [converted for rule in rules for converted in _to_rules(rule, given, wanted, plain)],
        and_method=and_method,
        or_method=or_method,
        **_sampling([consequent.universe for consequent in consequents], defuzzifiers.pop()),
    )


def to_control_system(system: System, *, points: int = _POINTS) -> Any:
    """A Mamdani `system` as a `ControlSystem`, its terms sampled at `points` and at their corners."""
    check_system(system)
    points = check_count("points", points, 2, MOST_POINTS)
    for setting, possible in (
        ("kind", ["mamdani"]),
        ("implication", ["min"]),
        ("aggregation", ["max"]),
        ("and_method", list(_AND)),
        ("or_method", list(_OR)),
    ):
        if (value := getattr(system, setting)) not in possible:
            raise InputError(
                f"scikit-fuzzy cannot hold the {setting} {value!r}, only {' or '.join(possible)}"
            )
    antecedents = [control.Antecedent(_universe(v, points), v.name) for v in system.inputs]
    consequents = [
        control.Consequent(_universe(v, points), v.name, system.defuzzifier) for v in system.outputs
    ]
    rules = []
    for number, rule in enumerate(system.rules, 1):
        if not rule.conditions or not rule.conclusions:
            raise InputError(f"rule {number} lacks a condition or a conclusion, which scikit-fuzzy needs")
        conditions = [_sampled_term(clause, system.inputs, antecedents) for clause in rule.conditions]
        rules.append(
            control.Rule(
                reduce(operator.and_ if rule.connective == "and" else operator.or_, conditions),
                [
                    _sampled_term(clause, system.outputs, consequents) % rule.weight
                    for clause in rule.conclusions
                ],
                and_func=_AND[system.and_method],
                or_func=_OR[system.or_method],
            )
        )
    return control.ControlSystem(rules)


def _sampling(universes: list[Floats], defuzzifier: str) -> dict[str, Any]:
    """scikit-fuzzy's own centroid on its own grid, where one even grid can stand for all; else a fine one."""
    points = max(map(len, universes))
    even = all(len(x) == points and np.ptp(np.diff(x)) < 1e-9 * np.ptp(x) for x in universes)
    if defuzzifier == "centroid":
        return {"points": points if even else max(points, _POINTS), "integration": "polyline"}
    return {"points": (points - 1) * math.ceil(_POINTS / points) + 1, "defuzzifier": defuzzifier}


def _in_order(antecedents: list[Any], names: Sequence[str] | None) -> list[Any]:
    if names is None:
        return antecedents
    by_name = {str(antecedent.label): antecedent for antecedent in antecedents}
    for name in names:
        if name not in by_name:
            raise unknown_name("input", name, by_name)
    if sorted(names) != sorted(by_name):
        raise InputError(f"inputs must name each of {', '.join(by_name)} once")
    return [by_name[name] for name in names]


def _method(role: str, functions: Iterable[Callable[..., Any]], known: dict[str, Callable[..., Any]]) -> str:
    """The one of `known` that all `functions` compute; they are told by their values, so lambdas will do."""
    pairs, used = list(product((0.0, 0.13, 0.5, 0.82, 1.0), repeat=2)), set(functions)
    for name, model in known.items():
        if all(abs(function(a, b) - model(a, b)) < 1e-12 for function in used for a, b in pairs):
            return name
    raise InputError(f"unsupported {role}: it must be {' or '.join(known)}, and the same throughout")


def _uses(antecedent: Any, connective: str) -> bool:
    if not isinstance(antecedent, TermAggregate):
        return False
    return antecedent.kind == connective or any(
        _uses(part, connective) for part in (antecedent.term1, antecedent.term2)
    )


def _clauses_of(variables: list[Any]) -> dict[Any, Clause]:
    return {term: Clause(i, k) for i, v in enumerate(variables) for k, term in enumerate(v.terms.values())}


def _to_variable(source: Any) -> Variable:
    x = np.asarray(source.universe, dtype=float)
    if x.ndim != 1 or len(x) < 2 or not np.all(np.diff(x) > 0):
        raise InputError(f"the universe of {source.label!r} must rise through two or more values")
    terms = [_to_term(str(name), x, np.clip(term.mf, 0.0, 1.0)) for name, term in source.terms.items()]
    return Variable(str(source.label), x[0], x[-1], terms)


def _to_term(name: str, x: Floats, degrees: Floats) -> Term:
    """The straight lines through the samples, as one of MATLAB's shapes if they draw one."""
    if len(tops := np.flatnonzero(degrees > 1 - 1e-12)):
        inside = np.flatnonzero(degrees > 1e-12)
        a, b, c, d = x[[max(inside[0] - 1, 0), tops[0], tops[-1], min(inside[-1] + 1, len(x) - 1)]]
        # Shoulders stay level beyond the range, where scikit-fuzzy clips its input.
        if b == x[0]:
            term = Term(name, "linzmf", (c, d))
        elif c == x[-1]:
            term = Term(name, "linsmf", (a, b))
        else:
            term = Term(name, "trimf", (a, b, d)) if b == c else Term(name, "trapmf", (a, b, c, d))
        if np.allclose(term.degree(x), degrees, rtol=0, atol=1e-9) and len(tops) < len(x):
            return term
    return Term(name, "discretemf", np.column_stack([x, degrees]).ravel().tolist())


def _to_rules(rule: Any, given: dict[Any, Clause], wanted: dict[Any, Clause], plain: bool) -> Iterator[Rule]:
    """Flat rules that together act as `rule`, which may nest its conditions and weigh each conclusion."""
    if any(term not in given for term in rule.antecedent_terms) or any(
        c.term not in wanted for c in rule.consequent
    ):
        raise InputError(
            f"the rule on {rule.antecedent} must lead from terms of Antecedents to terms of Consequents"
        )
    alternatives = _alternatives(rule.antecedent, given, False, plain)
    lone = [clauses[0] for clauses in alternatives if len(clauses) == 1]
    # Under aggregation by max, a rule for each alternative is the same as their maximum.
    as_or = len(lone) == len(alternatives) > 1 and (not plain or len({c.variable for c in lone}) == len(lone))
    if not plain and len(alternatives) > 1 and not as_or:
        raise InputError(
            f"the rule on {rule.antecedent} mixes & and |, which converts only under min and max"
        )
    groups: dict[tuple[float, int], list[Clause]] = defaultdict(list)
    for place, weighted in enumerate(rule.consequent):
        repeats = sum(earlier.term.parent is weighted.term.parent for earlier in rule.consequent[:place])
        groups[weighted.weight, repeats].append(wanted[weighted.term])
    for (weight, _), conclusions in groups.items():
        for conditions in [lone] if as_or else alternatives:
            yield Rule(conditions, conclusions, "or" if as_or else "and", weight)


def _alternatives(node: Any, given: dict[Any, Clause], negated: bool, plain: bool) -> list[list[Clause]]:
    """`node` as an or of ands."""
    if not isinstance(node, TermAggregate):
        return [[given[node]._replace(negated=negated)]]
    if node.kind == "not":
        if not plain and (_uses(node, "and") or _uses(node, "or")):
            raise InputError(f"{node} negates several terms at once, which converts only under min and max")
        return _alternatives(node.term1, given, not negated, plain)
    left, right = (_alternatives(part, given, negated, plain) for part in (node.term1, node.term2))
    if (node.kind == "or") != negated:
        return left + right
    if len(left) * len(right) > _MOST_ALTERNATIVES:
        raise InputError(f"a rule unfolds into more than {_MOST_ALTERNATIVES:,} flat rules")
    return [first + second for first, second in product(left, right)]


def _universe(variable: Variable, points: int) -> Floats:
    corners = [find(*term.parameters) for term in variable.terms if (find := SHAPES[term.shape].corners)]
    return np.union1d(variable.grid(points), np.clip(corners, variable.low, variable.high))


def _sampled_term(clause: Clause, variables: Sequence[Variable], sampled: list[Any]) -> Any:
    """The term for `clause`, added on first use: scikit-fuzzy's array mode fails on an unused output term."""
    variable, target = variables[clause.variable], sampled[clause.variable]
    label = term_words(clause, variables)
    degrees = clause.modify(variable.terms[clause.term].degree(target.universe))
    while label in target.terms and not np.array_equal(target[label].mf, degrees):
        label += "'"
    if label not in target.terms:
        target[label] = degrees
    return target[label]
