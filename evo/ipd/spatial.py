"""Strategies on a grid that play their neighbours and copy the best of them (Nowak and May, Nature 1992)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from evo.compiled import kernel
from evo.errors import InputError, check_count, check_memory, unknown_name
from evo.ipd.dynamics import Counts, Floats, as_score_matrix, as_shares
from evo.ipd.game import as_array
from evo.randomness import Seed, as_generator

Cells = NDArray[np.uint8]
Steps = tuple[int, ...]

MOST_STRATEGIES = 255
_UNDECIDED = 255

# Totals that differ by less than this share of the largest score are equal but for rounding.
_TIE = 1e-12


@dataclass(frozen=True)
class LatticeRun:
    """What became of a lattice. Generation 0 is the start."""

    shares: Floats
    """The share of the cells that each strategy holds, as (generations + 1 × strategies)."""
    grid: Cells
    """Each cell's strategy at the end."""
    frames: Cells
    """The grid at `frame_generations`, as (frames × height × width)."""
    frame_generations: Counts


def lattice(
    scores: ArrayLike,
    grid: ArrayLike,
    generations: int = 400,
    *,
    neighbours: int = 8,
    self_play: bool = True,
    wrap: bool = True,
    update: Literal["synchronous", "asynchronous"] = "synchronous",
    frames: int = 0,
    seed: Seed = None,
) -> LatticeRun:
    """Let each cell of `grid` (height × width), which names a row of `scores`, copy its best-paid neighbour.

    A cell earns its score against each of its 4 or 8 `neighbours`, and against itself if `self_play`. It
    keeps its strategy unless a neighbour earned more, and draws lots among the best. Cells move all at once,
    or asynchronously: one by one at random, as many a generation as there are cells. Up to `frames` grids
    are kept, evenly spaced and ending with the last.
    """
    matrix = as_score_matrix(scores)
    strategies = check_count("the number of strategies", len(matrix), most=MOST_STRATEGIES)
    start = _checked_grid(grid, strategies)
    generations = check_count("generations", generations, least=0)
    frames = min(check_count("frames", frames, least=0), generations + 1)
    if update not in (updates := ("synchronous", "asynchronous")):
        raise unknown_name("update", update, updates)
    check_memory("the lattice", start.size * (12.0 + frames) + 16.0 * (generations + 1) * strategies)

    # A border spares the kernels every test for an edge. It holds the far side, or else an extra strategy
    # that pays nothing and is never copied.
    board = np.pad(start, 1, constant_values=strategies)
    pay = np.pad(matrix / (float(np.abs(matrix).max()) or 1.0), (0, 1))
    own_pay = pay.diagonal() * bool(self_play)
    steps = _steps(neighbours, board.shape[1])

    rng = as_generator(seed)
    advance = _update_together if update == "synchronous" else _update_in_turn
    kept = np.linspace(generations, 0, frames).round().astype(np.int64)[::-1]
    film = np.empty((frames, *start.shape), np.uint8)
    counts = np.zeros((generations + 1, strategies), np.int64)
    counts[0] = np.bincount(start.ravel(), minlength=strategies)
    reached = 0
    for frame, generation in enumerate(kept if frames else [generations]):
        advance(board, pay, own_pay, steps, bool(wrap), counts[reached + 1 : generation + 1], rng)
        film[frame : frame + 1], reached = board[1:-1, 1:-1], generation
    return LatticeRun(counts / start.size, board[1:-1, 1:-1].copy(), film, kept)


def scatter(strategies: int, size: int, *, shares: ArrayLike | None = None, seed: Seed = None) -> Cells:
    """A grid (size × size) whose cells each draw one of so many `strategies`, alike or by `shares`."""
    strategies = check_count("the number of strategies", strategies, most=MOST_STRATEGIES)
    size = check_count("size", size, least=3)
    check_memory("the lattice", 17.0 * size**2)
    chances = as_shares(shares, strategies)
    return as_generator(seed).choice(np.arange(strategies, dtype=np.uint8), (size, size), p=chances)


def _checked_grid(grid: ArrayLike, strategies: int) -> Cells:
    cells = as_array("the grid", grid)
    if cells.ndim != 2 or min(cells.shape) < 3:
        raise InputError(f"the grid must be a table of at least 3 × 3 cells, not of shape {cells.shape}")
    if cells.dtype.kind not in "biu":
        raise InputError(f"the grid must hold whole numbers, each a row of the scores, not {cells.dtype}")
    for extreme in (cells.min(), cells.max()):
        check_count("a cell's strategy", int(extreme), least=0, most=strategies - 1)
    return np.ascontiguousarray(cells, dtype=np.uint8)


def _steps(neighbours: int, width: int) -> Steps:
    """How far each neighbour lies from a cell, counting along the rows."""
    if neighbours not in (4, 8):
        raise InputError(f"neighbours must be 4 or 8, not {neighbours!r}")
    return (-width, -1, 1, width, -width - 1, -width + 1, width - 1, width + 1)[: int(neighbours)]


@kernel
def _update_together(
    board: Cells, pay: Floats, own_pay: Floats, steps: Steps, wrap: bool, counts: Counts, rng: Generator
) -> None:
    """Advance `board` a generation for each row of `counts`, and count its strategies there."""
    height, width = board.shape
    before, earned = board.copy(), np.full(board.shape, -np.inf)
    cells, successors, earnings = before.reshape(-1), board.reshape(-1), earned.reshape(-1)
    for generation in range(len(counts)):
        for cell in range(len(cells)):
            cells[cell] = successors[cell]
        _play_all(before, earned, pay, own_pay, steps, wrap)
        for row in range(1, height - 1):
            for cell in range(row * width + 1, (row + 1) * width - 1):
                successors[_at(cell)] = _successor(cells, earnings, cell, steps)
            for cell in range(row * width + 1, (row + 1) * width - 1):
                if successors[_at(cell)] == _UNDECIDED:
                    successors[cell] = _draw_lots(cells, earnings, cell, steps, rng)
        _census(board, counts[generation])


@kernel
def _update_in_turn(
    board: Cells, pay: Floats, own_pay: Floats, steps: Steps, wrap: bool, counts: Counts, rng: Generator
) -> None:
    """As `_update_together`, but each cell sees every change made before its turn."""
    height, width = board.shape[0] - 2, board.shape[1] - 2
    earned = np.full(board.shape, -np.inf)
    cells, earnings = board.reshape(-1), earned.reshape(-1)
    _play_all(board, earned, pay, own_pay, steps, wrap)
    for generation in range(len(counts)):
        for _ in range(height * width):
            row, column = divmod(int(rng.random() * height * width), width)
            cell = (row + 1) * (width + 2) + column + 1
            successor = _successor(cells, earnings, cell, steps)
            if successor == _UNDECIDED:
                successor = _draw_lots(cells, earnings, cell, steps, rng)
            if successor != board[row + 1, column + 1]:
                board[row + 1, column + 1] = successor
                at_edge = wrap and not (1 < row < height - 2 and 1 < column < width - 2)
                _join_edges(board, at_edge)
                for near in range(9):
                    near_row, near_column = (row + near // 3 - 1) % height, (column + near % 3 - 1) % width
                    cell = (near_row + 1) * (width + 2) + near_column + 1
                    earnings[cell] = _earnings(cells, cell, pay, own_pay, steps)
                _join_edges(earned, at_edge)
        _census(board, counts[generation])


@kernel
def _play_all(board: Cells, earned: Floats, pay: Floats, own_pay: Floats, steps: Steps, wrap: bool) -> None:
    height, width = board.shape
    cells, earnings = board.reshape(-1), earned.reshape(-1)
    _join_edges(board, wrap)
    for row in range(1, height - 1):
        for cell in range(row * width + 1, (row + 1) * width - 1):
            earnings[_at(cell)] = _earnings(cells, cell, pay, own_pay, steps)
    _join_edges(earned, wrap)


@kernel(forceinline=True)
def _earnings(cells: Cells, cell: int, pay: Floats, own_pay: Floats, steps: Steps) -> float:
    strategy = cells[_at(cell)]
    total: float = own_pay[strategy]
    for side in range(len(steps)):
        total += pay[strategy, cells[_at(cell + steps[side])]]
    return total


@kernel(forceinline=True)
def _successor(cells: Cells, earnings: Floats, cell: int, steps: Steps) -> int:
    """The strategy that `cell` goes on with, or _UNDECIDED if different strategies tie as its betters."""
    bar = _bar(earnings, cell, steps)
    lowest, highest = _UNDECIDED, 0
    for side in range(len(steps)):
        neighbour = _at(cell + steps[side])
        strategy, leads = cells[neighbour], earnings[neighbour] >= bar
        lowest = min(lowest, strategy if leads else _UNDECIDED)
        highest = max(highest, strategy if leads else 0)
    own, best = cells[_at(cell)], highest if highest == lowest else _UNDECIDED
    return own if earnings[_at(cell)] >= bar else best


@kernel
def _draw_lots(cells: Cells, earnings: Floats, cell: int, steps: Steps, rng: Generator) -> int:
    """The strategy of any one of the best-paid neighbours."""
    bar = _bar(earnings, cell, steps)
    while True:
        neighbour = cell + steps[int(rng.random() * len(steps))]
        if earnings[neighbour] >= bar:
            return int(cells[neighbour])


@kernel(forceinline=True)
def _bar(earnings: Floats, cell: int, steps: Steps) -> float:
    """What it takes to count as the equal of the best-paid neighbour."""
    best = -np.inf
    for side in range(len(steps)):
        best = max(best, earnings[_at(cell + steps[side])])
    return best - _TIE


@kernel(forceinline=True)
def _at(cell: int) -> np.uint64:
    """`cell` as an unsigned index, which spares Numba its test for a negative one."""
    return np.uint64(cell)


@kernel(inline="always")
def _join_edges(board: Cells | Floats, wrap: bool) -> None:
    """If the board wraps round, fill each side of its border from the far side."""
    if wrap:
        for row in range(board.shape[0]):
            board[row, 0], board[row, -1] = board[row, -2], board[row, 1]
        for column in range(board.shape[1]):
            board[0, column], board[-1, column] = board[-2, column], board[1, column]


@kernel(inline="always")
def _census(board: Cells, counts: Counts) -> None:
    for row in range(1, board.shape[0] - 1):
        for column in range(1, board.shape[1] - 1):
            counts[board[row, column]] += 1
