"""Paul Harrington's entry of 1980: the best placed of those that defect first, and the most intricate."""

import numpy as np

from evo.ipd.coding import coded, helper
from evo.ipd.game import C, D, Game, Memory
from evo.ipd.recall import outcome

_OPEN, _RANDOM, _CLEARED = range(3)


@coded(
    author="Paul D. Harrington",
    rank=8,
    memory={
        "replies": np.zeros((4, 2), np.int64),  # their moves after each outcome
        "verdict": _OPEN,
        "balance": 0,
        "twin": False,
        "their_run": 0,
        "heat": 0,  # of this round's feud and the other's: an echo is a feud on alternate rounds
        "other_heat": 0,
        "truces": 0,
        "probes": 0,
        "amends": 0,
        "watch": 0,
        "caught": False,
    },
)
def harrington(game: Game, memory: Memory) -> int:
    """Tit for tat with truces, which sneaks in defections from round 37 until one is punished."""
    t = game.round
    if t == 1:
        return C
    if t >= 3:
        memory.replies[outcome(game, 2), game.their_last] += 1
    if memory.verdict == _RANDOM:
        return _punish_randomness(game, memory)
    if memory.verdict == _OPEN and t >= 30 and t % 15 == 0 and _looks_random(memory, t - 2):
        memory.verdict = _RANDOM
        return D
    if memory.watch == 1 and game.their_last == D:
        memory.caught = True
    # A copy of itself first defects on round 37, and never again.
    if t == 38:
        memory.twin = game.their_defections == 1 and game.their_last == D
    elif game.their_last == D:
        memory.twin = False
    return _give_way(memory) if memory.twin else _take_turn(game, memory)


@helper
def _take_turn(game: Game, memory: Memory) -> int:
    memory.their_run = memory.their_run + 1 if game.their_last == D else 0
    if memory.their_run >= 20:
        return _retaliate(memory)
    memory.heat, memory.other_heat = memory.other_heat + 1 if game.their_last == D else 0, memory.heat
    if memory.heat >= (5 if memory.truces < 8 else 3):
        memory.heat = 0
        memory.truces += 1
        return _give_way(memory)
    if memory.amends > 0:
        return _give_way(memory)
    if not memory.caught and (game.round == 37 or (game.round > 37 and game.u <= 0.2 + 0.05 * memory.probes)):
        memory.probes += 1
        memory.amends = memory.watch = 2
        return D
    return _give_way(memory) if game.their_last == C else _retaliate(memory)


@helper
def _give_way(memory: Memory) -> int:
    memory.amends, memory.watch = max(memory.amends - 1, 0), max(memory.watch - 1, 0)
    return C


@helper
def _retaliate(memory: Memory) -> int:
    memory.heat += 1
    return D


@helper
def _punish_randomness(game: Game, memory: Memory) -> int:
    """Defect until they hit back steadily enough to show that they are no coin."""
    memory.balance += 1 if game.their_last == D else -3
    if memory.balance < 11:
        return D
    memory.verdict, memory.amends = _CLEARED, 2
    return C


@helper
def _looks_random(memory: Memory, total: int) -> bool:
    """Whether their `total` replies are fairly even and, by χ², independent of the outcome before."""
    replies = memory.replies
    defections = replies[0, D] + replies[1, D] + replies[2, D] + replies[3, D]
    if not total <= 4 * defections <= 3 * total:
        return False
    chi_squared = 0.0
    for before in range(4):
        for move in range(2):
            margins = (replies[before, C] + replies[before, D]) * (defections if move else total - defections)
            if margins > total:
                expected = margins / total
                chi_squared += (replies[before, move] - expected) ** 2 / expected
    return chi_squared <= 3
