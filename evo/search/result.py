"""What every search returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evo import plotting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

History: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Result:
    """The best individual of a run, and how the run went."""

    best: Any
    """The best individual, as the fitness function sees it."""
    fitness: Any
    """Its fitness: a float, or an array with several objectives."""
    best_generation: int
    """The generation in which it was first seen. The first population is generation 1."""
    evaluations: int
    """Individuals given to the fitness function."""
    offspring: int
    """Individuals made, the first population included."""
    stopped_by: str
    feasible: bool
    """False if nothing met the constraints; `best` is then the least violating individual."""
    violation: float
    failures: int
    """Evaluations that gave NaN, or raised an exception that was to be caught."""
    best_genome: Any = field(repr=False)
    """The best individual as it is stored, fit for `initial=`."""
    population: NDArray[Any] = field(repr=False)
    """The last generation, as it is stored."""
    population_fitness: NDArray[np.float64] = field(repr=False)
    history: History = field(repr=False)
    """Columns with a row a generation."""
    front: Any = field(default=None, repr=False)
    """With several objectives, the Pareto front of the last generation, decoded."""
    front_fitness: NDArray[np.float64] | None = field(default=None, repr=False)

    def plot(self, axes: Axes | None = None) -> Axes:
        """Draw fitness by generation or, with several objectives, the front in the first two."""
        if axes is None:
            from matplotlib import pyplot

            _, axes = pyplot.subplots(layout="constrained")
        if self.front_fitness is not None:
            axes.scatter(self.front_fitness[:, 0], self.front_fitness[:, 1], color=plotting.BLUE, s=14)
            title = f"{len(self.front_fitness)} solutions on the Pareto front"
            axes.set(xlabel="objective 1", ylabel="objective 2", title=title)
            return axes
        for column, colour in (("best", plotting.BLUE), ("mean", plotting.ORANGE)):
            plotting.draw_runs(
                axes, self.history["generation"], self.history[column], colour=colour, label=column
            )
        found = "Best fitness" if self.feasible else "Nothing feasible; the least violating has fitness"
        title = f"{found} {self.fitness:.6g}, in generation {self.best_generation:,}"
        axes.set(xlabel="generation", ylabel="fitness", title=title)
        axes.legend()
        return axes
