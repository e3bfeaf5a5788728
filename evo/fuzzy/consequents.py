"""Sugeno consequents by penalised least squares."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from evo.errors import InputError, check_memory
from evo.fuzzy.shapes import Floats
from evo.fuzzy.variables import Term, constant, linear

MOST_COEFFICIENTS = 2000
PENALTY_EXPONENTS = (-9, 3)
"""The least and greatest penalty, as powers of ten."""

# Cross-validation at times overfits badly. The usual cure counts each coefficient 1.4 times.
_CAUTION = 1.4


class Fit(NamedTuple):
    """Consequents, as departures from the plane that fits all rows, and how well they should predict."""

    departures: Floats
    error: float


class LeastSquares:
    """Fits each rule's function to `rows` (rows × inputs) and `targets`, given how the rules fire.

    A ridge penalty draws every function towards the one plane that fits all rows. A rule that few rows reach
    thus falls back on linear regression, where plain least squares would chase their noise.
    """

    def __init__(self, rows: Floats, targets: Floats, rules: int, *, sloped: bool, average: bool) -> None:
        columns = rows if sloped else rows[:, :0]
        size = rules * (columns.shape[1] + 1)
        if size > MOST_COEFFICIENTS:
            raise InputError(
                f"{rules:,} rules would need {size:,} coefficients; the most to fit is {MOST_COEFFICIENTS:,}"
            )
        check_memory(
            f"fitting {size:,} coefficients to {len(rows):,} rows", 8.0 * (size + 3 * rules) * len(rows)
        )
        self._average, self._span = average, np.ptp(targets)
        self._mean = columns.mean(axis=0)
        self._scale = np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), np.inf)
        self._basis = np.vstack([((columns - self._mean) / self._scale).T, np.ones(len(rows))])
        # A weighted sum does not turn equal functions into that function, so it has no plane to fall back on.
        self._plane = np.linalg.lstsq(self._basis.T, targets, rcond=1e-9)[0] * average
        self._residuals = targets - self._plane @ self._basis
        self._room = np.empty((rules, *self._basis.shape))

    def fit(self, strengths: Floats, penalty: float) -> Fit:
        """The fit for `strengths` (rows × rules). Rows that fire nothing are left to the plane."""
        shares = strengths.T.copy()
        if self._average:
            total = shares.sum(axis=0)
            shares /= np.where(total > 0, total, 1)
        design = np.multiply(shares[:, None], self._basis, out=self._room).reshape(-1, len(self._residuals))
        gram = design @ design.T
        gram.flat[:: len(gram) + 1] += penalty
        root, failed = lapack.dpotrf(gram.T, lower=True, overwrite_a=True)
        if failed:
            return Fit(np.zeros(len(design)), np.inf)
        departures, _ = lapack.dpotrs(root, design @ self._residuals, lower=True)
        misses = self._residuals - departures @ design
        inverse, _ = lapack.dtrtri(root, lower=True, overwrite_c=True)
        whitened = blas.dtrmm(1.0, inverse, design.T, side=1, lower=True, trans_a=True, overwrite_b=True)
        return Fit(departures, self._expected_error(misses, np.einsum("ij,ij->i", whitened, whitened)))

    def _expected_error(self, misses: Floats, leverages: Floats) -> float:
        """The leave-one-out error, given each row's pull on its own prediction.

        One average leverage, as in generalised cross-validation, would not see a rule that bends to meet a
        lone row in the tail of a skewed input, and then misses the next such row wildly.
        """
        fitted = len(self._plane) + leverages.sum()
        share = fitted / len(misses)
        # With no rows left over to judge a fit by, the simplest is the least bad.
        if _CAUTION * share > 0.99:
            return float(100 * self._span * fitted)
        left_out = misses / np.maximum(1 - leverages, 1e-12)
        return float(np.sqrt(np.mean(left_out**2)) * (1 - share) / (1 - _CAUTION * share))

    def best_penalty(self, strengths: Floats) -> float:
        """The penalty, among the powers of ten, that should predict best."""
        penalties = 10.0 ** np.arange(PENALTY_EXPONENTS[0], PENALTY_EXPONENTS[1] + 1)
        return float(min(penalties, key=lambda penalty: self.fit(strengths, penalty).error))

    def terms(self, fit: Fit) -> list[Term]:
        """A term for each rule, in the units of the data."""
        functions = fit.departures.reshape(-1, len(self._plane)) + self._plane
        slopes = functions[:, :-1] / self._scale
        intercepts = functions[:, -1] - slopes @ self._mean
        return [
            linear(f"f{number}", slope, intercept) if len(slope) else constant(f"f{number}", intercept)
            for number, (slope, intercept) in enumerate(zip(slopes, intercepts, strict=True), 1)
        ]
