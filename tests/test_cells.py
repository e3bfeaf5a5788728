import math

import numpy as np
import pytest

from evo.cells import read_number, read_numbers, shown_decimal


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5", ",", 1234.5),
        ("1\u202f234,5", ",", 1234.5),
        ("1’234.5", ".", 1234.5),
        ("12,34,567", ".", 1234567),
        ("−1,5E3", ",", -1500),
        ("1.5D+02", ".", 150),
        ("１２．５", ".", 12.5),
        ("12.5 %", ".", 0.125),
        ("-$3.50", ".", -3.5),
        ("3,50 €", ",", 3.5),
        ("(23.5)", ".", -23.5),
        ("23.5-", ".", -23.5),
        ("52.5°", ".", 52.5),
    ],
)
def test_numbers_as_people_write_them(cell, decimal, value):
    assert read_number(cell, decimal) == value
    assert read_numbers(["7", cell], decimal).tolist() == [7, value]


@pytest.mark.parametrize(
    "cell", ["1_2", "1,23", "0,125", "1 2", "1.2.3", "2024-01-02", "3D", "--1", "$", "", "(-1)"]
)
def test_lookalikes_are_not_numbers(cell):
    assert math.isnan(read_number(cell, "."))
    assert np.isnan(read_numbers(["7", cell], ".")[1])


def test_only_a_cell_with_one_reading_shows_the_decimal_mark():
    assert shown_decimal(["7", "1,125", "1.250", "a, b"]) is None
    assert shown_decimal(["1.125", "0,125"]) == ","
    assert shown_decimal(["1.125", "1.125.000"]) == ","
    assert shown_decimal(["1,125", "1125.250"]) == "."
