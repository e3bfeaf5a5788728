"""Entries of 1980 that estimate how the opponent responds to them, and act on the estimate.

Exact ties between plans are common, and the originals' single precision settles them. So where there is
float32 below, every step is in float32, in the order written.
"""

from dataclasses import replace

import numpy as np
from numpy import float32

from evo.ipd.coding import coded, helper
from evo.ipd.game import C, D, Game, Memory, read_moves
from evo.ipd.recall import DD, ago, outcome, pattern

# After their CCC, CCD, CDC, CDD, DCC, DCD, DDC and DDD.
_KLUEPFEL_COPIES = np.array([1, 0.6, 0.7, 0.9, 0.9, 0.6, 0.7, 1])


@helper
def _responsive(memory: Memory, my_move: int) -> bool:
    """Whether they answer `my_move` in kind more often than a coin would, by 1.5 standard deviations."""
    in_kind, contrary = memory.replies[my_move, my_move], memory.replies[my_move, 1 - my_move]
    excess = in_kind - contrary
    return bool(excess > 0 and 4 * excess * excess > 9 * (in_kind + contrary))


@coded(author="Charles Kluepfel", rank=10, memory={"replies": np.zeros((2, 2), np.int64)})
def kluepfel(game: Game, memory: Memory) -> int:
    """A blurred tit for tat, surer the longer they repeat themselves, that punishes the unresponsive."""
    if game.round >= 3:
        memory.replies[ago(game.mine, 2), game.their_last] += 1
    if game.round >= 27 and not (_responsive(memory, C) or _responsive(memory, D)):
        return D
    return game.their_last if game.u < _KLUEPFEL_COPIES[pattern(game.theirs, 3, 1)] else 1 - game.their_last


@coded(author="Brian Yamachi", rank=17, memory={"goodwill": np.zeros((2, 2), np.int64), "plan": C})
def yamachi(game: Game, memory: Memory) -> int:
    """Plays what they have mostly played in the same situation, but defects if their moves split evenly."""
    t = game.round
    if t == 1:
        return C
    situation = ago(game.theirs, 2), memory.plan
    memory.plan = C if memory.goodwill[situation] >= 0 else D
    memory.goodwill[situation] += 1 if game.their_last == C else -1
    return D if t >= 41 and 10 * abs(t - 1 - 2 * game.their_defections) < t else int(memory.plan)


@coded(
    author="Scott Appold",
    rank=22,
    memory={"replies": np.array([0, 1]), "defections": np.array([0, 0]), "pardoned": False},
)
def appold(game: Game, memory: Memory) -> int:
    """Defects as often as they have done in reply to the same move of its own."""
    answered = ago(game.mine, 2)
    if game.round >= 2:
        memory.replies[answered] += 1
        memory.defections[answered] += game.their_last
    if game.round <= 4:
        return C
    if game.their_last == D and not memory.pardoned:
        memory.pardoned = True
        return C
    return D if game.u < memory.defections[answered] / memory.replies[answered] else C


# Their cooperation after my C, and after my D.
_ESTIMATES = {
    "chance": np.array([1, 0], float32),
    "cooperations": np.array([0, 0]),
    "observations": np.array([0, 0]),
}
_NEITHER = -1


@helper
def _downing_move(game: Game, memory: Memory, against_cooperating: int, against_alternating: int) -> int:
    """The move of steady cooperation or of alternation, or _NEITHER if defecting looks better than both.

    The two weights say how much their cooperating after a D counts against each.
    """
    if game.round >= 3:
        answered = ago(game.mine, 2)
        memory.observations[answered] += 1
        memory.cooperations[answered] += game.their_last == C
        memory.chance[answered] = memory.cooperations[answered] / memory.observations[answered]
    after_c, after_d = memory.chance[C], memory.chance[D]
    cooperating = float32(6) * after_c - float32(against_cooperating) * after_d - float32(2)
    alternating = float32(4) * after_c - float32(against_alternating) * after_d - float32(1)
    if cooperating >= 0 and cooperating >= alternating:
        return C
    return 1 - game.my_last if alternating >= 0 else _NEITHER


@coded(author="Stanley F. Quayle", rank=38, memory=_ESTIMATES)
def quayle(game: Game, memory: Memory) -> int:
    """Estimates their answers to C and to D, then cooperates, alternates or defects, as looks best."""
    move = _downing_move(game, memory, 8, 5)
    return D if move == _NEITHER else move


downing = replace(
    quayle,
    name="downing",
    author="Leslie Downing",
    rank=40,
    idea="The same rule as quayle, of which the surviving program is a copy.",
)


@coded(author="Steve Newman", rank=42, memory=_ESTIMATES | {"deadlock": 0})
def newman(game: Game, memory: Memory) -> int:
    """Quayle's rule with other weights, and an offer of peace to end a long run of mutual defection."""
    move = _downing_move(game, memory, 9, 6)
    if move != _NEITHER:
        return move
    memory.deadlock = memory.deadlock + 1 if outcome(game, 1) == DD else 0
    return C if memory.deadlock >= 4 else D


@coded(
    author="Martyn Jones",
    rank=43,
    memory={
        "context": 0,  # meant to be my last three moves
        "filed": 0,
        "credit": np.zeros(8, float32),
        "uses": np.zeros(8, np.int64),
        "milking": False,
    },
)
def jones(game: Game, memory: Memory) -> int:
    """Learns their answer to its last three moves and plans ahead, erratically, for its books have slips."""
    t = game.round
    memory.context = (2 * memory.context + game.my_last) % 8
    opening = t <= 4 or (t <= 8 and game.theirs[0] == D)
    move = game.their_last if opening else _jones_move(game, memory)
    memory.filed = memory.context
    memory.uses[memory.context] += t >= 4
    if t % 10 == 0:
        # The original's slip: the uses are not scaled too, so its chances pass 1 and end as infinities.
        for context in range(8):
            memory.credit[context] *= float32(9)
    return move


@helper
def _jones_move(game: Game, memory: Memory) -> int:
    t = game.round
    if t == 81:
        memory.milking = game.theirs[0] == D and game.my_score == 237 and game.their_score == 237
    if game.their_last == C:
        memory.credit[memory.filed] += float32(1)
    else:
        memory.milking = False
    if memory.milking:
        return D if (t - 81) % 100 < 59 else C
    if game.their_score - game.my_score > 25 + (t - 1) // 10:
        return game.their_last
    move = D if _best_plan(memory, D) > _best_plan(memory, C) else C
    memory.context = 4 * memory.context % 8  # the original's other slip
    return move


@helper
def _best_plan(memory: Memory, now: int) -> float32:
    """What Jones expects from playing `now`, then the better of C and D, then D."""
    context, best = memory.context, float32(0)
    for following in range(2):
        worth = _expected(memory, now, context) + _expected(memory, following, (2 * context + now) % 8)
        best = max(best, worth + _expected(memory, D, (4 * context + following) % 8))
    return best


@helper
def _expected(memory: Memory, move: int, context: int) -> float32:
    chance: float32 = memory.credit[context] / float32(max(memory.uses[context], 1))
    return float32(3) * chance if move == C else float32(3) * chance + chance + float32(1)


# For each policy, its replies to my CC, CD, DC and DD; and its value, as a constant and a weight for their
# chance of C after each of those.
_RABBIE_POLICIES = read_moves("policies", "CCCC" + "DCCC" + "DCDC" + "DDCC" + "DDDC" + "DDDD").reshape(6, 4)
_RABBIE_VALUES = np.array(
    [
        [0, 36, 0, 0, 0],
        [4, 16, 12, 12, 0],
        [6, 0, 18, 24, 0],
        [6, 12, 12, 9, 9],
        [8, 0, 16, 16, 12],
        [12, 0, 0, 0, 48],
    ],
    float32,
)


@coded(
    author="Harold Rabbie",
    rank=59,
    memory={
        "chance": np.zeros(4, float32),
        "cooperations": np.zeros(4, np.int64),
        "observations": np.zeros(4, np.int64),
        "twin": True,
    },
)
def rabbie(game: Game, memory: Memory) -> int:
    """Estimates their answer to its last two moves, and follows the best of six policies."""
    memory.twin &= game.my_last == game.their_last
    if game.round >= 3:
        # Alone among the entries, it imagines a D before round 1.
        answered = pattern(game.mine, 3, 2) + (2 * D if game.round == 3 else 0)
        memory.observations[answered] += 1
        memory.cooperations[answered] += game.their_last == C
        memory.chance[answered] = memory.cooperations[answered] / memory.observations[answered]
    if game.round <= 22:
        return C if (game.round - 1) % 4 < 2 else D
    if memory.twin:
        return C
    best, highest = 0, float32(-1)
    for policy in range(len(_RABBIE_VALUES)):
        value = _RABBIE_VALUES[policy, 0]
        for context in range(4):
            value += _RABBIE_VALUES[policy, 1 + context] * memory.chance[context]
        if value > highest:
            best, highest = policy, value
    return int(_RABBIE_POLICIES[best, pattern(game.mine, 2, 1)])


@coded(
    author="Edward Friedland",
    rank=61,
    memory={"chance": np.array([1, 0.3]), "cooperations": np.zeros(2), "observations": np.zeros(2)},
)
def friedland(game: Game, memory: Memory) -> int:
    """Estimates their answers to C and to D with a fading memory, then alternates or defects."""
    if game.round >= 3:
        answered = ago(game.mine, 2)
        observations = memory.observations[answered] + 1
        cooperations = memory.cooperations[answered] + (game.their_last == C)
        memory.chance[answered] = cooperations / observations
        memory.observations[answered], memory.cooperations[answered] = 0.8 * observations, 0.8 * cooperations
    return 1 - game.my_last if 4 * memory.chance[C] - 5 * memory.chance[D] >= 1 else D
