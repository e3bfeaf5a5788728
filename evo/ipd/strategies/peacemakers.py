"""Entries of 1980 that retaliate, and have a way out of the feud that follows."""

import numpy as np

from evo.ipd.coding import coded, helper
from evo.ipd.game import C, D, Game, Memory
from evo.ipd.recall import CC, CD, DC, DD, ago, defections, outcome


@helper
def _hostile_or_random(game: Game) -> bool:
    """Borufsen's review of their last 25 moves."""
    cooperations = returned = 0
    for rounds in range(1, 26):
        if ago(game.theirs, rounds) == C:
            cooperations += 1
            returned += ago(game.mine, rounds + 1) == C
    return cooperations <= 2 or (8 <= cooperations <= 17 and 10 * returned < 7 * cooperations)


@coded(author="Otto Borufsen", rank=3, memory={"punishing": False, "feud": 0, "echo": 0, "pardon": False})
def borufsen(game: Game, memory: Memory) -> int:
    """Tit for tat that breaks out of feuds and echoes, and writes off random or hostile opponents."""
    plan = D if memory.punishing else game.their_last
    if not memory.punishing:
        before, last = outcome(game, 2), outcome(game, 1)
        memory.feud = memory.feud + 1 if last == DD else 0
        memory.echo = memory.echo + 1 if (before == DC and last == CD) or (before == CD and last == DC) else 0
        if memory.echo == 3:
            memory.echo, memory.pardon = 0, True
        if memory.feud == 3:
            memory.feud, plan = 0, C
    if game.round % 25 == 2 and game.round > 2:
        memory.punishing = _hostile_or_random(game)
        if memory.punishing:
            memory.pardon, memory.feud, memory.echo, plan = False, 0, 0, D
    if plan == D and memory.pardon:
        memory.pardon = False
        return C
    return plan


_CALM, _HIT, _RECOVERING = range(3)


@coded(author="Herb Weiner", rank=7, memory={"phase": _CALM, "debt": 0})
def weiner(game: Game, memory: Memory) -> int:
    """Tit for tat that forgives the end of a D, C, D within a budget, and defects after a bad spell."""
    plan = game.their_last
    if game.their_last == C:
        memory.phase = _RECOVERING if memory.phase == _HIT else _CALM
    else:
        if memory.phase == _RECOVERING:
            plan = C if memory.debt < game.round else D
            memory.debt += 20
        memory.phase = _HIT if memory.phase == _CALM else _CALM
    return D if defections(game.theirs, 13, 2) >= 5 else plan


@coded(
    author="T. Nicolaus Tideman and Paula Chieruzzi",
    rank=9,
    memory={"spells": 0, "baseline": 0, "restart_round": 0, "restarting": False},
)
def tideman_chieruzzi(game: Game, memory: Memory) -> int:
    """Defects until it leads by a margin that grows with each spell of theirs, but offers fresh starts."""
    t, lead = game.round, game.my_score - game.their_score
    if memory.restarting:
        memory.restarting, memory.spells, memory.baseline, memory.restart_round = False, 0, lead, t
        return C
    new_spell = game.their_last == D and (ago(game.theirs, 2) == C or memory.restart_round == t - 1)
    memory.spells += new_spell
    if 2 * (lead - memory.baseline) >= 5 * memory.spells * (memory.spells - 1):
        return C
    # Three standard deviations from a fair coin.
    excess = 2 * game.their_defections - (t - 1)
    memory.restarting = not new_spell and t - memory.restart_round >= 10 and excess * excess >= 9 * (t - 1)
    return C if memory.restarting else D


@coded(author="John William Colbert", rank=18, memory={"provoked_on": 0})
def colbert(game: Game, memory: Memory) -> int:
    """Defects once unprovoked, and later meets a defection with two of its own and two peace offerings."""
    if game.round <= 8:
        return D if game.round == 6 else C
    if game.their_last == D and game.round - memory.provoked_on >= 4:
        memory.provoked_on = game.round
    return D if game.round - memory.provoked_on < 2 else C


@helper
def _replies_look_random(memory: Memory, my_move: int) -> bool:
    return bool(
        memory.replies[my_move, D] <= 2 * memory.replies[my_move, C] <= 3 * memory.replies[my_move, D]
    )


@coded(
    author="Robert B. Falk and James M. Langsted",
    rank=33,
    memory={"replies": np.zeros((2, 2), np.int64), "warned_on": -1},
)
def falk_langsted(game: Game, memory: Memory) -> int:
    """Defects until it is answered, offers peace after two mutual defections, and punishes randomness."""
    if game.round >= 2:
        memory.replies[ago(game.mine, 2), game.their_last] += 1
    if game.round > 20 and _replies_look_random(memory, C) and _replies_look_random(memory, D):
        return D
    if game.their_defections - (game.my_defections - game.my_last) >= 3:
        return D
    last = outcome(game, 1)
    if last == CC or (last == DD and memory.warned_on == game.round - 1):
        return C
    if last == DD:
        memory.warned_on = game.round
    return D


@coded(author="David A. Smith", rank=48, memory={"their_run": 0, "limit": 5})
def smith(game: Game, memory: Memory) -> int:
    """Tit for two tats that breaks off long feuds ever more reluctantly, and errs one time in twenty."""
    memory.their_run = memory.their_run + 1 if game.their_last == D else 0
    intention = D if memory.their_run >= 2 else C
    if memory.their_run >= memory.limit:
        memory.their_run = 0
        memory.limit += 3
    return 1 - intention if game.u <= 0.05 else intention
