"""A bridge to the axelrod library, for those who have it: its players as ours, and our automata as its."""

import importlib
import math
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from evo.errors import InputError, unknown_name
from evo.ipd import catalog
from evo.ipd.automata import Automaton
from evo.ipd.callback import PythonStrategy, Step
from evo.ipd.roster import Strategy


def from_axelrod(player: Any, *, length: float = math.inf, noise: float = 0, game: Any = None) -> Strategy:
    """An axelrod player as a strategy, from an instance, a class, or a name such as "Gradual".

    It plays in Python, at the library's speed. `length`, `noise` and `game` are only what it is told of its
    matches: by default, like every strategy here, it foresees no end and counts scores as 3/0/5/1.
    """
    axelrod = _library()
    model = _instance(player)
    stochastic = bool(axelrod.Classifiers["stochastic"](model))
    actions = axelrod.Action.C, axelrod.Action.D

    def new_game() -> Step:
        # The library's players read nothing of an opponent but its history.
        own, opponent = model.clone(), axelrod.Player()
        own.set_match_attributes(length=length, game=game, noise=noise)
        remember, remember_theirs = own.update_history, opponent.history.append

        def step(number: int, my_last: int, their_last: int, u: float) -> int:
            if number > 1:
                mine, theirs = actions[my_last], actions[their_last]
                remember(mine, theirs)
                remember_theirs(theirs, mine)
            elif stochastic:
                own.set_seed(int(u * 2**32))
            return actions.index(own.strategy(opponent))

        return step

    name, idea = f"axelrod:{type(model).__name__}", f"The axelrod library's {model}."
    repeats = not stochastic and axelrod.Classifiers.obey_axelrod(model)
    return _Guest(new_game, repeats, name=name, idea=idea)


def to_axelrod(strategy: catalog.StrategyLike) -> Any:
    """A lookup table, machine or memory-one strategy as an `axelrod.Player`, which plays as it does here."""
    ours = catalog.strategy(strategy)
    if not isinstance(ours, Automaton):
        raise InputError(f"only tables, machines and memory-one strategies can be exported, not {ours.name}")
    return _player_class()(ours)


@dataclass(frozen=True, eq=False, repr=False)
class _Guest(PythonStrategy):
    repeats: bool

    @property
    def deterministic(self) -> bool:
        return self.repeats


def _instance(player: Any) -> Any:
    axelrod = _library()
    if isinstance(player, str):
        classes = {kind.__name__: kind for kind in axelrod.all_strategies}
        known = {kind.name: kind for kind in axelrod.all_strategies} | classes
        if player not in known:
            raise unknown_name("axelrod player", player, classes)
        player = known[player]
    if isinstance(player, type) and issubclass(player, axelrod.Player):
        return player()
    if not isinstance(player, axelrod.Player):
        raise InputError(f"expected an axelrod player, its class or its name, not {player!r}")
    return player


@cache
def _player_class() -> Any:
    """The library's own LookerUp cannot imagine an opening, nor its FSMPlayer see its own slips."""
    axelrod = _library()
    cooperate, defect = axelrod.Action.C, axelrod.Action.D

    class AutomatonPlayer(axelrod.Player):  # type: ignore[misc, name-defined]
        def __init__(self, automaton: Automaton) -> None:
            super().__init__()
            arrays = automaton.arrays
            self.name, self.state = automaton.name, int(arrays.players["start"][0])
            self.cooperates, self.successor = arrays.cooperates.tolist(), arrays.successor.tolist()
            self.classifier = axelrod.TitForTat.classifier | {
                "memory_depth": getattr(automaton, "memory", math.inf),
                "stochastic": not automaton.deterministic,
            }

        def strategy(self, opponent: Any) -> Any:
            if self.history:
                outcome = 2 * (self.history[-1] is defect) + (opponent.history[-1] is defect)
                self.state = self.successor[4 * self.state + outcome]
            chance = self.cooperates[self.state]
            return self._random.random_choice(chance) if 0 < chance < 1 else cooperate if chance else defect

        def __repr__(self) -> str:
            return self.name

        def __reduce__(self) -> tuple[Any, ...]:
            # Parallel tournaments pickle their players, and pickle cannot find a class made in a function.
            return to_axelrod, (self.init_kwargs["automaton"],), vars(self)

    return AutomatonPlayer


def _library() -> ModuleType:
    try:
        return importlib.import_module("axelrod")
    except ModuleNotFoundError as error:
        if error.name != "axelrod":
            raise
        raise InputError("this needs the axelrod library; install it with: pip install axelrod") from None
