import itertools

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evo.learning import GeneticSelector
from evo.learning.neighbour_scores import held_out_neighbours


def test_batched_neighbours_match_brute_force_far_from_the_origin():
    rng = np.random.default_rng(1)
    X, fold_of = 1e9 + rng.normal(size=(40, 3)), np.arange(40) % 4
    masks = np.array(list(itertools.product([True, False], repeat=3))[:-1])
    for mask, found in zip(masks, held_out_neighbours(X, fold_of, masks, 3), strict=True):
        distances = np.linalg.norm(X[:, None, mask] - X[None, :, mask], axis=2)
        distances[fold_of[:, None] == fold_of] = np.inf
        assert found.tolist() == distances.argsort(axis=1)[:, :3].tolist()


@pytest.mark.parametrize("knn", [KNeighborsClassifier(3), KNeighborsRegressor(3)])
def test_batched_scores_are_those_of_scikit_learn(knn):
    """Inside a pipeline the same estimator is not recognised, and is fitted for each fold."""
    rng = np.random.default_rng(2)
    X = rng.normal(size=(60, 4))
    y = (X[:, 0] > 0) + 1 * (X[:, 2] > 0.5)
    batched, fitted = (
        GeneticSelector(model, random_state=1).fit(X, y) for model in (knn, make_pipeline(knn))
    )
    assert batched.get_support().tolist() == fitted.get_support().tolist() == [True, False, True, False]
    assert batched.score_ == pytest.approx(fitted.score_)


def test_each_subset_is_scored_once_and_the_penalty_drops_a_copy():
    rng, calls = np.random.default_rng(3), []
    X = rng.normal(size=(50, 3))[:, [0, 0, 1, 2]]

    def scoring(model, X, y):
        calls.append(1)
        return model.score(X, y)

    selector = GeneticSelector(LinearRegression(), scoring=scoring, cv=2, random_state=1).fit(
        X, X[:, 0] + X[:, 3]
    )
    assert selector.support_[:2].sum() == 1
    assert selector.support_[2:].tolist() == [False, True]
    assert len(calls) == 2 * selector.evaluations_ <= 2 * 15


def test_a_classifier_without_chances_is_scored_by_accuracy():
    X = np.random.default_rng(4).normal(size=(60, 3))
    y = np.where(X[:, 1] > 0, "up", "down")
    default, named = (GeneticSelector(SVC(), scoring=s, random_state=1).fit(X, y) for s in (None, "accuracy"))
    assert default.support_.tolist() == [False, True, False]
    assert default.score_ == pytest.approx(named.score_)


def test_noise_columns_are_dropped_from_wine_to_good_effect():
    wine, classes = load_wine(return_X_y=True)
    dropped, gains = [], []
    for seed in range(10):
        X = np.hstack([wine, np.random.default_rng(seed).normal(size=(len(wine), 20))])
        train, test, y_train, y_test = train_test_split(
            X, classes, test_size=0.3, stratify=classes, random_state=seed
        )
        knn = KNeighborsClassifier()
        selector = GeneticSelector(knn, random_state=seed)
        plain, selecting = (
            make_pipeline(StandardScaler(), knn),
            make_pipeline(StandardScaler(), selector, clone(knn)),
        )
        gains.append(
            selecting.fit(train, y_train).score(test, y_test) - plain.fit(train, y_train).score(test, y_test)
        )
        dropped.append(20 - selector.support_[13:].sum())
    assert np.mean(dropped) >= 16
    assert np.mean(gains) >= 0.02
