import csv
import datetime
import io
import random
from contextlib import suppress

import numpy as np
import openpyxl
import pytest

from evo import table_sources
from evo.errors import InputError
from evo.tables import read_table

CLEAN = "name,x,y\nNew York,1.5,-2\nOslo,30.25,4\nLima,5,6.5\n"
NAMES, VALUES = ["New York", "Oslo", "Lima"], [[1.5, -2], [30.25, 4], [5, 6.5]]
BODY = CLEAN.partition("\n")[2]


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8", **options):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "t.csv", **options)

    return write_and_read


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return write


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "german": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": 'name,x,y\nNew York,"1,5",-2\nOslo,"30,25",4\nLima,5,"6,5"\n',
    "aligned": 'name  x  y\n"New York"  1.5\t-2\n  Oslo 30.25  4\nLima 5 6.5  ',
    "chinese commas": CLEAN.replace(",", "，"),
    "declared separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "markdown": "```\n| name | x | y |\n|---|--:|---|\n"
    + "".join(f"|{r.replace(',', '|')}|\n" for r in BODY.splitlines())
    + "```",
    "titles": "Stops of 2024\nMade by hand, with care\nYear:,2024\nRows,3\n\n" + CLEAN,
    "padded title": "Stops,,\n,,\n" + CLEAN,
    "wordy title": "Stops, north, south\n\n" + CLEAN,
    "grouped header": ",place,place\n" + CLEAN,
    "units": "name,x,y\n,km,(km)\n" + BODY,
    "unknown units": "name,x,y\n,$,furlongs\n" + BODY,
    "chinese units": "name,x,y\n,万人,车次\n" + BODY,
    "invisible marks": CLEAN.replace("30.25", "\u202a30.25\u202c"),
    "statistics": CLEAN + "Mean,12.25,2.8\nSD,15.7,4.4\nMax,30.25,6.5\n",
    "numpy header": "# made today\n# " + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n \n"),
    "comment": CLEAN.replace("Oslo", "# checked, twice\nOslo"),
    "repeated header": CLEAN.replace("Oslo", "name,x,y\nOslo"),
    "total": CLEAN + "Total,36.75,8.5\n",
    "footnotes": CLEAN + "\nOur own survey\nSource: the atlas\n",
    "margins": "".join(f",{row},\n" for row in CLEAN.splitlines()),
    "loose names": " Name , X (km) , Y_\n" + BODY.replace(",", " , "),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_gives_the_clean_result(read, form):
    table = read(SAVED[form].replace("\n", "\r\n"), "utf-16")
    assert len(table.names) == len(table) == 3
    assert table.text("name") == NAMES
    assert table.matrix(["x", "y"]).tolist() == VALUES


def test_skipped_rows_are_noted_and_lines_still_count_them(read):
    table = read("Stops\n\n" + CLEAN + "Total,36.75,8.5\n")
    assert [note.split(" was")[0] for note in table.notes] == [
        "Line 1 ('Stops')",
        "Line 7 ('Total 36.75 8.5')",
    ]
    assert [table.line(row) for row in range(3)] == [4, 5, 6]


def test_a_decimal_comma_after_a_name_and_a_space_is_no_separator(read):
    assert read("town size\nOslo 7,04\nLima 9,5\n").numbers("size").tolist() == [7.04, 9.5]
    assert read("size\n7,04\n9,5\n3\n").numbers("size").tolist() == [7.04, 9.5, 3]
    assert read("stop no,size\nStop 7,4\nStop 9,5\n").numbers("size").tolist() == [4, 5]


def test_chinese_names_in_gbk(read):
    assert read("城市,经度\n北京,116.4\n上海,121.5\n", "gbk").numbers("经度").tolist() == [116.4, 121.5]


@pytest.mark.parametrize(
    "text",
    [
        "1.5 2\t3 4\n5 6\n",
        "Patrol of 3 targets\n1,5 2 3 4\n5 6\n",
        "1,5;2;3;4\n5;6;;\n",
        "1.5, 2, 3, 4\n5, 6",
    ],
)
def test_ragged_rows_without_a_header(read, text):
    table = read(text)
    assert not table.has_header
    np.testing.assert_equal(table.matrix(allow_empty=True), [[1.5, 2, 3, 4], [5, 6, np.nan, np.nan]])


def test_headers_that_are_hard_to_see(read):
    assert read(BODY).names == ("column 1", "column 2", "column 3")
    assert read("name,2019,2020\nA,1,2\nB,4,3\n").names == ("name", "2019", "2020")
    assert read(",x\n0,1.5\n1,2.5\n").names == ("column 1", "x")
    assert read("Survey\ncolour,size\nred,big\nblue,small\n").names == ("colour", "size")
    assert read("x\n1\n2\n").names == ("x",)
    assert read("x,y,x,y\n1,2,3,4\n").names == ("x (1)", "y (1)", "x (2)", "y (2)")
    assert read("7,3\n1,2\n", header=True).names == ("7", "3")
    assert len(read("a,b\nc,d\n", header=False)) == 2


def test_first_and_last_rows_that_are_data_after_all(read):
    assert len(read("sunny,hot,no\nrain,cool,yes\nsunny,hot,yes\nrain,cool,no\n")) == 4
    assert read("Ann,,red\nBob,1,blue\nCy,2,red\n").text("column 1") == ["Ann", "Bob", "Cy"]
    assert read("name,age\nAnn,30\nBob,41\nMax,25\n").text("name") == ["Ann", "Bob", "Max"]


def test_a_sparse_column_of_a_long_table_is_numeric(read):
    assert read("x,y\n1,\n2,7\n" + "3,\n" * 5000).is_numeric("y")


def test_text_stays_text(read):
    table = read('id,doors,note\n007,2,"=1+1, ""so""\nthere"\n010,5more,NA\n#3,5more,average\n4,2,average\n')
    assert table.text("id") == ["007", "010", "#3", "4"]
    assert table.text("note") == ['=1+1, "so"\nthere', "NA", "average", "average"]
    assert not table.is_numeric("doors")
    assert table.line(1) == 4


def test_empty_cells_on_request(read):
    table = read("x,y\n1,NA\n,2\n3\n4,5\n")
    np.testing.assert_equal(table.matrix(allow_empty=True), [[1, np.nan], [np.nan, 2], [3, np.nan], [4, 5]])


def test_names_are_matched_loosely_but_never_guessed(read):
    table = read("t,T,Wing length (mm),size (m),size (ft)\n1,2,3,4,5\n")
    assert table.column("T") == "T"
    assert table.find("wingspan", "wing_length") == "Wing length (mm)"
    assert table.find("wingspan") is None
    with pytest.raises(InputError, match=r"could be column size \(m\) or size \(ft\)"):
        table.column("size")
    with pytest.raises(InputError, match=r"did you mean Wing length \(mm\)"):
        table.column("wing lenght")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n\n3,abc\n", "t.csv, line 4, column 'y': expected a number, found 'abc'"),
        ("x,y\n1,abc\n3,4\n5,6\n", "line 2, column 'y'"),
        ("x,y\nabc,def\n3,4\n5,6\n", "line 2, column 'y'"),
        ("name,y\nA,1\nB,2\nC,\n", "line 4, column 'y': expected a number, found an empty cell"),
        ("name,x,y\nA,1,2\nB,2,3\nC\n", "line 4, column 'y'"),
        ("x,y\n1,2\n,1_2\n3,4\n", "found '1_2'"),
        ("x,y\n1,2\n3,inf\n", "expected a finite number"),
        ("x,y\n1,2\n3,4,5\n5,6\n", "line 3: 3 cells, but the header on line 1 has 2"),
        ("x,y\n1,5,2\n3,5,4\n", "line 2: 3 cells, but the header on line 1 has 2"),
        ("w x y\n1 2 3\n4 5\n6 7 8\n", "line 3: 2 cells"),
        ('x,y\n1,2\n"3,4\n5,6\n', "line 3: a quotation mark"),
        ("x;y\n1;2,5\n2;3.5\n", "line 3, column 'y': expected a number with a decimal comma"),
        ("x\ty\n1\t1,234\n2\t987\n", "line 2, .* decimals or thousands; expected 1.234 or 1234"),
        ("x;y\n1;1.234\n2;987\n", "decimals or thousands; expected 1,234 or 1234"),
        ("x,y\n", "no rows of data"),
        (",,\n", "no rows of data"),
    ],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text).numbers("y")


@pytest.mark.parametrize("text", ["1,abc\n3,4\n5,6\n", "A,one,2\nB,3,4\nC,5,6\n"])
def test_a_slip_in_the_first_row_of_a_bare_table_is_no_header_or_title(read, text):
    with pytest.raises(InputError, match="line 1, column 2"):
        read(text).numbers("column 2")


@pytest.mark.parametrize("top", ["3", "3,", "0,1"])
def test_a_count_of_rows_and_the_column_numbers_of_pandas_are_no_data(read, top):
    table = read(top + "\n1.5,2.0\n3.5,4.0\n5.5,6.0\n")
    assert table.matrix().tolist() == [[1.5, 2], [3.5, 4], [5.5, 6]]
    assert table.notes[0].startswith("Line 1")


@pytest.mark.parametrize("text", ["2\n3 4\n5 6 7\n", "4\n1 2\n3 4\n", "0,1\n1.5,2\n3.5,4\n5,6.5\n"])
def test_first_rows_that_only_resemble_those_are_data(read, text):
    assert len(read(text)) == text.count("\n")


@pytest.mark.parametrize("separator_and_mark", [",.", ";,"])
@pytest.mark.parametrize("extra", ["", ",,\nD,7,8\n", "Source: the atlas,,\n"])
def test_gaps_beside_text_blank_rows_and_footnotes(read, separator_and_mark, extra):
    text = "name,x,y\nA_1,1.5,2\nB,,4\n,5,NA\nC,6,7\n" + extra
    table = read(text.translate(str.maketrans(",.", separator_and_mark)))
    assert table.text("name") == ["A_1", "B", "", "C"] + ["D"] * ("D" in extra)
    values = table.matrix(["x", "y"], allow_empty=True)
    np.testing.assert_equal(values[:4], [[1.5, 2], [np.nan, 4], [5, np.nan], [6, 7]])


def test_other_cells_or_the_caller_settle_a_doubtful_mark(read):
    assert read("x;y\n0,5;1.234\n").numbers("y") == 1234
    assert read("x;y\n0.5;1.234\n").numbers("y") == 1.234
    assert read("x;y\n1;1,234\n").numbers("y") == 1.234
    assert read("x\ty\n1\t1,234\n", decimal=".").numbers("y") == 1234


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (",A,B,C\nA,0,1,2\nB,3,0,4\nC,5,6,0\n", "ABC"),
        ("from/to,A,B,C\nA,0,1,2\nB,3,0,4\nC,5,6,0\n", "ABC"),
        ("A,B,C\nA,0,1,2\nB,3,0,4\nC,5,6,0\n", "ABC"),
        ("  A B C\nA 0 1 2\nB 3 0 4\nC 5 6 0\n", "ABC"),
        (",C,A,B\nA,2,0,1\nB,4,3,0\nC,0,5,6\n", "ABC"),
        ("A,B,C\n0,1,2\n3,0,4\n5,6,0\n", "ABC"),
        ("A,0,1,2\nB,3,0,4\nC,5,6,0\n", "ABC"),
        (",1,2,3\n1,0,1,2\n2,3,0,4\n3,5,6,0\n", "123"),
        (",7,2,9\n7,0,1,2\n2,3,0,4\n9,5,6,0\n", "729"),
        ("id,7,2,9\n7,0,1,2\n2,3,0,4\n9,5,6,0\n", "729"),
        ("0 1 2\n3 0 4\n5 6 0\n", ""),
    ],
)
def test_matrices_with_and_without_labels(read, text, labels):
    matrix = read(text).labelled_matrix()
    assert matrix.labels == (list(labels) or None)
    assert matrix.values.tolist() == [[0, 1, 2], [3, 0, 4], [5, 6, 0]]
    assert str(matrix.error(1, 2, "too far")).endswith("too far, found '4'")


@pytest.mark.parametrize("text", [",A,B,C\nA,-\nB,3,-\nC,5,6,-\n", ",A,B,C\nA,,,\nB,3,,\nC,5,6,\n"])
def test_a_triangle_leaves_the_rest_empty(read, text):
    values = read(text).labelled_matrix().values
    assert np.nan_to_num(values, nan=-1).tolist() == [[-1, -1, -1], [3, -1, -1], [5, 6, -1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 2\n3 0 4\n", "2 rows and 3 columns"),
        (",A,B,C\nA,0,1,2\nB,3,0,4\n", "2 rows and 3 columns"),
        (",A,B\nA,0,1\nC,3,0\n", "line 3, .* labels above the matrix once, found 'C'"),
    ],
)
def test_what_is_no_matrix_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text).labelled_matrix()


def test_a_workbook_with_a_cover_sheet_a_title_and_margins(workbook):
    day = datetime.datetime(2024, 3, 15)
    rows = [[None, name, *values, 1.234, day] for name, values in zip(NAMES, VALUES, strict=True)]
    path = workbook(cover=[["Read me"]], stops=[["Stops"], [], [None, "name", "x", "y", "z", "day"], *rows])
    table = read_table(path)
    assert table.text("name") == NAMES
    assert table.matrix(["x", "y", "z"]).tolist() == [[*values, 1.234] for values in VALUES]
    assert table.text("day")[0] == "2024-03-15"
    assert "sheet 'stops', row 5, column 'x'" in str(table.error(1, "x", "too far"))
    with pytest.raises(InputError, match="did you mean stops"):
        read_table(path, sheet="stop")


def test_faults_in_workbooks_are_named(workbook):
    with pytest.raises(InputError, match=r"row 3, column 'y'.*#DIV/0!"):
        read_table(workbook(a=[["x", "y"], [1, 2], [3, "#DIV/0!"]])).matrix()
    with pytest.raises(InputError, match="decimals or thousands"):
        read_table(workbook(a=[["x", "y"], [1.5, "1,234"]])).matrix()
    with pytest.raises(InputError, match="no rows of data"):
        read_table(workbook(a=[]))
    path = workbook(a=[[1, 2]])
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="not a workbook"):
        read_table(path)


def test_damaged_workbooks_give_our_error_or_a_table(workbook):
    path, rng, refused = workbook(a=[["x", "y"], [1, 2], [3, 4]]), random.Random(3), 0
    sound = path.read_bytes()
    for _ in range(600):
        content = bytearray(sound)
        # The archive's directory, at the end, is the part that no checksum guards.
        for _ in range(3):
            content[-rng.randint(1, 800)] = rng.randrange(256)
        path.write_bytes(content)
        try:
            assert read_table(path).matrix().tolist() == [[1, 2], [3, 4]]
        except InputError:
            refused += 1
    assert refused > 100


def test_too_many_cells_are_refused(read, workbook, monkeypatch):
    monkeypatch.setattr(table_sources, "MAX_CELLS", 1000)
    for text in ("1,2\n" * 501, "1,2\n" * 200 + "1," * 50):
        with pytest.raises(InputError, match="the limit is 1,000"):
            read(text)
    with pytest.raises(InputError, match="the limit is 1,000"):
        read_table(workbook(a=[[1, 2]] * 501))


def random_table(rng):
    """Text in a random dialect, with the columns that it was made from."""
    rows, separator = rng.choice([1, 2, 5, 150]), rng.choice(",;\t|")
    mark = rng.choice(".,")
    columns = {
        f"n{i}": [rng.randrange(-9999, 9999) / 100 for _ in range(rows)] for i in range(rng.randint(2, 4))
    }
    if rng.random() < 0.5:
        words = ["Oslo", "Route 66", "a, b", "c; d", "O'Hare", 'the "Rock"', "北京"]
        columns["label"] = rng.choices(words[: rng.choice([2, 7])], k=rows)
    names = rng.sample(list(columns), len(columns))
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=separator, quoting=rng.choice([csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL])
    )
    writer.writerows(rng.choice([[], [["Survey of 2024"]], [["Survey"], ["Date:", "2024-01-31"], []]]))
    writer.writerow(names)
    for row in range(rows):
        writer.writerow([str(columns[name][row]).replace(".", mark) for name in names])
        writer.writerows([[]] * (rng.random() < 0.05))
    return text.getvalue(), columns


def test_random_dialects_come_back_exactly(read):
    rng = random.Random(1)
    for _ in range(600):
        text, columns = random_table(rng)
        table = read(text)
        found = {n: table.numbers(n).tolist() if table.is_numeric(n) else table.text(n) for n in table.names}
        assert found == columns, text


def test_damaged_files_give_our_error_or_a_table(read):
    rng = random.Random(2)
    tables = 0
    for _ in range(1500):
        letters = list(rng.choice([*SAVED.values(), ",A,B\nA,0,1\nB,2,0\n", "1 2 3\n4 5\n"]))
        for _ in range(rng.randint(1, 6)):
            start = rng.randrange(len(letters) + 1)
            letters[start : start + rng.choice([0, 1, 9, 40])] = rng.choices(
                '",;\t \n#.-1a:²', k=rng.randint(0, 3)
            )
        with suppress(InputError):
            table = read("".join(letters), header=rng.choice([None, None, True, False]))
            tables += 1
            assert all(len(table.text(name)) == len(table) for name in table.names), letters
            assert table.line(len(table) - 1) > 0
            for method in (table.matrix, table.labelled_matrix):
                with suppress(InputError):
                    method()
    assert tables > 500


def test_a_text_file_has_no_sheets(read):
    with pytest.raises(InputError, match="not a workbook, so it has no sheet 'Stops'"):
        read(CLEAN, sheet="Stops")
