"""Opponents that stay plain Python objects, called back from the compiled game loop."""

import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numba

from evo.ipd.coding import coded
from evo.ipd.game import C, D, Game, Memory
from evo.ipd.roster import Arrays, Strategy

Step: TypeAlias = Callable[[int, int, int, float], int]
"""(round, my last move, their last move, u) -> C or D."""

_strategies: dict[int, "PythonStrategy"] = {}


@dataclass(frozen=True, eq=False, repr=False)
class PythonStrategy(Strategy):
    """A player that cannot be compiled. `new_game()` returns the function that moves for it in a game."""

    new_game: Callable[[], Step]

    @property
    def deterministic(self) -> bool:
        return False

    @property
    def thread_safe(self) -> bool:
        return False

    def arrays(self) -> Arrays:
        _strategies[id(self)] = self
        arrays = _ask_python.arrays()
        memory = _ask_python.memory.copy()
        memory["strategy"] = id(self)
        return arrays._replace(memory=memory.view(arrays.memory.dtype))


class _Games(threading.local):
    """The two seats of the game that this thread is playing. They are taken in turn."""

    def __init__(self) -> None:
        self.seats = itertools.cycle((0, 1))
        self.steps: dict[int, Step] = {}


_games = _Games()


def _answer(
    strategy: int, seat: int, number: int, my_last: int, their_last: int, u: float
) -> tuple[int, int]:
    if number == 1:
        seat = next(_games.seats)
        _games.steps[seat] = _strategies[strategy].new_game()
    move = _games.steps[seat](number, my_last, their_last, u)
    if isinstance(move, bool) or move not in (C, D):
        raise ValueError(f"it returned {move!r}, which is neither C (0) nor D (1)")
    return seat, int(move)


@coded(memory={"strategy": 0, "seat": 0})
def _ask_python(game: Game, memory: Memory) -> int:
    question = memory.strategy, memory.seat, game.round, game.my_last, game.their_last, game.u
    with numba.objmode(seat="int64", move="int64"):
        seat, move = _answer(*question)
    memory.seat = seat
    return move
