import pytest

from evo import ipd
from evo.ipd.portrait import character, describe


@pytest.mark.parametrize(
    ("player", "adjectives"),
    [
        ("tit_for_tat", "nice, provocable and forgiving"),
        ("generous_tit_for_tat", "nice, provocable and forgiving"),
        ("grudger", "nice and provocable, but not forgiving"),
        ("tit_for_two_tats", "nice and forgiving, but not provocable"),
        ("always_defect", "provocable, but neither nice nor forgiving"),
        (ipd.Table("CDCD" + "CD"), "provocable and forgiving, but not nice"),
        (ipd.MemoryOne((1, 0, 1, 0), opening=0.6), "provocable and forgiving, but not nice"),
    ],
)
def test_the_classics_have_their_textbook_virtues(player, adjectives):
    assert character(ipd.strategy(player)).adjectives == adjectives


def test_a_late_betrayal_is_not_nice():
    patient = ipd.Machine([("C", state + 1, state + 1) for state in range(99)] + [("D", 0, 0)])
    assert describe(patient).startswith("It opens with C, defects unprovoked")
