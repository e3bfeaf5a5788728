"""The report on a perceptron, and on XOR."""

from collections.abc import Sequence

import numpy as np

from evo.learning import perceptrons
from evo.learning.wording import counted, point
from evo.records import Chart, Measure, Outcomes, Report, Table


def perceptron_report(outcomes: Outcomes, new: Sequence[float], hidden: int, activation: str) -> Report:
    """The line after each epoch, the class of the `new` point, and XOR by a line and by evolved networks."""
    found, arrays = outcomes.conclusion.numbers, outcomes.conclusion.arrays
    run = perceptrons.PerceptronRun(arrays["weights"], arrays["mistakes"])
    accuracies, champion = outcomes.numbers("xor_accuracy"), outcomes.best(Measure("xor_accuracy"))
    parts = "parts" if found["converged"] else "has not yet parted"
    learned = f"The perceptron {parts} the classes after {counted(found['epochs'], 'epoch')}"
    solved = f"evolution solves it in {np.sum(accuracies == 1)} of {counted(len(outcomes), 'run')}"
    right = round(4 * found["xor_perceptron_accuracy"])
    xor_panels = {
        f"perceptron: {right} of 4 right": arrays["regions"],
        f"evolved network: {round(4 * accuracies.max())} of 4 right": champion.arrays["regions"],
    }
    return Report(
        title="The perceptron and XOR",
        findings=[
            f"{learned}, and puts {point(new)} in class {found['class']}.",
            f"On XOR it gets {right} of 4 points right; no line can get all four.",
            f"With {counted(hidden, f'hidden {activation} unit')}, {solved}.",
        ],
        summary={**found, "xor_evolved_accuracy": float(accuracies.mean())},
        charts=[
            Chart(
                "epochs",
                learned,
                lambda axes: perceptrons.draw_epochs(axes, arrays["points"], arrays["classes"], run, new),
                size=(7, 5.5),
            ),
            Chart(
                "xor",
                f"XOR defeats the perceptron; {solved}",
                lambda axes: perceptrons.draw_xor(axes, xor_panels),
                "On XOR the perceptron's corrections cancel out. The network learned from noisy copies.",
                panels=(1, 2),
            ),
            Chart(
                "activations",
                "Five activations: the step alone gives a gradient nothing to follow",
                perceptrons.draw_activations,
                panels=(1, 5),
                size=(9, 2.6),
            ),
        ],
        tables=[Table("epochs", "The line w₁x₁ + w₂x₂ + b = 0 after each epoch", run.columns())],
    )
