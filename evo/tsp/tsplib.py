"""TSPLIB's TSP, ATSP and tour files (Reinelt, TSPLIB95)."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError, check_memory, unknown_name
from evo.text import read_text
from evo.tsp.instance import MAX_DISTANCE, MAX_MATRIX_STOPS, MAX_STOPS, Instance
from evo.tsp.metric import TSPLIB_KINDS, Floats, Indices, tsplib_metric
from evo.tsp.tsplib_sections import Entry, split_entries

_SECTIONS = ["NODE_COORD", "EDGE_WEIGHT", "DISPLAY_DATA", "FIXED_EDGES"]
_OTHER_PROBLEMS = {
    "CVRP": "a vehicle-routing problem",
    "SOP": "a sequential-ordering problem",
    "HCP": "a Hamiltonian-cycle problem",
    "TOUR": "a tour, without the stops",
}
# The cells that each layout lists, row by row. By symmetry, one half's columns are the other's rows.
_LAYOUTS: dict[str, Callable[[int], NDArray[np.bool_]]] = {
    "FULL_MATRIX": lambda size: np.ones((size, size), bool),
    **dict.fromkeys(["UPPER_ROW", "LOWER_COL"], lambda size: ~np.tri(size, dtype=bool)),
    **dict.fromkeys(["LOWER_ROW", "UPPER_COL"], lambda size: np.tri(size, k=-1, dtype=bool)),
    **dict.fromkeys(["UPPER_DIAG_ROW", "LOWER_DIAG_COL"], lambda size: ~np.tri(size, k=-1, dtype=bool)),
    **dict.fromkeys(["LOWER_DIAG_ROW", "UPPER_DIAG_COL"], lambda size: np.tri(size, dtype=bool)),
}


class TsplibFile:
    """The entries of a file, to be taken as an `instance` or as a `tour`."""

    def __init__(self, path: str | Path, text: str) -> None:
        self._path = path
        self._entries = split_entries(path, text)
        self._first_id = 1

    def instance(self) -> Instance:
        self._refuse_other_problems()
        instance = (
            self._explicit() if self._entry("EDGE_WEIGHT_TYPE").word == "EXPLICIT" else self._measured()
        )
        instance = replace(instance, assumptions=self._assumptions(instance))
        if (section := self._entries.get("FIXED_EDGES_SECTION")) is None:
            return instance
        ends = _as_indices(section, _until_end_mark(section), self._first_id, instance.size)
        if len(ends) % 2:
            raise section.error_at(len(ends) - 1, "expected two cities for each fixed edge")
        try:
            return instance.with_route(fixed_edges=ends.reshape(-1, 2))
        except InputError as error:
            raise section.error(str(error)) from None

    def tour(self) -> Indices:
        """The file's first tour, counted from 0."""
        section = self._entry("TOUR_SECTION")
        ids = _until_end_mark(section)
        if len(ids) > 1 and ids[0] == ids[-1]:
            ids = ids[:-1]
        self._check_count(section, len(ids))
        return _as_permutation(section, ids, first=0 if ids.min() == 0 else 1)

    def _entry(self, keyword: str) -> Entry:
        if keyword not in self._entries:
            raise InputError(f"{self._path}: this TSPLIB file has no {keyword}")
        return self._entries[keyword]

    def _refuse_other_problems(self) -> None:
        if (kind := self._entries.get("TYPE")) and kind.word not in ("TSP", "ATSP"):
            meaning = f", {_OTHER_PROBLEMS[kind.word]}" if kind.word in _OTHER_PROBLEMS else ""
            raise kind.error(f"TYPE is {kind.word[:40] or 'empty'}{meaning}; expected TSP or ATSP")
        for keyword, entry in self._entries.items():
            if keyword.endswith("_SECTION") and keyword.removesuffix("_SECTION") not in [*_SECTIONS, "TOUR"]:
                raise entry.error(f"{keyword} is not supported; expected {', '.join(_SECTIONS)} sections")
        if "DIMENSION" in self._entries:
            self._dimension(MAX_STOPS)

    def _dimension(self, most: int) -> int:
        entry = self._entry("DIMENSION")
        if not (entry.word.isdecimal() and len(entry.word) < 20 and 1 <= int(entry.word) <= most):
            raise entry.error(
                f"expected a DIMENSION from 1 to the limit of {most:,}, found {entry.text[:40]!r}"
            )
        return int(entry.word)

    def _check_count(self, section: Entry, cities: int) -> None:
        if "DIMENSION" in self._entries and (size := self._dimension(MAX_STOPS)) != cities:
            problem = f"DIMENSION is {size:,}, but {section.keyword} lists {cities:,} cities"
            raise self._entry("DIMENSION").error(problem)
        if not cities:
            raise section.error(f"{section.keyword} is empty")

    def _points(self, section: Entry, axes: int) -> Floats:
        """(cities, axes), in the order of their ids."""
        records = section.records(("an id", *"xyz"[:axes]))
        self._check_count(section, len(records))
        for index in np.flatnonzero(np.abs(records) >= MAX_DISTANCE)[:1]:
            raise section.error_at(index, f"expected a coordinate below {MAX_DISTANCE:g}")
        self._first_id = 0 if records[:, 0].min() == 0 else 1
        points = np.empty((len(records), axes))
        points[_as_permutation(section, records[:, 0], self._first_id, stride=axes + 1)] = records[:, 1:]
        return points

    def _measured(self) -> Instance:
        kind = self._entry("EDGE_WEIGHT_TYPE")
        if kind.word not in TSPLIB_KINDS:
            raise kind.error(str(unknown_name("EDGE_WEIGHT_TYPE", kind.word, [*TSPLIB_KINDS, "EXPLICIT"])))
        if "EDGE_WEIGHT_SECTION" in self._entries:
            raise kind.error(f"the file lists its distances, so expected EXPLICIT, found {kind.word}")
        section = self._entry("NODE_COORD_SECTION")
        points = self._points(section, TSPLIB_KINDS[kind.word][1])
        metric = tsplib_metric(kind.word, points)
        if kind.word != "GEO":
            return Instance(metric, coordinates=points)
        for row in np.flatnonzero(np.abs(section.numbers()[1::3]) > 90)[:1]:
            raise section.error_at(3 * row + 1, "expected a latitude from -90 to 90")
        degrees = np.degrees(metric.points[:, 1::-1]).round(6)
        return Instance(metric, coordinates=degrees, geographic=True, unit="km")

    def _explicit(self) -> Instance:
        instance = Instance.from_matrix(self._matrix())
        drawn = self._entries.get("DISPLAY_DATA_SECTION") or self._entries.get("NODE_COORD_SECTION")
        if drawn is None:
            return instance
        solid = drawn.keyword == "NODE_COORD_SECTION" and len(drawn.numbers()) == 4 * instance.size
        return replace(instance, coordinates=self._points(drawn, 3 if solid else 2))

    def _matrix(self) -> Floats:
        size, layout = self._dimension(MAX_MATRIX_STOPS), self._entry("EDGE_WEIGHT_FORMAT")
        if layout.word not in _LAYOUTS:
            raise layout.error(str(unknown_name("EDGE_WEIGHT_FORMAT", layout.word, _LAYOUTS)))
        section = self._entry("EDGE_WEIGHT_SECTION")
        weights = section.numbers()
        is_full = layout.word == "FULL_MATRIX"
        wanted = size * size if is_full else size * (size + (1 if "DIAG" in layout.word else -1)) // 2
        if len(weights) != wanted:
            raise section.error(
                f"{layout.word} with DIMENSION {size:,} needs {wanted:,} numbers, found {len(weights):,}"
            )
        check_memory(f"{self._path}: a matrix of {size:,} cities", 32 * size * size)
        listed, matrix = _LAYOUTS[layout.word](size), np.zeros((size, size))
        matrix[listed] = weights
        np.fill_diagonal(matrix, 0)
        for index in np.flatnonzero(((matrix < 0) | (matrix >= MAX_DISTANCE))[listed])[:1]:
            raise section.error_at(index, f"expected a distance from 0 to {MAX_DISTANCE:g}")
        return matrix if is_full else matrix + matrix.T

    def _assumptions(self, instance: Instance) -> tuple[str, ...]:
        claims_symmetry = "TYPE" in self._entries and self._entry("TYPE").word == "TSP"
        sentences = {
            "The file numbers its cities from 0; files and reports made here number them from 1.": (
                self._first_id == 0
            ),
            "TYPE is TSP, but the matrix is not symmetric; it was read as from row to column.": (
                claims_symmetry and not instance.symmetric
            ),
        }
        return tuple(sentence for sentence, holds in sentences.items() if holds)


def read_tour(path: str | Path) -> Indices:
    """The order in a TSPLIB tour file, counted from 0."""
    return TsplibFile(path, read_text(path)).tour()


def _until_end_mark(section: Entry) -> Floats:
    numbers = section.numbers()
    return numbers[: min(np.flatnonzero(numbers == -1), default=len(numbers))]


def _as_indices(section: Entry, ids: Floats, first: int, size: int, stride: int = 1) -> Indices:
    """`ids`, which stand `stride` numbers apart in `section`, counted from 0."""
    for place in np.flatnonzero((ids < first) | (ids >= first + size) | (ids % 1 != 0))[:1]:
        raise section.error_at(place * stride, f"expected a city from {first} to {first + size - 1}")
    return ids.astype(np.int64) - first


def _as_permutation(section: Entry, ids: Floats, first: int, stride: int = 1) -> Indices:
    indices = _as_indices(section, ids, first, len(ids), stride)
    for repeated in np.flatnonzero(np.bincount(indices) > 1)[:1]:
        raise section.error_at(np.flatnonzero(indices == repeated)[1] * stride, "expected each city once")
    return indices
