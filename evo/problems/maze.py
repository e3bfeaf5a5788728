"""Mazes drawn in text, and walks through them at two bits a step."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evo import plotting
from evo.errors import InputError
from evo.text import read_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BYTES = 1_000_000

Cells = NDArray[np.intp]

_WALLS, _OPEN = "#1█", ".0 "
_SYMBOLS = _WALLS + _OPEN + "SE"
_TITLE = re.compile(r"[^\W\d_]{3}|[^\W\x00-\x7f]{2}")


class Maze:
    """A grid of `walls`, beyond which all is wall. Cells are numbered row by row."""

    def __init__(self, walls: NDArray[np.bool_], start: int, exit_cell: int) -> None:
        self.walls, self.start, self.exit = walls, start, exit_cell
        cells = np.arange(walls.size).reshape(walls.shape)
        padded = np.pad(np.where(walls, -1, cells), 1, constant_values=-1)
        north, south, east, west = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2]
        ahead = np.array([north, south, east, west]).reshape(4, -1).T
        # A wall blocks a step, and whoever reaches the exit stays there.
        self._leads_to = np.where(ahead < 0, cells.reshape(-1, 1), ahead)
        self.path_distance = self._steps_from_exit()
        self._leads_to[exit_cell] = exit_cell
        rows, columns = np.divmod(cells.ravel(), walls.shape[1])
        self.straight_distance = np.abs(rows - rows[exit_cell]) + np.abs(columns - columns[exit_cell])

    def walk(self, bits: NDArray[np.int64]) -> Cells:
        """The cells that rows of `bits` visit, as (steps + 1) × rows. 00 to 11: north, south, east, west."""
        directions = 2 * bits.T[0::2] + bits.T[1::2]
        visited = np.full((len(directions) + 1, len(bits)), self.start)
        for step, direction in enumerate(directions):
            visited[step + 1] = self._leads_to[visited[step], direction]
        return visited

    def _steps_from_exit(self) -> NDArray[np.float64]:
        """Breadth-first search; a cell that is cut off is infinitely far."""
        steps, frontier = np.full(self.walls.size, np.inf), np.array([self.exit])
        for distance in range(self.walls.size):
            steps[frontier] = distance
            neighbours = np.unique(self._leads_to[frontier])
            if not len(frontier := neighbours[np.isinf(steps[neighbours])]):
                break
        return steps


def read_maze(path: str | Path) -> Maze:
    """Read a maze: # or 1 is a wall; a dot, a space or 0 is open; S is the start and E the exit."""
    numbered = [
        (n, line) for n, line in enumerate(read_text(path, MOST_BYTES).split("\n"), 1) if line.strip(" \t,;")
    ]
    while numbered and _TITLE.search(numbered[0][1]):
        del numbered[0]
    rows = _cells_of([line.upper() for _, line in numbered])
    for (number, _), row in zip(numbered, rows, strict=True):
        for column, symbol in enumerate(row, 1):
            if len(symbol) != 1 or symbol not in _SYMBOLS:
                raise InputError(
                    f"{path}, line {number}, cell {column}: expected #, ., S or E, found {symbol!r}"
                )
        if len(row) != len(rows[0]):
            raise InputError(f"{path}, line {number}: expected {len(rows[0])} cells, found {len(row)}")
    grid = np.array(rows, dtype=str)
    for mark, meaning in (("S", "start"), ("E", "exit")):
        if (count := np.count_nonzero(grid == mark)) != 1:
            raise InputError(f"{path}: a maze needs one {meaning}, marked {mark}, and this has {count}")
    maze = Maze(np.isin(grid, list(_WALLS)), int((grid == "S").argmax()), int((grid == "E").argmax()))
    if np.isinf(maze.path_distance[maze.start]):
        raise InputError(f"{path}: walls cut the start off from the exit")
    return maze


def _cells_of(lines: list[str]) -> list[list[str]]:
    """Cells are single characters, unless a spreadsheet or a typist has separated them."""
    lines = [line.rstrip() for line in lines]
    text = "".join(lines)
    if re.search(r"[,;]|\S\t", text):
        rows = [[cell.strip(' "') or " " for cell in re.split("[,;\t]", line)] for line in lines]
    elif "." in text or "0" in text:
        # Where open cells have a mark of their own, spaces only separate or indent.
        return [list("".join(line.split())) for line in lines]
    else:
        rows = [list(line) for line in lines]
    # Editors strip open cells off the end of a line.
    width = max(map(len, rows), default=0)
    return [row + [" "] * (width - len(row)) for row in rows]


def draw_walk(axes: Axes, walls: NDArray[np.bool_], visited: Cells, exit_cell: int) -> None:
    """Draw the maze, and the walk through the cells `visited`."""
    rows, columns = np.divmod(visited, walls.shape[1])
    exit_row, exit_column = divmod(exit_cell, walls.shape[1])
    axes.imshow(walls, cmap="Greys", vmin=0, vmax=1.4)
    axes.plot(columns, rows, color=plotting.BLUE, linewidth=3, label="the best walk")
    axes.plot(columns[0], rows[0], "o", color=plotting.GREEN, markersize=11, label="start")
    axes.plot(exit_column, exit_row, "*", color=plotting.ORANGE, markersize=16, label="exit")
    axes.set_axis_off()
