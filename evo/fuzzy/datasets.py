"""Users' tables, as rows for a system to evaluate or as examples for one to learn from."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError, check_count
from evo.fuzzy.rows import LEAST_ROWS
from evo.fuzzy.shapes import Floats
from evo.fuzzy.system import System
from evo.tables import DataTable, read_table

_TRAINING_SHARE = 0.75


class Cases(NamedTuple):
    """Rows (rows × inputs) to evaluate, the table's other columns as text, and notes for the user."""

    rows: Floats
    others: dict[str, list[str]]
    notes: list[str]


class Sample(NamedTuple):
    """Rows (rows × features) and the target of each."""

    rows: Floats
    targets: Floats


class Examples(NamedTuple):
    """A table, split into rows to learn from and rows held out to judge by."""

    features: list[str]
    target: str
    train: Sample
    test: Sample
    notes: list[str]


def read_cases(path: str | Path, system: System) -> Cases:
    """The columns of a table that bear the names of the system's inputs. Empty cells are NaN."""
    table, names = read_table(path), [variable.name for variable in system.inputs]
    notes = []
    if not table.has_header and len(table.names) == len(names):
        notes.append(f"The table has no header, so its columns are taken to be {', '.join(names)}.")
        names = list(table.names)
    columns = _distinct_columns(table, names)
    others = {name: table.text(name) for name in table.names if name not in columns}
    return Cases(table.matrix(columns, allow_empty=True), others, table.notes + notes)


def read_examples(
    path: str | Path,
    target: str | None = None,
    features: Sequence[str] | None = None,
    train_rows: int | None = None,
    system: System | None = None,
) -> Examples:
    """A table's `target` and `features`: by default those of `system`, or its last numbers and the rest.

    The first `train_rows` rows train. By default three quarters do, drawn at random but always alike.
    """
    table = read_table(path)
    notes = list(table.notes)
    target = _target(table, system) if target is None else table.column(target)
    trains = _split(len(table), train_rows, notes)
    if system is not None:
        features = _features_of(system, table, features, notes)
    elif not features:
        features = _informative_columns(table, target, trains, notes)
    *features, target = _distinct_columns(table, [*features, target])
    values = table.matrix([*features, target], allow_empty=True)
    complete = ~np.isnan(values).any(axis=1)
    if not complete.all():
        first = table.line(int(complete.argmin()))
        notes.append(
            f"Rows with an empty cell are left out: {(~complete).sum():,}, the first on line {first:,}."
        )
    train, test = values[trains & complete], values[~trains & complete]
    if len(train) < LEAST_ROWS or not len(test):
        raise InputError(
            f"{path}: tuning needs {LEAST_ROWS} complete rows to train on and 1 to hold out, "
            f"not {len(train):,} and {len(test):,}"
        )
    training, held_out = (Sample(part[:, :-1], part[:, -1]) for part in (train, test))
    return Examples(features, target, training, held_out, notes)


def _distinct_columns(table: DataTable, names: Sequence[str]) -> list[str]:
    columns = [table.column(name) for name in names]
    for index, column in enumerate(columns):
        if column in columns[:index]:
            raise InputError(f"the column {column!r} is asked for twice, among {', '.join(names)}")
    return columns


def _target(table: DataTable, system: System | None) -> str:
    if system is not None:
        named = [column for output in system.outputs if (column := table.find(output.name))]
        if len(named) != 1:
            raise InputError(f"name the column to predict with --target: one of {', '.join(table.names)}")
        return named[0]
    return next(filter(table.is_numeric, reversed(table.names)), table.names[-1])


def _features_of(
    system: System, table: DataTable, features: Sequence[str] | None, notes: list[str]
) -> Sequence[str]:
    """A column for each input: by name where the names allow, else in the order given."""
    inputs = [variable.name for variable in system.inputs]
    if not features:
        return inputs
    if len(features) != len(inputs):
        raise InputError(
            f"--features names {len(features)} columns, but the system's inputs are {', '.join(inputs)}"
        )
    columns = [table.column(feature) for feature in features]
    namesakes = [column if (column := table.find(name)) in columns else None for name in inputs]
    spare = (column for column in columns if column not in namesakes)
    matched = [namesake or next(spare, columns[0]) for namesake in namesakes]
    if None in namesakes:
        pairs = (f"{name} from column {column}" for name, column in zip(inputs, matched, strict=True))
        notes.append(f"The system reads {', '.join(pairs)}.")
    return matched


def _informative_columns(
    table: DataTable, target: str, trains: NDArray[np.bool_], notes: list[str]
) -> list[str]:
    """The numeric columns but `target` that vary in training; without row counters, if others remain."""
    others = [name for name in table.names if name != target]
    numeric = {name: table.numbers(name, allow_empty=True) for name in others if table.is_numeric(name)}
    varied = [name for name, values in numeric.items() if _varies(values[trains])]
    features = [name for name in varied if not np.all(np.diff(numeric[name]) == 1)] or varied
    if not features:
        raise InputError(f"the table has no column of varying numbers from which to predict {target!r}")
    if unused := [name for name in others if name not in features]:
        notes.append(
            f"Left out as text, constants or row counters: {', '.join(unused)}. --features overrides this."
        )
    return features


def _varies(values: Floats) -> bool:
    return len(np.unique(values[~np.isnan(values)])) > 1


def _split(count: int, train_rows: int | None, notes: list[str]) -> NDArray[np.bool_]:
    """Which rows train."""
    if train_rows is not None:
        first = check_count(
            f"--train-rows, of the table's {count:,},", train_rows, LEAST_ROWS, max(count - 1, LEAST_ROWS)
        )
        notes.append(f"The first {first:,} rows train, and the rest are held out.")
        return np.arange(count) < first
    notes.append(
        "A random quarter of the rows is held out, the same in every run. "
        "For a time series, give --train-rows, so that only the past trains."
    )
    return np.random.default_rng(0).permutation(count) < _TRAINING_SHARE * count
