import pandas as pd
import pytest

import evo


def test_the_defaults_solve_a_maze_with_detours(tmp_path):
    summary = evo.run("maze", seed=1, jobs=1, out=tmp_path).summary
    assert summary["solved_runs"] >= 8
    rows, walk = evo.data_file("maze.txt").read_text().split(), pd.read_csv(tmp_path / "walk.csv") - 1
    trodden = "".join(rows[row][column] for row, column in walk.to_numpy())
    assert (trodden[0], trodden[-1], "#" in trodden) == ("S", "E", False)
    assert walk.diff().abs().sum(axis=1).max() == 1
    assert summary["shortest_path"] > 2 * (walk.iloc[-1] - walk.iloc[0]).abs().sum()


def test_a_way_out_longer_than_the_walk_is_refused(tmp_path):
    (tmp_path / "maze.txt").write_text("S" + "." * 100 + "E")
    with pytest.raises(evo.InputError, match="takes 101 steps"):
        evo.run("maze", data=tmp_path / "maze.txt", out=tmp_path / "run")
