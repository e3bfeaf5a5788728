"""Entries of 1980 that defect unprovoked, to see what they can get away with."""

import numpy as np

from evo.ipd.coding import coded, helper
from evo.ipd.game import C, D, Game, Memory
from evo.ipd.recall import ago, code, pattern, twice_running


@helper
def _next_trial(game: Game, memory: Memory) -> int:
    return int(game.round + 1 + 20 * memory.punished // memory.unpunished)


@coded(
    author="Richard Hufford",
    rank=16,
    memory={"matches": 1, "punished": 2, "unpunished": 2, "trial_round": 20},
)
def richard_hufford(game: Game, memory: Memory) -> int:
    """Tit for tat adjusted by how faithfully they echo it, with a trial defection after a quiet spell."""
    t = game.round
    if game.their_last == D and t <= memory.trial_round:
        memory.trial_round = _next_trial(game, memory)
    memory.matches += game.their_last == ago(game.mine, 2)
    if t == memory.trial_round:
        return D
    if t == memory.trial_round + 2:
        memory.punished += game.their_last == D
        memory.unpunished += game.their_last == C
        memory.trial_round = _next_trial(game, memory)
        return C
    recent_matches = 0
    for rounds in range(1, 5):
        recent_matches += ago(game.theirs, rounds) == ago(game.mine, rounds + 1)
    if recent_matches == 4 and 10 * memory.matches > 9 * t:
        return C
    return D if recent_matches <= 1 or 8 * memory.matches < 5 * t else game.their_last


_ECHOES, _FEUDS, _RETALIATES_ONCE = code("CDCD"), code("DDDD"), code("CCDCC")


@coded(author="Fred Mauk", rank=19, memory={"given_up": False, "truce_until": 0, "jab_round": 51})
def mauk(game: Game, memory: Memory) -> int:
    """Tit for tat that defects on round 51, and picks a policy for the rest from the reaction."""
    t = game.round
    if t == 57:
        memory.given_up = game.their_score <= 135
        memory.truce_until = 57
        if pattern(game.theirs, 6, 2) == _RETALIATES_ONCE:
            memory.truce_until = 118
        elif pattern(game.theirs, 6, 3) not in (_ECHOES, _FEUDS):
            memory.jab_round = t + 6 + int(10 * game.u)
    if t == memory.jab_round:
        if t > 57:
            memory.jab_round = t + 6 + int(10 * game.u)
        return D
    if memory.given_up:
        return D
    return C if t <= memory.truce_until else game.their_last


_NORMAL, _JUST_SNEAKED, _APOLOGISING, _HOSTILE, _SETTLED = range(5)


@helper
def _update_streak(game: Game, memory: Memory) -> int:
    memory.streak = memory.streak + 1 if game.their_last == D else 0
    return int(memory.streak)


@coded(author="Johann Joss", rank=29, memory={"mood": _NORMAL, "streak": 0, "rebukes": 0})
def joss(game: Game, memory: Memory) -> int:
    """Tit for tat with sneak defections, given up after four rebukes; it turns on poor cooperators."""
    if game.round == 1:
        return C
    if memory.mood == _NORMAL and game.u < 0.1:
        memory.mood = _JUST_SNEAKED
        return D
    if memory.mood == _APOLOGISING:
        memory.rebukes += game.their_last
        memory.mood = _NORMAL
        if memory.rebukes == 4:
            memory.mood, memory.streak = _SETTLED, 0
        return C
    if memory.mood == _JUST_SNEAKED:
        memory.mood = _APOLOGISING
    if memory.mood != _HOSTILE:
        if _update_streak(game, memory) > 20:
            memory.mood, memory.streak = _SETTLED, 0
            return C
        cooperations = game.round - 1 - game.their_defections
        if memory.mood == _SETTLED or 10 * cooperations >= 7 * (game.round - 3):
            return game.their_last
    # On the round that it turns hostile the streak is updated twice, as in the original.
    memory.mood = _SETTLED if _update_streak(game, memory) > 10 else _HOSTILE
    return D


@coded(
    author="R. D. Anderson",
    rank=39,
    memory={"replies": np.zeros((2, 2), np.int64), "retaliations": 0, "twin": False},
)
def anderson(game: Game, memory: Memory) -> int:
    """Is patient for 15 rounds, then punishes betrayal, and takes every fourth round from the meek."""
    t = game.round
    if t >= 3:
        memory.replies[ago(game.mine, 2), game.their_last] += 1
    if t <= 15:
        if game.their_last == C or memory.retaliations == 3:
            return C
        memory.retaliations += 1
        return D
    if t == 17:
        memory.twin = game.their_last == D and game.their_defections - game.theirs[0] == 1
    rewards, betrayals = memory.replies[C, C], memory.replies[C, D]
    pardons, punishments = memory.replies[D, C], memory.replies[D, D]
    if 2 * betrayals >= rewards:
        return D
    return D if t % 4 == 0 and not memory.twin and (punishments == 0 or pardons >= t // 12) else C


# Restraint often lands on a nominal 0.3, and then its rounding in single precision decides.
_NONE, _FULL, _WARY = np.float32(0), np.float32(1), np.float32(0.3)
_IF_RANDOM, _IF_PUNISHED, _IF_UNPUNISHED = np.float32(-0.2), np.float32(0.15), np.float32(-0.05)


@coded(
    author="Robert A. Leyland",
    rank=49,
    memory={"restraint": np.float32(0.75), "tally": 0, "probed": False, "watching": False, "owing": False},
)
def leyland(game: Game, memory: Memory) -> int:
    """Tit for tat that probes at random from round 30, more often when unpunished or they look random."""
    memory.tally += game.their_last
    if game.their_last == C and memory.tally >= 2:
        long_feud, memory.tally = memory.tally > 5, 0
        if long_feud:
            memory.probed = False
            return C
    if game.round < 30:
        return game.their_last
    if memory.owing:
        memory.owing, memory.tally = False, 0
        return C
    if 2 * (game.round - 1) <= 5 * game.their_defections < 3 * (game.round - 1):
        memory.restraint += _IF_RANDOM
    if memory.watching and _holds_back(game, memory):
        return C
    if game.u > memory.restraint:
        memory.probed = True
        return D
    memory.watching = memory.probed
    return game.their_last


@helper
def _holds_back(game: Game, memory: Memory) -> bool:
    """Leyland judges their answer to a probe."""
    memory.watching = False
    if game.their_last == D:
        memory.restraint = min(memory.restraint + _IF_PUNISHED, _FULL)
        memory.owing, memory.tally, memory.probed = memory.tally > 5, 0, False
        return True
    memory.restraint = max(memory.restraint + _IF_UNPUNISHED, _NONE)
    return bool(memory.restraint >= _WARY)


@coded(author="Michael F. McGurrin", rank=50)
def mcgurrin(game: Game) -> int:
    """Opens with a defection, and picks a rule for the whole game from their first three moves."""
    if game.round <= 3:
        return D if game.round == 1 else C
    first, second, third = game.theirs[0], game.theirs[1], game.theirs[2]
    if first == C and second == C:
        return D if game.round % 8 == 3 else twice_running(game)
    if first + second + third == 1:
        return twice_running(game)
    return C if game.round == 4 and first == C else game.their_last


@coded(author="Howard R. Hollander", rank=51, memory={"due": 0})
def hollander(game: Game, memory: Memory) -> int:
    """Tit for two tats, with an unprovoked defection at random intervals of 1 to 23 rounds."""
    interval = 1 + int(23 * game.u)
    if game.round == 1:
        memory.due = interval
    if game.round < memory.due:
        return twice_running(game)
    memory.due += interval
    return D


@coded(author="William H. Robertson", rank=58, memory={"their_run": 0, "strictness": 5, "sneaks": 0})
def robertson(game: Game, memory: Memory) -> int:
    """Forgives occasional defections, punishes frequent ones, and sneaks in its own at a rising rate."""
    if game.round == 1:
        return C
    # The original has its inputs out of order, and reads their score where the round was meant.
    clock = game.their_score
    if clock == 20:
        memory.strictness = 10
    memory.their_run = memory.their_run + 1 if game.their_last == ago(game.theirs, 2) else 1
    offender = memory.strictness * game.their_defections > clock
    if game.their_last == D:
        return D if offender or memory.their_run >= 3 else C
    if offender:
        return C if memory.their_run * clock >= 20 * game.their_defections else D
    if clock % max(1, 12 - memory.sneaks // 6):
        return C
    memory.sneaks += 1
    return D
