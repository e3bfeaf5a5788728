"""A scenario's parameters as flags: their help, and their values from text, Python or JSON."""

import ast
import contextlib
import csv
import dataclasses
import inspect
import itertools
import math
import numbers
import os
import re
import sys
import types
import typing
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from evo.errors import InputError, refuse_unknown

_RESERVED = {
    "runs",
    "seed",
    "jobs",
    "out",
    "json",
    "report",
    "cluster",
    "vary",
    "measure",
    "progress",
    "help",
}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WORDING = {
    int: "a whole number",
    float: "a finite number",
    bool: "true or false",
    str: "text",
    Path: "a path",
}


class Flags:
    """The fields of a `Parameters` dataclass."""

    def __init__(self, parameters: type) -> None:
        self.make = parameters
        fields = [field for field in dataclasses.fields(parameters) if field.init]
        hints = typing.get_type_hints(parameters)
        self.types = {field.name: hints[field.name] for field in fields}
        self.defaults = {field.name: _default(field) for field in fields}
        for name in self.types.keys() & _RESERVED:
            raise InputError(f"a scenario cannot have the parameter {name!r}: {flag(name)} is evo's own flag")

    def build(self, given: Mapping[str, Any]) -> Any:
        """The parameters with the `given` values, each of its type or as text, and the rest by default."""
        refuse_unknown(given, self.types)
        for name, default in self.defaults.items():
            if default is dataclasses.MISSING and name not in given:
                raise InputError(f"{flag(name)} is required")
        return self.make(**{name: self.convert(name, value) for name, value in given.items()})

    def convert(self, name: str, value: Any) -> Any:
        """`value` as the type of the parameter `name`."""
        refuse_unknown([name], self.types)
        try:
            return _convert(self.types[name], value)
        except (ValueError, TypeError, KeyError, OverflowError):
            shown = " ".join(map(str, value)) if isinstance(value, list) else value
            raise InputError(f"{flag(name)} takes {describe(self.types[name])}, not {shown!r}") from None

    def values(self, parameters: Any) -> dict[str, Any]:
        """Every parameter, as plain JSON data."""
        return {name: plain(getattr(parameters, name)) for name in self.types}

    def as_words(self, values: Mapping[str, Any]) -> list[str]:
        """The command-line words for those `values` that are not the defaults."""
        words = []
        for name, value in values.items():
            if name not in self.defaults or value == plain(self.defaults[name]):
                continue
            if isinstance(value, bool):
                words.append(flag(name if value else f"no_{name}"))
            else:
                words += (
                    [flag(name), *map(_as_item, value)]
                    if isinstance(value, list)
                    else [flag(name), as_text(value)]
                )
        return words

    def takes_several(self, name: str) -> bool:
        return any(typing.get_origin(kind) in (tuple, list) for kind in _alternatives(self.types[name]))

    def placeholder(self, name: str) -> str:
        """What stands for the flag's value in the help."""
        kind = _alternatives(self.types[name])[0]
        if self.takes_several(name) and typing.get_args(kind):
            kind = typing.get_args(kind)[0]
        if typing.get_origin(kind) is Literal:
            return "|".join(map(str, typing.get_args(kind)))
        return {int: "N", float: "X", Path: "FILE"}.get(kind, "VALUE")

    def help_texts(self) -> dict[str, str]:
        """The text under each field, from the class that last gave it one, and its default."""
        texts = dict.fromkeys(self.types, "")
        for owner in reversed(self.make.__mro__[:-1]):
            file = getattr(sys.modules[owner.__module__], "__file__", None)
            for node in ast.walk(ast.parse(Path(file).read_bytes())) if file else ():
                if isinstance(node, ast.ClassDef) and node.name == owner.__name__:
                    texts |= _field_docstrings(node)
        for name, default in self.defaults.items():
            if not any(default is unsaid for unsaid in (None, False, (), dataclasses.MISSING)):
                texts[name] += f" (default: {as_text(plain(default))})"
        return texts


def flag(name: str) -> str:
    """The flag for a parameter."""
    return "--" + name.replace("_", "-")


def plain(value: Any) -> Any:
    """A parameter's value as JSON data."""
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def as_text(value: Any) -> str:
    """A plain value as it would be typed."""
    if isinstance(value, list):
        return ",".join(map(_as_item, value))
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def describe(kind: Any) -> str:
    """What a parameter of this type takes, in words."""
    origin, members = typing.get_origin(kind), typing.get_args(kind)
    if origin is Literal:
        return "one of " + ", ".join(map(str, members))
    if origin in (tuple, list):
        count = "several" if origin is list or members[-1] is ... else len(members)
        return f"{count} values, each {describe(members[0])}"
    if origin in (types.UnionType, typing.Union):
        return " or ".join(describe(member) for member in members if member is not types.NoneType)
    return _WORDING.get(kind, f"the type {kind}, which a flag cannot carry")


def _as_item(value: Any) -> str:
    """One of several values, in quotes if it holds what would split it."""
    needs_quotes = isinstance(value, str) and re.search(r'[,"]|^[(\[]', value)
    return '"' + value.replace('"', '""') + '"' if needs_quotes else as_text(value)


def _default(field: dataclasses.Field[Any]) -> Any:
    return field.default if field.default_factory is dataclasses.MISSING else field.default_factory()


def _field_docstrings(definition: ast.ClassDef) -> dict[str, str]:
    return {
        ast.unparse(field.target): inspect.cleandoc(str(text.value.value))
        for field, text in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign)
        and isinstance(text, ast.Expr)
        and isinstance(text.value, ast.Constant)
    }


def _alternatives(kind: Any) -> tuple[Any, ...]:
    return typing.get_args(kind) if typing.get_origin(kind) in (types.UnionType, typing.Union) else (kind,)


def _convert(kind: Any, value: Any) -> Any:
    *earlier, last = [member for member in _alternatives(kind) if member is not types.NoneType]
    is_none = value is None or (isinstance(value, str) and value.lower() == "none")
    if is_none and types.NoneType in _alternatives(kind):
        return None
    for member in earlier:
        with contextlib.suppress(ValueError, TypeError, KeyError):
            return _convert(member, value)
    origin, members = typing.get_origin(last), typing.get_args(last)
    if origin is Literal:
        return {str(member).casefold(): member for member in members}[str(value).casefold()]
    if origin in (tuple, list):
        return origin(_convert_items((members[0], ...) if origin is list else members, value))
    return _convert_one(last, value)


def _convert_items(members: tuple[Any, ...], value: Any) -> list[Any]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    # Words from a command line hold commas; a tuple from Python or JSON is already split.
    if typing.get_origin(members[0]) is None or typing.get_origin(members[0]) is Literal:
        items = [part for item in items for part in (_split(item) if _is_typed(value) else [item])]
    kinds = members[:1] * len(items) if members[-1] is ... else members
    return [_convert(kind, item) for kind, item in zip(kinds, items, strict=True)]


class Words(list[str]):
    """The words that followed a flag on the command line."""


def _is_typed(value: Any) -> bool:
    return isinstance(value, str | Words)


def _split(text: str) -> list[str]:
    bare = text.strip()
    bare = bare[1:-1] if bare[:1] + bare[-1:] in ("()", "[]") else bare
    return [part.strip() for part in next(csv.reader([bare], skipinitialspace=True)) if part.strip()]


def _convert_one(kind: Any, value: Any) -> Any:
    if kind is bool:
        return _TRUTHS[str(value).lower()]
    if kind in (str, Path):
        return kind(os.fspath(value))
    if kind not in (int, float) or isinstance(value, bool) or not isinstance(value, str | numbers.Real):
        raise TypeError
    if kind is int and re.fullmatch(r"\s*[-+]?\d+\s*", str(value)):
        return int(str(value))
    number = float(value)
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise ValueError
    return kind(number)
