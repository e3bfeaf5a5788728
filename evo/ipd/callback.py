"""Opponents that stay plain Python objects, called back from the compiled game loop."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias
from weakref import WeakValueDictionary

import numba

from evo.ipd.coding import coded
from evo.ipd.game import C, D, Game, Memory
from evo.ipd.roster import Arrays, Strategy

Step: TypeAlias = Callable[[int, int, int, float], int]
"""(round, my last move, their last move, u) -> C or D."""

_strategies: WeakValueDictionary[int, "PythonStrategy"] = WeakValueDictionary()
_steps: dict[int, Step] = {}
"""The function that moves in each seat."""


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

    @cached_property
    def arrays(self) -> Arrays:
        _strategies[id(self)] = self
        memory = _ask_python.memory.copy()
        memory["strategy"] = id(self)
        return _ask_python.arrays._replace(memory=memory.view("int64"))

    def leave(self, seat: int) -> None:
        _steps.pop(seat, None)


def _answer(strategy: int, seat: int, number: int, my_last: int, their_last: int, u: float) -> int:
    if number == 1:
        _steps[seat] = _strategies[strategy].new_game()
    move = _steps[seat](number, my_last, their_last, u)
    if isinstance(move, bool) or move not in (C, D):
        raise ValueError(f"it returned {move!r}, which is neither C (0) nor D (1)")
    return int(move)


@coded(memory={"strategy": 0})
def _ask_python(game: Game, memory: Memory) -> int:
    # No two seats in use share the address of a history, even if a player plays games of its own meanwhile.
    seat = game.mine.ctypes.data
    question = memory.strategy, seat, game.round, game.my_last, game.their_last, game.u
    with numba.objmode(move="int64"):
        move = _answer(*question)
    return int(move)
