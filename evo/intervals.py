"""95% confidence intervals, for findings and figures."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """A figure and the ends of its interval, which are NaN where the sample is too small to give one."""

    value: Any
    low: Any
    high: Any


def mean_interval(values: ArrayLike, axis: int = 0) -> Estimate:
    """The mean along `axis` with Student's t interval. NaN values are left out."""
    from scipy.special import stdtrit

    sample = np.asarray(values, dtype=float)
    count = np.count_nonzero(~np.isnan(sample), axis=axis)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        mean = np.nanmean(sample, axis=axis)
        error = np.nanstd(sample, axis=axis, ddof=1) / np.sqrt(count)
        margin = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * error
        return Estimate(mean, mean - margin, mean + margin)


def median_interval(values: ArrayLike) -> Estimate:
    """The median with its exact, distribution-free interval, which needs six values."""
    from scipy.stats import quantile_test

    sample = np.asarray(values, dtype=float)
    low, high = quantile_test(sample).confidence_interval(CONFIDENCE)
    return Estimate(np.median(sample), low, high)
