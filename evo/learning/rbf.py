"""Radial basis function networks (Moody and Darken, 1989): k-means, Gaussian bumps, then least squares."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.linear_model import RidgeCV

from evo.errors import check_count, check_memory, check_number
from evo.learning.estimators import (
    Floats,
    NetworkClassifier,
    NetworkEstimator,
    NetworkRegressor,
    RandomStateLike,
    generator_for,
)
from evo.randomness import draw_seed

_MOST_CENTRES = 200
# More rows than this place the centres no better, and k-means would take most of the time.
_MOST_CLUSTERED_ROWS = 10_000
_ALPHAS = np.logspace(-6, 1, 8)


class _RBFNetwork(NetworkEstimator):
    def __init__(
        self,
        centres: int | None = None,
        *,
        width: float = 2.0,
        alpha: float | None = None,
        random_state: RandomStateLike = None,
    ) -> None:
        self.centres = centres
        self.width = width
        self.alpha = alpha
        self.random_state = random_state

    def _train(self, X: Floats, targets: Floats) -> None:
        width = check_number("width", self.width, positive=True)
        alphas = _ALPHAS if self.alpha is None else [check_number("alpha", self.alpha, positive=True)]
        usual = min(round(2 * math.sqrt(len(X))), _MOST_CENTRES)
        wanted = usual if self.centres is None else check_count("centres", self.centres)
        check_memory("the RBF network", 32 * len(X) * min(wanted, len(X)))
        rng, most_rows = generator_for(self.random_state), max(_MOST_CLUSTERED_ROWS, 10 * wanted)
        sample = X if len(X) <= most_rows else rng.choice(X, most_rows, replace=False)
        count = min(wanted, len(np.unique(sample, axis=0)))
        clusters = KMeans(count, n_init=1, random_state=draw_seed(rng)).fit(sample)
        self.centres_ = clusters.cluster_centers_
        self.sigmas_ = width * _cluster_radii(sample, self.centres_, clusters.labels_)
        # Leaving one row out, by which the penalty is chosen, means nothing for a lone row.
        copies = 2 if len(X) == 1 else 1
        ridge = RidgeCV(alphas).fit(self._bumps(X).repeat(copies, axis=0), targets.repeat(copies, axis=0))
        self.weights_ = ridge.coef_.reshape(-1, count).T
        self.intercept_, self.alpha_ = ridge.intercept_, ridge.alpha_

    def _bumps(self, X: Floats) -> Floats:
        return np.asarray(np.exp(cdist(X, self.centres_, "sqeuclidean") / (-2 * self.sigmas_**2)))

    def _forward(self, X: Floats) -> Floats:
        return np.asarray(self._bumps(X) @ self.weights_ + self.intercept_)


class RBFRegressor(NetworkRegressor, _RBFNetwork):
    """A weighted sum of kernels exp(−d²/2σ²) round k-means centres. Scale the features first.

    `centres` is 2√rows by default, and at most 200. Each σ is `width` times the mean distance of its
    cluster's points from the centre. `alpha` is the ridge penalty; by default, leave-one-out chooses it.
    """


class RBFClassifier(NetworkClassifier, _RBFNetwork):
    """`RBFRegressor` fitted to an indicator of each class."""


def _cluster_radii(X: Floats, centres: Floats, cluster_of: NDArray[np.intp]) -> Floats:
    """The mean distance of each cluster's points from its centre."""
    distances = np.linalg.norm(X - centres[cluster_of], axis=1)
    sizes = np.bincount(cluster_of, minlength=len(centres))
    radii = np.bincount(cluster_of, distances, len(centres)) / np.maximum(sizes, 1)
    # A cluster of one point, or of copies of one, has no spread: it reaches halfway to the next centre.
    apart = cdist(centres, centres)
    nearest = np.where(apart > 0, apart, np.inf).min(axis=1)
    halfway = np.where(np.isfinite(nearest), nearest / 2, radii.max() or 1.0)
    return np.where(radii > 1e-6 * halfway, radii, halfway)
