"""The lattice, against a cell-by-cell reference in exact fractions and against Nowak and May's figures."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from evo.errors import InputError
from evo.ipd.spatial import lattice, scatter

NOWAK_MAY = [[1, 0], [1.9, 0]]


def allowed_successors(scores, grid, neighbours, self_play, wrap):
    """For each cell, the set of strategies that the rules let it take next."""
    height, width = grid.shape
    exact = [[Fraction(str(score)) for score in row] for row in scores]
    sides = [step for step in product((-1, 0, 1), repeat=2) if any(step) and (neighbours == 8 or 0 in step)]

    def around(row, column):
        places = [(row + down, column + right) for down, right in sides]
        if wrap:
            return [(r % height, c % width) for r, c in places]
        return [(r, c) for r, c in places if 0 <= r < height and 0 <= c < width]

    earned = {
        cell: sum(exact[grid[cell]][grid[other]] for other in around(*cell) + [cell] * self_play)
        for cell in np.ndindex(grid.shape)
    }
    allowed = {}
    for cell in earned:
        best = max(earned[other] for other in around(*cell))
        leaders = [cell] if earned[cell] >= best else [o for o in around(*cell) if earned[o] == best]
        allowed[cell] = {grid[leader] for leader in leaders}
    return allowed


@pytest.mark.parametrize(("neighbours", "self_play", "wrap"), list(product((4, 8), *[(True, False)] * 2)))
def test_each_generation_follows_the_rules(neighbours, self_play, wrap):
    # Tenths tie often, and only in exact arithmetic; negative scores must not make the border attractive.
    rng = np.random.default_rng(1)
    scores = (rng.integers(-3, 3, (4, 4)) / 10).tolist()
    options = {"neighbours": neighbours, "self_play": self_play, "wrap": wrap}
    run = lattice(scores, rng.integers(0, 4, (9, 13)), 4, frames=5, seed=1, **options)
    for before, after in zip(run.frames, run.frames[1:], strict=False):
        assert all(after[cell] in may for cell, may in allowed_successors(scores, before, **options).items())
    assert run.shares == pytest.approx(
        np.array([np.bincount(f.ravel(), minlength=4) for f in run.frames]) / 117
    )


@pytest.mark.parametrize("wrap", [True, False])
def test_asynchronous_updates_equal_the_rules_applied_one_cell_at_a_time(wrap):
    rng = np.random.default_rng(2)
    grid, scores = rng.integers(0, 2, (6, 7)), [[1, 0.013], [1.41, 0.107]]
    run = lattice(scores, grid, 2, update="asynchronous", wrap=wrap, seed=3)
    for draw in np.random.default_rng(3).random(2 * grid.size):
        cell = divmod(int(draw * grid.size), 7)
        (grid[cell],) = allowed_successors(scores, grid, 8, True, wrap)[cell]
    assert (run.grid == grid).all()


def test_lots_are_fair_between_tied_strategies():
    stripes = np.tile([0, 1, 2], (90, 30))
    after = lattice([[0, 0, 0], [1, 1, 1], [1, 1, 1]], stripes, 1, seed=1).grid
    assert (after[stripes == 0] == 1).mean() == pytest.approx(0.5, abs=0.03)
    assert (after == stripes)[stripes > 0].all()


def test_cooperators_hold_nowak_and_mays_share():
    grid = np.random.default_rng(1).random((200, 200)) >= 0.9
    assert lattice(NOWAK_MAY, grid, 400).shares[200:, 0].mean() == pytest.approx(0.318, abs=0.01)


def test_a_lone_defector_grows_a_symmetric_kaleidoscope():
    grid = np.zeros((49, 49), int)
    grid[24, 24] = 1
    run = lattice(NOWAK_MAY, grid, 60, wrap=False)
    assert run.shares[1, 1] == pytest.approx(9 / 49**2)
    assert 0.1 < run.shares[-1, 0] < 0.9
    assert (run.grid == run.grid.T).all()
    assert (run.grid == run.grid[::-1]).all()


@pytest.mark.parametrize("update", ["synchronous", "asynchronous"])
def test_keeping_frames_changes_nothing(update):
    grid = np.random.default_rng(4).integers(0, 3, (20, 20))
    scores = [[3, 3, 0], [3, 3, 1], [4, 1, 1]]
    plain, filmed = (lattice(scores, grid, 9, update=update, frames=count, seed=1) for count in (0, 4))
    assert (plain.shares == filmed.shares).all()
    assert filmed.frame_generations.tolist() == [0, 3, 6, 9]
    assert (filmed.frames[[0, -1]] == [grid, plain.grid]).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid": np.full((3, 3), 2)}, "from 0 to 1, not 2"),
        ({"grid": np.full((3, 3), -1)}, "not -1"),
        ({"grid": np.zeros((3, 3))}, "whole numbers"),
        ({"grid": [0, 1, 0]}, "3 × 3"),
        ({"grid": [[0, 1], [0]]}, "different lengths"),
        ({"scores": [[1, 2, 3]]}, "square"),
        ({"scores": np.ones((256, 256))}, "255"),
        ({"neighbours": 6}, "4 or 8"),
        ({"update": "syncronous"}, "did you mean synchronous"),
        ({"generations": 10**13}, "memory"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        lattice(**{"scores": NOWAK_MAY, "grid": np.zeros((3, 3), int)} | change)


def test_cells_are_scattered_by_their_shares():
    grid = scatter(3, 100, shares=[9, 0, 1], seed=1)
    assert np.bincount(grid.ravel()) / grid.size == pytest.approx([0.9, 0, 0.1], abs=0.01)
