"""Mamdani and Sugeno systems: what they hold, and what they answer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError, check_count, check_memory, unknown_name
from evo.fuzzy import engine
from evo.fuzzy.kernels import firing_strengths
from evo.fuzzy.rows import as_table
from evo.fuzzy.rules import Rule, check_clause, read_sentence, write_sentence
from evo.fuzzy.shapes import SUGENO_SHAPES, Floats
from evo.fuzzy.variables import Term, Variable, check_name, tuple_of
from evo.threads import thread_map

NoRule: TypeAlias = Literal["nan", "midpoint"]

MATLAB_POINTS = 101
MOST_POINTS = 1_000_001

_SUGENO_DEFUZZIFIERS = ("wtaver", "wtsum")
_CHOICES: dict[str, Collection[str]] = {
    "kind": ("mamdani", "sugeno"),
    "and_method": engine.CONJUNCTIONS,
    "or_method": engine.DISJUNCTIONS,
    "implication": engine.IMPLICATIONS,
    "aggregation": engine.AGGREGATIONS,
    "defuzzifier": engine.DEFUZZIFIERS,
    "integration": ("sum", "polyline"),
    "silent_rules": ("skip", "zero"),
}


class Inference(NamedTuple):
    """Outputs (rows × outputs), and masks of what deserves a second look. Sum a mask to count."""

    outputs: Floats
    unfired: NDArray[np.bool_]
    """(rows × outputs): no rule fired, or the set that fired is empty."""
    out_of_range: NDArray[np.bool_]
    """(rows × inputs): the value lies outside its range, and was evaluated as given."""
    missing: NDArray[np.bool_]
    """(rows,): an input is NaN or infinite, so the outputs are NaN."""


class Explanation(NamedTuple):
    """How one row came to its outputs."""

    row: Floats
    strengths: Floats
    """(rules,)"""
    aggregates: Floats | None
    """(outputs × points): the sets that a Mamdani system defuzzified."""
    outputs: Floats


@dataclass(frozen=True, repr=False)
class System:
    """An immutable system, from `mamdani`, `sugeno` or `read_fis`. Vary one by `dataclasses.replace`."""

    kind: str
    inputs: Sequence[Variable]
    outputs: Sequence[Variable]
    rules: Sequence[Rule]
    _: KW_ONLY
    name: str = "system"
    and_method: str = "min"
    or_method: str = "max"
    implication: str = "min"
    aggregation: str = "max"
    defuzzifier: str = "centroid"
    points: int = MATLAB_POINTS
    """The points at which a Mamdani output's range is sampled."""
    integration: str = "sum"
    """Whether the centroid is a plain "sum" over the points (MATLAB) or of a "polyline" (scikit-fuzzy)."""
    silent_rules: str = "skip"
    """Whether a Sugeno output skips the rules that do not name it, or takes them to say "zero" (MATLAB)."""

    def __post_init__(self) -> None:
        check_name("a system", self.name)
        for setting in _CHOICES:
            check_setting(setting, getattr(self, setting), self.kind)
        methods = self.implication, self.aggregation, self.defuzzifier
        if self.integration == "polyline" and methods != ("min", "max", "centroid"):
            raise InputError("integration 'polyline' needs implication min, aggregation max and the centroid")
        object.__setattr__(self, "points", check_count("points", self.points, 2, MOST_POINTS))
        for role in ("inputs", "outputs"):
            object.__setattr__(self, role, _distinct_variables(role, getattr(self, role)))
        object.__setattr__(self, "rules", tuple_of(Rule, "the rules", self.rules))
        for variables, functions in ((self.inputs, False), (self.outputs, self.kind == "sugeno")):
            for variable in variables:
                for term in variable.terms:
                    check_term(term, functions, len(self.inputs))
        self._check_rules()

    def _check_rules(self) -> None:
        sound: set[tuple[bool, object]] = set()
        for number, rule in enumerate(self.rules, 1):
            try:
                check_rule(rule, self.kind, self.inputs, self.outputs, sound)
            except InputError as error:
                raise InputError(f"rule {number}: {error}") from None

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(v.name for v in side) for side in (self.inputs, self.outputs))
        return f"<{self.kind.title()} system {self.name!r}: {inputs} → {outputs}; {len(self.rules)} rules>"

    def sentences(self) -> list[str]:
        """The rules in words."""
        return [write_sentence(rule, self.inputs, self.outputs) for rule in self.rules]

    def evaluate(self, rows: Any, *, points: int | None = None, no_rule: NoRule = "nan") -> Floats:
        """Map `rows` (rows × inputs) to (rows × outputs), or one flat row to its outputs.

        A dict or data frame is matched to the inputs by name. `points` samples Mamdani outputs more finely.
        Where no rule fires the output is NaN, or the middle of its range if `no_rule` is "midpoint".
        """
        table, single = self._as_table(rows)
        outputs = (
            self._run(table, points)
            if no_rule == "nan"
            else self.infer(table, points=points, no_rule=no_rule).outputs
        )
        return outputs[0] if single else outputs

    def infer(self, rows: Any, *, points: int | None = None, no_rule: NoRule = "nan") -> Inference:
        """`evaluate`, with the rows that fired no rule, lay out of range or lacked a value."""
        if no_rule not in ("nan", "midpoint"):
            raise unknown_name("no_rule", no_rule, ("nan", "midpoint"))
        table, _ = self._as_table(rows)
        outputs = self._run(table, points)
        missing, outside = np.zeros(len(table), dtype=bool), np.empty(table.shape, dtype=bool)
        for column, variable in enumerate(self.inputs):
            values = table[:, column]
            missing |= ~np.isfinite(values)
            outside[:, column] = (values < variable.low) | (values > variable.high)
        unfired = np.isnan(outputs) & ~missing[:, None]
        if no_rule == "midpoint":
            np.copyto(outputs, [output.middle for output in self.outputs], where=unfired)
        return Inference(outputs, unfired, outside, missing)

    def strengths(self, rows: Any) -> Floats:
        """How strongly each rule fires, its weight included: (rows × rules)."""
        table = _for_kernels(self._as_table(rows)[0])
        lines = len(self.rules) + 4 * len(self.engine.conditions.of)
        check_memory(f"the strengths of {len(table):,} rows", 8.0 * len(table) * lines)
        strengths = firing_strengths(self.engine.rules, self.engine.degrees(table))
        strengths[~np.isfinite(table).all(axis=1)] = np.nan
        return strengths

    def explain(self, row: Any) -> Explanation:
        """The steps from one row to its outputs."""
        table = _for_kernels(self._as_table(row)[0])
        if len(table) != 1:
            raise InputError(f"explain takes one row, not {len(table):,}")
        outputs = np.empty((1, len(self.outputs)))
        aggregates = self.engine.run(table, outputs)
        sets = None if aggregates is None else aggregates[:, : self.points]
        return Explanation(table[0], self.strengths(table)[0], sets, outputs[0])

    @cached_property
    def engine(self) -> engine.Engine:
        """The system as arrays, built at the first evaluation."""
        return engine.Engine(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__}

    def _run(self, table: NDArray[Any], points: int | None) -> Floats:
        runner = self.engine if points is None else self._resampled(points).engine
        outputs, step = np.empty((len(table), len(self.outputs))), runner.chunk

        def run_chunk(start: int) -> None:
            runner.run(_for_kernels(table[start : start + step]), outputs[start : start + step])

        if len(table) <= step:
            run_chunk(0)
        else:
            thread_map(run_chunk, range(0, len(table), step))
        return outputs

    def _resampled(self, points: int) -> System:
        """This system at other `points`. The last one is kept, for callers who come a row at a time."""
        last: System = vars(self).get("_last_resampled", self)
        if last.points != points:
            last = vars(self)["_last_resampled"] = replace(self, points=points)
        return last

    def _as_table(self, rows: Any) -> tuple[NDArray[Any], bool]:
        return as_table(rows, [variable.name for variable in self.inputs])


def mamdani(
    inputs: Iterable[Variable],
    outputs: Iterable[Variable],
    rules: Iterable[str | Rule] | str,
    **settings: Any,
) -> System:
    """A system whose rules conclude fuzzy sets. `rules` are sentences; `settings` are those of `System`."""
    return _build("mamdani", inputs, outputs, rules, settings)


def sugeno(
    inputs: Iterable[Variable],
    outputs: Iterable[Variable],
    rules: Iterable[str | Rule] | str,
    **settings: Any,
) -> System:
    """A system whose rules conclude constant or linear functions, with MATLAB's defaults for one."""
    methods = {"and_method": "prod", "or_method": "probor", "implication": "prod", "aggregation": "sum"}
    return _build("sugeno", inputs, outputs, rules, {**methods, "defuzzifier": "wtaver", **settings})


def check_system(system: object) -> None:
    """Refuse anything but a System, such as the name of its file."""
    if not isinstance(system, System):
        raise InputError(
            f"expected a System, from mamdani, sugeno or read_fis, not a {type(system).__name__}"
        )


def check_setting(setting: str, value: object, kind: str) -> None:
    """Refuse a method that a `kind` of system does not have."""
    known = _SUGENO_DEFUZZIFIERS if (setting, kind) == ("defuzzifier", "sugeno") else _CHOICES[setting]
    if not isinstance(value, str) or value not in known:
        raise InputError(f"unsupported {setting} {value!r}; choose from {', '.join(known)}")


def check_term(term: Term, is_function: bool, inputs: int) -> None:
    """Refuse a fuzzy set where a Sugeno function of so many `inputs` belongs, and the reverse."""
    if is_function and term.shape not in SUGENO_SHAPES:
        raise InputError(f"{term.name!r} is {term.shape}, but a Sugeno output's terms are constant or linear")
    if not is_function and term.shape in SUGENO_SHAPES:
        raise InputError(f"{term.name!r} is {term.shape}, which only a term of a Sugeno output can be")
    if term.shape == "linear" and len(term.parameters) != inputs + 1:
        raise InputError(
            f"{term.name!r} needs {inputs + 1} parameters, a slope for each input and then a constant, "
            f"not {len(term.parameters)}"
        )


def check_rule(
    rule: Rule,
    kind: str,
    inputs: Sequence[Variable],
    outputs: Sequence[Variable],
    sound: set[tuple[bool, object]],
) -> None:
    """Refuse a rule that does not fit the variables. `sound` gathers the clauses that need no second look."""
    for clauses, variables in ((rule.conditions, inputs), (rule.conclusions, outputs)):
        for clause in clauses:
            if (key := (variables is inputs, clause)) not in sound:
                check_clause(clause, variables)
                sound.add(key)
    if len({clause.variable for clause in rule.conclusions}) < len(rule.conclusions):
        raise InputError("a rule can name each output only once")
    if kind == "sugeno" and any(clause.negated for clause in rule.conclusions):
        raise InputError("a Sugeno rule cannot negate its conclusion")


def _build(
    kind: str, inputs: object, outputs: object, rules: Iterable[str | Rule] | str, settings: dict[str, Any]
) -> System:
    known = ["name", "points", *list(_CHOICES)[1:]]
    for setting in settings:
        if setting not in known:
            raise unknown_name("setting", setting, known)
    given, wanted = _distinct_variables("inputs", inputs), _distinct_variables("outputs", outputs)
    if isinstance(rules, str):
        rules = [line for line in rules.splitlines() if line.strip()]
    listed = rules if isinstance(rules, Iterable) else [rules]
    parsed = [read_sentence(rule, given, wanted) if isinstance(rule, str) else rule for rule in listed]
    return System(kind, given, wanted, parsed, **settings)


def _distinct_variables(role: str, given: object) -> tuple[Variable, ...]:
    variables = tuple_of(Variable, f"the {role}", given)
    if not variables:
        raise InputError(f"a system needs one or more {role}")
    [(name, count)] = Counter(variable.name for variable in variables).most_common(1)
    if count > 1:
        raise InputError(f"{count} {role} are named {name!r}; give each its own name")
    return variables


def _for_kernels(table: NDArray[Any]) -> Floats:
    # Always a copy, since a read-only array would have Numba compile every kernel again.
    return np.array(table, dtype=float, order="C")
