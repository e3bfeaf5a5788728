"""A caller's rows, as lists, arrays, dicts or data frames, turned into checked arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError, check_count, unknown_name
from evo.fuzzy.shapes import Floats

LEAST_ROWS = 5


def column_names(rows: Any) -> list[str] | None:
    """The names of the columns, if `rows` has any."""
    keys = list(rows.keys()) if hasattr(rows, "keys") else []
    return list(map(str, keys)) if any(isinstance(key, str) for key in keys) else None


def as_table(rows: Any, inputs: Sequence[str]) -> tuple[NDArray[Any], bool]:
    """`rows` as (rows × inputs) of any real dtype, and whether they were one flat row."""
    named, width = column_names(rows), len(inputs)
    table = _as_reals("rows", _by_name(rows, inputs) if named else rows)
    if table.ndim == 2 and table.shape[1] == width:
        return table, False
    if table.ndim < 2 and (table.size in (0, width) or width == 1):
        return table.reshape(-1, width), table.size == width and bool(width > 1 or named or table.ndim == 0)
    raise InputError(
        f"rows must have a column for each of {width} inputs ({', '.join(inputs)}), not shape {table.shape}"
    )


def check_examples(rows: Any, targets: Any, inputs: Sequence[str] | None) -> tuple[Floats, Floats]:
    """`rows` as (rows × inputs) and `targets` as (rows,), if they are enough finite numbers."""
    given = as_table(rows, inputs)[0] if inputs else _as_reals("rows", rows)
    table = np.array(given[:, None] if given.ndim == 1 else given, dtype=float, order="C")
    wanted = _as_reals("targets", targets).astype(float)
    if table.ndim != 2 or wanted.shape not in ((len(table),), (len(table), 1)):
        raise InputError(
            f"expected (rows × inputs) and a target a row, not shapes {table.shape} and {wanted.shape}"
        )
    check_count("the number of training rows", len(table), LEAST_ROWS)
    wanted = wanted.ravel()
    if not (sound := (np.abs(table) < 1e100).all(axis=1) & (np.abs(wanted) < 1e100)).all():
        raise InputError(f"training row {sound.argmin() + 1:,} has a missing, infinite or enormous value")
    return table, wanted


def _by_name(columns: Any, names: Sequence[str]) -> NDArray[Any]:
    for name in names:
        if name not in columns:
            raise unknown_name("column", name, map(str, columns.keys()))
    values = [_as_reals(f"the column {name!r}", columns[name]) for name in names]
    try:
        return np.stack(np.broadcast_arrays(*values), axis=-1)
    except ValueError:
        raise InputError(f"the columns {', '.join(names)} must be equally long") from None


def _as_reals(what: str, values: Any) -> NDArray[Any]:
    """`values` without a copy where they are an array of numbers already. Masked ones become NaN."""
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must hold numbers alone: {error}") from None
    if array.dtype.kind not in "fiub":
        raise InputError(f"{what} must hold real numbers, not {array.dtype.name}")
    return np.where(np.ma.getmaskarray(values), np.nan, array) if np.ma.isMaskedArray(values) else array
