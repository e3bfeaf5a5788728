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
from evo.learning.wording import counted, point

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
    return evo.Outcome(numbers, {**run._asdict(), "regions": xor.classify(demo.XOR_GRID)})


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    demo, found, arrays = evo.learning.perceptrons, outcomes.conclusion.numbers, outcomes.conclusion.arrays
    run = demo.PerceptronRun(arrays["weights"], arrays["mistakes"])
    accuracies, champion = outcomes.numbers("xor_accuracy"), outcomes.best(MEASURE)
    parts = "parts" if found["converged"] else "has not yet parted"
    learned = f"The perceptron {parts} the classes after {counted(found['epochs'], 'epoch')}"
    solved = f"evolution solves it in {np.sum(accuracies == 1)} of {counted(len(outcomes), 'run')}"
    right = round(4 * found["xor_perceptron_accuracy"])
    xor_panels = {
        f"perceptron: {right} of 4 right": arrays["regions"],
        f"evolved network: {round(4 * accuracies.max())} of 4 right": champion.arrays["regions"],
    }
    return evo.Report(
        title="The perceptron and XOR",
        findings=[
            f"{learned}, and puts {point(parameters.point)} in class {found['class']}.",
            f"On XOR it gets {right} of 4 points right; no line can get all four.",
            f"With {counted(parameters.hidden, f'hidden {parameters.activation} unit')}, {solved}.",
        ],
        summary={**found, "xor_evolved_accuracy": float(accuracies.mean())},
        charts=[
            evo.Chart(
                "epochs",
                learned,
                lambda axes: demo.draw_epochs(axes, POINTS, CLASSES, run, parameters.point),
                size=(7, 5.5),
            ),
            evo.Chart(
                "xor",
                f"XOR defeats the perceptron; {solved}",
                lambda axes: demo.draw_xor(axes, xor_panels),
                "On XOR the perceptron's corrections cancel out. The network learned from noisy copies.",
                panels=(1, 2),
            ),
            evo.Chart(
                "activations",
                "Five activations: the step alone gives a gradient nothing to follow",
                demo.draw_activations,
                panels=(1, 5),
                size=(9, 2.6),
            ),
        ],
        tables=[evo.Table("epochs", "The line w₁x₁ + w₂x₂ + b = 0 after each epoch", run.columns())],
    )
