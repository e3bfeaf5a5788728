"""The one way to load a user's Python file."""

import hashlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from evo.errors import InputError, unknown_name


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
    source = path.read_bytes()
    name = f"evo_file_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        sys.path.append(str(path.parent))
        try:
            # Not importlib: its bytecode cache misses an edit of the same size within the same second.
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        finally:
            sys.path.remove(str(path.parent))
    return sys.modules[name]
