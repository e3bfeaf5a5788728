import numpy as np
import openpyxl
import pytest

import evo
from evo import InputError

POINTS = [[10.5, 40.25], [12.0, 41.5], [-3.75, 38.0], [7.0, 45.5]]
ROADS = [[0, 1.5, 2], [3, 0, 4], [5, 6, 0]]


@pytest.fixture
def load(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "stops.csv").write_bytes(text.encode(encoding))
        return evo.tsp.read_instance(tmp_path / "stops.csv", **options)

    return read


def rows(header, pattern):
    body = [pattern.format(x=x, y=y, n=n + 1, name="ABCD"[n]) for n, (x, y) in enumerate(POINTS)]
    return "\n".join([header, *body] if header else body)


def all_distances(instance):
    return instance.distance(*np.indices((instance.size, instance.size))).tolist()


@pytest.mark.parametrize(
    ("header", "pattern", "geographic", "names"),
    [
        ("x,y", "{x},{y}", False, None),
        ("Y\tX\tName", "{y}\t{x}\t{name}", False, "ABCD"),
        ("id,x_coord,y_coord,demand", "{n},{x},{y},9", False, "1234"),
        ("Easting (m),Northing (m)", "{x},{y}", False, None),
        ("lat,lon", "{y},{x}", True, None),
        ("country,City,Longitude (°),LATITUDE", "IT,{name},{x},{y}", True, "ABCD"),
        ("stop_id,stop_name,stop_lat,stop_lon", "{n},{name},{y},{x}", True, "ABCD"),
        ("decimalLatitude,decimalLongitude,x,y", "{y},{x},0,{n}", True, None),
        ("x,y,z_score,kind", "{x},{y},{n},shop", False, None),
        ("x,y,z", "{x},{y},", False, None),
        ("id,lat,lon,country", "{n},{y},{x},IT", True, "1234"),
        ("城市,北纬,经度坐标", "{name},{y},{x}", True, "ABCD"),
        ("城市,纬度,经度", "{name},{y},{x}", True, "ABCD"),
    ],
)
def test_columns_are_found_by_name_in_any_order(load, header, pattern, geographic, names):
    instance = load(rows(header, pattern), "gbk" if "城" in header else "utf-8")
    assert instance.coordinates.tolist() == POINTS
    assert (instance.geographic, instance.assumptions) == (geographic, ())
    assert instance.names == (names and tuple(names))


def test_a_european_export_and_a_workbook(load, tmp_path):
    european = "Our stops\n\n" + rows("Name;Lat;Lon", "{name};{y};{x}").replace(".", ",")
    assert load(european.replace("\n", "\r\n"), "utf-16").coordinates.tolist() == POINTS
    book = openpyxl.Workbook()
    for row in [["longitude", "latitude"], *POINTS]:
        book.active.append(row)
    book.save(tmp_path / "stops.xlsx")
    assert evo.tsp.read(tmp_path / "stops.xlsx").coordinates.tolist() == POINTS


@pytest.mark.parametrize("pattern", ["{x} {y}", "{n},{x},{y}", "{name},{x},{y}"])
def test_bare_columns_are_a_plane_and_the_guess_is_told(load, tmp_path, pattern):
    instance = load(rows("", pattern))
    assert (instance.coordinates.tolist(), instance.geographic) == (POINTS, False)
    with pytest.warns(UserWarning, match="assumed to be x and y.*--layout lonlat or --layout latlon"):
        evo.tsp.read(tmp_path / "stops.csv")


@pytest.mark.parametrize(("layout", "pattern"), [("lonlat", "{x},{y}"), ("latlon", "{y},{x}")])
def test_layout_settles_which_column_is_latitude(load, layout, pattern):
    instance = load(rows("", pattern), layout=layout)
    assert (instance.coordinates.tolist(), instance.geographic, instance.assumptions) == (POINTS, True, ())


@pytest.mark.parametrize(
    ("latitude", "longitude"),
    [("33.51S", "70.75W"), ("33.51° s", "W 70.75"), ("33°30′36″S", "70°45′W"), ("-33:30.6", "−70 45 0")],
)
def test_degrees_may_have_letters_minutes_and_seconds(load, latitude, longitude):
    instance = load(f"name;lat;lon\nA;{latitude};{longitude}\nB;0°30'N;0°15'E")
    assert instance.coordinates.ravel() == pytest.approx([-70.75, -33.51, 0.25, 0.5])


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("lon (°W),lat (°S)\n77,12", [-77, -12]),
        ("西经,南纬\n77,12", [-77, -12]),
        ("Longitude West,Latitude N\n-77,12", [-77, 12]),
        ("lon E/W,lat N/S\n77,12", [77, 12]),
    ],
)
def test_a_title_may_name_the_hemisphere(load, text, place):
    assert load(text).coordinates.tolist() == [place]


def test_hemispheres_may_have_columns_of_their_own(load):
    instance = load("lat,NS,lon,EW,city\n12,S,77,W,Lima\n60,N,11,E,Oslo\n-34,s,151,e,Sydney")
    assert instance.coordinates.tolist() == [[-77, -12], [11, 60], [151, -34]]


@pytest.mark.parametrize("cell", ["-33S", "N33S", "33E", "33°75′N", "33.5°30′N", "north"])
def test_a_doubtful_latitude_is_refused(load, cell):
    with pytest.raises(InputError, match="line 2, column 'lat': expected a latitude"):
        load(f"name;lat;lon\nA;{cell};1E\nB;2N;3E")


def test_three_rows_that_could_be_numbered_points_or_a_matrix_are_told_as_a_guess(load):
    text = "0 0 0\n1 0 5\n2 5 0"
    assert "assumed to be a matrix" in load(text).assumptions[0]
    assert load(text, layout="xy").coordinates.tolist() == [[0, 0], [0, 5], [5, 0]]


def test_a_title_that_looks_like_a_tsplib_keyword_is_a_title(load):
    assert load("Dimension: 4 stops\n" + rows("x,y", "{x},{y}")).coordinates.tolist() == POINTS


def test_columns_choose_among_several(load):
    text = rows("from_lat,from_lon,to_lat,to_lon", "0,{n},{y},{x}")
    with pytest.raises(InputError, match="name two with --columns"):
        load(text)
    assert load(text, columns=["to_lat", "to_lon"]).coordinates.tolist() == POINTS
    assert load(rows("", "9,{x},{y},1,{n}"), columns=["2", "3"]).coordinates.tolist() == POINTS


@pytest.mark.parametrize("header", ["", "lon lat lon lat lon lat\n"])
def test_the_textbooks_pairs_are_read_row_by_row_after_the_base(load, header):
    instance = load(f"{header}10.5  40.25\t12 41.5\t-3.75 38\n7 45.5 1 2 3 4\n", base=(70, 40))
    assert instance.coordinates.tolist() == [[70, 40], *POINTS, [1, 2], [3, 4]]
    assert (instance.geographic, instance.start, instance.names[:2]) == (True, 0, ("base", "target 1"))


def test_the_last_row_may_hold_fewer_pairs(load):
    assert load("1 2 3 4\n5 6 7 8\n9 10\n", base=(0, 0)).coordinates.ravel().tolist() == [0, *range(11)]


def test_the_textbooks_patrol_measures_its_proven_optimum(shared):
    instance = evo.tsp.read(shared / "tsp/patrol100.txt", base=(70, 40))
    assert instance.length(np.loadtxt(shared / "tsp/patrol100.opt.txt")) == pytest.approx(
        39240.379776, abs=1e-5
    )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (",A,B,C\nA,0,1.5,2\nB,3,0,4\nC,5,6,0", "ABC"),
        ("from/to,X,Y,Z\nX,-,1.5,2\nY,3,-,4\nZ,5,6,-", "XYZ"),
        (",C,A,B\nA,2,0,1.5\nB,4,3,0\nC,0,5,6", "ABC"),
        (",1,2,3\n1,0,1.5,2\n2,3,0,4\n3,5,6,0", "123"),
        ("A,B,C\n0,1.5,2\n3,0,4\n5,6,0", "ABC"),
        ("0 1.5 2\n3 0 4\n5 6 0", None),
        ("9999 1.5 2\n3 9999 4\n5 6 9999", None),
    ],
)
def test_a_matrix_runs_from_row_to_column(load, text, names):
    instance = load(text)
    assert (all_distances(instance), instance.names) == (ROADS, names and tuple(names))


@pytest.mark.parametrize("text", [",A,B,C\nA,0\nB,1,0\nC,2,3,0", ",A,B,C\nA,0,1,2\nB,0,0,3\nC,0,0,0"])
def test_half_a_matrix_is_mirrored_and_that_is_told(load, text):
    instance = load(text)
    assert all_distances(instance) == [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    assert "assumed symmetric" in instance.assumptions[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n3,\n5,6", "line 3, column 'y': expected a coordinate, found an empty cell"),
        ("x,y\n1,2\n3,4\n5", "line 4, column 'y'"),
        ("name,x,y\nA,1,2\nB,east,4\nC,5,6", "line 3, column 'x': expected a number, found 'east'"),
        ("1 2\n3 four\n5 6", "line 2, column 2: expected a number, found 'four'"),
        ("x,y\n1,2\ninf,4", "line 3, column 'x'"),
        ("lat,lon\n1,2\n116.4,39.9", r"line 3, column 'lat': expected a latitude from -90 to 90 \(.*swapped"),
        ("lat,lon\n1,2\n3,400", "line 3, column 'lon': expected a longitude"),
        (",A,B,C\nA,0,1,2\nB,1,0\nC,2,3,0", "line 3, column 'C': expected 3 distances in each row"),
        (",A,B,C\nA,0,1,2\nB,1,0,3", "expected a square matrix, found 2 rows and 3 columns"),
        ("0 1 2 3\n1 0 4 5\n2 4 0 6", "expected a square matrix, found 3 rows and 4 columns"),
        ("0 1 2 3\n1 0 4 5\n2 4 0 6\n3 5 6 0\n1 1 1 1", "expected a square matrix, found 5 rows"),
        (",A,B,C\nA,0,1,2\nB,1,0,-1\nC,2,3,0", "line 3, column 'C': expected a finite distance"),
        ("1 2 3 4\n5 6 7 8\n9 1 2 3\n4 5 6 7", "expected 0 on a matrix's diagonal .*--layout"),
        ("0 1 2\n1 0 3", "expected a square matrix, found 2 rows and 3 columns.*--layout"),
        ("0 1 2\n1 0 3\n2 3 0\n4 5 6", "expected a square matrix, found 4 rows and 3 columns.*--layout"),
        ("x,y\n1,2\n1e200,4", "line 3, column 'x': expected a coordinate below"),
        ("lat,lon\n1N,2E\n3E,4E\n5N,6E", "line 3, column 'lat': expected a latitude such as"),
        ("name,latitude,elevation\nA,1,2\nB,3,4", "a column 'latitude' but none for longitude"),
        ('name,place\nA,"40.7, -74"\nB,"51.5, 0"', "line 2, column 'place': .* a column of its own"),
        ("from,to,km\n1,2,5\n2,3,2\n3,1,3", "a list of roads"),
        ("a,b,c\n5,2,3\n4,5,6\n7,8,9\n1,1,1", "--columns names the coordinates"),
    ],
)
def test_a_faulty_table_is_named_with_its_place_and_cause(load, text, message):
    with pytest.raises(InputError, match=f"stops.csv.*{message}"):
        load(text)


def test_the_order_of_the_base_is_told_where_the_table_has_the_other(load):
    assert load("lon,lat\n1,2\n3,4", base=(48, 11)).assumptions == ()
    for instance in (
        load("lat,lon\n1,2\n3,4", base=(48, 11)),
        load("1,2\n3,4", base=(48, 11), layout="latlon"),
    ):
        assert "longitude 48, latitude 11" in instance.assumptions[0]
        assert instance.coordinates.tolist() == [[48, 11], [2, 1], [4, 3]]


def test_a_radius_is_not_ignored(load):
    assert load("lat,lon\n90,0\n-90,0", radius=1).distance(0, 1) == pytest.approx(np.pi)
    with pytest.raises(InputError, match="--radius is for latitudes"):
        load("x,y\n1,2\n3,4", radius=1)


def test_too_many_stops_are_refused_with_the_files_name(load, monkeypatch):
    monkeypatch.setattr("evo.tsp.stop_table.MAX_STOPS", 3)
    with pytest.raises(InputError, match=r"stops\.csv: there are 4 stops, and the limit is 3"):
        load(rows("x,y", "{x},{y}"))


def test_a_matrix_of_one_stop(load):
    assert load(",A\nA,0").names == ("A",)


def test_a_base_is_checked_like_any_stop(load):
    with pytest.raises(InputError, match="the base's latitude must be a number from -90 to 90, not 116"):
        load("lat,lon\n1,2\n3,4", base=(40, 116))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("lat,a,lon,b\n12°30',S,77°00',W\n60°00',N,11°00',E", {}),
        ("lat,a,lon,b\n12.5,South,77,West\n60,north,11,east", {}),
        ("a,lat,b,lon\nS,12.5,W,77\nN,60,E,11", {}),
        ("lat,lon,a,b\n12.5,77,S,W\n60,11,N,E", {}),
        ("lat,a,lon,b\n12.5,S,77,W\n60,,11,", {}),
        ("hemisphere,lat,lon\nSouth,12.5,-77\nNorth,60,11", {}),
        ("lat,lon,region\n-12.5,-77,East\n60,11,West", {}),
        ("12.5°S,77°W\n60°N,11°E", {"layout": "latlon"}),
    ],
)
def test_hemispheres_are_kept_wherever_they_stand(load, text, options):
    assert load(text, **options).coordinates.tolist() == [[-77, -12.5], [11, 60]]


def test_a_title_gives_the_hemisphere_of_degrees_and_minutes(load):
    assert load("lat (S),lon (W)\n12°30',77°15'\n1°00',2°00'").coordinates[0].tolist() == [-77.25, -12.5]


def test_minutes_in_columns_of_their_own_are_not_dropped(load):
    with pytest.raises(InputError, match=r"line 2.*degrees and minutes in one cell"):
        load("lat,min,lon,min\n33,52,151,12\n12,3,77,2")


def test_names_may_be_numbers(load):
    assert load("name,x,y\n3,1,2\n1,3,4\n20,5,7").names == ("3", "1", "20")


@pytest.mark.parametrize(
    "text",
    [
        "New York 1 2\nOslo 3 4\nRome 5 7\nBern 1 1",
        "Washington, DC,1,2\nOslo,3,4\nRome,5,7\nBern,1,1",
        "name x y\nOslo 3 4\nRome 5 7\nBern 1 1\nRio de Janeiro 1 2",
    ],
)
def test_a_stop_whose_name_holds_the_separator_is_not_skipped_as_a_title_or_footnote(load, text):
    with pytest.raises(InputError, match=r"line \d"):
        load(text)
