import pytest

from evo import InputError, fuzzy
from evo.fuzzy import Clause, Rule


def variable(name, *terms):
    return fuzzy.Variable(name, 0, 1, [fuzzy.triangle(term, 0, 0.5, 1) for term in terms])


INPUTS = [variable("wait", "short", "long", "very long"), variable("salt and pepper (g)", "not much", "咸")]
OUTPUTS = [variable("tip", "low", "low or none"), variable("mood", "good", "bad")]
LOW = [Clause(0, 0)]


@pytest.mark.parametrize(
    ("sentence", "rule"),
    [
        ("if wait is short then tip is low", Rule([Clause(0, 0)], LOW)),
        ("IF Wait IS NOT long THEN tip is LOW.", Rule([Clause(0, 1, True)], LOW)),
        ("if wait is very long then tip is low", Rule([Clause(0, 2)], LOW)),
        ("if wait is not very very short then tip is low", Rule([Clause(0, 0, True, 4)], LOW)),
        ("if salt and pepper (g) is not much then tip is low or none", Rule([Clause(1, 0)], [Clause(0, 1)])),
        (
            "if salt and pepper (g) is 咸 or wait is long, then tip is low, mood is not good with weight 0.5",
            Rule([Clause(0, 1), Clause(1, 1)], [Clause(0, 0), Clause(1, 0, True)], "or", 0.5),
        ),
        (
            "3. If (wait is long) then (tip is low)(mood is bad) (0.25)",
            Rule([Clause(0, 1)], [Clause(0, 0), Clause(1, 1)], weight=0.25),
        ),
        ("if anything then tip is low with 0.1", Rule([], LOW, weight=0.1)),
    ],
)
def test_sentences_are_read_and_written(sentence, rule):
    system = fuzzy.mamdani(INPUTS, OUTPUTS, [sentence])
    assert system.rules == (rule,)
    assert fuzzy.mamdani(INPUTS, OUTPUTS, "\n".join(system.sentences())) == system


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("wait is short then tip is low", "expected 'if'"),
        ("if wiat is short then tip is low", "unknown input 'wiat'; did you mean wait"),
        ("if wait is shrot then tip is low", "'shrot'; did you mean short"),
        ("if wait is shorter then tip is low", "'shorter'"),
        ("if wait is short", "or 'then' at the end"),
        ("if wait is short then wait is long", "unknown output 'wait'"),
        ("if wait is short or wait is long and wait is long then tip is low", "cannot share a rule"),
        ("if wait is short then tip is low or mood is bad", "before 'or mood is bad'"),
        ("if wait is short then tip is low and tip is low", "each output only once"),
        ("if wait is short then tip is low with weight 2", "from 0 to 1"),
        ("if wait is short then tip is low with weight much", "not 'much'"),
    ],
)
def test_faulty_sentences_are_refused(sentence, message):
    with pytest.raises(InputError, match=message):
        fuzzy.mamdani(INPUTS, OUTPUTS, [sentence])


def test_a_name_that_two_terms_share_cannot_be_used():
    with pytest.raises(InputError, match="more than one"):
        fuzzy.mamdani([variable("x", "a", "a")], OUTPUTS, ["if x is a then tip is low"])


@pytest.mark.parametrize(
    "clause", [Clause(0, 3), Clause(2, 0), Clause(0, -1), Clause(0, 0.5), Clause(0, 0, False, 0)]
)
def test_a_clause_must_point_at_a_term(clause):
    with pytest.raises(InputError, match="rule 1"):
        fuzzy.mamdani(INPUTS, OUTPUTS, [Rule([clause], LOW)])
