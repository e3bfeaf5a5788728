"""Outcomes in the form in which they are stored, and many of them in one archive."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError
from evo.files import read_archive, write_archive
from evo.records import Outcome


class Job(NamedTuple):
    """One replicate, counted from 1, of one variant, counted from 0. A plain study has one variant."""

    replicate: int
    variant: int = 0


def storable(outcome: object, source: str) -> Outcome:
    """`outcome` exactly as it will read back, so that a resumed study reports the same as an unbroken one."""
    if not isinstance(outcome, Outcome):
        raise InputError(f"{source} must return an evo.Outcome, not {type(outcome).__name__}")
    numbers = json.loads(json.dumps(dict(outcome.numbers), default=as_plain))
    arrays, history = _as_arrays(outcome.arrays), _as_arrays(outcome.history or {})
    if len({values.shape[:1] or (-1,) for values in history.values()} - {(-1,)}) != bool(history):
        raise InputError(f"the history from {source} must have columns of equal length")
    return Outcome(numbers, arrays, history)


def as_plain(value: object) -> Any:
    """What JSON should store for a value that it does not know."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    raise InputError(f"a {type(value).__name__} cannot be stored; use numbers, text, lists and dicts")


def write_outcomes(path: Path, outcomes: Mapping[Job, Outcome], **header: Any) -> None:
    """Arrays of one name and type are joined end to end: a member of an archive costs more than its bytes."""
    entries, pieces = [], defaultdict(list)
    for job, outcome in outcomes.items():
        entry: dict[str, Any] = job._asdict() | {"numbers": outcome.numbers, "arrays": {}, "history": {}}
        for group in ("arrays", "history"):
            for name, values in getattr(outcome, group).items():
                member = f"{group}/{name}/{values.dtype.str[1:]}"
                entry[group][name] = member, values.shape
                pieces[member].append(values.ravel())
        entries.append(entry)
    joined = {member: np.concatenate(parts) for member, parts in pieces.items()}
    write_archive(path, header | {"outcomes": entries}, joined)


def read_outcomes(path: Path) -> tuple[dict[Job, Outcome], dict[str, Any]]:
    """The outcomes in a file from `write_outcomes`, and its header."""
    header, rest = read_archive(path)

    def cut(member: str, shape: list[int]) -> NDArray[Any]:
        size = math.prod(shape)
        values, rest[member] = rest[member][:size], rest[member][size:]
        return values.reshape(shape)

    outcomes = {}
    for entry in header.pop("outcomes"):
        arrays, history = ({n: cut(*at) for n, at in entry[group].items()} for group in ("arrays", "history"))
        outcomes[Job(entry["replicate"], entry["variant"])] = Outcome(entry["numbers"], arrays, history)
    return outcomes, header


def _as_arrays(named: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    arrays = {str(name): np.array(values, order="C") for name, values in named.items()}
    for name, values in arrays.items():
        if values.dtype.kind not in "biufcUSMm":
            raise InputError(f"the array {name!r} holds Python objects, and only numbers and text are stored")
    return arrays
