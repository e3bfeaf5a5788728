"""Predict numbers from a table, and see whether any model beats a straight line.

Each seed scores every model on rows that it has not seen, beside the mean and linear regression. With
--time, validation rolls forward and the trivial baseline is drift. The models are then trained on all rows
to predict new ones, with their spread over the seeds.

By default: a generated table of harvests, which depend on rain, fertiliser and soil.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from numpy.random import Generator

import evo
from evo.learning import Settings

RUNS = 5
MEASURE = evo.Measure("rmse", maximize=False)

GENERATED = (
    "The data is generated, not measured: harvest = 2 + 4 exp(−((rain − 600) / 200)²) × fertiliser /"
    " (fertiliser + 50), with 0.5 more on loam and 0.5 less on sand, plus normal noise of deviation 0.2."
)


@dataclass(frozen=True)
class Parameters(Settings):
    target: tuple[str, ...] = ()
    """The column, or columns, to predict."""
    weight_decay: float = 0.1

    @cached_property
    def dataset(self) -> evo.learning.Dataset:
        data, targets, predict = self.data, self.target, self.predict
        if data is None:
            data, targets = evo.data_file("generated_harvest.csv"), targets or ("harvest",)
            predict = predict or evo.data_file("generated_harvest_new.csv")
        return evo.learning.read_dataset(
            data,
            targets,
            classify=False,
            features=self.features,
            time=self.time,
            predict=predict,
            sheet=self.sheet,
        )


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    data = parameters.dataset
    folds = evo.learning.make_folds(data, parameters.folds, rng)
    held_out = evo.learning.cross_validate(data, parameters, folds, rng)
    trained_on_all = evo.learning.Learners(data, parameters, rng)
    return evo.learning.record_replicate(held_out, trained_on_all)


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: Generator) -> evo.Outcome:
    return evo.learning.describe(parameters.dataset, parameters, rng)


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    if parameters.data is None:
        return evo.learning.regression_report(outcomes, notes=[GENERATED], source="a generated table")
    return evo.learning.regression_report(outcomes)
