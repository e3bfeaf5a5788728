"""What our scikit-learn estimators share: their checks, and the step from outputs to predictions."""

from typing import Any, Self, TypeAlias

import numpy as np
from numpy.random import Generator, RandomState
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from evo.randomness import Seed, as_generator

Floats: TypeAlias = NDArray[np.float64]
RandomStateLike: TypeAlias = Seed | RandomState


def generator_for(random_state: RandomStateLike) -> Generator:
    """The generator for a `random_state`, which scikit-learn also allows to be a RandomState."""
    if isinstance(random_state, RandomState):
        return as_generator(int(random_state.randint(2**31)))
    return as_generator(random_state)


class NetworkEstimator(BaseEstimator):  # type: ignore[misc]
    """A model that maps rows to several real outputs."""

    def _train(self, X: Floats, targets: Floats) -> None:
        """Fit the outputs to `targets` (rows × outputs)."""
        raise NotImplementedError

    def _forward(self, X: Floats) -> Floats:
        """The outputs (rows × outputs)."""
        raise NotImplementedError

    def _checked_outputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._forward(validate_data(self, X, dtype=np.float64, reset=False))


class NetworkRegressor(MultiOutputMixin, RegressorMixin, NetworkEstimator):  # type: ignore[misc]
    """A network with an output for each target."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn `y` (rows, or rows × targets) from `X` (rows × features)."""
        rows, targets = validate_data(self, X, y, dtype=np.float64, multi_output=True, y_numeric=True)
        self._train(rows, targets.reshape(len(rows), -1).astype(np.float64))
        self.target_shape_ = targets.shape[1:]
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """A prediction for each row, shaped like a row of `y`."""
        return self._checked_outputs(X).reshape(-1, *self.target_shape_)


class NetworkClassifier(ClassifierMixin, NetworkEstimator):  # type: ignore[misc]
    """A network with an output for each class; the highest wins."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the classes `y` (rows) from `X` (rows × features)."""
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self._train(rows, (codes[:, None] == np.arange(len(self.classes_))).astype(np.float64))
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The outputs (rows × classes); with two classes, the second's lead over the first (rows)."""
        outputs = self._checked_outputs(X)
        return outputs[:, 1] - outputs[:, 0] if len(self.classes_) == 2 else outputs

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row."""
        winners = self._checked_outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])
