import csv
import itertools

import numpy as np
import pytest

import evo
from evo import InputError

SQUARE = """NAME : square
TYPE : TSP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 3 0
3 3 4.0
4 0 4e0
EOF
"""
MATRIX = np.array([[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]])
TOUR = "TYPE : TOUR\nDIMENSION : 4\nTOUR_SECTION\n2 4\n3\n1\n-1\nEOF\n"


def explicit(layout, numbers, kind="TSP"):
    header = f"TYPE: {kind}\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
    return f"{header}EDGE_WEIGHT_SECTION\n{numbers}\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "stops.tsp").write_bytes(text.encode(encoding))
        return tmp_path / "stops.tsp"

    return save


def test_every_public_file_loads_and_every_optimal_tour_measures_its_optimum(shared):
    with (shared / "tsp/optima.csv").open() as file:
        listed = {row["name"]: row for row in csv.DictReader(file)}
    measured = 0
    for path in (shared / "tsp/instances").glob("*tsp"):
        instance = evo.tsp.read(path)
        assert instance.size == int(listed[path.stem]["dimension"])
        assert instance.symmetric == (path.suffix == ".tsp")
        if (tour := path.with_suffix(".opt.tour")).exists():
            assert instance.length(evo.tsp.read(tour)) == int(listed[path.stem]["optimum"]), path.name
            measured += 1
    assert measured == len(list((shared / "tsp/instances").glob("*.opt.tour"))) > 0


@pytest.mark.parametrize(("name", "length"), [("pcb442", 221440), ("gr666", 423710), ("att532", 309636)])
def test_the_formats_own_check_values(shared, name, length):
    instance = evo.tsp.read(shared / f"tsp/instances/{name}.tsp")
    assert instance.length(range(instance.size)) == length


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SQUARE, "utf-8"),
        (SQUARE, "utf-8-sig"),
        (SQUARE.replace("\n", "\r\n"), "utf-16"),
        (SQUARE.lower(), "utf-8"),
        (SQUARE.replace(" : ", " ").replace("\n", " \n\n\t"), "utf-8"),
        (SQUARE.replace("\nEOF\n", ""), "utf-8"),
        (SQUARE.replace("DIMENSION : 4\n", "COMMENT : München\nCOMMENT : a: b\n# remark\n"), "cp1252"),
        (SQUARE.replace("1 0 0\n2 3 0", "0002 3 0\n0001 0 0") + "anything after the end", "utf-8"),
    ],
)
def test_other_ways_to_save_a_file_give_the_same_instance(saved, text, encoding):
    instance = evo.tsp.read(saved(text, encoding))
    assert instance.legs([0, 1, 3, 2]).tolist() == [3, 5, 3, 5]
    assert isinstance(instance.length([0, 1, 2, 3]), int)


@pytest.mark.parametrize(
    ("half", "diagonal", "by"), list(itertools.product(["UPPER", "LOWER"], ["", "_DIAG"], ["ROW", "COL"]))
)
def test_each_triangular_layout(saved, half, diagonal, by):
    cells = [(i, j) if by == "ROW" else (j, i) for i in range(4) for j in range(4)]
    listed = [(i, j) for i, j in cells if (diagonal if i == j else (j > i) == (half == "UPPER"))]
    numbers = " ".join("9999" if i == j else str(MATRIX[i, j]) for i, j in listed)
    instance = evo.tsp.read(saved(explicit(f"{half}{diagonal}_{by}", numbers)))
    assert (instance.distance(*np.indices((4, 4))) == MATRIX).all()


def test_a_full_matrix_runs_from_row_to_column(saved):
    numbers = " ".join(map(str, range(16)))
    assert (
        evo.tsp.read(saved(explicit("FULL_MATRIX", numbers, "ATSP"))).length([0, 1, 2, 3]) == 1 + 6 + 11 + 12
    )
    with pytest.warns(UserWarning, match="not symmetric"):
        evo.tsp.read(saved(explicit("FULL_MATRIX", numbers)))


def test_orders_count_from_zero_however_the_file_counts(saved):
    assert evo.tsp.read(saved(TOUR)).tolist() == [1, 3, 2, 0]
    assert evo.tsp.read_tour(saved("TOUR_SECTION\n1 3 2 0 1")).tolist() == [1, 3, 2, 0]
    with pytest.warns(UserWarning, match="numbers its cities from 0"):
        instance = evo.tsp.read(saved(SQUARE.replace("4 0 4e0", "0 0 4")))
    assert instance.coordinates[0].tolist() == [0, 4]


def test_fixed_edges_are_read(saved):
    instance = evo.tsp.read(saved(SQUARE.replace("NODE_", "FIXED_EDGES_SECTION\n3 1\n-1\nNODE_")))
    assert instance.fixed_edges.tolist() == [[0, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SQUARE.replace(": TSP", ": CVRP"), "line 2: TYPE is CVRP, a vehicle-routing problem"),
        (SQUARE.replace("EOF", "DEMAND_SECTION\n1 0"), "line 10: DEMAND_SECTION is not supported"),
        (SQUARE.replace(": 4", ": 5"), "line 3: DIMENSION is 5, but NODE_COORD_SECTION lists 4"),
        (SQUARE.replace(": 4", ": 1000000000"), "line 3: expected a DIMENSION from 1 to the limit"),
        (SQUARE.replace(": 4", ": four"), "line 3: .* found 'four'"),
        (SQUARE.replace("2 3 0", "2 3"), "line 7: expected an id, x and y, found '2 3'"),
        (SQUARE.replace("2 3 0", "2 3 east"), "line 7: expected a number .* found 'east'"),
        (SQUARE.replace("2 3 0", "2 nan 0"), "line 7: expected a number .* found 'nan'"),
        (SQUARE.replace("2 3 0", "1 3 0"), "line 7: expected each city once"),
        (SQUARE.replace("2 3 0", "7 3 0"), "line 7: expected a city from 1 to 4, found '7'"),
        (SQUARE.replace("EUC_2D", "EUC2D"), "line 4: .*did you mean EUC_2D"),
        (SQUARE.replace("EUC_2D", "GEO").replace("2 3 0", "2 93 0"), "line 7: expected a latitude"),
        (SQUARE.replace("NODE_COORD_SECTION\n", ""), "line 4: data follows EDGE_WEIGHT_TYPE"),
        (SQUARE.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n2 3\n3 1\n-1"), "line 10: .* omits stops"),
        (explicit("UPPER_ROW", "1 2 3\n4 5"), "line 5: UPPER_ROW with DIMENSION 4 needs 6 numbers, found 5"),
        (explicit("UPPER_ROW", "1 2 3\n4 -5 6"), "line 7: expected a distance .* found '-5'"),
        (explicit("FULL_MATRIX", "0").replace(": 4", ": 100000"), "limit of 20,000"),
        (TOUR.replace("\n3\n", "\n4\n"), "line 5: expected each city once"),
    ],
)
def test_a_faulty_file_is_named_with_its_line_and_cause(saved, text, message):
    with pytest.raises(InputError, match=f"stops.tsp.*{message}"):
        evo.tsp.read(saved(text))


def test_options_for_tables_are_not_ignored(saved):
    with pytest.raises(InputError, match="takes no --base"):
        evo.tsp.read(saved(SQUARE), base=(1, 2))
