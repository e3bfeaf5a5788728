import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine, make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from evo.errors import InputError
from evo.learning import (
    ACTIVATIONS,
    EvolvedClassifier,
    EvolvedRegressor,
    GeneticSelector,
    Network,
    RBFClassifier,
    RBFRegressor,
)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        RBFClassifier(),
        RBFRegressor(),
        EvolvedClassifier(generations=30),
        EvolvedRegressor(generations=30),
        GeneticSelector(KNeighborsClassifier(3), generations=3),
        GeneticSelector(LinearRegression(), population=4, generations=2, cv=2),
    ],
    ids=repr,
)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
@pytest.mark.parametrize("kind", [RBFClassifier, EvolvedClassifier])
def test_accuracy_in_a_pipeline(load, kind):
    pipeline = make_pipeline(StandardScaler(), kind(random_state=1))
    assert cross_val_score(pipeline, *load(return_X_y=True)).mean() >= 0.95


@pytest.mark.parametrize("kind", [RBFRegressor, EvolvedRegressor])
def test_regressors_beat_a_line_on_a_curved_surface_in_any_units(kind):
    X, y = make_friedman1(600, 5, noise=0.5, random_state=0)
    y = 1e6 + 1e4 * y
    line, model = (
        m.fit(X[:400], y[:400]).score(X[400:], y[400:]) for m in (LinearRegression(), kind(random_state=1))
    )
    assert model > line + 0.05


def test_a_large_table_sorted_by_class_is_learned_from_batches():
    X = np.random.default_rng(1).normal(size=(6000, 2))
    X = X[np.argsort(np.hypot(*X.T))]
    y = np.arange(6000) >= 3000
    assert EvolvedClassifier(random_state=1).fit(X, y).score(X, y) > 0.95


def test_rbf_by_hand():
    """Two clusters whose points lie 1 and 2 from their centres, and a cluster of one."""
    X, y = np.array([[-1.0], [1], [98], [102], [300]]), np.array([1.0, 2, 3, 5, 8])
    model = RBFRegressor(3, alpha=0.5, random_state=0).fit(X, y)
    order = np.argsort(model.centres_[:, 0])
    np.testing.assert_allclose(model.centres_[order, 0], [0, 100, 300], atol=1e-9)
    np.testing.assert_allclose(model.sigmas_[order], [2, 4, 200])

    bumps = np.exp(-((X - [0, 100, 300]) ** 2) / (2 * np.array([2, 4, 200]) ** 2))
    bumps -= bumps.mean(axis=0)
    weights = np.linalg.solve(bumps.T @ bumps + 0.5 * np.eye(3), bumps.T @ y)
    np.testing.assert_allclose(model.predict(X), bumps @ weights + y.mean())


def test_rbf_with_a_centre_on_every_point_or_on_copies_of_one():
    X, y = np.repeat([[0.1], [0.7], [1.3]], 3, axis=0), np.repeat([1.0, 5, 2], 3)
    np.testing.assert_allclose(RBFRegressor(50, alpha=1e-9).fit(X, y).predict(X), y, atol=1e-4)
    np.testing.assert_allclose(RBFRegressor().fit(X[:3], [1, 2, 3]).predict(X), 2)


PLAIN = {
    "linear": lambda x: x,
    "ramp": lambda x: max(-1, min(1, x)),
    "step": lambda x: float(x >= 0),
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
}


def one_unit_at_a_time(genome, row, sizes, activation):
    genes, signals = iter(genome), list(row)
    for depth, units in enumerate(sizes[1:], 2):
        signals = [sum(next(genes) * signal for signal in [*signals, 1]) for _ in range(units)]
        signals = signals if depth == len(sizes) else [PLAIN[activation](signal) for signal in signals]
    return signals


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("sizes", [(3, 2), (3, 4, 2), (3, 4, 3, 2)])
def test_the_batched_pass_matches_one_unit_at_a_time(activation, sizes):
    rng, network = np.random.default_rng(1), Network(sizes, activation)
    genomes, X = rng.normal(size=(5, network.length)), rng.normal(size=(7, 3))
    expected = [[one_unit_at_a_time(genome, row, sizes, activation) for row in X] for genome in genomes]
    np.testing.assert_allclose(network.outputs(genomes, X), expected, atol=1e-12)


def test_losses_over_several_blocks_of_rows_and_genomes():
    rng, network = np.random.default_rng(2), Network((3, 8, 4))
    genomes, X = rng.normal(size=(21, network.length)), rng.normal(size=(2500, 3))
    targets, outputs = np.eye(4)[rng.integers(4, size=2500)], network.outputs(genomes, X)
    chances = np.exp(outputs) / np.exp(outputs).sum(axis=2, keepdims=True)
    entropy, squares = (
        -np.log((chances * targets).sum(axis=2)).mean(axis=1),
        ((outputs - targets) ** 2).mean(axis=(1, 2)),
    )
    np.testing.assert_allclose(network.loss_function(X, targets, classify=True)(genomes), entropy, rtol=1e-4)
    np.testing.assert_allclose(network.loss_function(X, targets, classify=False)(genomes), squares, rtol=1e-4)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_xor_needs_a_bent_hidden_layer(activation):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["no", "yes", "yes", "no"]
    model = EvolvedClassifier(activation=activation, random_state=3).fit(X, y)
    assert (model.predict(X).tolist() == y) == (activation != "linear")


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (EvolvedRegressor(activation="tan"), "did you mean tanh"),
        (EvolvedRegressor(0), "a layer's size must be"),
        (EvolvedRegressor(10**11), "GB of memory"),
        (EvolvedRegressor(generations=None), "generations must be"),
        (RBFRegressor(width=0), "width must be"),
        (GeneticSelector(LinearRegression(), penalty=-1), "penalty must be"),
    ],
)
def test_bad_settings_are_named(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit([[0], [1], [2]], [0, 1, 2])


def test_genomes_of_the_wrong_length_are_refused():
    with pytest.raises(InputError, match="rows of 3 numbers"):
        Network((2, 1)).outputs(np.zeros((1, 4)), [[1, 2]])


@pytest.mark.parametrize("targets", [[[0], [1]], [[1], [1]], [[0, 3], [1, 5]]])
def test_classes_that_are_not_indicators_are_refused(targets):
    with pytest.raises(InputError, match="give each class an output"):
        Network([1, len(targets[0])]).loss_function([[0], [1]], targets, classify=True)
