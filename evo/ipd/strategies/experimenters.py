"""Entries of 1980 that watch their own score, and change their ways when it disappoints."""

import numpy as np

from evo.ipd.coding import coded, helper
from evo.ipd.game import C, D, Game, Memory, read_moves
from evo.ipd.recall import DD, outcome, twice_running


@helper
def _points_since_mark(game: Game, memory: Memory) -> int:
    """The points earned since this was last asked."""
    points, memory.mark = game.my_score - memory.mark, game.my_score
    return int(points)


@coded(author="Glen Rowsam", rank=21, memory={"demerits": 0, "warning": False})
def rowsam(game: Game, memory: Memory) -> int:
    """Checks its score every sixth round, fires warning shots if it is poor, and in the end gives up."""
    t, score = game.round, game.my_score
    if t % 6 == 0 and memory.demerits < 7:
        if t % 18 == 0 and memory.demerits >= 3:
            memory.demerits -= 1
        added = (
            5 if score < t else 3 if score < 1.5 * t else 2 if score < 2 * t else 1 if score < 2.5 * t else 0
        )
        memory.demerits += added
        memory.warning = added > 0
    return D if memory.demerits >= 7 or (memory.warning and t % 6 in (0, 2)) else C


_BLOCK, _COOL_OFF, _PROBE, _PENANCE = range(4)
_TWO_TATS, _ONE_TAT, _ALWAYS_D = range(3)
_UNTRIED = -1


@coded(
    author="Tom Almy",
    rank=25,
    memory={
        "yields": np.full(3, _UNTRIED),
        "mark": 0,
        "gap": 1,
        "got_away": False,
        "hostile": False,
        "activity": _BLOCK,
        "defence": _TWO_TATS,
        "began": 1,
        "my_earlier": 0,  # defections before the activity
        "their_earlier": 0,
    },
)
def almy(game: Game, memory: Memory) -> int:
    """Tries three defences in blocks and keeps to the one that pays best, but probes the harmless."""
    elapsed, offences = game.round - memory.began, game.their_defections - memory.their_earlier
    if game.round == 12:
        memory.hostile = offences > 0
    if memory.activity == _BLOCK and elapsed == 11:
        _begin(game, memory, _review_block(game, memory, offences))
    elif memory.activity == _PROBE and elapsed > memory.gap:
        _begin(game, memory, _review_probe(game, memory, offences))
    elif (memory.activity == _COOL_OFF and elapsed == 5) or (memory.activity == _PENANCE and offences == 5):
        _begin(game, memory, _BLOCK)
    if memory.activity != _BLOCK:
        return D if memory.activity == _PROBE and memory.began == game.round else C
    if memory.defence == _TWO_TATS:
        return twice_running(game)
    return game.their_last if memory.defence == _ONE_TAT else D


@helper
def _begin(game: Game, memory: Memory, activity: int) -> None:
    memory.activity, memory.began, memory.my_earlier = activity, game.round, game.my_defections
    # A penance also counts the round before it.
    memory.their_earlier = game.their_defections - (game.their_last if activity == _PENANCE else 0)


@helper
def _review_block(game: Game, memory: Memory, offences: int) -> int:
    """Choose Almy's defence for the next block, and return the activity that comes now."""
    played, choice = memory.defence, _TWO_TATS
    memory.yields[played] = _points_since_mark(game, memory)
    if offences == 0:
        memory.defence = _TWO_TATS
        return _BLOCK if memory.hostile else _PROBE
    for defence in range(3):
        if memory.yields[defence] > memory.yields[choice]:
            choice = defence
    wronged = offences >= 4 or game.my_defections == memory.my_earlier
    if wronged and choice < _ALWAYS_D and memory.yields[choice + 1] == _UNTRIED:
        choice += 1
    memory.defence = choice
    return _COOL_OFF if choice < played and outcome(game, 1) == DD else _BLOCK


@helper
def _review_probe(game: Game, memory: Memory, offences: int) -> int:
    """The activity that follows a probe of Almy's."""
    if offences == 0:
        memory.got_away = True
        return _PROBE
    memory.gap += memory.got_away or game.their_last == D
    return _BLOCK if memory.got_away else _PENANCE


_PATTERNS = read_moves("patterns", "CCCCC" + "CDCCC" + "CDCDC" + "CDDDC" + "CDDDD" + "DDDDD").reshape(6, 5)


@coded(author="George Hufford", rank=53, memory={"level": 0, "direction": 1, "mark": 0, "earned_before": 0})
def george_hufford(game: Game, memory: Memory) -> int:
    """Repeats a five-round pattern, and hill-climbs on the number of defections in it."""
    if game.round <= 5:
        memory.level = game.their_defections
        return game.their_last
    place = (game.round - 1) % 5
    if place == 0:
        earned = _points_since_mark(game, memory)
        if earned < memory.earned_before:
            memory.direction = -memory.direction
        memory.level, memory.earned_before = min(max(memory.level + memory.direction, 0), 5), earned
    return int(_PATTERNS[memory.level, place])


_COOPERATE, _DEFECT, _ALTERNATE, _COPY, _COPY_PAIRS = range(5)
_RULES = 5


@coded(
    author="Gene Snodgrass",
    rank=56,
    memory={
        "rule": _COOPERATE,
        "active": np.ones(_RULES, bool),
        "latest": np.zeros(_RULES, np.int64),
        "total": np.zeros(_RULES, np.int64),
        "stints": np.zeros(_RULES, np.int64),
        "mark": 0,
        "remembered": C,  # stale at the start of a stint, as in the original
    },
)
def snodgrass(game: Game, memory: Memory) -> int:
    """Gives five simple rules ten rounds each in turn, and benches those that earn too little."""
    if game.round % 10 == 1 and game.round > 1:
        _end_stint(game, memory)
    if memory.rule == _COPY_PAIRS:
        both, memory.remembered = game.their_last & memory.remembered, game.their_last
        return int(both)
    if memory.rule == _ALTERNATE:
        return C if game.round % 2 else D
    if memory.rule == _COPY:
        return game.their_last
    return C if memory.rule == _COOPERATE else D


@helper
def _end_stint(game: Game, memory: Memory) -> None:
    memory.latest[memory.rule] = _points_since_mark(game, memory)
    memory.total[memory.rule] += memory.latest[memory.rule]
    memory.stints[memory.rule] += 1
    while True:
        memory.rule = (memory.rule + 1) % _RULES
        if memory.rule == 0:
            _review_cycle(memory)
        if memory.active[memory.rule]:
            return


@helper
def _review_cycle(memory: Memory) -> None:
    """The cycle's best rule is never below the bar, so one is always active."""
    points = players = 0
    for rule in range(_RULES):
        if memory.active[rule]:
            points, players = points + memory.latest[rule], players + 1
    bar = 9 * (points // players) // 10
    for rule in range(_RULES):
        if memory.active[rule]:
            memory.active[rule] = memory.latest[rule] >= bar
        else:
            memory.active[rule] = memory.total[rule] // memory.stints[rule] > bar
