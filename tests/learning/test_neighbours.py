import math

import numpy as np
import pytest

from evo.errors import InputError
from evo.learning import NeighbourIndex, median_split_tree, search_costs, train_perceptron


@pytest.mark.parametrize("k", [1, 4])
def test_both_searches_match_sorting_by_distance(k):
    rng = np.random.default_rng(1)
    points, queries = rng.random((200, 3)), rng.random((10, 3))
    expected = [sorted(range(200), key=lambda i: math.dist(points[i], query))[:k] for query in queries]
    index = NeighbourIndex(points)
    for found in (index.query(queries, k), index.linear_search(queries, k)):
        assert found.indices.tolist() == expected
        assert found.distances[3, -1] == pytest.approx(math.dist(queries[3], points[expected[3][-1]]))


def test_many_queries_come_back_in_their_own_order(rng):
    index, queries = NeighbourIndex(rng.random((50, 2))), rng.random((3000, 2))
    distances = np.linalg.norm(queries[:, None] - index.points, axis=2)
    found = index.query(queries, 2)
    assert found.indices.tolist() == distances.argsort(axis=1)[:, :2].tolist()
    np.testing.assert_allclose(found.distances, np.sort(distances, axis=1)[:, :2])


def members(node):
    """The points of a subtree, each checked against its ancestors' cuts."""
    if node is None:
        return []
    left, right, cut = members(node["left"]), members(node["right"]), node["point"][node["axis"]]
    assert all(p[node["axis"]] <= cut for p in left)
    assert all(p[node["axis"]] >= cut for p in right)
    assert len(left) - len(right) in (0, 1)
    return [*left, node["point"], *right]


def test_a_median_split_tree_is_balanced_and_ordered_despite_ties():
    points = np.random.default_rng(2).integers(5, size=(100, 3)).tolist()
    assert sorted(members(median_split_tree(points))) == sorted(points)


def test_a_tree_saves_much_in_two_dimensions_and_little_in_thirty():
    few, many = search_costs([100, 10_000], 2, seed=1)
    assert few < many < 3 * few < 150
    assert search_costs([1000], 30, seed=1)[0] > 900


@pytest.mark.parametrize(
    ("points", "query", "k", "message"),
    [
        ([[0, np.nan]], [0, 0], 1, "finite"),
        ([[0, 1], [2]], [0, 0], 1, "all of one length"),
        ([], [0], 1, "rows of coordinates"),
        ([[0, 1]], [0, 0, 0], 1, "3 coordinates"),
        ([[0, 1]], [0, 0], 2, "from 1 to 1"),
    ],
)
def test_bad_input_is_named(points, query, k, message):
    with pytest.raises(InputError, match=message):
        NeighbourIndex(points).query(query, k)


def test_the_perceptron_follows_rosenblatts_rule():
    X = np.random.default_rng(3).normal(size=(30, 2))
    y = (X @ [1, 2] > 0.3).astype(int)
    run, weights = train_perceptron(X, y, 500), np.zeros(3)
    for recorded in run.weights:
        for row, sign in zip(np.column_stack([X, np.ones(30)]), 2 * y - 1, strict=True):
            weights += sign * row * (sign * row @ weights <= 0)
        np.testing.assert_allclose(recorded, weights)
    assert run.classify(X).tolist() == y.tolist()


def test_later_edits_of_the_points_do_not_reach_the_index():
    points = np.array([[0.0, 0.0], [5.0, 5.0]])
    index = NeighbourIndex(points)
    points[0] = 99
    assert index.query([1, 0]).distances.tolist() == [[1]]


def test_a_flat_list_is_one_query_but_not_one_point():
    assert NeighbourIndex([[1, 5], [9, 9]]).query([8, 8]).indices.tolist() == [[1]]
    with pytest.raises(InputError, match="rows of coordinates"):
        NeighbourIndex([1, 5, 9])
