"""Strategies by name: the built-in ones, saved ones and users' own."""

import importlib
import os
import pkgutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError, unknown_name
from evo.files import save_text
from evo.ipd import strategies
from evo.ipd.automata import Table
from evo.ipd.roster import UNNAMED, Strategy
from evo.ipd.saving import load_strategy, to_json
from evo.ipd.strategies import classics, representatives
from evo.usercode import load_object

StrategyLike: TypeAlias = Strategy | str | os.PathLike[str] | NDArray[Any] | list[int]


def all_strategies() -> list[Strategy]:
    """Every built-in strategy, the entries of 1980 first and in their rank order. Nothing is compiled."""
    return sorted(_built_in().values(), key=lambda member: (member.rank is None, member.rank, member.name))


def strategy(name: StrategyLike) -> Strategy:
    """A built-in strategy by its name, or FILE.json, FILE.py:NAME, axelrod:NAME, or a lookup table's bits."""
    if isinstance(name, Strategy):
        return name
    if isinstance(name, np.ndarray | list | tuple):
        return Table(name)  # type: ignore[arg-type]
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"{name!r} is no strategy; a function becomes one with @evo.ipd.coded")
    text = os.fspath(name)
    if ".py:" in text or text.endswith(".py"):
        return _from_file(text)
    if text.lower().endswith(".json") or isinstance(name, os.PathLike):
        return load_strategy(Path(text))
    if text.startswith("axelrod:"):
        bridge = importlib.import_module("evo.ipd.axelrod_bridge")
        return strategy(bridge.from_axelrod(text.removeprefix("axelrod:")))
    if text not in _built_in():
        raise unknown_name("strategy", text, _built_in())
    return _built_in()[text]


def strategy_list(names: str | Strategy | Iterable[StrategyLike]) -> list[Strategy]:
    """`strategy` of each name. An environment's name, such as second_tournament, stands for its members."""
    given: list[Any] = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    is_one_table = len(given) > 1 and all(isinstance(bit, Number | np.bool_) for bit in given)
    found: list[Strategy] = []
    for name in [given] if is_one_table else given:
        if isinstance(name, str) and name in _environments():
            found += _environments()[name]
        elif isinstance(name, str) and name.isidentifier() and name not in _built_in():
            raise unknown_name("strategy", name, [*_environments(), *_built_in()])
        else:
            found.append(strategy(name))
    return found


def save_strategy(player: StrategyLike, path: str | os.PathLike[str]) -> None:
    """Save a table, memory-one strategy or machine, to be named wherever a strategy can be."""
    save_text(path, to_json(strategy(player)))


@cache
def _environments() -> Mapping[str, list[Strategy]]:
    return {
        "representatives": list(representatives.WEIGHTS),
        "classics": _defined_in(classics),
        "second_tournament": [member for member in all_strategies() if member.rank],
    }


def _from_file(reference: str) -> Strategy:
    found = load_object(reference)
    if not isinstance(found, Strategy):
        raise InputError(f"{reference} is no strategy; a function becomes one with @evo.ipd.coded")
    return replace(found, name=reference.rpartition(":")[2]) if found.name == UNNAMED else found


@cache
def _built_in() -> Mapping[str, Strategy]:
    found = pkgutil.iter_modules(strategies.__path__, f"{strategies.__name__}.")
    modules = [importlib.import_module(module.name) for module in found]
    return {member.name: member for module in modules for member in _defined_in(module)}


def _defined_in(module: ModuleType) -> list[Strategy]:
    return [value for value in vars(module).values() if isinstance(value, Strategy)]
