import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evo
from evo.problems import read_maze

ROWS = ["#####", "#S#E#", "#.#.#", "#...#", "#####"]


def saved(folder, text, encoding="utf-8"):
    (path := folder / "maze.txt").write_bytes(text.encode(encoding))
    return path


def test_walls_block_and_the_exit_holds(tmp_path):
    maze = read_maze(saved(tmp_path, "\n".join(ROWS)))
    codes = {"N": [0, 0], "S": [0, 1], "E": [1, 0], "W": [1, 1]}
    bits = np.array([[bit for step in "ESSWEENNS" for bit in codes[step]]])
    assert maze.walk(bits)[:, 0].tolist() == [6, 6, 11, 16, 16, 17, 18, 13, 8, 8]
    assert (maze.path_distance[maze.start], maze.straight_distance[maze.start]) == (6, 2)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("\r\n".join(ROWS).lower(), "utf-8-sig"),
        ("My maze\n\n" + "\n\n".join(ROWS), "utf-16"),
        ("\n".join(ROWS).replace(".", " "), "utf-8"),
        ("\n".join(ROWS).replace("#", "█"), "utf-8"),
        ("\n".join(" ".join(row) for row in ROWS).replace("#", "1").replace(".", "0"), "utf-8"),
        ("\n".join(";".join(row) for row in ROWS).replace(".", ""), "utf-8"),
    ],
)
def test_a_maze_as_people_save_it(text, encoding, tmp_path):
    maze = read_maze(saved(tmp_path, text, encoding))
    assert maze.walls.tolist() == [[cell == "#" for cell in row] for row in ROWS]
    assert (maze.start, maze.exit) == (6, 8)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S.\n.?E", "line 2, cell 2"),
        ("S..\n.E", "line 2: expected 3 cells, found 2"),
        ("S..", "one exit"),
        ("S.S.E", "one start, marked S, and this has 2"),
        ("S#E", "cut the start off"),
    ],
)
def test_faults_are_named(text, message, tmp_path):
    with pytest.raises(evo.InputError, match=message):
        read_maze(saved(tmp_path, text))


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(0, 29), st.integers(0, 8), st.text('#.SE 01,;\t\n"x█', max_size=6))
def test_a_damaged_file_gives_a_maze_or_our_error(tmp_path_factory, start, lost, patch):
    text = "\n".join(ROWS)
    with contextlib.suppress(evo.InputError):
        maze = read_maze(saved(tmp_path_factory.getbasetemp(), text[:start] + patch + text[start + lost :]))
        assert np.isfinite(maze.path_distance[maze.start])
