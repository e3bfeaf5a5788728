"""Entries of 1980 that go by the last few rounds, or by no round at all."""

import numpy as np

from evo.ipd.coding import coded
from evo.ipd.game import C, D, Game, Memory
from evo.ipd.recall import CC, CD, DC, DD, code, defections, outcome, pattern

_HALF = np.float32(0.5)


@coded(author="Abraham Getzler", rank=11, memory={"resentment": np.float32(0)})
def getzler(game: Game, memory: Memory) -> int:
    """Defects with a chance equal to a resentment that halves every round."""
    memory.resentment = (memory.resentment + np.float32(game.their_last)) * _HALF
    return D if game.u < memory.resentment else C


# After their CCC, CCD, CDC, CDD, DCC, DCD, DDC and DDD.
_LEYVRAZ_DEFECTS = np.array([0, 0.5, 1, 0.75, 0, 0, 0, 0.75])


@coded(author="Fransois Leyvraz", rank=12)
def leyvraz(game: Game) -> int:
    """Reacts to their last three moves, and punishes an isolated defection a round late."""
    return D if game.u < _LEYVRAZ_DEFECTS[pattern(game.theirs, 3, 1)] else C


@coded(author="Paul E. Black", rank=15)
def black(game: Game) -> int:
    """Defects with a chance that grows as the square of their defections in the last five rounds."""
    recent = defections(game.theirs, 5, 1)
    return D if game.round > 5 and game.u < (recent * recent - 1) / 25 else C


@coded(author="Dennis Ambuehl and Kevin Hickey", rank=26)
def ambuehl_hickey(game: Game) -> int:
    """Follows the majority of five recent moves of theirs, one round late."""
    if game.round <= 5:
        return game.their_last
    return D if defections(game.theirs, 6, 2) >= 3 else C


@coded(author="Bernard Grofman", rank=28)
def grofman(game: Game) -> int:
    """Judges them by seven recent moves, one round late, and is harder to win back than to keep."""
    if game.round <= 7:
        return C if game.round <= 2 else game.their_last
    return D if defections(game.theirs, 8, 2) >= (3 if game.my_last == C else 2) else C


_NYDEGGER_COOPERATES = np.isin(
    np.arange(64),
    [
        code(older + last)
        for older, lasts in {
            "CC CC": "CC",
            "CD DC": "DD",
            "CD DD": "CC",
            "DC CC": "CC",
            "DC DC": "CC CD DC DD",
            "DC DD": "CC DC DD",
            "DD CC": "CC",
            "DD DC": "CC CD DD",
            "DD DD": "CC DC DD",
        }.items()
        for last in lasts.split()
    ],
)


@coded(author="Rudy Nydegger", rank=31)
def nydegger(game: Game) -> int:
    """Opens with tit for tat, then looks up the last three outcomes in a fixed table."""
    oldest, middle, last = outcome(game, 3), outcome(game, 2), outcome(game, 1)
    if game.round <= 3:
        return D if middle == CD and last == DC else game.their_last
    return C if _NYDEGGER_COOPERATES[16 * oldest + 4 * middle + last] else D


@coded(author="Robert Pebly", rank=32)
def pebly(game: Game) -> int:
    """Stays put while the two players agree, and leans towards defection when they do not."""
    if game.my_last == game.their_last:
        return game.my_last
    return C if game.u <= 0.2 else D


@coded(author="E. E. H. Schurmann", rank=44, memory={"trust": 0.5})
def schurmann(game: Game, memory: Memory) -> int:
    """Once crossed, cooperates by a trust that mutual cooperation builds and a mismatch halves."""
    if game.their_defections == 0:
        return C
    last = outcome(game, 1)
    if last == CC:
        memory.trust = 0.57 * memory.trust + 0.43
    elif last == DD:
        memory.trust = 0.74 * memory.trust + 0.104
    else:
        memory.trust /= 2
    return C if game.u <= memory.trust else D


# After 0 to 10 defections. The dip in the middle is the original's.
_NUSSBACHER_DEFECTS = np.array([0, 0.23, 0.87, 0.915, 0.915, 0.87, 0.87, 0.87, 0.915, 0.94, 0.94])


@coded(author="Henry Nussbacher", rank=45)
def nussbacher(game: Game) -> int:
    """Defects with a chance set by their defections in the last ten rounds."""
    return D if game.round > 10 and game.u < _NUSSBACHER_DEFECTS[defections(game.theirs, 10, 1)] else C


@coded(author="Rik Smoody", rank=54)
def smoody(game: Game) -> int:
    """Turns the other cheek to defectors, and now and then cheats cooperators."""
    return D if game.their_last == C and game.u >= 0.9 else C


@coded(author="George Duisman", rank=57)
def duisman(game: Game) -> int:
    """Alternates blindly, starting with C."""
    return C if game.round % 2 else D


@coded(author="James E. Hall", rank=60)
def hall(game: Game) -> int:
    """Answers every defection, and also defects against every second cooperation."""
    if game.round <= 2:
        return C if game.round == 1 else 1 - game.their_last
    cooperations_since_round_2 = game.round - 2 - (game.their_defections - game.theirs[0])
    return C if game.their_last == C and cooperations_since_round_2 % 2 else D


@coded(author="Roger Hotz", rank=63)
def hotz(game: Game) -> int:
    """Ignores the opponent, and nearly always defects."""
    century = game.round // 100
    return C if century < 3 and game.u < (0.1, 0.05, 0.15)[century] else D
