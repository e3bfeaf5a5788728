"""The rules of a system with one output as genes: their weights, conditions and conclusions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.fuzzy.rules import Clause, Rule
from evo.fuzzy.shapes import Floats, Indices
from evo.fuzzy.system import System

_LEAST_WEIGHT = 0.02


class Wiring(NamedTuple):
    """Rules as the engine's tables hold them."""

    weights: Floats
    lines: Indices
    """(rules × places): the conditions, -1 for none, and in the last place the conclusion."""
    changes: int
    """The conditions and conclusions that differ from the starting system's."""


class _Choice(NamedTuple):
    rule: int
    place: int
    lines: list[int]


class RuleGenes:
    """A gene for each weight, and one that rounds to a choice of term for each condition and conclusion.

    Only rules marked `free` get genes, and negated or hedged clauses get none. Nor do the conditions of a
    full grid, which lacks no combination, or Sugeno conclusions, which are fitted.
    `orders` lists the terms of each input and of the output from left to right, so that near genes are alike.
    """

    def __init__(self, system: System, orders: Sequence[Indices], free: NDArray[np.bool_]) -> None:
        self._system, self._free = system, free
        self._weights = system.engine.rules.weights
        places = max(len(system.inputs), system.engine.rules.conditions.shape[1])
        self._lines = np.full((len(system.rules), places + 1), -1)
        choices = []
        self.rewires = not _is_full_grid(system)
        for index, rule in enumerate(system.rules):
            choices += self._lay_out(index, rule, orders)
        self._rules, self._places = (np.array([c[part] for c in choices], dtype=np.int64) for part in (0, 1))
        counts = np.array([len(choice.lines) for choice in choices], dtype=np.int64)
        self._offsets = counts.cumsum() - counts
        self._options = np.array([line for choice in choices for line in choice.lines], dtype=np.int64)
        chosen = [choice.lines.index(self._lines[choice.rule, choice.place]) for choice in choices]
        weights = self._weights[free]
        low = np.r_[np.minimum(weights, _LEAST_WEIGHT), np.full(len(counts), -0.49)]
        self.genes = np.array([low, np.r_[weights, chosen], np.r_[np.ones_like(weights), counts - 0.51]])
        """(3 × genes): the least, the starting and the greatest value of each."""

    def wiring(self, genes: Floats) -> Wiring:
        """The rules of one genome."""
        weights, lines, split = self._weights.copy(), self._lines.copy(), len(genes) - len(self._rules)
        weights[self._free] = genes[:split].round(3)  # People read these in sentences.
        if not len(self._rules):
            return Wiring(weights, lines, 0)
        lines[self._rules, self._places] = self._options[self._offsets + np.rint(genes[split:]).astype(int)]
        bare = (lines[:, :-1] < 0).all(axis=1)  # MATLAB refuses a rule with no condition.
        lines[bare, :-1] = self._lines[bare, :-1]
        return Wiring(weights, lines, int(np.count_nonzero(lines != self._lines)))

    def neighbours(self, most: int, rng: Generator) -> Floats:
        """Up to `most` different sets of genes, each the starting one but for a single choice of term."""
        start = self.genes[1]
        split = len(start) - len(self._rules)
        untried = np.delete(np.arange(len(self._options)), self._offsets + start[split:].astype(int))
        options = rng.permutation(untried)[:most]
        choices = np.searchsorted(self._offsets, options, side="right") - 1
        genes = np.tile(start, (len(options), 1))
        genes[np.arange(len(options)), split + choices] = options - self._offsets[choices]
        return genes

    def rules(self, wiring: Wiring) -> list[Rule]:
        """`wiring` as the rules of a System."""
        engine = self._system.engine
        conditions, conclusions = list(engine.conditions.of), list(engine.conclusions.of)
        return [
            replace(
                rule,
                conditions=[conditions[line] for line in lines[:-1] if line >= 0],
                conclusions=[conclusions[lines[-1]]],
                weight=weight,
            )
            for rule, lines, weight in zip(self._system.rules, wiring.lines, wiring.weights, strict=True)
        ]

    def _lay_out(self, index: int, rule: Rule, orders: Sequence[Indices]) -> list[_Choice]:
        """Fill in the lines of a rule, and return the choices that it offers."""
        given, wanted = self._system.engine.conditions.of, self._system.engine.conclusions.of
        lines, choices = self._lines[index], []
        by_input = {clause.variable: clause for clause in rule.conditions}
        if len(by_input) < len(rule.conditions):
            lines[: len(rule.conditions)] = [given[clause] for clause in rule.conditions]
        else:
            lines[list(by_input)] = [given[clause] for clause in by_input.values()]
            for column in range(len(self._system.inputs) if self.rewires else 0):
                choices.append(
                    _Choice(index, column, [*(given[Clause(column, k)] for k in orders[column]), -1])
                )
        lines[-1] = wanted[rule.conclusions[0]]
        if self._system.kind == "mamdani":
            choices.append(_Choice(index, len(lines) - 1, orders[-1].tolist()))
        return [c for c in choices if self._free[index] and len(c.lines) > 1 and lines[c.place] in c.lines]


def _is_full_grid(system: System) -> bool:
    counts = [len(variable.terms) for variable in system.inputs if variable.terms]
    cells = {rule.conditions for rule in system.rules if len(rule.conditions) == len(counts)}
    return len(cells) >= math.prod(counts)
