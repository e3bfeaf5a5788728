"""Entries of 1980 that judge the opponent by its whole record of defections."""

import math

from evo.ipd.coding import coded
from evo.ipd.game import C, D, Game, Memory


@coded(author="Danny C. Champion", rank=2)
def champion(game: Game) -> int:
    """Opens generously, plays tit for tat for a while, then retaliates only against frequent defectors."""
    t, defections = game.round, game.their_defections
    if t <= 10:
        return C
    if t <= 25 or (5 * defections > 2 * t and game.u > (t - defections) / t):
        return game.their_last
    return C


@coded(author="Rob Cave", rank=4)
def cave(game: Game) -> int:
    """Answers early defections half the time and later ones always, and gives up on habitual defectors."""
    t, defections = game.round, game.their_defections
    intolerable_percent = 40 if t >= 40 else 66 if t >= 30 else 80
    if t >= 20 and 100 * defections >= intolerable_percent * t:
        return D
    return game.their_last if defections >= 18 or game.u >= 0.5 else C


@coded(author="William Adams", rank=5)
def william_adams(game: Game) -> int:
    """Tolerates a quota of defections that halves each time it is exceeded."""
    offences = game.their_defections - int(game.theirs[0]) if game.round > 1 else 0
    if offences < 10:
        return D if offences in (4, 7, 9) else C
    if offences >= 159:  # where the original's quota, in single precision, reaches zero
        return D
    return C if game.their_last == C or game.u < 0.5 ** (offences - 9) else D


@coded(author="Edward C. White Jr.", rank=13)
def white(game: Game) -> int:
    """Retaliates only when their share of defections is above a bar that sinks slowly."""
    if game.round <= 10 or game.their_last == C:
        return C
    return D if game.their_defections * int(math.log(game.round)) >= game.round else C


@coded(author="Graham J. Eatherley", rank=14)
def eatherley(game: Game) -> int:
    """Answers a defection with a chance equal to their rate of defection."""
    return D if game.their_last == D and game.u < game.their_defections / (game.round - 1) else C


@coded(author="Ray Mikkelson", rank=20, memory={"anger": -3})
def mikkelson(game: Game, memory: Memory) -> int:
    """Angers faster than it calms, and defects when angry, unless their whole record is good."""
    memory.anger = min(memory.anger + 2, 10) if game.their_last == D else max(memory.anger - 1, -5)
    if memory.anger <= 2:
        return C
    if game.round <= 10:
        memory.anger = -1
        return D
    return D if 20 * game.their_defections >= 3 * game.round else C


@coded(author="Gail Grisell", rank=23)
def grisell(game: Game) -> int:
    """Goes with the majority of their moves."""
    return D if 2 * game.their_defections >= game.round else C


_OFFENCE, _CREDIT, _LAST_STRAW = math.log(1.6667), math.log(0.882), math.log(5)


@coded(author="Robyn M. Dawes and Mark Batell", rank=36, memory={"triggered": False})
def dawes_batell(game: Game, memory: Memory) -> int:
    """Weighs a defection as about four cooperations, and defects for good once the scale tips."""
    weight = game.their_defections * _OFFENCE + (game.round - game.their_defections) * _CREDIT
    if game.their_last == D and weight >= _LAST_STRAW:
        memory.triggered = True
    return D if memory.triggered else C


@coded(author="George Lefevre", rank=37)
def lefevre(game: Game) -> int:
    """Defects whenever their rate of defection is above one in five."""
    return D if 5 * game.their_defections > game.round else C


@coded(author="Mark F. Batell", rank=47, memory={"last_offended": -4, "triggered": False})
def batell(game: Game, memory: Memory) -> int:
    """Puts up with nine well-spaced defections, and otherwise never forgives."""
    if game.their_last == D:
        if game.their_defections >= 10 or game.round - memory.last_offended <= 4:
            memory.triggered = True
        memory.last_offended = game.round
    return D if memory.triggered else C
