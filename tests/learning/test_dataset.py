import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from evo.errors import InputError
from evo.learning import Settings, cross_validate, make_folds, read_dataset
from evo.learning.folds import rolling_folds, shuffled_folds
from evo.learning.models import Scaler
from evo.learning.times import read_times
from evo.tables import read_table

MESSY = """id,name,size,colour,kind
1,Ann,1.5,red,10
2,Bob,,blue,2
3,Cy,3,,2.0
4,Di,4,red,
5,Ed,5,red,10
6,Flo,6,blue,2
"""


@pytest.fixture
def write(tmp_path):
    def to_file(text, name="t.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return to_file


@pytest.mark.parametrize("names", ["0,1,2", "400,412,431.5"])
def test_a_header_of_numbers_is_known_by_the_target(write, names):
    path = write(f"{names},target\n" + "1.5,2,3,a\n4,5.5,6,b\n" * 2)
    data = read_dataset(path, ["target"], classify=True, predict=write(f"{names}\n7,8,9\n", "new.csv"))
    assert (data.columns, data.classes) == (names.split(","), ["a", "b"])
    assert data.new.X.tolist() == [[7, 8, 9]]


def test_text_gaps_and_identifiers_are_handled_and_noted(write):
    new = write("COLOUR,Size,tag\nRed,2,007\ngreen,,008\n", "new.csv")
    data = read_dataset(write(MESSY), ["Kind"], classify=True, predict=new)
    assert data.columns == ["size", "colour = (empty)", "colour = blue", "colour = red"]
    np.testing.assert_equal(data.known.X[:3], [[1.5, 0, 0, 1], [np.nan, 0, 1, 0], [3, 1, 0, 0]])
    np.testing.assert_equal(data.new.X, [[2, 0, 0, 1], [np.nan, 0, 0, 0]])
    assert (data.classes, data.y[:, 0].tolist(), data.row_numbers.tolist()) == (
        ["2", "10"],
        [1, 0, 0, 1, 0],
        [1, 2, 3, 5, 6],
    )
    assert data.new_cells["tag"].tolist() == ["007", "008"]
    for told in (
        "'id' was left out",
        "'name' was left out",
        "want of a target: 1 row",
        "median",
        "unknown value",
    ):
        assert any(told in note for note in data.notes), told


def test_letter_case_joins_words_but_not_genotypes(write):
    text = "gene,smokes,kind\nAA,Yes,Apf\nAa,yes,apf\naa,Yes,Apf\nAa,no,Af\nAA,NO,Af\naa,no,Af\n"
    data = read_dataset(write(text), ["kind"], classify=True)
    assert data.columns == ["gene = AA", "gene = Aa", "gene = aa", "smokes = Yes", "smokes = no"]
    assert data.known.X[:, 3].tolist() == data.y[:, 0].tolist() == [1, 1, 1, 0, 0, 0]
    assert "Class 'apf' was taken as 'Apf'." in data.notes


def test_what_would_flatter_or_spoil_the_scores_is_left_out_or_told(write):
    rows = [f"{90 - 7 * i},{i},{i % 2},{kind}" for i, kind in enumerate("AAAbbbbbB")]
    data = read_dataset(write("\n".join(["PassengerId,sample,x,kind", *rows])), ["kind"], classify=True)
    assert data.columns == ["sample", "x"]
    for told, warning in zip(("letter case", "slip: 'B'", "'sample' counts"), data.warnings, strict=True):
        assert told in warning


def test_a_sheet_can_be_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for sheet, y in (("first", 1), ("second", 2)):
            pd.DataFrame({"x": [1, 5, 2, 7], "y": y}).to_excel(book, sheet_name=sheet, index=False)
    assert (read_dataset(tmp_path / "book.xlsx", ["y"], classify=False, sheet="second").y == 2).all()


def test_new_rows_without_a_header_are_taken_by_position(write):
    data = read_dataset(
        write(MESSY), ["kind"], classify=True, features=["size", "id"], predict=write("7,8\n", "new.csv")
    )
    assert data.new.X.tolist() == [[7, 8]]


@pytest.mark.parametrize(
    ("targets", "options", "message"),
    [
        ([], {}, "--target: id, name, size, colour or kind"),
        (["knid"], {}, "did you mean kind"),
        (["kind"], {"features": ["size", "KIND"]}, "both a feature and a target"),
        (["size"], {}, "To predict a number, use regress"),
        (["colour"], {"classify": False}, "line 2, column 'colour': expected a number, found 'red'"),
        (["kind"], {"time": "name"}, "line 2, column 'name': expected a number, or dates"),
    ],
)
def test_mistakes_are_named(write, targets, options, message):
    with pytest.raises(InputError, match=message):
        read_dataset(write(MESSY), targets, **{"classify": True} | options)


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-01-31", "2024-03-01"),
        ("31.01.2024", "01.03.2024"),
        ("1/31/2024 00:00", "3/1/2024 00:00"),
        ("20240131", "20240301"),
        ("31 Jan 2024", "1 Mar 2024"),
        ("2024年1月31日", "2024年3月1日"),
        ("2024-01-31T02:00+02:00", "2024-03-01T00:00Z"),
    ],
)
def test_dates_become_days(write, dates):
    table = read_table(write("when,y\n{},1\n{},2\n".format(*dates)))
    assert read_times(table, "when").tolist() == [19753, 19783]


def test_packed_months_are_a_month_apart_over_the_new_year(write):
    times = read_times(read_table(write("when,y\n202311,1\n202312,2\n202401,3\n")), "when")
    assert np.diff(times).tolist() == [30, 31]


def test_day_and_month_are_not_guessed(write):
    with pytest.raises(InputError, match=r"line 3.*day or month"):
        read_times(read_table(write("when,y\n01/01/2024,1\n01/02/2024,2\n")), "when")


def test_shuffled_folds_hold_out_each_row_once_and_spread_each_class():
    classes = np.repeat([0, 1, 2], [20, 5, 1])
    folds = shuffled_folds(classes, 5, np.random.default_rng(1))
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(26))
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(26))
        assert np.bincount(classes[test])[:2].tolist() == [4, 1]


def test_rolling_folds_never_see_the_present_or_the_future():
    times = np.random.default_rng(2).integers(12, size=100).astype(float)
    folds = rolling_folds(times, 4)
    assert all(times[train].max() < times[test].min() for train, test in folds)
    assert sorted(np.concatenate([fold.test for fold in folds])) == np.flatnonzero(times >= 6).tolist()


@pytest.mark.parametrize(
    ("scaling", "library"),
    [("standard", StandardScaler()), ("unit", MinMaxScaler()), ("symmetric", MinMaxScaler((-1, 1)))],
)
def test_scaling_matches_scikit_learn(scaling, library):
    rng = np.random.default_rng(3)
    train, test = np.where(rng.random((2, 30, 3)) < 0.2, np.nan, rng.normal(5, 3, (2, 30, 3)))
    expected = make_pipeline(SimpleImputer(strategy="median"), library).fit(train).transform(test)
    np.testing.assert_allclose(Scaler(train, scaling, 3).scale(test), expected)


def test_nothing_of_a_held_out_row_reaches_the_training_of_its_fold(write):
    rows = np.random.default_rng(4).normal(size=(30, 5))
    settings = Settings(
        model=("knn", "perceptron", "mlp", "rbf", "evolved"), select_features=True, generations=5
    )

    def answers():
        text = "a,b,c,d,y\n" + "\n".join(",".join(map(str, row)) for row in rows)
        data, rng = read_dataset(write(text), ["y"], classify=False), np.random.default_rng(1)
        fold = make_folds(data, 5, rng)[0]
        return fold.test, cross_validate(data, settings, [fold], rng).answers

    held_out, before = answers()
    rows[held_out[0]] = 1000
    rows[held_out, -1] = -50
    np.testing.assert_allclose(answers()[1][:, held_out[1:]], before[:, held_out[1:]])


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["12.2023", "01.2024"], 31),
        (["2024.9", "2024.10"], 30),
        (["2023.12", "2024.01"], 31),
        (["31012024", "01022024"], 1),
        (["31/01/24", "01/02/24"], 1),
        (["31-Jan-24", "1-Feb-24"], 1),
        (["Q4 2023", "Q1 2024"], 92),
        (["1/31/2024 1:00 AM", "1/31/2024 1:00 PM"], 0.5),
        (["2024.5", "2024.75"], 0.25),
    ],
)
def test_times_keep_their_order_and_their_distance(write, cells, days):
    table = read_table(write("when,y\n" + "".join(f"{cell},1\n" for cell in cells)))
    assert np.diff(read_times(table, "when")) == pytest.approx([days])


def test_a_short_year_that_may_come_first_is_not_taken_for_the_day(write):
    with pytest.raises(InputError, match="whether day or year is first"):
        read_times(read_table(write("when,y\n24-01-31,1\n24-02-01,2\n")), "when")


@pytest.mark.parametrize("new", ["2/3/2024", "2024-02-03"])
def test_the_data_settles_how_new_dates_are_written(write, new):
    path = write("t,x,y\n1/30/2024,1,2\n1/31/2024,2,3\n2/1/2024,5,4\n2/2/2024,1,1\n")
    data = read_dataset(path, ["y"], classify=False, time="t", predict=write(f"t,x\n{new},1\n", "new.csv"))
    assert data.new.times.tolist() == [data.known.times[-1] + 1]


def test_spellings_of_one_number_are_one_class(write):
    path = write("x;y\n1;+1\n2;-1\n3;1\n4;-1,0\n5;1,0\n6;<NA>\n7;.\n")
    data = read_dataset(path, ["y"], classify=True)
    assert (data.classes, data.y[:, 0].tolist()) == (["-1", "1"], [1, 0, 1, 0, 1])


@pytest.mark.parametrize("target", ["3", "a"])
def test_a_first_row_that_holds_the_targets_name_is_not_thereby_a_header(write, target):
    with pytest.raises(InputError, match="no header was found"):
        read_dataset(write("5.1,3,a\n4.9,2,b\n4.7,1,a\n4.6,2,b\n4.4,1,a\n"), [target], classify=True)


def test_new_rows_of_words_alone_need_no_header(write):
    path = write("colour,size,y\n" + "red,big,u\nblue,small,v\n" * 3)
    data = read_dataset(path, ["y"], classify=True, predict=write("red,small\n", "new.csv"))
    assert data.new.X.tolist() == [[0, 1, 0, 1]]


def test_levels_with_a_recurring_word_are_categories_and_gaps_hide_no_identifier(write):
    rows = "".join(
        f"{row or ''},{row % 2 if row % 10 else '2+'},NA,{row % 7},{row % 3}\n" for row in range(20)
    )
    data = read_dataset(write("id,children,unused,x,y\n" + rows), ["y"], classify=True)
    assert data.columns == ["x", "children = 0", "children = 1", "children = 2+"]


def test_copies_of_a_row_do_not_give_its_answer_away(write):
    rng = np.random.default_rng(0)
    rows = "".join(f"{a},{b},{rng.integers(2)}\n" * 3 for a, b in rng.random((100, 2)))
    data = read_dataset(write("a,b,y\n" + rows), ["y"], classify=True)
    held_out = cross_validate(data, Settings(model=("knn",), neighbours=1), make_folds(data, 5, rng), rng)
    assert np.mean(held_out.answers[0] == data.y) < 0.65
    assert "200 rows repeated an earlier one" in data.notes[-1]


def test_rows_of_few_levels_are_not_taken_for_copies(write):
    rows = "".join(f"{a},{b},{a % 2}\n" for a, b in np.random.default_rng(0).integers(6, size=(2000, 2)))
    assert read_dataset(write("a,b,y\n" + rows), ["y"], classify=True).originals is None


def test_dates_under_any_name_bring_the_caution_on_shuffled_folds(write):
    rows = "".join(f"{day}/01/2024,{day**2},{day % 2}\n" for day in range(1, 7))
    (warning,) = read_dataset(write("sold,x,y\n" + rows), ["y"], classify=True).warnings
    assert "'sold' looks like a time" in warning
