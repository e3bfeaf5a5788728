"""The models that a study compares, and the baselines that they must beat, fitted to one set of rows."""

import warnings
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, LogisticRegression, Perceptron, SGDRegressor
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor

from evo import learning
from evo.learning.dataset import Dataset, Rows
from evo.learning.estimators import Floats
from evo.learning.settings import Scaling, Settings
from evo.randomness import draw_seed
from evo.threads import thread_count

# Selection measures every pair of rows for every subset, and this many rows tell subsets apart.
MOST_SELECTION_ROWS = 500


def trivial_baseline(data: Dataset) -> str:
    """The name of the baseline that looks at no feature."""
    if data.time:
        return "last class" if data.classes else "drift"
    return "majority" if data.classes else "mean"


def neighbour_count(data: Dataset, settings: Settings) -> int:
    """The k of knn. In a tiny table, five neighbours would outvote a whole class."""
    return settings.neighbours or min(1 + 2 * (len(data.y) // 30), 5)


def mlp_activation(settings: Settings) -> str:
    """scikit-learn's name for the activation of mlp. It has no ramp, and cannot train a step."""
    return {"linear": "identity", "logistic": "logistic", "tanh": "tanh"}.get(
        settings.activation or "", "relu"
    )


def make_model(name: str, data: Dataset, settings: Settings, X: Floats, seed: int) -> Any:
    """An unfitted estimator to suit the training rows `X`."""
    classify, rows = bool(data.classes), len(X)
    match name:
        case "knn":
            # scikit-learn builds a k-d tree for up to 15 columns, beyond which a tree saves nothing.
            knn = KNeighborsClassifier if classify else KNeighborsRegressor
            threads = thread_count() if rows > 5000 else None
            return knn(min(neighbour_count(data, settings), rows), n_jobs=threads)
        case "perceptron" if classify:
            return Perceptron(random_state=seed)
        case "perceptron":
            # A single unit without its step, trained by the delta rule, which diverges at a higher rate.
            rate = min(0.01, 1 / (1 + np.vecdot(X, X).max()))
            return MultiOutputRegressor(SGDRegressor(learning_rate="adaptive", eta0=rate, random_state=seed))
        case "mlp":
            return (MLPClassifier if classify else MLPRegressor)(
                hidden_layer_sizes=settings.hidden or (15 if classify else 10),
                activation=mlp_activation(settings),
                solver="lbfgs",
                alpha=settings.weight_decay,
                random_state=seed,
            )
        case "rbf":
            rbf = learning.RBFClassifier if classify else learning.RBFRegressor
            return rbf(settings.centres, random_state=seed)
        case "evolved":
            return (learning.EvolvedClassifier if classify else learning.EvolvedRegressor)(
                settings.hidden or min(max(6, 2 * len(data.classes)), 30),
                activation=settings.activation or "tanh",
                generations=settings.generations,
                random_state=seed,
            )
        case _:
            return LogisticRegression(max_iter=300) if classify else LinearRegression()


class Scaler:
    """Fills the gaps of the first `count` columns with their medians in `training`, and scales them.

    A pipeline of scikit-learn's imputer and scalers would take longer than most models do on a small table.
    """

    def __init__(self, training: Floats, scaling: Scaling, count: int) -> None:
        width = training.shape[1]
        self.medians, self.centre, self.spread = np.zeros(width), np.zeros(width), np.ones(width)
        columns = np.flatnonzero(~np.isnan(training[:, :count]).all(axis=0))
        values = training[:, columns]
        gaps = np.isnan(values)
        self.medians[columns] = (np.nanmedian if gaps.any() else np.median)(values, axis=0)
        values = np.where(gaps, self.medians[columns], values)
        low, high = values.min(axis=0), values.max(axis=0)
        self.centre[columns], spread = {
            "standard": (values.mean(axis=0), values.std(axis=0)),
            "unit": (low, high - low),
            "symmetric": ((low + high) / 2, (high - low) / 2),
            "none": (0, 1),
        }[scaling]
        self.spread[columns] = np.where((high > low) & (spread > 0), spread, 1)

    def scale(self, values: Floats) -> Floats:
        return np.asarray((np.where(np.isnan(values), self.medians, values) - self.centre) / self.spread)

    def restore(self, scaled: Floats) -> Floats:
        return np.asarray(scaled * self.spread + self.centre)


class Learners:
    """The models of `settings`, then the trivial and the linear baseline, trained on some `rows` of `data`.

    Everything that is learned, from the medians to the choice of columns (`kept`), sees those rows alone.
    """

    def __init__(
        self, data: Dataset, settings: Settings, rng: Generator, rows: NDArray[np.intp] | None = None
    ) -> None:
        # Shuffled, the rows break ties between neighbours by the seed and not by their order in the file.
        rows = rng.permutation(np.arange(len(data.y)) if rows is None else rows)
        self.data, self.count = data, len(settings.model) + 2
        self._training, self._y = data.known[rows], data.y[rows]
        self._inputs = Scaler(self._training.X, settings.scaling, data.numeric)
        self._outputs = Scaler(self._y, settings.scaling, 0 if data.classes else len(data.targets))
        X, y, seed = self._inputs.scale(self._training.X), self._outputs.scale(self._y), draw_seed(rng)
        self.kept = np.ones(X.shape[1], bool)
        self._models, self._linear = [], None
        # Rows with a single answer leave nothing to learn, and most classifiers refuse them.
        if np.ptp(y, axis=0).any():
            if settings.select_features:
                self.kept = self._select(X, y, settings, rng)
            models = [make_model(name, data, settings, X, seed) for name in settings.model]
            self._models = [self._fit(model, X[:, self.kept], y) for model in models]
            self._linear = self._fit(make_model("linear", data, settings, X, seed), X, y)

    def predict(self, rows: Rows) -> Floats:
        """Every learner's answers: learners × rows × targets."""
        if self._linear is None or not len(rows.X):
            return np.tile(self._y[0], (self.count, len(rows.X), 1))
        X = self._inputs.scale(rows.X)
        scaled = [model.predict(X[:, self.kept]) for model in self._models] + [self._linear.predict(X)]
        *answers, linear = (self._outputs.restore(answer.reshape(len(X), -1)) for answer in scaled)
        return np.stack([*answers, np.broadcast_to(self._trivial(rows), linear.shape), linear])

    def _fit(self, model: Any, X: Floats, y: Floats) -> Any:
        flat = y.shape[1] == 1 and not isinstance(model, MultiOutputRegressor)
        with warnings.catch_warnings():
            # Training has a fixed budget, and the held-out score says what it came to.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            return model.fit(X, y[:, 0] if flat else y)

    def _select(self, X: Floats, y: Floats, settings: Settings, rng: Generator) -> NDArray[np.bool_]:
        X, y = X[:MOST_SELECTION_ROWS], y[:MOST_SELECTION_ROWS]
        # Each inner fold trains on at least half of the rows.
        judge = make_model("knn", self.data, settings, X[: len(X) // 2], 0)
        selector = learning.GeneticSelector(judge, random_state=rng)
        return np.asarray(self._fit(selector, X, y).support_)

    def _trivial(self, rows: Rows) -> Floats:
        times, y = self._training.times, self._y
        latest = y if times is None else y[times == times.max()]
        if self.data.classes:
            return np.array([np.bincount(latest[:, 0].astype(int)).argmax()], float)
        if times is None or rows.times is None:
            return np.asarray(latest.mean(axis=0))
        # Drift goes on from the last value along the line through the first and the last.
        slope = (latest.mean(axis=0) - y[times == times.min()].mean(axis=0)) / np.ptp(times)
        return np.asarray(latest.mean(axis=0) + slope * (rows.times[:, None] - times.max()))
