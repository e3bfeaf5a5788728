"""Tests between variants that ran on shared seeds."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from evo.intervals import CONFIDENCE, Estimate, mean_interval

LEVEL = round(1 - CONFIDENCE, 10)

# Differences this small, relative to the values, are rounding: the same tour summed in another order.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Contrast:
    """The variant `first` against the variant `second`, replicate by replicate."""

    first: int
    second: int
    difference: Estimate
    """The mean of first minus second, with its interval."""
    effect: float
    """The rank-biserial correlation: 1 if first is always higher, -1 if it is always lower."""
    higher: int
    lower: int
    p_value: float
    adjusted: float = 1.0
    """The p-value after Holm's correction for all the contrasts made."""

    @property
    def is_clear(self) -> bool:
        return self.adjusted < LEVEL


def contrasts(values: NDArray[np.float64]) -> list[Contrast]:
    """Wilcoxon's signed-rank test for every pair of rows of `values` (variants × replicates)."""
    found = [_contrast(values, *pair) for pair in itertools.combinations(range(len(values)), 2)]
    adjusted = holm(np.array([contrast.p_value for contrast in found]))
    return [replace(contrast, adjusted=float(p)) for contrast, p in zip(found, adjusted, strict=True)]


def holm(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Adjusted p-values, under which the chance of any false alarm stays at the level (Holm 1979)."""
    order = p_values.argsort(kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def fewest_runs(variants: int) -> int:
    """The replicates below which no difference among so many variants can be clear."""
    pairs = variants * (variants - 1) // 2
    return next(runs for runs in itertools.count(1) if pairs * 2 / 2**runs < LEVEL)


def _contrast(values: NDArray[np.float64], first: int, second: int) -> Contrast:
    tied = np.isclose(values[first], values[second], rtol=_ROUNDING, atol=0)
    differences = np.where(tied, 0, values[first] - values[second])
    unequal = differences[~tied]
    effect, p_value = 0.0, 1.0
    if len(unequal):
        ranks = stats.rankdata(np.abs(unequal))
        effect = float(ranks @ np.sign(unequal) / ranks.sum())
    if len(unequal) > 1:
        # Leaving the ties out here lets SciPy use an exact distribution when few differences remain.
        p_value = float(stats.wilcoxon(unequal).pvalue)
    higher = int((unequal > 0).sum())
    return Contrast(first, second, mean_interval(differences), effect, higher, len(unequal) - higher, p_value)
