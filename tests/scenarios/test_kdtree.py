import math

import pandas as pd
import pytest

import evo


def nested(node):
    return node and (tuple(node["point"]), nested(node["left"]), nested(node["right"]))


def test_the_textbook_tree(tmp_path):
    summary = evo.run("kdtree", seed=1, out=tmp_path / "run", query=(3, 4.5, 9, 2)).summary
    left, right = ((5, 4), ((2, 3), None, None), ((4, 7), None, None)), ((9, 6), ((8, 1), None, None), None)
    assert nested(summary["tree"]) == ((7, 2), left, right)
    assert summary["neighbours"] == [[[2, 3]], [[8, 1]]]
    assert summary["distances"][0][0] == pytest.approx(math.hypot(1, 1.5))
    assert summary["matches_linear_search"]


def test_a_users_named_points_in_three_dimensions(tmp_path):
    (tmp_path / "points.csv").write_text("id,name,a,b,c\n1,Ann,0,0,0\n2,Bob,5,0,0\n3,Cy,0,0,9\n")
    (tmp_path / "queries.csv").write_text("C,B,A\n8,0,1\n")
    study = evo.run(
        "kdtree",
        seed=1,
        out=tmp_path / "run",
        data=tmp_path / "points.csv",
        queries=tmp_path / "queries.csv",
        neighbours=2,
    )
    assert pd.read_csv(study.folder / "neighbours.csv").label.tolist() == ["Cy", "Ann"]


def test_half_a_query_is_refused(tmp_path):
    with pytest.raises(evo.InputError, match="3 numbers; expected 2 for each point"):
        evo.run("kdtree", out=tmp_path / "run", query=(1, 2, 3))
