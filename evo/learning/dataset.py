"""A user's table, made ready to learn from, with a note on everything that was done to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError
from evo.learning.cautions import cautions
from evo.learning.encoding import (
    MOST_CATEGORIES,
    Encoding,
    bounded_numbers,
    match_columns,
    read_naming,
    respelled,
    why_useless,
)
from evo.learning.folds import find_copies
from evo.learning.times import holds_dates, read_times
from evo.learning.wording import counted, listed
from evo.tables import DataTable, read_table

MOST_CLASSES = 100
FEWEST_ROWS = 4

# "None" and "-" are left out, since they make good names for a class.
_NO_CLASS = frozenset(["", "?", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null"])
# 1,000 may be a thousand, and so is not merged with 1.
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+|,\d\d?)?")


@dataclass(frozen=True)
class Rows:
    """Features `X` (rows × columns), NaN where a number is missing, and each row's time if there is one."""

    X: NDArray[np.float64]
    times: NDArray[np.float64] | None = None

    def __getitem__(self, rows: NDArray[Any]) -> "Rows":
        return Rows(self.X[rows], None if self.times is None else self.times[rows])


@dataclass(frozen=True)
class Dataset:
    """The `known` rows with their answers `y` (rows × targets), and the `new` rows to predict.

    To classify, `y` holds indices of `classes`; to regress, `classes` is empty. The first `numeric` of the
    `columns` are numbers, and the rest indicators. `row_numbers` count the table's rows from 1. If some rows
    are copies, `originals` has for each row the first that equals it.
    """

    source: str
    columns: list[str]
    numeric: int
    targets: list[str]
    classes: list[str]
    known: Rows
    y: NDArray[np.float64]
    row_numbers: NDArray[np.intp]
    originals: NDArray[np.intp] | None
    new: Rows
    new_cells: dict[str, NDArray[Any]]
    time: str | None
    dated: bool
    notes: list[str]
    warnings: list[str]


def read_dataset(
    path: str | Path,
    targets: Sequence[str],
    *,
    classify: bool,
    features: Sequence[str] | None = None,
    time: str | None = None,
    predict: str | Path | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read the table at `path` to learn `targets`, and the rows to `predict` from a second table."""
    table = read_naming(path, targets, sheet)
    if not targets:
        raise InputError(f"{path}: name the column to predict with --target: {listed(table.names, 'or')}")
    targets = list(dict.fromkeys(map(table.column, targets)))
    time = table.column(time) if time else None
    if time in targets:
        raise InputError(f"{path}: {time!r} cannot be both the time and a target")
    notes = list(table.notes)
    named, features = features or (), _choose_features(table, targets, features, time, notes)
    classes, y = _read_classes(table, targets[0], notes) if classify else ([], _read_values(table, targets))
    rows = _answered_rows(table, y, notes)
    encoding = Encoding.of(table, features)
    X = encoding.matrix(table, dict(zip(features, features, strict=True)))
    known = Rows(X, read_times(table, time) if time else None)[rows]
    notes += _encoding_notes(encoding, known.X)
    originals = None if time else find_copies(known.X, len(encoding.numeric))
    if originals is not None:
        copies = counted(len(rows) - len(np.unique(originals)), "row")
        notes.append(f"Rows with the same features were held out together: {copies} repeated an earlier one.")
    dates = table.text(time) if time and holds_dates(table, time) else []
    new, new_cells = known[rows[:0]], {}
    if predict is not None:
        second = _read_new_rows(predict, features, encoding)
        new_features = _new_features(second, table.names, features, encoding, notes)
        new = Rows(new_features, _new_times(second, time, dates, known, notes))
        new_cells = {name: _as_written(second, name) for name in second.names}
    return Dataset(
        source=Path(path).name,
        columns=encoding.labels,
        numeric=len(encoding.numeric),
        targets=targets,
        classes=classes,
        known=known,
        y=y[rows],
        row_numbers=rows + 1,
        originals=originals,
        new=new,
        new_cells=new_cells,
        time=time,
        dated=bool(dates),
        notes=notes,
        warnings=cautions(table, targets, [] if named else features, time, classes, y[rows]),
    )


def _answered_rows(table: DataTable, y: NDArray[np.float64], notes: list[str]) -> NDArray[np.intp]:
    rows = np.flatnonzero(~np.isnan(y).any(axis=1))
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"{table.source}: {counted(len(rows), 'row')} with a target; expected at least {FEWEST_ROWS}"
        )
    if len(rows) < len(table):
        notes.append(f"Left out for want of a target: {counted(len(table) - len(rows), 'row')}.")
    return rows


def _choose_features(
    table: DataTable, targets: list[str], named: Sequence[str] | None, time: str | None, notes: list[str]
) -> list[str]:
    if named:
        features = list(dict.fromkeys(map(table.column, named)))
        for name in set(features) & set(targets):
            raise InputError(f"{table.source}: {name!r} cannot be both a feature and a target")
        return features
    reasons = {name: why_useless(table, name) for name in table.names if name not in [*targets, time]}
    left_out = [f"Column {name!r} was left out: {why}" for name, why in reasons.items() if why]
    notes += [f"{sentence}. Name it in --features to use it." for sentence in left_out]
    features = [name for name, why in reasons.items() if not why]
    if not features and time and table.is_numeric(time):
        return [time]
    if not features:
        raise InputError(". ".join([f"{table.source}: no column is left to learn from", *left_out[:1]]))
    return features


def _read_values(table: DataTable, targets: list[str]) -> NDArray[np.float64]:
    return np.column_stack([bounded_numbers(table, name) for name in targets])


def _read_classes(table: DataTable, target: str, notes: list[str]) -> tuple[list[str], NDArray[np.float64]]:
    """The classes in order, and each row's index among them (rows × 1), or NaN."""
    written = [cell if cell.casefold() not in _NO_CLASS else "" for cell in table.text(target)]
    labels = respelled(written)
    for stray, usual in sorted(set(zip(written, labels, strict=True))):
        if stray != usual:
            notes.append(f"Class {stray!r} was taken as {usual!r}.")
    classes = sorted(set(labels) - {""})
    if by_value := _numbered_classes(classes):
        # 1 and 1.0 are one class, and 2 comes before 10.
        labels = [by_value.get(label, "") for label in labels]
        classes = list(dict.fromkeys(by_value.values()))
    if len(classes) < 2:
        raise InputError(
            f"{table.source}: column {target!r} has {counted(len(classes), 'class')}; expected at least 2"
        )
    if len(classes) > min(MOST_CLASSES, max(2, len(table) * 2 // 3)):
        raise InputError(
            f"{table.source}: column {target!r} has {len(classes):,} values in {len(table):,} rows;"
            f" expected at most {MOST_CLASSES} classes of a few rows each. To predict a number, use regress"
        )
    codes = {label: float(code) for code, label in enumerate(classes)}
    return classes, np.array([codes.get(label, np.nan) for label in labels])[:, None]


def _numbered_classes(labels: list[str]) -> dict[str, str]:
    """If all `labels` are numbers: each of them, in order, and the shortest spelling of its value."""
    if not all(map(_PLAIN_NUMBER.fullmatch, labels)):
        return {}
    values = [float(label.replace(",", ".")) for label in labels]
    spelling: dict[float, str] = {}
    ordered = sorted(zip(values, labels, strict=True), key=lambda pair: (pair[0], len(pair[1])))
    return {label: spelling.setdefault(value, label) for value, label in ordered}


def _encoding_notes(encoding: Encoding, X: NDArray[np.float64]) -> list[str]:
    notes = []
    for name, values in encoding.categories.items():
        which = (
            f"{MOST_CATEGORIES} commonest values"
            if len(values) == MOST_CATEGORIES
            else counted(len(values), "value")
        )
        empty = ", the empty cell among them" if "" in values else ""
        notes.append(f"Text column {name!r} became a 0/1 indicator for each of its {which}{empty}.")
    return notes + _gap_notes(encoding, X, "")


def _gap_notes(encoding: Encoding, X: NDArray[np.float64], where: str) -> list[str]:
    gaps = np.isnan(X).sum(axis=0)
    places = [f"{name!r} ({count:,})" for name, count in zip(encoding.numeric, gaps, strict=False) if count]
    return (
        [f"Empty cells{where} in {listed(places)} took the median of the rows being trained on."]
        if places
        else []
    )


def _read_new_rows(path: str | Path, features: list[str], encoding: Encoding) -> DataTable:
    """Among words alone any first row looks like a header, unless its words are known values."""
    if not encoding.numeric:
        bare = read_table(path, header=False)
        known = {value for values in encoding.categories.values() for value in values}
        first = [bare.text(name)[0] for name in bare.names]
        if sum(cell in known and cell not in features for cell in first) >= len(features):
            return bare
    return read_naming(path, features)


def _new_features(
    table: DataTable, trained_names: Sequence[str], features: list[str], encoding: Encoding, notes: list[str]
) -> NDArray[np.float64]:
    """The features of the rows to predict. Without a header, the table may also repeat every column."""
    notes += [f"In the table of new rows: {note}" for note in table.notes]
    order = trained_names if not table.has_header and len(table.names) == len(trained_names) else features
    columns = match_columns(table, order)
    if not table.has_header:
        notes.append(f"The new rows have no header; their columns were taken as {listed(order)}.")
    X = encoding.matrix(table, columns)
    notes += _gap_notes(encoding, X, " of the new rows")
    for name, count in encoding.unknown(table, columns).items():
        notes.append(
            f"In {counted(count, 'new row')}, {name!r} has an unknown value, which sets no indicator."
        )
    return X


def _new_times(
    table: DataTable, time: str | None, dates: list[str], known: Rows, notes: list[str]
) -> NDArray[np.float64] | None:
    if time is None or known.times is None:
        return None
    if table.has_header and (name := table.find(time)):
        return read_times(table, name, like=dates) if dates else table.numbers(name)
    notes.append(f"The new rows have no column {time!r}, and were taken as the next steps in time.")
    steps = np.diff(np.unique(known.times))
    return np.asarray(
        known.times.max() + np.median(steps if len(steps) else 1) * np.arange(1, len(table) + 1)
    )


def _as_written(table: DataTable, name: str) -> NDArray[Any]:
    """A column to be shown again beside the predictions: numbers if nothing is lost by that, else text."""
    cells = table.text(name)
    try:
        values = table.numbers(name)
    except InputError:
        return np.array(cells)
    whole = [f"{value:.0f}" for value in values] == cells and np.abs(values).max() < 2**53
    return values.astype(np.int64) if whole else np.array(cells) if all(map(str.isdecimal, cells)) else values
