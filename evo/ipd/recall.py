"""Ways for a coded strategy to look back. Every move before round 1 counts as C."""

from evo.ipd.coding import helper
from evo.ipd.game import C, Game, History


@helper
def ago(moves: History, rounds: int) -> int:
    """The move made so many `rounds` ago; 1 is the last."""
    return int(moves[len(moves) - rounds]) if rounds <= len(moves) else C


@helper
def defections(moves: History, oldest: int, newest: int) -> int:
    """The defections from `oldest` to `newest` rounds ago, both included."""
    count = 0
    for rounds in range(newest, oldest + 1):
        count += ago(moves, rounds)
    return count


@helper
def pattern(moves: History, oldest: int, newest: int) -> int:
    """The moves from `oldest` to `newest` rounds ago as the bits of a number, which `code` spells."""
    bits = 0
    for rounds in range(oldest, newest - 1, -1):
        bits = 2 * bits + ago(moves, rounds)
    return bits


@helper
def outcome(game: Game, rounds: int) -> int:
    """The outcome so many `rounds` ago: CC, CD, DC or DD."""
    return 2 * ago(game.mine, rounds) + ago(game.theirs, rounds)


@helper
def twice_running(game: Game) -> int:
    """Tit for two tats: D if their last two moves were both D."""
    return game.their_last & ago(game.theirs, 2)


def code(letters: str) -> int:
    """Moves or outcomes, oldest first, as the bits of a number."""
    return int(letters.replace(" ", "").replace("C", "0").replace("D", "1"), 2)


CC, CD, DC, DD = range(4)
