"""Rosenblatt's perceptron, epoch by epoch, and the figures that show what it can and cannot learn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from evo.errors import InputError, check_count
from evo.learning.networks import ACTIVATIONS
from evo.learning.plots import draw_classes, draw_regions, legend_below
from evo.plotting import BLUE, GREEN, GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

XOR_POINTS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
XOR_CLASSES = np.array([0, 1, 1, 0])
XOR_GRID = np.dstack(np.meshgrid(*[np.linspace(-0.5, 1.5, 150)] * 2)).reshape(-1, 2)

_CLASS_NAMES = ["class 0", "class 1"]
_MOST_LINES = 6


class PerceptronRun(NamedTuple):
    """After each epoch, the `weights` (epochs × features + 1, the bias last) and the count of `mistakes`."""

    weights: NDArray[np.float64]
    mistakes: NDArray[np.intp]

    def classify(self, X: ArrayLike) -> NDArray[np.intp]:
        """The class, 0 or 1, that the last weights give each row of `X`."""
        return np.where(np.asarray(X) @ self.weights[-1, :-1] + self.weights[-1, -1] > 0, 1, 0)

    def columns(self) -> dict[str, NDArray[Any]]:
        """The run as a table, with a row an epoch."""
        weights = {f"w{feature}": values for feature, values in enumerate(self.weights.T[:-1], 1)}
        epochs = np.arange(1, len(self.weights) + 1)
        return {"epoch": epochs, **weights, "b": self.weights[:, -1], "mistakes": self.mistakes}


def train_perceptron(X: ArrayLike, y: ArrayLike, epochs: int = 50) -> PerceptronRun:
    """Train from zero weights on the rows in order, until all are on their own side, or for `epochs`."""
    from sklearn.linear_model import Perceptron

    classes = np.asarray(y)
    if not np.isin(classes, (0, 1)).all():
        raise InputError(f"a perceptron's classes must be 0 and 1, not {np.unique(classes).tolist()}")
    model, weights, mistakes = Perceptron(shuffle=False), [], []
    for _ in range(check_count("epochs", epochs, most=10_000)):
        model.partial_fit(X, classes, classes=[0, 1])
        weights.append(np.append(model.coef_, model.intercept_))
        mistakes.append(np.count_nonzero(model.decision_function(X) * (2.0 * classes - 1) <= 0))
        if not mistakes[-1]:
            break
    return PerceptronRun(np.array(weights), np.array(mistakes))


def blurred_xor(rng: Generator) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Noisy copies of XOR's points. On the bare four, a step unit has no reason to leave them any margin."""
    return rng.normal(XOR_POINTS.repeat(25, axis=0), 0.08), XOR_CLASSES.repeat(25)


def draw_epochs(axes: Axes, X: ArrayLike, y: ArrayLike, run: PerceptronRun, new: ArrayLike) -> None:
    """The two classes of points in the plane, the `new` points, and the dividing line after each epoch."""
    draw_classes(axes, np.asarray(X), np.asarray(y), _CLASS_NAMES, np.reshape(new, (-1, 2)))
    axes.margins(0.5)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim(), xlabel="x₁", ylabel="x₂")
    for epoch, (*normal, bias) in list(enumerate(run.weights, 1))[-_MOST_LINES:]:
        if not np.any(normal):
            continue
        foot = -bias * np.array(normal) / np.dot(normal, normal)
        last = epoch == len(run.weights)
        axes.axline(
            tuple(foot),
            (foot[0] - normal[1], foot[1] + normal[0]),
            color=GREEN if last else GREY,
            linewidth=2.2 if last else 1.1,
            linestyle="-" if last else (0, (1 + 3 * ((epoch - 1) % _MOST_LINES), 2)),
            label=f"epoch {epoch}: {run.mistakes[epoch - 1]} wrong",
        )
    legend_below(axes)


def draw_xor(panels: Sequence[Axes], answers: dict[str, NDArray[np.intp]]) -> None:
    """XOR's four points, over the class that each titled learner gives the points of `XOR_GRID`."""
    for axes, (title, classes) in zip(panels, answers.items(), strict=True):
        draw_regions(axes, XOR_GRID, classes, np.ones(len(classes)))
        draw_classes(axes, XOR_POINTS, XOR_CLASSES, _CLASS_NAMES, XOR_POINTS[:0])
        axes.set(title=title, xlabel="x₁", ylabel="x₂", xticks=[0, 1], yticks=[0, 1])
    legend_below(axes)


def draw_activations(panels: Sequence[Axes]) -> None:
    """Each activation function on a panel of its own."""
    inputs = np.linspace(-3, 3, 601)
    for axes, (name, activation) in zip(panels, ACTIVATIONS.items(), strict=True):
        axes.plot(inputs, activation(inputs), color=BLUE, linewidth=2)
        axes.set(title=name, xlabel="input", ylim=(-1.5, 1.5), yticks=[-1, 0, 1])
    panels[0].set_ylabel("output")
