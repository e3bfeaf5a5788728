"""Classify the rows of a table, and see how far to trust the answer.

Each seed shuffles the rows into folds and scores every model on rows that it has not seen, beside a trivial
and a linear baseline. The models are then trained on all rows to classify new ones. On a tiny table one
seed's answer is often chance, so the report shows how far the seeds agree.

By default: tell two species of midge apart by the lengths of antenna and wing, and classify three more.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from numpy.random import Generator

import evo
from evo.learning import Settings

RUNS = 10
MEASURE = evo.Measure("accuracy")


@dataclass(frozen=True)
class Parameters(Settings):
    target: str | None = None
    """The column that holds the classes."""

    @cached_property
    def dataset(self) -> evo.learning.Dataset:
        data, target, predict = self.data, self.target, self.predict
        if data is None:
            data, target = evo.data_file("midges.csv"), target or "species"
            predict = predict or evo.data_file("midges_new.csv")
        return evo.learning.read_dataset(
            data,
            [target] if target else [],
            classify=True,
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
    credit = "The midges were measured by Grogan and Wirth (1981); lengths are in millimetres."
    return evo.learning.classification_report(outcomes, notes=[] if parameters.data else [credit])
