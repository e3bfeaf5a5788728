"""Feature selection by a genetic algorithm, round any scikit-learn estimator."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.utils import get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import evo
from evo.errors import check_count, check_number
from evo.learning.estimators import Floats, RandomStateLike, generator_for
from evo.learning.folds import deal
from evo.learning.neighbour_scores import held_out_neighbours

Masks = NDArray[np.bool_]

# The batched search measures all pairs of rows; from about here a tree for each fold is quicker.
_MOST_BATCHED_ROWS = 10_000


class GeneticSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the columns with the best score in `cv`-fold cross-validation, less `penalty` for each one kept.

    `scoring` is any of scikit-learn's. By default it is R² for a regressor and, for a classifier, one minus
    half the Brier score: that is accuracy if the classifier is always sure, and less noisy if it is not.
    By default there is a generation for each column, but at least 30 and at most 300.
    After `fit`, `support_` is the mask, `score_` its score and `evaluations_` the subsets scored, once each.
    `score_` flatters the subset that won by it, so judge the selector inside a pipeline, on other rows.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        penalty: float = 0.003,
        cv: int = 5,
        scoring: Any = None,
        population: int = 30,
        generations: int | None = None,
        random_state: RandomStateLike = None,
    ) -> None:
        self.estimator = estimator
        self.penalty = penalty
        self.cv = cv
        self.scoring = scoring
        self.population = population
        self.generations = generations
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose among the columns of `X` (rows × features) to predict `y`."""
        penalty = check_number("penalty", self.penalty, least=0)
        classify = is_classifier(self.estimator)
        finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
        rows, targets = validate_data(
            self,
            X,
            y,
            dtype=np.float64,
            ensure_min_samples=2,
            ensure_all_finite=finite,
            multi_output=not classify,
            y_numeric=not classify,
        )
        if classify:
            check_classification_targets(targets)
        rng = generator_for(self.random_state)
        fold_of = deal(targets if classify else np.zeros(len(rows)), check_count("cv", self.cv, 2), rng)
        scores = _CachedScores(self._scorer(rows, targets, fold_of))

        def fitness(genomes: NDArray[np.int64]) -> Floats:
            return np.asarray(scores(genomes.astype(bool)) - penalty * genomes.sum(axis=1))

        toolbox = evo.make_toolbox(evo.Bits(rows.shape[1]), maximize=evo.vectorized(fitness))
        # With every column in the first population, the choice never scores below making none.
        everything = np.ones((1, rows.shape[1]), np.uint8)
        generations = min(max(30, rows.shape[1]), 300) if self.generations is None else self.generations
        result = evo.evolve(toolbox, self.population, generations, initial=everything, seed=rng)
        self.support_ = result.best.astype(bool)
        self.score_, self.evaluations_ = float(scores(self.support_[None])[0]), len(scores.known)
        return self

    def _scorer(
        self, X: Floats, y: NDArray[Any], fold_of: NDArray[np.intp]
    ) -> Callable[[Masks], list[float]]:
        estimator, folds = self.estimator, PredefinedSplit(fold_of)
        if self.scoring is not None:
            options = {"scoring": self.scoring, "cv": folds, "error_score": "raise"}
            return lambda masks: [
                cross_val_score(estimator, X[:, mask], y, **options).mean() for mask in masks
            ]
        if is_classifier(estimator):
            classes = np.unique(y)
            wanted, scale = (y[:, None] == classes).astype(np.float64), np.full(len(classes), 2.0)
        else:
            wanted = y.reshape(len(y), -1).astype(np.float64)
            scale = wanted.shape[1] * np.where(np.ptp(wanted, axis=0) > 0, wanted.var(axis=0), 1)

        def score(predicted: Floats) -> float:
            return 1 - float((np.square(predicted - wanted) @ (1 / scale)).mean())

        def held_out(mask: Masks) -> Floats:
            if is_classifier(estimator) and hasattr(estimator, "predict_proba"):
                return np.asarray(
                    cross_val_predict(estimator, X[:, mask], y, cv=folds, method="predict_proba")
                )
            predicted = cross_val_predict(estimator, X[:, mask], y, cv=folds).reshape(len(y), -1)
            return np.asarray(predicted == classes if is_classifier(estimator) else predicted, np.float64)

        if _is_plain_knn(estimator, fewest_rows=len(X) - np.bincount(fold_of).max()):
            k = estimator.n_neighbors
            return lambda masks: [
                score(wanted[near.T].mean(axis=0)) for near in held_out_neighbours(X, fold_of, masks, k)
            ]
        return lambda masks: [score(held_out(mask)) for mask in masks]

    def _get_support_mask(self) -> Masks:
        check_is_fitted(self)
        return np.asarray(self.support_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags


def _is_plain_knn(estimator: Any, fewest_rows: int) -> bool:
    """Whether `estimator` averages a valid number of Euclidean neighbours, as the batched search does."""
    if type(estimator) not in (KNeighborsClassifier, KNeighborsRegressor):
        return False
    euclidean = estimator.metric == "euclidean" or (estimator.metric == "minkowski" and estimator.p == 2)
    plain = euclidean and estimator.weights == "uniform" and not estimator.metric_params
    k = estimator.n_neighbors
    return bool(plain and isinstance(k, int | np.integer) and 1 <= k <= fewest_rows <= _MOST_BATCHED_ROWS)


class _CachedScores:
    """Scores each subset once: a converging population breeds the same few again and again."""

    def __init__(self, score: Callable[[Masks], list[float]]) -> None:
        self.score = score
        self.known: dict[bytes, float] = {}

    def __call__(self, masks: Masks) -> Floats:
        keys = [mask.tobytes() for mask in masks]
        fresh = {
            key: mask for key, mask in zip(keys, masks, strict=True) if key not in self.known and mask.any()
        }
        if fresh:
            self.known.update(zip(fresh, self.score(np.array(list(fresh.values()))), strict=True))
        return np.array([self.known.get(key, -np.inf) for key in keys])
