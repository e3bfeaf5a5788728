"""The one way to load a user's Python file."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from evo.errors import InputError, unknown_name
from evo.resources import SCENARIOS

_PREFIX = "evo_file_"

_allowed: ContextVar[Collection[Path] | None] = ContextVar("allowed_files", default=None)
# Python knows a module by its bare name, so we note which text of which file each name last stood for.
_companion_versions: dict[str, bytes] = {}
_folders: set[str] = set()
_added_to_path: set[str] = set()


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
    is_built_in = path.parent == SCENARIOS.resolve()
    sources = {file: file.read_bytes() for file in ([path] if is_built_in else with_companions(path))}
    name = f"{_PREFIX}{hashlib.sha256(bytes(path) + b''.join(sources.values())).hexdigest()[:16]}"
    if name not in sys.modules:
        source = sources.pop(path)
        if not is_built_in:
            _offer_companions(path.parent, sources)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            # Not importlib: its bytecode cache misses an edit of the same size within the same second.
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def with_companions(path: Path) -> list[Path]:
    """`path` and, for Python, the modules and packages beside it that it imports, directly or not."""
    files = [path]
    for file in files:  # The list grows as it is walked.
        for name in _imported_names(file.read_bytes()) if file.suffix == ".py" else ():
            beside = [path.with_name(f"{name}.py")]
            if name != "evo" and (path.with_name(name) / "__init__.py").is_file():
                beside = sorted(path.with_name(name).rglob("*.py"))
            files += [other for other in beside if other.is_file() and other not in files]
    return files


def pickle_with_code(value: object) -> bytes:
    """`value` for a worker process, with the code of lambdas, notebook cells and loaded files inside."""
    import cloudpickle

    for name, module in list(sys.modules.items()):
        if name.startswith(_PREFIX) or _is_companion(name):
            cloudpickle.register_pickle_by_value(module)
    return bytes(cloudpickle.dumps(value))


def forget_modules_in(folder: Path) -> None:
    """Drop what was loaded or imported from under `folder`, so that other files of the same names can be."""
    prefix = str(folder.resolve())
    sys.path[:] = [entry for entry in sys.path if not entry.startswith(prefix)]
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(prefix):
            del sys.modules[name]


def _offer_companions(folder: Path, sources: dict[Path, bytes]) -> None:
    """Have imports find these `sources`, and not an earlier text of them or their namesakes elsewhere."""
    versions: dict[str, bytes] = {}
    for file, source in sources.items():
        package = file.relative_to(folder).parts[0].removesuffix(".py")
        versions[package] = hashlib.sha256(versions.get(package, b"") + bytes(file) + source).digest()
    if any(_companion_versions.get(package, version) != version for package, version in versions.items()):
        for name in [name for name in sys.modules if name.partition(".")[0] in versions]:
            if _is_companion(name):
                del sys.modules[name]
        for file in sources:
            with suppress(OSError):
                Path(importlib.util.cache_from_source(str(file))).unlink()
    _companion_versions.update(versions)
    # After the libraries, which a user's file must not hide, but before the folders of earlier files.
    if str(folder) in _added_to_path or str(folder) not in sys.path:
        _added_to_path.add(str(folder))
        earlier = [entry for entry in sys.path if entry in _added_to_path and entry != str(folder)]
        sys.path[:] = [entry for entry in sys.path if entry not in _added_to_path] + [str(folder), *earlier]
    _folders.add(str(folder))
    importlib.invalidate_caches()


def _is_companion(name: str) -> bool:
    """Whether the loaded module `name` came from beside a user's file."""
    if name.partition(".")[0] not in _companion_versions:
        return False
    file = Path(getattr(sys.modules[name], "__file__", None) or "")
    depth = name.count(".") + (file.name == "__init__.py")
    return len(file.parents) > depth and str(file.parents[depth]) in _folders


@lru_cache(maxsize=64)
def _imported_names(source: bytes) -> list[str]:
    names = set()
    # A file that does not parse is reported when it is loaded.
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
    return sorted({name.partition(".")[0] for name in names})
