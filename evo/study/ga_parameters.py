"""The flags that every GA scenario takes, and operators named in text."""

from __future__ import annotations

import ast
import importlib
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import evo
from evo.errors import InputError, check_chance, check_count, refuse_unknown
from evo.study.catalogue import built_in_operators
from evo.usercode import load_object

if TYPE_CHECKING:
    from deap.base import Toolbox
    from numpy.random import Generator

    from evo.search.result import Result

_SLOTS = {"select": "selection", "mate": "crossover", "mutate": "mutation", "survive": "survival"}
# A stored study may name an operator, so a dotted name must not reach just any function.
_LIBRARIES = ("deap.tools", "deap.gp", "evo.operators", "evo.tsp", "evo.ipd", "evo.fuzzy", "evo.learning")
_REFERENCE = re.compile(r"(?P<name>.+?\.py(?::\w+)?|[^:]*)(?::(?P<settings>.*))?", re.DOTALL)


@dataclass(frozen=True)
class GAParameters:
    """Inherit these, and run the search by `parameters.evolve(toolbox, rng)`."""

    population: int = 100
    """Individuals in a generation."""
    generations: int = 100
    """Generations, the first population included."""
    cxpb: float | None = None
    """The chance that a pair mates."""
    mutpb: float | None = None
    """The chance that a child is mutated."""
    select: str | None = None
    """The selection, with optional settings: tournament:size=4, deap.tools.selRandom or FILE.py:NAME."""
    mate: str | None = None
    """The crossover, named in the same way; `evo list --operators` shows ours."""
    mutate: str | None = None
    """The mutation, such as flip_bits:rate=0.02."""
    survive: str | None = None
    """The survival, such as elitist or generational:elites=2."""

    def __post_init__(self) -> None:
        check_count("--population", self.population)
        check_count("--generations", self.generations)
        for name in ("cxpb", "mutpb"):
            if getattr(self, name) is not None:
                check_chance(f"--{name}", getattr(self, name))
        for slot in _SLOTS:
            if getattr(self, slot) is not None:
                _parse(slot, getattr(self, slot))

    def equip(self, toolbox: Toolbox) -> None:
        """Put the operators and chances that were given into `toolbox`.

        Naming the operator that is already there keeps its settings, except for those given.
        """
        from evo.search.toolbox import unwrap

        for slot in _SLOTS:
            if getattr(self, slot) is not None:
                name, settings = _parse(slot, getattr(self, slot))
                operator = _find(name)
                present, _, kept = unwrap(getattr(toolbox, slot, list))
                toolbox.register(slot, operator, **(kept if present is operator else {}) | settings)
        for name in ("cxpb", "mutpb"):
            if getattr(self, name) is not None:
                setattr(toolbox, name, getattr(self, name))

    def evolve(self, toolbox: Toolbox, rng: Generator, **controls: Any) -> Result:
        """`equip` the toolbox, and run `evo.evolve` on it with these parameters and any other `controls`."""
        self.equip(toolbox)
        sizes: dict[str, Any] = {"population": self.population, "generations": self.generations}
        return evo.evolve(toolbox, seed=rng, **sizes | controls)


def _parse(slot: str, text: str) -> tuple[str, dict[str, Any]]:
    """The name and settings in `NAME:SETTING=VALUE,...`. Settings are literals, never evaluated."""
    parts = _REFERENCE.fullmatch(text.strip())
    assert parts is not None
    name = parts["name"]
    if "." not in name and name not in built_in_operators():
        suitable = [
            known for known, operator in built_in_operators().items() if operator.kind == _SLOTS[slot]
        ]
        refuse_unknown([name], suitable, _SLOTS[slot])
    try:
        call = ast.parse(f"settings({(parts['settings'] or '').replace(':', ',')})", mode="eval").body
        if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
            raise ValueError
        return name, {str(setting.arg): _literal(setting.value) for setting in call.keywords}
    except (SyntaxError, ValueError, TypeError):
        raise InputError(f"--{slot} takes NAME:SETTING=VALUE,... with plain values, not {text!r}") from None


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Name):
        return {"true": True, "false": False, "none": None}.get(node.id, node.id)
    return ast.literal_eval(node)


def _find(name: str) -> Any:
    if name.endswith(".py") or ".py:" in name:
        found = load_object(name)
    else:
        library, _, attribute = name.rpartition(".")
        refuse_unknown([library or "evo.operators"], _LIBRARIES, "library of operators")
        module = importlib.import_module(library or "evo.operators")
        offered = [
            known for known in dir(module) if re.match("cx|mut|sel" if "deap" in library else "", known)
        ]
        refuse_unknown([attribute], offered, f"operator in {library}:")
        found = getattr(module, attribute)
        if library.startswith("evo") and not isinstance(found, evo.operators.Operator):
            found = None
    if not callable(found):
        raise InputError(f"{name} is not an operator")
    return found
