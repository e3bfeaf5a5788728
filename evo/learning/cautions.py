"""What in a user's table would make its scores mislead, as sentences for the findings."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from evo.learning.encoding import holds_amounts
from evo.learning.times import starts_with_dates
from evo.learning.wording import listed
from evo.tables import DataTable

_TIME_NAMES = frozenset(["year", "date", "datetime", "timestamp", "年份", "日期"])


def cautions(
    table: DataTable,
    targets: Sequence[str],
    unasked: Sequence[str],
    time: str | None,
    classes: Sequence[str],
    y: NDArray[np.float64],
) -> list[str]:
    """`unasked` are the features that the user did not name; `y` (rows × targets) indexes any `classes`."""
    found = list(_odd_classes(classes, y))
    if time:
        return found
    times = [name for name in table.names if name not in targets and _is_time(table, name)]
    found += [
        f"Column {name!r} looks like a time, and shuffled folds see the future. To forecast, add --time."
        for name in times[:1]
    ]
    return found + [
        f"Column {name!r} counts the rows, and in a sorted table that gives the answer away."
        " Unless it is a measurement, name the other columns in --features."
        for name in unasked
        if len(unasked) > 1 and name not in times and _counts_rows(table, name)
    ]


def _odd_classes(classes: Sequence[str], y: NDArray[np.float64]) -> Iterator[str]:
    spellings = Counter(label.casefold() for label in classes)
    if alike := [repr(label) for label in classes if spellings[label.casefold()] > 1]:
        yield f"{listed(alike)} differ only in letter case, and were taken as different classes."
    if lone := [repr(label) for code, label in enumerate(classes) if np.count_nonzero(y == code) == 1]:
        yield f"A class of one row cannot be predicted when held out, and may be a slip: {listed(lone)}."


def _is_time(table: DataTable, name: str) -> bool:
    return name.casefold() in _TIME_NAMES or starts_with_dates(table, name)


def _counts_rows(table: DataTable, name: str) -> bool:
    return holds_amounts(table, name) and bool((np.diff(table.numbers(name, allow_empty=True)) == 1).all())
