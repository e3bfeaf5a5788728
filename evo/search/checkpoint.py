"""The state of a search on disk, so that it can go on exactly where it stopped."""

import itertools
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np

from evo.errors import InputError
from evo.files import read_archive, write_archive

FORMAT = 1
SECONDS_BETWEEN_SAVES = 2.0

State = dict[str, Any]

_offered: ContextVar[Iterator[Path] | None] = ContextVar("checkpoints", default=None)


@contextmanager
def offering_checkpoints(stem: Path | None) -> Iterator[None]:
    """Have the searches started within the block keep checkpoints, STEM-1.npz and on, if they run long."""
    paths = None if stem is None else (Path(f"{stem}-{number}.npz") for number in itertools.count(1))
    token = _offered.set(paths)
    try:
        yield
    finally:
        _offered.reset(token)


def offered_checkpoint() -> Path | None:
    """The path on offer for the search that starts now."""
    paths = _offered.get()
    return None if paths is None else next(paths)


class Checkpoint:
    """A file that belongs to the search with this `identity`: what must be equal for it to go on."""

    def __init__(self, path: Path, identity: Mapping[str, Any]) -> None:
        if path.is_dir():
            raise InputError(f"the checkpoint {path} is a folder; name a file")
        if not (folder := next(parent for parent in path.absolute().parents if parent.exists())).is_dir():
            raise InputError(f"the checkpoint {path} cannot be written, because {folder} is a file")
        self.path, self.identity = path, identity
        self.due = time.monotonic() + SECONDS_BETWEEN_SAVES

    def load(self) -> State | None:
        if not self.path.exists():
            return None
        header, arrays = read_archive(self.path)
        if header.get("checkpoint_format") != FORMAT:
            raise InputError(f"{self.path} is not a checkpoint, or is from a later release of evo")
        for name, value in json.loads(json.dumps(self.identity, default=np.ndarray.tolist)).items():
            stored = header["identity"].get(name)
            if value is not None and stored != value:
                detail = f": {stored}, not {value}" if len(f"{stored}{value}") < 120 else ""
                raise InputError(f"the checkpoint {self.path} is of a run with another {name}{detail}")
        return dict(header["numbers"]) | arrays

    def save(self, state: State) -> None:
        started = time.monotonic()
        arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
        numbers = {name: value for name, value in state.items() if name not in arrays}
        for name in (name for name, values in arrays.items() if values.dtype.hasobject):
            raise InputError(f"a checkpoint stores numbers and text, and {name} holds Python objects")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        header = {"checkpoint_format": FORMAT, "identity": self.identity, "numbers": numbers}
        write_archive(self.path, header, arrays)
        # However large the state, saving takes at most a twentieth of the run.
        now = time.monotonic()
        self.due = now + max(SECONDS_BETWEEN_SAVES, 20 * (now - started))
