"""A system laid out as arrays for the kernels, and run over rows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evo.errors import check_memory
from evo.fuzzy import kernels
from evo.fuzzy.fuzzifier import Fuzzifier, PlacedSet
from evo.fuzzy.kernels import BLOCK, MamdaniTable, RuleTable, SugenoTable, Words
from evo.fuzzy.rules import Clause
from evo.fuzzy.shapes import Floats, Indices
from evo.fuzzy.variables import Variable

if TYPE_CHECKING:
    from evo.fuzzy.system import System

CONJUNCTIONS = {"min": kernels.MIN, "prod": kernels.PRODUCT, "einstein_product": kernels.EINSTEIN_PRODUCT}
DISJUNCTIONS = {"max": kernels.MAX, "probor": kernels.PROBOR, "einstein_sum": kernels.EINSTEIN_SUM}
IMPLICATIONS = {"min": kernels.MIN, "prod": kernels.PRODUCT}
AGGREGATIONS = {"max": kernels.MAX, "sum": kernels.SUM, "probor": kernels.PROBOR}
DEFUZZIFIERS = {
    "centroid": kernels.CENTROID,
    "bisector": kernels.BISECTOR,
    "mom": kernels.MEAN_OF_MAXIMA,
    "som": kernels.SMALLEST_OF_MAXIMA,
    "lom": kernels.LARGEST_OF_MAXIMA,
}


class Lines:
    """Numbers the clauses on some variables: every plain term in order, then those negated or hedged."""

    def __init__(self, variables: Sequence[Variable], clauses: Iterable[Clause]) -> None:
        self.sets: list[PlacedSet] = [
            (column, term.shape, term.parameters)
            for column, variable in enumerate(variables)
            for term in variable.terms
        ]
        plain = [Clause(i, k) for i, variable in enumerate(variables) for k in range(len(variable.terms))]
        self.of = {clause: line for line, clause in enumerate(dict.fromkeys([*plain, *clauses]))}
        self._modified = [
            (line, self.of[Clause(clause.variable, clause.term)], clause)
            for clause, line in self.of.items()
            if line >= len(plain)
        ]

    def degrees(self, fuzzifier: Fuzzifier, rows: Floats) -> Floats:
        """(lines × rows), given a `fuzzifier` of the plain terms."""
        degrees = fuzzifier.degrees(rows, spare=len(self._modified))
        for line, source, clause in self._modified:
            degrees[line] = clause.modify(degrees[source])
        return degrees


class Engine:
    """What a system needs to evaluate rows, built once. Rows are C-ordered float64, a column an input."""

    def __init__(self, system: System) -> None:
        self.conditions = Lines(system.inputs, (c for rule in system.rules for c in rule.conditions))
        self.conclusions = Lines(system.outputs, (c for rule in system.rules for c in rule.conclusions))
        check_memory("the table of rules", len(system.rules) * len(self.conditions.of) * 2.25)
        self.fuzzifier = Fuzzifier(self.conditions.sets)
        self.rules = _rule_table(system, self.conditions)
        self.then = (
            _sugeno_table(system) if system.kind == "sugeno" else _mamdani_table(system, self.conclusions)
        )
        # Enough rows at a time to pay for the calls, and few enough for their degrees to stay in cache.
        self.chunk = int(np.clip(400_000 // max(1, len(self.conditions.of)), 100, 16_000))

    def degrees(self, rows: Floats) -> Floats:
        """(conditions × rows)"""
        return self.conditions.degrees(self.fuzzifier, rows)

    def run(self, rows: Floats, crisp: Floats) -> Floats | None:
        """Fill `crisp` (rows × outputs). A Mamdani system returns the last row's aggregate sets."""
        if isinstance(self.then, MamdaniTable):
            return kernels.infer_mamdani(self.rules, self.then, rows, self.degrees(rows), crisp)
        kernels.infer_sugeno(self.rules, self.then, rows, self.degrees(rows), crisp)
        return None


def find_vetoes(conditions: Indices, is_or: NDArray[np.bool_], lines: int) -> tuple[Words, Words]:
    """The `vetoes` of a RuleTable."""
    # The -1 in `conditions` lands in a last line, which is dropped.
    needed = np.zeros((lines + 1, len(conditions)), dtype=bool)
    needed[conditions, np.arange(len(conditions))[:, None]] = ~is_or[:, None]
    of_rules = _packed(needed[:-1])
    return of_rules, _packed(~of_rules.T == 0)


def sample_sets(lines: Lines, fuzzifier: Fuzzifier, grids: Floats, points: int) -> tuple[Floats, Indices]:
    """The `curves` and `supports` of a MamdaniTable."""
    curves = lines.degrees(fuzzifier, grids.T.copy())
    curves[:, points:] = 0
    used = curves.reshape(len(curves), grids.shape[1] // BLOCK, BLOCK).max(axis=2) > 0
    supports = np.column_stack([used.argmax(axis=1), used.shape[1] - used[:, ::-1].argmax(axis=1)])
    return curves, supports


def _packed(flags: NDArray[np.bool_]) -> Words:
    """`flags` (lines × things) as (words × lines), filled up with ones."""
    filled = np.ones((len(flags), flags.shape[1] + -flags.shape[1] % 64), dtype=bool)
    filled[:, : flags.shape[1]] = flags
    return np.packbits(filled, axis=1, bitorder="little").view("<u8").T.copy()


def _rule_table(system: System, lines: Lines) -> RuleTable:
    rules = system.rules
    conditions = np.full((len(rules), max((len(rule.conditions) for rule in rules), default=0)), -1)
    for listed, rule in zip(conditions, rules, strict=True):
        listed[: len(rule.conditions)] = [lines.of[clause] for clause in rule.conditions]
    is_or = np.array([rule.connective == "or" for rule in rules], dtype=bool)
    return RuleTable(
        conditions,
        is_or,
        np.array([rule.weight for rule in rules], dtype=float),
        find_vetoes(conditions, is_or, len(lines.of)),
        CONJUNCTIONS[system.and_method],
        DISJUNCTIONS[system.or_method],
    )


def _mamdani_table(system: System, lines: Lines) -> MamdaniTable:
    points = system.points
    check_memory(f"sampling the output sets at {points:,} points", 40.0 * points * len(lines.of))
    conclusions = np.full((len(system.outputs), len(system.rules)), -1)
    for index, rule in enumerate(system.rules):
        for clause in rule.conclusions:
            conclusions[clause.variable, index] = lines.of[clause]
    grids = np.zeros((len(system.outputs), points + -points % BLOCK))
    grids[:, :points] = [output.grid(points) for output in system.outputs]
    return MamdaniTable(
        conclusions,
        *sample_sets(lines, Fuzzifier(lines.sets), grids, points),
        grids,
        points,
        IMPLICATIONS[system.implication],
        AGGREGATIONS[system.aggregation],
        kernels.POLYLINE_CENTROID if system.integration == "polyline" else DEFUZZIFIERS[system.defuzzifier],
    )


def _sugeno_table(system: System) -> SugenoTable:
    size = len(system.outputs), len(system.rules)
    width = max((len(term.parameters) for output in system.outputs for term in output.terms), default=1)
    check_memory("the table of Sugeno functions", 8.0 * size[0] * size[1] * (width + 2))
    functions, powers = np.zeros((*size, width)), np.ones(size)
    counted = np.full(size, system.silent_rules == "zero")
    for index, rule in enumerate(system.rules):
        for output, term, _, power in rule.conclusions:
            parameters = system.outputs[output].terms[term].parameters
            functions[output, index, -len(parameters) :] = parameters
            # A function has no degree to hedge, so Octave hedges the rule's strength, the other way.
            counted[output, index], powers[output, index] = True, 1 / power
    return SugenoTable(functions, counted, powers, system.defuzzifier == "wtaver")
