import pytest

from evo import InputError, fuzzy


@pytest.fixture
def meals(tmp_path):
    rows = [f"{k},table {k},{k % 7},{k % 3},1,{k * k}" for k in range(1, 21)]
    rows[2] = "3,table 3,,0,1,9"
    (tmp_path / "meals.csv").write_text("\n".join(["id,place,Food,Service,open,Tip", *rows]))
    return tmp_path / "meals.csv"


def test_by_default_the_informative_columns_predict_the_last(meals):
    examples = fuzzy.read_examples(meals)
    assert (examples.features, examples.target) == (["Food", "Service"], "Tip")
    assert sorted([*examples.train.targets, *examples.test.targets]) == [
        k * k for k in range(1, 21) if k != 3
    ]
    assert "id, place, open" in examples.notes[1]
    assert "line 4" in examples.notes[2]


def test_train_rows_are_the_first_rows_of_the_file(meals):
    assert fuzzy.read_examples(meals, train_rows=18).test.targets.tolist() == [361, 400]


@pytest.mark.parametrize(
    ("features", "matched"),
    [
        (None, ["Service", "Food"]),
        (["food", "service"], ["Service", "Food"]),
        (["food", "id"], ["id", "Food"]),
    ],
)
def test_a_system_picks_its_columns_by_name_first(meals, features, matched):
    assert fuzzy.read_examples(meals, features=features, system=fuzzy.tipper()).features == matched


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "tips"}, "did you mean Tip"),
        ({"target": "place"}, "line 2"),
        ({"features": ["Food", "Tip"]}, "'Tip' is asked for twice"),
        ({"train_rows": 20}, "from 5 to 19"),
        ({"features": ["Food"], "system": fuzzy.tipper()}, "inputs are service, food"),
    ],
)
def test_impossible_requests_are_refused(meals, settings, message):
    with pytest.raises(InputError, match=message):
        fuzzy.read_examples(meals, **settings)


def test_a_table_without_a_header_goes_by_position(tmp_path):
    (tmp_path / "bare.txt").write_text("1 2\n7 8\n")
    cases = fuzzy.read_cases(tmp_path / "bare.txt", fuzzy.tipper())
    assert cases.rows.tolist() == [[1, 2], [7, 8]]
    assert "service, food" in cases.notes[0]
