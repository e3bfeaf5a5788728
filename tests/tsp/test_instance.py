import math

import numpy as np
import pytest

from evo import InputError
from evo.tsp import Instance

RECTANGLE = Instance.from_points([[0, 0], [3, 0], [3, 4], [0, 4]], names=["Oslo", "Rome", "Bern", "Riga"])


def test_small_floats_are_not_rounded_away():
    assert Instance.from_points(RECTANGLE.coordinates * 1e-9).length([0, 1, 2, 3]) == pytest.approx(14e-9)
    assert Instance.from_matrix([[0, 0.001], [0.002, 0]]).length([0, 1]) == 0.003


@pytest.mark.parametrize(
    ("latitude", "longitude", "degrees"),
    [([90, -90], [0, 33], 180), ([90, 90], [0, 120], 0), ([0, 0], [179, -179], 2), ([5, 5], [180, -180], 0)],
)
def test_poles_and_the_date_line(latitude, longitude, degrees):
    instance = Instance.from_globe(latitude=latitude, longitude=longitude)
    assert instance.distance(0, 1) == pytest.approx(6370 * math.radians(degrees))


def test_a_path_has_no_leg_home():
    path = RECTANGLE.with_route(start="rome", end=2)
    assert (path.closed, path.start, path.end) == (False, 1, 2)
    assert path.length([1, 0, 3, 2]) == 3 + 4 + 3
    assert RECTANGLE.with_route(start=1, end=1).length([1, 0, 3, 2]) == 14


def test_a_name_is_found_however_its_accents_are_stored():
    assert Instance.from_points([[0, 0], [1, 1]], names=["Bonn", "Ko\u0308ln"]).index("K\u00f6ln") == 1


def test_a_tour_has_one_length_wherever_it_starts_and_whichever_way_it_runs():
    instance, order = Instance.from_points(np.random.default_rng(1).random((50, 2))), np.arange(50)
    assert len({instance.length(np.roll(order[::way], shift)) for way in (1, -1) for shift in order}) == 1


def test_many_orders_are_measured_at_once():
    orders = np.asfortranarray([[0, 1, 2, 3], [0, 2, 1, 3], [3, 2, 0, 1]], dtype=np.uint8)
    assert RECTANGLE.lengths(orders).tolist() == [14, 18, 16]
    assert RECTANGLE.with_route(closed=False).lengths(orders).tolist() == [10, 14, 11]


def test_later_changes_to_the_callers_array_do_not_reach_the_instance():
    matrix = np.full((2, 2), 5.0)
    instance = Instance.from_matrix(matrix)
    assert matrix[0, 0] == 5
    matrix[:] = 1
    assert instance.length([0, 1]) == 10


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: RECTANGLE.length([1, 2, 3, 4]), "counted from 0; this holds 4"),
        (lambda: RECTANGLE.length([0, 1, 1, 2]), "repeats 1"),
        (lambda: RECTANGLE.length([0, 1, 2, 3, 0]), r"shape \(5,\)"),
        (lambda: RECTANGLE.length([0, 1.5, 2, 3]), "holds 1.5"),
        (lambda: RECTANGLE.length([0, np.nan, 2, 3]), "holds nan"),
        (lambda: RECTANGLE.lengths([[0, 1, 2, 3], [3, 2, 2, 0]]), "repeats 2"),
        (lambda: RECTANGLE.lengths([0, 1, 2, 3]), "not a row a route"),
        (lambda: RECTANGLE.with_route(start="Olso"), "did you mean Oslo"),
        (lambda: RECTANGLE.with_route(start=-1), "from 0 to 3"),
        (lambda: RECTANGLE.with_route(end=1, closed=True), "only an open path has an end"),
        (lambda: RECTANGLE.with_route(fixed_edges=[[0, 1], [0, 2], [0, 3]]), "Oslo has more fixed edges"),
        (lambda: RECTANGLE.with_route(fixed_edges=[[1, 1]]), "omits stops"),
        (lambda: RECTANGLE.with_route(start=0, end=1, fixed_edges=[[0, 1]]), "omits stops"),
        (lambda: RECTANGLE.with_route(fixed_edges=[[0, 4]]), "expected a stop from 0 to 3"),
        (lambda: Instance.from_points([[0, 0], [1, np.nan]]), r"points\[1, 1\] is nan"),
        (lambda: Instance.from_points([[0, 0], [1]]), "rows of equal length"),
        (lambda: Instance.from_points(np.zeros((5, 5))), "from_matrix"),
        (lambda: Instance.from_points(np.zeros((0, 2))), "number of stops"),
        (lambda: Instance.from_points([[0, 0]], names="AB"), "1 stops but 2 names"),
        (lambda: Instance.from_globe(latitude=[116], longitude=[40]), "expected a latitude"),
        (lambda: Instance.from_matrix(np.zeros((2, 3))), "must be square"),
        (lambda: Instance.from_matrix([[0, -1], [1, 0]]), r"matrix\[0, 1\] is -1"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_masked_coordinate_is_missing():
    with pytest.raises(InputError, match=r"points\[1, 1\] is nan"):
        Instance.from_points(np.ma.masked_equal([[0, 0], [1, -999], [2, 2]], -999))


def test_a_matrix_past_the_limit_is_refused_before_it_is_copied():
    with pytest.raises(InputError, match="20,000"):
        Instance.from_matrix(np.broadcast_to(np.int8(1), (10**7, 10**7)))
