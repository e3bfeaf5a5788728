"""The 63 entries of 1980, against moves and scores measured on the original program."""

import csv
from pathlib import Path

import pytest

from evo import ipd

DATA = Path(__file__).parent / "data"
ENTRIES = ipd.strategy_list("second_tournament")
each_entry = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)


def read_rows(name):
    with (DATA / name).open() as file:
        return list(csv.DictReader(file))


def uniform_numbers(seed, count):
    """The stream that the traces were made with."""
    numbers = []
    for _ in range(count):
        seed = (1664525 * seed + 1013904223) % 2**32
        numbers.append((2 * (seed >> 22) + 1) / 2048)
    return numbers


@each_entry
def test_entry_plays_its_traces_move_for_move(entry):
    traces = read_rows(f"traces/{entry.rank:02}.csv")
    assert traces
    for trace in traces:
        u = uniform_numbers(int(trace["seed"]), len(trace["opponent"]))
        assert ipd.replay(entry, trace["opponent"], u) == trace["moves"]
