"""What is built in, by name: scenarios, found without importing any; operators; a scenario to start from."""

from __future__ import annotations

import ast
import re
from pathlib import Path
from typing import TYPE_CHECKING

import evo
from evo.errors import InputError, unknown_name
from evo.resources import SCENARIOS

if TYPE_CHECKING:
    from evo.operators.base import Operator

# Told by hand, because importing it would load Numba.
_EDGE_ASSEMBLY = (
    "crossover",
    "evo.tsp.edge_assembly",
    "Shorten each route with a few edges of the other (EAX). Settings: instance, children. For Permutation.",
)


def built_in_scenarios() -> dict[str, Path]:
    """Their files, by name."""
    return {path.stem: path for path in sorted(SCENARIOS.glob("[a-z]*.py"))}


def headline(path: Path) -> str:
    """The first line of a file's docstring."""
    return (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0]


def find_scenario(name: str | Path) -> Path:
    """The file of a built-in scenario, or the user's own: FILE.py, or NAME for NAME.py."""
    built_in = built_in_scenarios()
    if name in built_in:
        return built_in[str(name)]
    if str(name).endswith(".py"):
        return Path(name)
    if Path(f"{name}.py").is_file():
        return Path(f"{name}.py")
    raise unknown_name("scenario", str(name), built_in)


def built_in_operators() -> dict[str, Operator]:
    """The operators of `evo.operators`, by name."""
    named = {name: getattr(evo.operators, name) for name in dir(evo.operators)}
    return {name: value for name, value in named.items() if isinstance(value, evo.operators.Operator)}


def operator_rows() -> list[tuple[str, str, str]]:
    """Each operator's kind, its name with its settings, and what it does, in the order of a generation."""
    rows: list[tuple[str, str, str]] = []
    for kind in ("selection", "crossover", "mutation", "survival"):
        for name, operator in built_in_operators().items():
            if operator.kind == kind:
                own = {n: v for n, v in operator.defaults.items() if n not in ("space", "genomes")}
                settings = ", ".join(f"{name}={value}" for name, value in own.items())
                about = (operator.__doc__ or "").partition("\n")[0].replace("`", "")
                about += f" Settings: {settings}." * bool(settings)
                about += f" For {operator.suits}." * (kind in ("crossover", "mutation"))
                rows.append((kind, name, about))
        rows += [_EDGE_ASSEMBLY] * (kind == "crossover")
    return rows


def new_scenario(name: str) -> Path:
    """Write NAME.py, a working scenario to edit."""
    path = Path(name if name.endswith(".py") else f"{name}.py")
    if not re.fullmatch(r"\w[\w-]*", path.stem):
        raise InputError(f"a scenario's name has letters, digits and underscores, unlike {path.stem!r}")
    if path.exists():
        raise InputError(f"{path} already exists")
    template = Path(__file__).with_name("scenario.py.template").read_text(encoding="utf-8")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(template.replace("FILE", path.name), encoding="utf-8")
    return path
