import json

import numpy as np
import pytest

from evo import InputError, ipd

RNG = np.random.default_rng(1)
PLAYERS = [
    ipd.Table(RNG.integers(2, size=70), name="<b>名\u3000前"),
    ipd.MemoryOne(RNG.random(4), 0.3, name="coin", author="someone"),
    ipd.strategy("tit_for_two_tats"),
]
TIT_FOR_TAT = {
    "format": "evo-ipd-strategy",
    "version": 1,
    "family": "table",
    "moves": "CDCD",
    "opening": "CC",
}


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_strategy_plays_as_before(player, encoding, tmp_path):
    file = tmp_path / "saved.json"
    ipd.save_strategy(player, file)
    file.write_text(file.read_text("utf-8"), encoding, newline="\r\n")
    loaded = ipd.strategy(str(file))
    assert (loaded.name, loaded.author, loaded.rank) == (player.name, player.author, None)
    assert ipd.play(loaded, "random", seed=1) == ipd.play(player, "random", seed=1)


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize("recase", [str.upper, str.lower])
def test_letter_case_does_not_matter(player, recase, tmp_path):
    file = tmp_path / "saved.json"
    ipd.save_strategy(player, file)
    file.write_text(recase(file.read_text("utf-8")), "utf-8")
    assert ipd.strategy(file).genome.tolist() == player.genome.tolist()


def test_a_file_written_by_hand_is_named_after_itself(tmp_path):
    (tmp_path / "echo.json").write_text(json.dumps(TIT_FOR_TAT))
    player = ipd.strategy(tmp_path / "echo.json")
    assert (player.name, ipd.replay(player, "DCDD")) == ("echo", "CDCD")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(TIT_FOR_TAT | {"version": 2}), "version 1, not 2"),
        (json.dumps(TIT_FOR_TAT | {"moves": "CDC", "opening": "DCC"}), "not 3 and 3"),
        (json.dumps(TIT_FOR_TAT | {"moves": "CDCX"}), "letter 4"),
        (json.dumps(TIT_FOR_TAT | {"family": "tabel"}), "did you mean table"),
        (json.dumps(TIT_FOR_TAT | {"openings": "DD"}), "did you mean opening"),
        (json.dumps(TIT_FOR_TAT)[:-1] + ', "moves": "DDDD"}', "twice"),
        (
            '{"format": "evo-ipd-strategy", "version": 1, "family": "machine", "states": [["C", 0, 1]]}',
            "0 to 0",
        ),
        ('{"winner": "tit_for_tat"}', "not a saved strategy"),
        ('{"moves": \n', "line 2"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(text, message, tmp_path):
    (tmp_path / "faulty.json").write_text(text)
    with pytest.raises(InputError, match=f"faulty.json: .*{message}"):
        ipd.strategy(tmp_path / "faulty.json")


@pytest.mark.parametrize("player", PLAYERS)
def test_a_damaged_file_gives_our_error_or_a_strategy_that_can_play(player, tmp_path):
    rng, file, refused = np.random.default_rng(1), tmp_path / "damaged.json", 0
    ipd.save_strategy(player, file)
    text = file.read_text("utf-8")
    fields = json.loads(text)
    junk = [None, True, -1, 1e400, 10**30, "", "D", [], {}, [[]], [[[], 0, 0]], [["C", 0.5, {}]], {"CC": 1}]
    damaged = [json.dumps(fields | {key: value}) for key in fields for value in junk]
    for place in rng.integers(len(text), size=150):
        damaged.append(text[:place] + rng.choice(list('-9D",[]{}e ')) + text[place + rng.integers(3) :])
    for variant in damaged:
        file.write_text(variant, "utf-8")
        try:
            assert len(ipd.play(file, "random", 20).moves[0]) == 20
        except InputError:
            refused += 1
    assert refused > len(damaged) / 2


def test_a_row_of_bits_is_saved_as_a_table_named_after_its_file(tmp_path):
    ipd.save_strategy(np.array([0, 1, 0, 1, 0, 1]), tmp_path / "wary.json")
    player = ipd.strategy(tmp_path / "wary.json")
    assert (player.name, ipd.replay(player, "CDC")) == ("wary", "DCD")


def test_what_could_not_be_read_back_is_not_saved(tmp_path):
    with pytest.raises(InputError, match="name must be one line"):
        ipd.save_strategy(ipd.Table("CDCDCC", name="two\nlines"), tmp_path / "odd.json")
    assert not list(tmp_path.iterdir())


def test_code_cannot_be_saved(tmp_path):
    with pytest.raises(InputError, match="pinkley"):
        ipd.save_strategy(ipd.strategy("pinkley"), tmp_path / "pinkley.json")


def test_a_nameless_strategy_takes_the_name_that_it_is_found_under(tmp_path):
    (tmp_path / "mine.py").write_text("from evo import ipd\nhawk = ipd.Table('DDDDDD')")
    (tmp_path / "dove.json").write_text(json.dumps(TIT_FOR_TAT | {"name": " "}))
    assert ipd.Tournament([tmp_path / "mine.py:hawk", tmp_path / "dove.json"]).names == ["hawk", "dove"]


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot write .*absent"):
        ipd.save_strategy("tit_for_tat", tmp_path / "absent" / "mine.json")
