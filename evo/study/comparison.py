"""The report of `evo compare`: each variant's figures, the tests between them, and a verdict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError
from evo.intervals import CONFIDENCE, Estimate, mean_interval, median_interval
from evo.records import Measure, Outcomes, Report, Table
from evo.study.comparison_charts import comparison_charts
from evo.study.flags import as_text
from evo.study.outcomes import Job
from evo.study.statistics import LEVEL, Contrast, contrasts, fewest_runs
from evo.study.stored import Study

_MOST_SENTENCES = 3


@dataclass
class Comparison:
    """The variants of a study, over the replicates that all of them finished."""

    measure: Measure
    variants: list[dict[str, Any]]
    outcomes: list[Outcomes]

    @classmethod
    def of(cls, study: Study) -> "Comparison":
        config, finished = study.config, study.finished
        variants = range(len(config.variants))
        whole = [r for r in range(1, config.runs + 1) if all(Job(r, v) in finished for v in variants)]
        outcomes = [
            Outcomes(finished[Job(replicate, variant)] for replicate in whole) for variant in variants
        ]
        return cls(Measure(**config.measure or {}), config.variants, outcomes)

    @cached_property
    def labels(self) -> list[str]:
        labels = [
            ", ".join(f"{n}={as_text(value)}" for n, value in varied.items()) for varied in self.variants
        ]
        return [label if labels.count(label) == 1 else f"{label} ({n})" for n, label in enumerate(labels, 1)]

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """The measure, as (variants × replicates)."""
        values = np.array([outcomes.numbers(self.measure.name) for outcomes in self.outcomes])
        if values.dtype.kind not in "biuf" or values.ndim != 2 or not np.isfinite(values).all():
            raise InputError(
                f"{self.measure.name} must be one finite number in every replicate to be compared;"
                " replicates.csv has its values"
            )
        return values.astype(np.float64)

    @cached_property
    def means(self) -> Estimate:
        return mean_interval(self.values, axis=1)

    @cached_property
    def ranking(self) -> list[int]:
        """The variants by their means, best first."""
        costs = self.means.value * (-1 if self.measure.maximize else 1)
        return list(costs.argsort(kind="stable").tolist())

    @cached_property
    def medians(self) -> Estimate:
        return Estimate(*np.array([median_interval(row) for row in self.values]).T)

    @cached_property
    def contrasts(self) -> list[Contrast]:
        return contrasts(self.values)

    def ordered(self, contrast: Contrast) -> tuple[int, int]:
        """The better variant of a contrast, and the worse."""
        first_wins = (contrast.effect > 0) == self.measure.maximize
        return (contrast.first, contrast.second) if first_wins else (contrast.second, contrast.first)

    def verdict_on(self, contrast: Contrast) -> str:
        return (
            f"{self.labels[self.ordered(contrast)[0]]} is better"
            if contrast.is_clear
            else "no clear difference"
        )

    @cached_property
    def verdict(self) -> str:
        count, runs = self.values.shape
        wins = [self.ordered(contrast) for contrast in self.contrasts if contrast.is_clear]
        if not wins:
            needed = fewest_runs(count)
            why = f" At least {needed} runs are needed to show one." if runs < needed else ""
            return f"There is no clear difference in {self.measure.name} between the {count} variants.{why}"
        beaten = {worse for _, worse in wins}
        leaders = [label for variant, label in enumerate(self.labels) if variant not in beaten]
        for variant, label in enumerate(self.labels):
            if sum(better == variant for better, _ in wins) == count - 1:
                rest = self.labels[1 - variant] if count == 2 else "every other variant"
                return f"By {self.measure.name}, {label} is better than {rest}."
        standing = f" No variant clearly beats {'; '.join(leaders)}." if 0 < len(leaders) <= 4 else ""
        return f"By {self.measure.name}, {len(wins)} of {len(self.contrasts)} pairs differ clearly.{standing}"


def comparison_report(study: Study) -> Report:
    """The report on a study that varies parameters."""
    comparison = Comparison.of(study)
    measure, (count, runs) = comparison.measure, comparison.values.shape
    # What a reader most wants to know is how the leader stands against its nearest rivals.
    of_leader = [pair for pair in comparison.contrasts if comparison.ranking[0] in (pair.first, pair.second)]
    telling = sorted(of_leader, key=lambda contrast: abs(contrast.difference.value))[:_MOST_SENTENCES]
    return Report(
        title=f"Comparing {' and '.join(study.config.vary)} in {study.config.scenario}",
        findings=[comparison.verdict, *(_sentence(comparison, contrast) for contrast in telling)],
        summary=_summary(comparison),
        charts=comparison_charts(comparison),
        tables=[_variants_table(comparison), _contrasts_table(comparison)],
        notes=[
            f"Each of the {count} variants ran on the same {runs:,} seeds, and a"
            f" {'higher' if measure.maximize else 'lower'} {measure.name} is better."
            " replicates.csv has every run.",
            "Pairs are tested by Wilcoxon's signed-rank test, with Holm's correction: if no variants truly"
            f" differ, the chance of any clear difference is at most {LEVEL:.0%}. Finding none does not show"
            " that there is none.",
            f"Intervals are at {CONFIDENCE:.0%}, each on its own: Student's for means, and"
            " distribution-free for medians. The effect size is the rank-biserial correlation, from 0 to ±1.",
        ],
    )


def _sentence(comparison: Comparison, contrast: Contrast) -> str:
    first, second = comparison.labels[contrast.first], comparison.labels[contrast.second]
    mean, low, high = contrast.difference
    if not contrast.is_clear:
        verdict = f"There is no clear difference between {first} and {second}"
    elif comparison.ordered(contrast)[0] == contrast.first:
        verdict = f"{first} is better than {second}"
    else:
        verdict = f"{first} is worse than {second}"
    return (
        f"{verdict}: the first is higher in"
        f" {contrast.higher:,} runs and lower in {contrast.lower:,}, by {mean:+.4g} on average ({low:+.4g} to"
        f" {high:+.4g}); effect size {contrast.effect:+.2f}, adjusted p = {contrast.adjusted:.2g}."
    )


def _summary(comparison: Comparison) -> dict[str, Any]:
    variants = [
        {
            "parameters": varied,
            "mean": mean[0],
            "interval": mean[1:],
            "median": median[0],
            "median_interval": median[1:],
        }
        for varied, mean, median in zip(
            comparison.variants, np.transpose(comparison.means), np.transpose(comparison.medians), strict=True
        )
    ]
    pairs = [
        {
            "variants": [contrast.first + 1, contrast.second + 1],
            "mean_difference": contrast.difference.value,
            "interval": contrast.difference[1:],
            "effect_size": contrast.effect,
            "p_value": contrast.p_value,
            "adjusted_p_value": contrast.adjusted,
            "significant": contrast.is_clear,
            "verdict": comparison.verdict_on(contrast),
        }
        for contrast in comparison.contrasts
    ]
    measure = comparison.measure
    about = {"measure": measure.name, "maximize": measure.maximize, "runs": comparison.values.shape[1]}
    return about | {"verdict": comparison.verdict, "variants": variants, "comparisons": pairs}


def _variants_table(comparison: Comparison) -> Table:
    columns: dict[str, Any] = {"variant": comparison.labels}
    for name, estimate in (("mean", comparison.means), ("median", comparison.medians)):
        columns |= {name: estimate.value, f"{name}, low": estimate.low, f"{name}, high": estimate.high}
    return Table("variants", f"{comparison.measure.name} of each variant", columns)


def _contrasts_table(comparison: Comparison) -> Table:
    found = comparison.contrasts
    columns: dict[str, Any] = {
        "first": [comparison.labels[contrast.first] for contrast in found],
        "second": [comparison.labels[contrast.second] for contrast in found],
        "mean difference": [contrast.difference.value for contrast in found],
        "low": [contrast.difference.low for contrast in found],
        "high": [contrast.difference.high for contrast in found],
        "effect size": [contrast.effect for contrast in found],
        "adjusted p": [contrast.adjusted for contrast in found],
        "verdict": [comparison.verdict_on(contrast) for contrast in found],
    }
    return Table("comparisons", "Each pair", columns, "Differences are first minus second.")
