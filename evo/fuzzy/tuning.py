"""A genetic fuzzy system: the terms and rules of a system as a genome, and its error on data as fitness."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import evo
from evo import operators
from evo.errors import InputError, check_count, check_memory, unknown_name
from evo.fuzzy import kernels
from evo.fuzzy.consequents import PENALTY_EXPONENTS, LeastSquares
from evo.fuzzy.engine import find_vetoes, sample_sets
from evo.fuzzy.fuzzifier import Fuzzifier, PlacedSet
from evo.fuzzy.partition import Partition
from evo.fuzzy.rows import check_examples
from evo.fuzzy.rule_genes import RuleGenes, Wiring
from evo.fuzzy.rules import Clause
from evo.fuzzy.shapes import Floats
from evo.fuzzy.system import System, check_system
from evo.fuzzy.variables import Term, Variable
from evo.randomness import Seed, as_generator
from evo.threads import one_blas_thread

MOST_SEARCH_ROWS = 2000

# The data say nothing about a rule that never fires at this share of a row's strongest, so it is kept as it
# is. A share, because a product over dozens of inputs is always tiny.
_LEAST_EVIDENCE = 1e-3
# Most steps of a rule's gene round to the same term, so one gene a child would explore too little.
_MUTATED_GENES = 2


class _Candidate(NamedTuple):
    """A genome, decoded."""

    inputs: list[PlacedSet]
    output: list[PlacedSet]
    wiring: Wiring
    penalty: float


class Tuning:
    """The problem of fitting `system` to `rows` (rows × inputs) and the `targets` of its one output.

    `toolbox()` and `population()` feed `evo.evolve`, and `system()` turns a genome back into a System.
    """

    def __init__(
        self,
        system: System,
        rows: ArrayLike,
        targets: ArrayLike,
        *,
        keep_rules: bool = False,
        seed: Seed = None,
    ) -> None:
        self._start = system = one_output(system)
        self._all_rows, self._all_targets = check_examples(rows, targets, [v.name for v in system.inputs])
        self._rng = as_generator(seed)
        # A sample settles a few dozen genes as well as a large table does. The last fit uses every row.
        sample = np.sort(self._rng.permutation(len(self._all_rows))[:MOST_SEARCH_ROWS])
        self._rows, self._targets = self._all_rows[sample], self._all_targets[sample]
        strengths = system.strengths(self._rows)
        reached = (strengths > _LEAST_EVIDENCE * strengths.max(axis=1, keepdims=True, initial=0)).any(axis=0)
        if not reached.any():
            raise InputError(
                f"no training row fires a rule of {system.name!r}; are the columns in its units?"
            )
        is_sugeno = system.kind == "sugeno"
        self._partitions = [Partition(variable) for variable in (*system.inputs, *system.outputs[is_sugeno:])]
        self._rule_genes = RuleGenes(system, [p.order for p in self._partitions], reached & (not keep_rules))
        self._solver = self._least_squares(self._rows, self._targets) if is_sugeno else None
        parts = [*(partition.genes for partition in self._partitions), self._rule_genes.genes]
        self._cuts = np.cumsum([part.shape[1] for part in parts])
        if self._solver:
            exponent = np.log10(self._solver.best_penalty(strengths))
            parts.append(np.array([[PENALTY_EXPONENTS[0]], [exponent], [PENALTY_EXPONENTS[1]]]))
        self.low, self.start, self.high = np.hstack(parts)

    def toolbox(self) -> Any:
        """A toolbox that minimises `errors`."""
        toolbox = evo.make_toolbox(evo.Reals(self.low, self.high), minimize=evo.vectorized(self.errors))
        toolbox.register("mate", operators.blend)
        toolbox.register("mutate", operators.gaussian, rate=min(1, _MUTATED_GENES / len(self.start)))
        return toolbox

    def population(self, count: int) -> Floats:
        """A first generation (count × genes): the starting system, and ever wilder variants of it.

        Up to half differ from it in one clause alone. A wrong rule is thus found before the terms bend to
        make up for it, after which mending it would no longer pay.
        """
        check_memory("the population", 32.0 * check_count("population", count) * len(self.start))
        rules = self._rule_genes.neighbours(count // 2, self._rng)
        reworded = np.tile(self.start, (len(rules), 1))
        reworded[:, self._cuts[-2] : self._cuts[-1]] = rules
        spread = np.linspace(0, 0.25, count - len(rules))[:, None] * (self.high - self.low)
        return np.vstack([np.clip(self._rng.normal(self.start, spread), self.low, self.high), reworded])

    def errors(self, genomes: ArrayLike) -> Floats:
        """The training error of each genome (individuals × genes), raised by a charge for its complexity."""
        # These matrices are too small to share out, and the sums must not depend on the number of threads.
        with one_blas_thread():
            return np.array([self._error(candidate) for candidate in self._decode(genomes)])

    def system(self, genome: ArrayLike) -> System:
        """The system of one genome, with Sugeno consequents fitted to all training rows."""
        [candidate] = self._decode([genome])
        start = self._start
        tuned = replace(
            start,
            inputs=[
                _with_sets(variable, column, candidate.inputs) for column, variable in enumerate(start.inputs)
            ],
            outputs=start.outputs if self._solver else [_with_sets(start.outputs[0], 0, candidate.output)],
            rules=self._rule_genes.rules(candidate.wiring),
        )
        if not self._solver:
            return tuned
        with one_blas_thread():
            solver = self._least_squares(self._all_rows, self._all_targets)
            terms = solver.terms(solver.fit(tuned.strengths(self._all_rows), candidate.penalty))
        rules = [replace(rule, conclusions=[Clause(0, index)]) for index, rule in enumerate(tuned.rules)]
        return replace(tuned, outputs=[replace(start.outputs[0], terms=terms)], rules=rules)

    def _least_squares(self, rows: Floats, targets: Floats) -> LeastSquares:
        sloped = any(term.shape == "linear" for term in self._start.outputs[0].terms)
        average = self._start.defuzzifier == "wtaver"
        return LeastSquares(rows, targets, len(self._start.rules), sloped=sloped, average=average)

    def _decode(self, genomes: Any) -> Iterator[_Candidate]:
        genes = np.asarray(genomes, dtype=float)
        if genes.ndim != 2 or genes.shape[1] != len(self.low) or not np.isfinite(genes).all():
            raise InputError(f"a genome must be {len(self.low)} finite numbers; got shape {genes.shape[1:]}")
        *term_genes, rule_genes, exponents = np.hsplit(np.clip(genes, self.low, self.high), self._cuts)
        tables = [
            table.tolist()
            for p, part in zip(self._partitions, term_genes, strict=True)
            for table in p.parameters(part)
        ]
        engine = self._start.engine
        places = [*engine.conditions.sets, *(() if self._solver else engine.conclusions.sets)]
        for row in range(len(genes)):
            sets: list[PlacedSet] = [
                (column, shape, table[row]) for (column, shape, _), table in zip(places, tables, strict=True)
            ]
            split = len(engine.conditions.sets)
            yield _Candidate(
                sets[:split],
                sets[split:],
                self._rule_genes.wiring(rule_genes[row]),
                10 ** exponents[row].sum(),
            )

    def _error(self, candidate: _Candidate) -> float:
        engine, wiring = self._start.engine, candidate.wiring
        degrees = engine.conditions.degrees(Fuzzifier(candidate.inputs), self._rows)
        rules = engine.rules._replace(weights=wiring.weights)
        if self._rule_genes.rewires:
            conditions = wiring.lines[:, :-1].copy()
            rules = rules._replace(
                conditions=conditions, vetoes=find_vetoes(conditions, rules.is_or, len(degrees))
            )
        if self._solver:
            strengths = kernels.firing_strengths(rules, degrees)
            squared, unfired = (
                self._solver.fit(strengths, candidate.penalty).error ** 2,
                ~strengths.any(axis=1),
            )
        else:
            misses = self._mamdani_outputs(candidate, rules, degrees) - self._targets
            squared, unfired = np.nansum(misses**2) / len(misses), np.isnan(misses)
        # A row that fires no rule counts as missed by the whole range.
        squared += unfired.mean() * np.ptp(self._targets) ** 2
        # As in Akaike's criterion, each change to a rule has to pay for itself.
        return float(np.sqrt(squared) * (1 + wiring.changes / len(self._rows)))

    def _mamdani_outputs(self, candidate: _Candidate, rules: kernels.RuleTable, degrees: Floats) -> Floats:
        engine = self._start.engine
        assert isinstance(engine.then, kernels.MamdaniTable)
        curves, supports = sample_sets(
            engine.conclusions, Fuzzifier(candidate.output), engine.then.grids, engine.then.points
        )
        conclusions = candidate.wiring.lines[:, -1:].T.copy()
        table = engine.then._replace(conclusions=conclusions, curves=curves, supports=supports)
        crisp = np.empty((len(self._rows), 1))
        kernels.infer_mamdani(rules, table, self._rows, degrees, crisp)
        return crisp[:, 0]


def tune(
    system: System,
    rows: ArrayLike,
    targets: ArrayLike,
    *,
    population: int = 50,
    generations: int = 100,
    keep_rules: bool = False,
    seed: Seed = None,
    **options: Any,
) -> System:
    """`system`, evolved to predict `targets` from `rows` (rows × inputs). `options` go to `evo.evolve`."""
    rng = as_generator(seed)
    tuning = Tuning(system, rows, targets, keep_rules=keep_rules, seed=rng)
    first = tuning.population(population)
    result = evo.evolve(
        tuning.toolbox(), population=population, generations=generations, initial=first, seed=rng, **options
    )
    return tuning.system(result.best)


def one_output(system: System, name: str | None = None) -> System:
    """`system` with only the output of that `name`, and the rules that speak of it."""
    check_system(system)
    names = [output.name for output in system.outputs]
    if name is None and len(names) > 1:
        raise InputError(
            f"{system.name!r} has several outputs; choose one of {', '.join(names)} with one_output"
        )
    if name is not None and name not in names:
        raise unknown_name("output", name, names)
    kept = 0 if name is None else names.index(name)
    rules = [
        replace(rule, conclusions=[clause._replace(variable=0)])
        for rule in system.rules
        for clause in rule.conclusions
        if clause.variable == kept
    ]
    return replace(system, outputs=[system.outputs[kept]], rules=rules, silent_rules="skip")


def _with_sets(variable: Variable, column: int, sets: list[PlacedSet]) -> Variable:
    own = [placed[1:] for placed in sets if placed[0] == column]
    return replace(
        variable, terms=[Term(old.name, *new) for old, new in zip(variable.terms, own, strict=True)]
    )
