"""Watch a perceptron learn a line, fail at XOR, and give way to an evolved network.

Rosenblatt's rule moves a line until it parts two classes. No line parts XOR, and a hidden layer of step
units has no gradient for back-propagation to follow. Evolution needs none. Each run evolves one network.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

import evo
from evo.learning.settings import Activation

RUNS = 5
MEASURE = evo.Measure("xor_accuracy")

POINTS = [(-0.5, -0.5), (-0.5, 0.5), (0.3, -0.5), (0.0, 1.0)]
CLASSES = [1, 1, 0, 0]


@dataclass(frozen=True)
class Parameters:
    point: tuple[float, float] = (-0.5, 0.2)
    """The point to classify."""
    epochs: int = 50
    """The most passes that the perceptron makes over its four points."""
    hidden: int = 4
    """The hidden units of the evolved network."""
    activation: Activation = "step"
    """Their activation function."""
    generations: int = 100
    """Generations of evolution."""


def replicate(parameters: Parameters, rng: Generator) -> evo.Outcome:
    demo = evo.learning.perceptrons
    network = evo.learning.EvolvedClassifier(
        parameters.hidden,
        activation=parameters.activation,
        generations=parameters.generations,
        random_state=rng,
    ).fit(*demo.blurred_xor(rng))
    accuracy = float(network.score(demo.XOR_POINTS, demo.XOR_CLASSES))
    return evo.Outcome(
        {"xor_accuracy": accuracy}, {"regions": network.predict(demo.XOR_GRID)}, network.history_
    )


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: Generator) -> evo.Outcome:
    demo = evo.learning.perceptrons
    run = demo.train_perceptron(POINTS, CLASSES, parameters.epochs)
    xor = demo.train_perceptron(demo.XOR_POINTS, demo.XOR_CLASSES, parameters.epochs)
    numbers = {
        "class": int(run.classify([parameters.point])[0]),
        "epochs": len(run.weights),
        "converged": not run.mistakes[-1],
        "weights": run.weights[-1, :2].tolist(),
        "bias": float(run.weights[-1, 2]),
        "xor_perceptron_accuracy": float(np.mean(xor.classify(demo.XOR_POINTS) == demo.XOR_CLASSES)),
    }
    arrays = {
        "points": np.array(POINTS),
        "classes": np.array(CLASSES),
        "regions": xor.classify(demo.XOR_GRID),
    }
    return evo.Outcome(numbers, arrays | run._asdict())


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    return evo.learning.perceptron_report(
        outcomes, parameters.point, parameters.hidden, parameters.activation
    )
