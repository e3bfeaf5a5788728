import json

import numpy as np
import pytest
from matplotlib.figure import Figure

import evo
from evo.tsp import Instance, Route

PACIFIC = Instance.from_globe(latitude=[0, 10, 20], longitude=[170, 190, 160], names=["$x_{", "a\nb", "东京"])


def test_the_table_is_in_visiting_order_with_legs_that_add_up():
    instance = Instance.from_points([[0, 0], [3, 0], [3, 4]])
    closed = {name: values.tolist() for name, values in Route.of(instance, [1, 2, 0]).columns().items()}
    assert (closed["stop"], closed["y"]) == ([2, 3, 1], [0, 4, 0])
    assert (closed["leg_length"], closed["distance_so_far"]) == ([4, 5, 3], [0, 4, 9])
    assert Route.of(instance.with_route(closed=False), [1, 2, 0]).legs.tolist() == [4, 5, 0]


def test_a_tour_file_reads_back(tmp_path):
    (tmp_path / "a.tour").write_text(Route.of(PACIFIC.with_route(start=1), [1, 0, 2]).tsplib())
    assert evo.tsp.read(tmp_path / "a.tour").tolist() == [1, 0, 2]


def test_geojson_has_longitude_first_and_is_cut_at_the_date_line():
    line, *stops = json.loads(Route.of(PACIFIC.with_route(end=1), [2, 0, 1]).geojson())["features"]
    assert line["geometry"] == {
        "type": "MultiLineString",
        "coordinates": [[[160, 20], [170, 0], [180, 5]], [[-180, 5], [-170, 10]]],
    }
    assert [stop["properties"]["name"] for stop in stops] == ["东京", "$x_{", "a\nb"]


def test_a_matrix_is_drawn_with_its_distances_kept():
    points = np.random.default_rng(1).random((9, 2))
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    route = Route.of(Instance.from_matrix(apart), range(9))
    assert np.linalg.norm(route.points[:, None] - route.points, axis=2) == pytest.approx(apart)
    assert "x" not in route.columns()


def test_a_map_across_the_date_line_stays_in_one_piece_and_names_its_stops():
    axes = Figure().subplots()
    evo.tsp.draw_route(axes, Route.of(PACIFIC, [0, 1, 2]))
    assert np.ptp(axes.lines[0].get_xdata()) == pytest.approx(30)
    assert [text.get_text() for text in axes.texts] == ["$x_{", "a b", "东京"]


def test_the_names_of_close_stops_stand_on_their_own_sides():
    axes = Figure().subplots()
    instance = Instance.from_points([[0, 0], [49, 30], [51, 30], [100, 0]], names=["A", "West", "East", "B"])
    evo.tsp.draw_route(axes, Route.of(instance, range(4)))
    across = {text.get_text(): text.xyann[0] for text in axes.texts}
    assert across["West"] < 0 < across["East"]
