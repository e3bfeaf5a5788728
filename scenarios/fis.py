"""Evaluate a fuzzy system, the tipper or your own .fis file, and see how it reasons.

Each row's inputs are graded by the terms, the rules fire, and their conclusions are merged into crisp
outputs, by MATLAB's conventions. These go to outputs.csv. The report draws the terms, the rule viewer for one
row, and the control surface.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from numpy.random import Generator

import evo


@dataclass(frozen=True)
class Parameters:
    system: Path | None = None
    """A MATLAB .fis file; by default, the tipper."""
    data: Path | None = None
    """A table with a column for each input, matched by name; by default, a grid."""
    at: tuple[float, ...] | None = None
    """The inputs for the rule viewer, in the system's order; by default, the first row that fires."""
    points: int | None = None
    """Points at which a Mamdani output is sampled; by default MATLAB's 101."""
    no_rule: Literal["nan", "midpoint"] = "nan"
    """The output where no rule fires; MATLAB gives the midpoint of its range."""


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    fuzzy = evo.fuzzy
    system = fuzzy.read_fis(parameters.system) if parameters.system else fuzzy.tipper()
    if parameters.points is not None:
        system = replace(system, points=parameters.points)

    table = fuzzy.read_cases(parameters.data, system) if parameters.data else None
    explained = fuzzy.choose_row(system, parameters.at, table)
    cases = table or fuzzy.grid_cases(system, explained)

    found = system.infer(cases.rows, no_rule=parameters.no_rule)
    return fuzzy.record_inference(system, cases, found, explained)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    return evo.fuzzy.report_inference(outcomes[0], parameters.no_rule)
