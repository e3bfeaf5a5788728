import random
from dataclasses import replace

import numpy as np
import pytest

from evo import InputError, fuzzy
from evo.fuzzy import Clause, Rule, Variable

FAN = """\
[System]
Name='fan'
Type='mamdani'
Version=2.0
NumInputs=2
NumOutputs=1
NumRules=2
AndMethod='prod'
OrMethod='max'
ImpMethod='min'
AggMethod='max'
DefuzzMethod='centroid'

[Input1]
Name='温度'
Range=[0 40]
NumMFs=2
MF1='cold':'zmf',[5 22.5]
MF2='hot':'gaussmf',[8 40]

[Input2]
Name='damp air'
Range=[0 1]
NumMFs=1
MF1='yes':'trimf',[0 1 1]

[Output1]
Name='speed'
Range=[-1 9]
NumMFs=2
MF1='slow':'trapmf',[-1 -1 1e-05 4]
MF2='fast':'sigmf',[2 5]

[Rules]
1 -1, 1 (1) : 1
2.20 1, 2 (0.5) : 2
"""


@pytest.fixture(scope="module")
def samples(shared):
    paths = sorted((shared / "fuzzy" / "fis").glob("*.fis"))
    assert paths
    return {path: fuzzy.read_fis(path) for path in paths}


def known_values(path, system):
    return np.hsplit(np.loadtxt(path, delimiter=",", skiprows=1, encoding="utf-8"), [len(system.inputs)])


def test_real_files_give_matlabs_numbers(samples):
    for path, system in samples.items():
        if (table := path.with_suffix(".matlab101.csv")).exists():
            rows, expected = known_values(table, system)
            found = system.evaluate(rows, no_rule="midpoint")
            np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-6, err_msg=path.name)


def test_real_files_sampled_finely_agree_with_other_tools(samples):
    for path, system in samples.items():
        rows, expected = known_values(path.with_suffix(".expected.csv"), system)
        spans = np.array([output.high - output.low for output in system.outputs])
        found = system.evaluate(rows, points=10_001) / spans
        # The tables keep ten digits. Two steps of the grid are 2e-4 of the range too.
        tolerance = 1e-8 if system.kind == "sugeno" else 2e-4
        np.testing.assert_allclose(found, expected / spans, rtol=1e-9, atol=tolerance, err_msg=path.name)


def test_real_files_survive_a_write_and_a_read(samples, tmp_path):
    for system in samples.values():
        fuzzy.write_fis(system, tmp_path / "copy.fis")
        assert fuzzy.read_fis(tmp_path / "copy.fis") == system


def test_a_file_is_read_as_written_and_written_as_read():
    fan = fuzzy.parse_fis(FAN)
    assert fan.inputs[0].terms[1] == fuzzy.gaussian("hot", mean=40, sigma=8)
    assert fan.sentences() == [
        "if 温度 is cold and damp air is not yes then speed is slow",
        "if 温度 is very hot or damp air is yes then speed is fast with weight 0.5",
    ]
    assert fuzzy.format_fis(fan) == FAN


@pytest.mark.parametrize(
    "content",
    [
        FAN.replace("\n", "\r\n").encode("utf-8-sig"),
        FAN.encode("utf-16"),
        FAN.encode("gbk"),
        ("% a note\n# another\n" + FAN.replace("=", " = ").replace("\n", "  \n\n  ").strip()).encode(),
        FAN.replace("Version=2.0\n", "")
        .replace("'centroid'", "'Centroid'")
        .replace("[Rules]", "[RULES]")
        .encode(),
        FAN.replace("[5 22.5]", "[5 22.5 30 40]").replace("[0 1 1]", "[0, 1, 1, 0]").encode(),
        FAN.replace("1 -1, 1 (1)", "1.000\t-1.00 , 1.0 (1.000)")
        .replace("'prod'", "'algebraic_product'")
        .encode(),
        FAN.replace("\n", "  % checked\n", 20).replace(": 2\n", ": 2 # new\n").encode(),
    ],
    ids=["windows", "utf-16", "gbk", "spacing", "case", "surplus", "other tools", "remarks"],
)
def test_files_as_people_save_them(content, tmp_path):
    (tmp_path / "fan.fis").write_bytes(content)
    assert fuzzy.read_fis(tmp_path / "fan.fis") == fuzzy.parse_fis(FAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("'gaussmf'", "'my_own_mf'", "line 19: unsupported membership function.*my_own_mf"),
        ("'centroid'", "'my_defuzz'", "line 12: unsupported defuzzifier 'my_defuzz'"),
        ("1 -1, 1", "1 -2, 1", "line 35: the rule points at term 2 of 'damp air', which has 1"),
        ("1 -1, 1", "1 -1, 3", "line 35: the rule points at term 3 of 'speed'"),
        ("1 -1, 1", "1, 1", "line 35: .* each of 2 inputs"),
        ("2.20", "2.205", "line 36: the index 2.205"),
        ("2.20", "0.5", "line 36: the index 0.5"),
        ("(0.5)", "(5)", "line 36: a rule's weight"),
        (": 2", ": 3", "line 36: the connective"),
        ("2.20 1, 2 (0.5) : 2\n", "", "line 7: NumRules is 2, but the file gives 1"),
        ("[5 22.5]", "[5 22,5]", "line 18: .*decimal commas"),
        ("[0 1 1]", "[0 0.5 1 1]", "line 25: trimf needs 3 parameters"),
        ("'sigmf',[2 5]", "'constant',[2]", "line 32: .*only a term of a Sugeno output"),
        ("[0 40]", "[40 0]", "line 16: the range"),
        ("Range=[0 1]\n", "", r"line 21: \[Input2\] has no Range"),
        ("MF2='hot'", "MF1='hot'", "line 19: MF1 is already on line 18"),
        ("'damp air'", "'damp air", "line 22: expected Name to end with its closing quote"),
        ("[System]", "a,b", r"line 1: expected \[System\]"),
    ],
)
def test_a_fault_is_refused_with_its_line(old, new, message):
    with pytest.raises(InputError, match=rf"^fan\.fis, {message}"):
        fuzzy.parse_fis(FAN.replace(old, new), "fan.fis")


def test_a_damaged_file_is_refused_or_else_works():
    draw, refused = random.Random(0), 0
    for _ in range(1500):
        start = draw.randrange(len(FAN))
        patch = draw.choice(["", "0", "9", "-", ".", "\n", "'", "[", ",", "inf", "nan", "1e999", "9" * 30])
        try:
            system = fuzzy.parse_fis(FAN[:start] + patch + FAN[start + draw.choice([0, 1, 1, 3, 40]) :])
        except InputError:
            refused += 1
        else:
            assert system.evaluate([[20, 0.5]]).shape == (1, 1)
            assert fuzzy.parse_fis(fuzzy.format_fis(system)) == system
    assert 0 < refused < 1500


def test_settings_that_matlab_lacks_survive_in_comments():
    fine = replace(fuzzy.tipper(), points=501, integration="polyline", name="Jo's #1, at 15 %")
    assert fuzzy.parse_fis(fuzzy.format_fis(fine)) == fine


def test_in_matlabs_files_a_silent_sugeno_rule_says_zero():
    outputs = [Variable(name, 0, 9, [fuzzy.constant("six", 6)]) for name in "yz"]
    rules = ["if anything then y is six", "if anything then z is six"]
    text = fuzzy.format_fis(fuzzy.sugeno([Variable("x", 0, 1)], outputs, rules))
    assert fuzzy.parse_fis(text).evaluate(0).tolist() == [6, 6]
    assert fuzzy.parse_fis(text[text.index("[System]") :]).evaluate(0).tolist() == [3, 3]


@pytest.mark.parametrize("conditions", [[Clause(0, 0), Clause(0, 1)], [Clause(0, 0, power=0.25)]])
def test_what_the_format_cannot_hold_is_refused(conditions):
    with pytest.raises(InputError, match=r"rule 1 .* \.fis file"):
        fuzzy.format_fis(replace(fuzzy.tipper(), rules=[Rule(conditions, [Clause(0, 0)])]))


@pytest.mark.parametrize(
    "remark", ["% Jo's choice", "% was 'old'", '# "new", isn\'t it', "%'a':'trimf',[1 2 3]"]
)
def test_a_remark_may_hold_quotes(remark):
    assert fuzzy.parse_fis(FAN.replace("\n", f" {remark}\n")) == fuzzy.parse_fis(FAN)


@pytest.mark.parametrize("name", ["players' % share", "load [%]", "# of guests", "%", "'a' # b"])
def test_a_name_may_hold_what_begins_a_remark(name):
    variable = Variable(name, 0, 1, [fuzzy.triangle(name, 0, 0, 1)])
    system = fuzzy.mamdani(variable, variable, [], name=name)
    assert fuzzy.parse_fis(fuzzy.format_fis(system)) == system


def test_a_name_that_would_be_cut_short_is_not_written():
    with pytest.raises(InputError, match="would be read as a comment"):
        fuzzy.format_fis(replace(fuzzy.tipper(), name="a' % was 'b"))
