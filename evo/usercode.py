"""The one way to load a user's Python file."""

import hashlib
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

from evo.errors import InputError, unknown_name
from evo.resources import SCENARIOS

_PREFIX = "evo_file_"

_allowed: ContextVar[Collection[Path] | None] = ContextVar("allowed_files", default=None)


@contextmanager
def loading_only(paths: Collection[Path] | None) -> Iterator[None]:
    """Within the block, refuse to load any file but these resolved `paths`; None allows all."""
    token = _allowed.set(paths)
    try:
        yield
    finally:
        _allowed.reset(token)


def load_object(reference: str) -> Any:
    """The object that `FILE.py:NAME` names."""
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py") or not name:
        raise InputError(f"expected FILE.py:NAME, not {reference!r}")
    module = load_module(Path(file))
    if not hasattr(module, name):
        raise unknown_name(f"name in {file}:", name, [key for key in vars(module) if not key.startswith("_")])
    return getattr(module, name)


def load_module(path: Path) -> ModuleType:
    """Run the file at `path`, once for each version of its text. It may import the files beside it."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    path = path.resolve()
    if (allowed := _allowed.get()) is not None and path not in allowed:
        raise InputError(f"{path} was not named on the command line, so it is not run")
    source = path.read_bytes()
    name = f"{_PREFIX}{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        if path.parent != SCENARIOS.resolve() and str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        try:
            # Not importlib: its bytecode cache misses an edit of the same size within the same second.
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def pickle_with_code(value: object) -> bytes:
    """`value` for a worker process, with the code of lambdas, notebook cells and loaded files inside."""
    import cloudpickle

    for name, module in list(sys.modules.items()):
        if name.startswith(_PREFIX):
            cloudpickle.register_pickle_by_value(module)
    return bytes(cloudpickle.dumps(value))


def forget_modules_in(folder: Path) -> None:
    """Drop what was loaded or imported from under `folder`, so that other files of the same names can be."""
    prefix = str(folder.resolve())
    sys.path[:] = [entry for entry in sys.path if not entry.startswith(prefix)]
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(prefix):
            del sys.modules[name]
