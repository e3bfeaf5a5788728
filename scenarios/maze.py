"""Evolve a walk through a maze.

A genome is two bits a step: north, south, east or west. A wall blocks a step, and a walker who reaches the
exit stays there. Fitness is 1 / (1 + the distance left to the exit at the end of the walk).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

import evo
from evo.errors import check_count


@dataclass(frozen=True)
class Parameters(evo.GAParameters):
    generations: int = 1000
    data: Path | None = None
    """A maze in text: # for a wall, a dot or a space for open floor, S for the start and E for the exit."""
    steps: int = 100
    """The steps in a walk."""
    distance: Literal["path", "straight"] = "path"
    """How the distance left is measured: along the corridors, or through the walls, which makes dead ends
    attractive."""

    @cached_property
    def maze(self) -> evo.problems.Maze:
        maze = evo.problems.read_maze(self.data or evo.data_file("maze.txt"))
        if (shortest := maze.path_distance[maze.start]) > check_count("--steps", self.steps):
            raise evo.InputError(f"the shortest way out takes {shortest:.0f} steps, so --steps must be more")
        return maze


RUNS = 10
MEASURE = evo.Measure("best_fitness")


def replicate(parameters: Parameters, rng: np.random.Generator) -> evo.Outcome:
    maze = parameters.maze
    left = maze.path_distance if parameters.distance == "path" else maze.straight_distance
    fitness = evo.vectorized(lambda bits: 1 / (1 + left[maze.walk(bits)[-1]]))
    toolbox = evo.make_toolbox(evo.Bits(2 * parameters.steps), maximize=fitness)
    result = parameters.evolve(toolbox, rng, target=1)
    walk = maze.walk(result.best[np.newaxis])[:, 0]
    return evo.Outcome(
        numbers={
            "best_fitness": result.fitness,
            "solved": walk[-1] == maze.exit,
            "found_in": result.best_generation,
        },
        arrays={"walk": walk},
        history=result.history,
    )


def conclude(parameters: Parameters, outcomes: evo.Outcomes, rng: np.random.Generator) -> evo.Outcome:
    maze = parameters.maze
    numbers = {"exit": maze.exit, "shortest": int(maze.path_distance[maze.start])}
    return evo.Outcome(numbers, {"walls": maze.walls})


def report(parameters: Parameters, outcomes: evo.Outcomes) -> evo.Report:
    facts, walls = outcomes.conclusion.numbers, outcomes.conclusion.arrays["walls"]
    solved, walk = outcomes.numbers("solved"), outcomes.best(MEASURE).arrays["walk"]
    finding = f"{solved.sum()} of {len(solved)} runs reached the exit"
    found_in, moves = outcomes.numbers("found_in")[solved], np.count_nonzero(np.diff(walk))
    when = f", the median one in generation {np.median(found_in):g}" if solved.any() else ""
    walked = f"The best walk moves {moves} times, and {'gets' if solved.any() else 'never gets'} out"
    row, column = np.divmod(walk, walls.shape[1])
    return evo.Report(
        title="A walk through a maze",
        findings=[f"{finding}{when}.", f"{walked}; the shortest way out takes {facts['shortest']} steps."],
        summary={"solved_runs": solved.sum(), "runs": len(solved), "shortest_path": facts["shortest"]},
        charts=[
            evo.Chart("walk", walked, lambda axes: evo.problems.draw_walk(axes, walls, walk, facts["exit"])),
            evo.plotting.history_chart(outcomes, "best_so_far", finding, "best fitness", {"at the exit": 1}),
        ],
        tables=[evo.Table("walk", "The best walk", {"row": row + 1, "column": column + 1}, shown=0)],
        notes=[
            "Distance along the corridors tells the GA which way is out, and leaves it to find the steps."
            " With --distance straight it must also discover every detour for itself, and often fails to."
        ],
    )
