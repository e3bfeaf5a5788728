"""Files that are whole or absent, and hold no pickle."""

import io
import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError

_HEADER = "header.json"


def write_atomically(path: Path, content: str | bytes | Iterator[str]) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the earlier file or none."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            for piece in [content] if isinstance(content, str | bytes) else content:
                file.write(piece.encode(errors="replace") if isinstance(piece, str) else piece)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def save_text(path: str | os.PathLike[str], text: str) -> None:
    """Write to a `path` that the user chose, through any link, and say in one line if that cannot be."""
    try:
        write_atomically(Path(path).resolve(), text)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_archive(path: Path, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
    """Store named `arrays` and a JSON `header` in one .npz file, which `numpy.load` also opens."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(_HEADER, json.dumps(header, default=lambda value: value.tolist()))
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(values), allow_pickle=False)
    write_atomically(path, buffer.getvalue())


def read_archive(path: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The header and arrays of a file from `write_archive`."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name != _HEADER]
            arrays = {name[:-4]: np.lib.format.read_array(archive.open(name)) for name in names}
            return json.loads(archive.read(_HEADER)), arrays
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
        raise InputError(f"{path} is damaged, or is not a file of evo's ({error})") from None


def with_prefix(prefix: str, named: Mapping[str, Any]) -> dict[str, Any]:
    """`named` as a folder of an archive."""
    return {f"{prefix}/{name}": value for name, value in named.items()}


def under_prefix(prefix: str, named: Mapping[str, Any]) -> dict[str, Any]:
    """The folder that `with_prefix` made."""
    return {name.removeprefix(f"{prefix}/"): v for name, v in named.items() if name.startswith(f"{prefix}/")}
