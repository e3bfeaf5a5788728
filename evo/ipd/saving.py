"""Automata as JSON files."""

import json
import re
from pathlib import Path
from typing import Any

from evo.errors import InputError, unknown_name
from evo.ipd.automata import Automaton, Machine, MemoryOne, Table
from evo.ipd.game import OUTCOMES
from evo.ipd.roster import UNNAMED, Strategy
from evo.text import read_text

FORMAT = "evo-ipd-strategy"
VERSION = 1
_MOST_BYTES = 10**6
_FIELDS = {
    "table": ("moves", "opening"),
    "memory_one": ("cooperate_after", "opening"),
    "machine": ("states",),
}
_LABELS = ("name", "author", "idea")
_NOT_IN_A_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def to_json(player: Strategy) -> str:
    """The text of a strategy's file."""
    labels = _labels({label: getattr(player, label) for label in _LABELS})
    fields = {"format": FORMAT, "version": VERSION, **labels, **_describe(player)}
    lines = (f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fields.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def load_strategy(path: Path) -> Automaton:
    """The strategy saved at `path`. Unless the file names it, it is named after the file."""
    text = read_text(path, max_bytes=_MOST_BYTES)
    try:
        return from_json(text, name=path.stem)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def from_json(text: str, name: str = UNNAMED) -> Automaton:
    """The strategy that `to_json` wrote."""
    fields = _parse(text)
    family = _folded(fields.pop("family", None))
    if family not in _FIELDS:
        raise unknown_name("family", family, _FIELDS)
    for key in fields:
        if key not in _FIELDS[family] + _LABELS:
            raise unknown_name(f"key of a {family}:", key, _FIELDS[family] + _LABELS)
    for key in _FIELDS[family]:
        if key not in fields:
            raise InputError(f'a {family} needs the key "{key}"')
    labels = _labels({"name": name} | _labels(fields))
    if family == "table":
        return _table(fields["moves"], fields["opening"], labels)
    if family == "machine":
        return Machine(fields["states"], **labels)
    chances = fields["cooperate_after"]
    if not isinstance(chances, dict) or set(chances) != set(map(_folded, OUTCOMES)):
        raise InputError(f"cooperate_after must give a chance for each of {', '.join(OUTCOMES)}")
    return MemoryOne([chances[_folded(outcome)] for outcome in OUTCOMES], fields["opening"], **labels)


def _labels(fields: dict[str, Any]) -> dict[str, Any]:
    """Those of the name, author and idea that say something."""
    given = {label: fields[label] for label in _LABELS if fields.get(label) is not None}
    labels = {label: text for label, text in given.items() if str(text).strip() not in ("", UNNAMED)}
    for label, text in labels.items():
        if not isinstance(text, str) or _NOT_IN_A_LINE.search(text):
            raise InputError(f"a strategy's {label} must be one line of text, not {text!r}")
    return labels


def _describe(player: Strategy) -> dict[str, Any]:
    if isinstance(player, Table):
        split = 4**player.memory
        return {"family": "table", "moves": player.letters[:split], "opening": player.letters[split:]}
    if isinstance(player, MemoryOne):
        chances = dict(zip(OUTCOMES, player.chances, strict=True))
        return {"family": "memory_one", "cooperate_after": chances, "opening": player.opening}
    if isinstance(player, Machine):
        return {"family": "machine", "states": player.states}
    raise InputError(f"only tables, memory-one strategies and machines can be saved, not {player!r}")


def _parse(text: str) -> dict[str, Any]:
    """The keys of a file, once its format and version are checked and taken out."""
    try:
        fields = json.loads(text, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None
    if not isinstance(fields, dict) or _folded(fields.pop("format", None)) != FORMAT:
        raise InputError(f'not a saved strategy, which has "format": "{FORMAT}"')
    if (version := fields.pop("version", None)) != VERSION:
        raise InputError(f"this evo reads format version {VERSION}, not {version!r}")
    return fields


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if _folded(key) in fields:
            raise InputError(f"the key {key!r} is given twice")
        fields[_folded(key)] = value
    return fields


def _folded(word: object) -> str:
    return str(word).strip().lower()


def _table(moves: object, opening: object, labels: dict[str, Any]) -> Table:
    if not isinstance(moves, str) or not isinstance(opening, str):
        raise InputError("moves and opening must be strings of C's and D's")
    if len(moves).bit_length() != len(opening) + 1 or len(moves).bit_count() != 1:
        raise InputError(f"a table has 4^m moves and 2m opening moves, not {len(moves)} and {len(opening)}")
    return Table(moves + opening, **labels)
