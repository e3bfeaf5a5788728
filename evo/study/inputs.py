"""The files that a study's parameters name: their digests, and finding them again."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from evo.errors import InputError
from evo.usercode import with_companions

_CODE_REFERENCE = re.compile(r"(.+?\.py)(:.*)?", re.DOTALL)


def named_files(values: Iterable[Any]) -> list[str]:
    """The existing files among parameter `values`: paths, and text such as x.json or ops.py:NAME."""
    found: list[str] = []
    for value in values:
        if isinstance(value, tuple | list):
            found += named_files(value)
        elif isinstance(value, Path) or (isinstance(value, str) and "." in value):
            if isinstance(value, Path) and not value.exists():
                raise InputError(f"{value}: no such file")
            name, _ = _split(str(value))
            found += [name] * os.path.isfile(name)  # noqa: PTH113 (Path.is_file raises on long text)
    return found


def relocated(value: Any, places: Mapping[str, Path]) -> Any:
    """Plain parameter values, with each file that they name replaced by its entry in `places`."""
    if isinstance(value, dict):
        return {name: relocated(item, places) for name, item in value.items()}
    if isinstance(value, list):
        return [relocated(item, places) for item in value]
    if isinstance(value, str) and (parts := _split(value))[0] in places:
        return f"{places[parts[0]]}{parts[1]}"
    return value


def digest(path: Path) -> str:
    """The SHA-256 of a file's bytes, followed by those of its companions."""
    running = hashlib.sha256()
    for file in with_companions(path):
        with file.open("rb") as stream:
            while block := stream.read(1 << 20):
                running.update(block)
    return running.hexdigest()


def describe_inputs(names: Iterable[str], folder: Path) -> dict[str, dict[str, str]]:
    """The record of each input file for config.json. Its path from the run folder survives a move of both."""
    return {
        name: {"path": os.path.relpath(Path(name).resolve(), folder.resolve()), "sha256": digest(Path(name))}
        for name in names
    }


def find_inputs(
    inputs: Mapping[str, Mapping[str, str]], folder: Path, named: Sequence[Path]
) -> dict[str, Path]:
    """Where each recorded input is now, unchanged. Code counts only if it is `named` again."""
    for path in named:
        if not path.is_file():
            raise InputError(f"{path}: no such file")
    by_digest = {digest(path): path for path in named}
    places = {}
    for name, record in inputs.items():
        candidates = [path for path in named if path.name == Path(name).name]
        if not name.endswith(".py"):
            candidates += [path for path in (folder / record["path"], Path(name)) if path.is_file()]
        if record["sha256"] in by_digest:
            places[name] = by_digest[record["sha256"]]
        elif not candidates:
            raise InputError(_ask_for(name, inputs, folder))
        elif digest(candidates[0]) == record["sha256"]:
            places[name] = candidates[0]
        else:
            also = ", or a file that it imports," if len(with_companions(candidates[0])) > 1 else ""
            raise InputError(f"the input file {name}{also} has changed since the study began")
    return places


def _ask_for(name: str, inputs: Iterable[str], folder: Path) -> str:
    if not name.endswith(".py"):
        return f"the input file {name} is missing; if it has moved, name it: evo resume {folder} FILE"
    code = " ".join(file for file in inputs if file.endswith(".py"))
    return f"this study runs the code in {name}; if you trust it, name it again: evo resume {folder} {code}"


def _split(text: str) -> tuple[str, str]:
    """The file that `text` may name, and what follows it."""
    code = _CODE_REFERENCE.fullmatch(text)
    return (code[1], code[2] or "") if code else (text, "")
