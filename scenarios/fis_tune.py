"""A genetic fuzzy system: evolve the terms and rules of a fuzzy system to predict a column of a table.

The starting system is yours, or is learned from the training rows. A genome moves and stretches each term and
weighs and rewires each rule; Sugeno consequents are fitted by least squares. The result is judged on held-out
rows, beside linear regression, and saved as tuned.fis. By default the task is to predict the chaotic
Mackey-Glass series six steps ahead.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from numpy.random import Generator

import evo

MEASURE = evo.Measure("test_rmse", maximize=False)


@dataclass(frozen=True)
class Parameters(evo.GAParameters):
    population: int = 50
    generations: int = 100
    data: Path | None = None
    """A table of examples; by default, 1,000 rows of the Mackey-Glass series, of which 500 train."""
    target: str | None = None
    """The column to predict; by default the starting system's output, or the last column of numbers."""
    features: tuple[str, ...] | None = None
    """The columns to predict from; by default the starting system's inputs, or the other numbers."""
    train_rows: int | None = None
    """Train on so many first rows and hold out the rest; by default, a random quarter is held out."""
    system: Path | None = None
    """A .fis file to start from; by default, a system is learned from the training rows."""
    kind: Literal["sugeno", "mamdani"] | None = None
    """The kind of system to learn; by default, Sugeno."""
    terms: int | None = None
    """Terms on each input of a learned system; by default, the fewer the more inputs there are."""
    rules: int | None = None
    """Learn so many rules by fuzzy c-means; by default, a full grid of rules where the inputs are few."""
    keep_rules: bool = False
    """Leave the rules as they are, and tune only the terms."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.system and (self.kind, self.terms, self.rules) != (None, None, None):
            raise evo.InputError(
                "--kind, --terms and --rules describe a system to learn; drop them or --system"
            )

    @cached_property
    def given_system(self) -> evo.fuzzy.System | None:
        return evo.fuzzy.read_fis(self.system) if self.system else None

    @cached_property
    def examples(self) -> evo.fuzzy.Examples:
        path = self.data or evo.data_file("mackey_glass.csv")
        train_rows = 500 if self.data is None and self.train_rows is None else self.train_rows
        return evo.fuzzy.read_examples(path, self.target, self.features, train_rows, self.given_system)


def starting_system(parameters: Parameters, rng: Generator) -> evo.fuzzy.System:
    examples, given = parameters.examples, parameters.given_system
    if given:
        return evo.fuzzy.one_output(given, examples.target) if len(given.outputs) > 1 else given
    return evo.fuzzy.learn_system(
        *examples.train,
        inputs=examples.features,
        output=examples.target,
        kind=parameters.kind or "sugeno",
        terms=parameters.terms,
        rules=parameters.rules,
        seed=rng,
    )


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    start = starting_system(parameters, rng)
    tuning = evo.fuzzy.Tuning(start, *parameters.examples.train, keep_rules=parameters.keep_rules, seed=rng)
    result = parameters.evolve(tuning.toolbox(), rng, initial=tuning.population(parameters.population))
    return evo.fuzzy.record_tuning(parameters.examples, start, tuning.system(result.best), result)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    return evo.fuzzy.report_tuning(outcomes)
