"""A table's column of times, as numbers that can be ordered and subtracted."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial

import numpy as np
from numpy.typing import NDArray

from evo.tables import DataTable

_DAYS = ["%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y"]
_DAYS += ["%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y", "%d-%B-%Y", "%B-%d-%Y"]
_HOURS = ["", "-%H:%M", "-%H:%M:%S", "-%I:%M-%p", "-%I:%M:%S-%p"]
_FORMATS = [day + hour for day in _DAYS for hour in _HOURS]
_FORMATS += ["%Y", "%Y-%m", "%m-%Y", "%b-%Y", "%B-%Y"]
_SHORT_YEAR_FIRST = ["%y-%m-%d" + hour for hour in _HOURS]
_DIVIDERS = re.compile(r"[\s,./年月日-]+")

_YEAR, _MONTH, _DAY = r"(19\d\d|20\d\d)", "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_PACKED = re.compile(f"{_YEAR}{_MONTH}{_DAY}?")
_PACKED_YEAR_LAST = re.compile(f"{_DAY}{_DAY}{_YEAR}")
_QUARTER = re.compile(r"(\d{4})-?[Qq]([1-4])|[Qq]([1-4])-?(\d{4})")
_DATES_LIKE_NUMBERS = [
    _PACKED,
    _PACKED_YEAR_LAST,
    re.compile(rf"(0?[1-9]|1[0-2])\.{_YEAR}"),
    re.compile(rf"{_YEAR}\.{_MONTH}"),
    re.compile(rf"{_YEAR}\.([1-9]|1[0-2])"),
]


def holds_dates(table: DataTable, name: str) -> bool:
    """Whether a column of times is dates. 202412 and 12.2024 are: as numbers, they are out of step."""
    if not table.is_numeric(name):
        return True
    cells = table.text(name)
    # Without a month of two digits, 2024.5 is as likely the middle of the year.
    tenths = all(cell[-2:-1] == "." for cell in cells)
    return not tenths and any(all(map(form.fullmatch, cells)) for form in _DATES_LIKE_NUMBERS)


def starts_with_dates(table: DataTable, name: str) -> bool:
    """Whether a column of text, whatever its name, begins with a few dates."""
    cells = [] if table.is_numeric(name) else table.text(name)[:5]
    parsers: list[Callable[[str], datetime]] = [datetime.fromisoformat]
    parsers += [partial(_parse, form) for form in _FORMATS]
    return bool(cells) and any(len(_days(cells, parser)) == len(cells) for parser in parsers)


def read_times(table: DataTable, name: str, like: Sequence[str] = ()) -> NDArray[np.float64]:
    """A column of numbers as they are, or of dates as days. 01/02/2024 is never guessed.

    Dates that are open to doubt are read in the way that also fits the dates `like`.
    """
    if not (like or holds_dates(table, name)):
        return table.numbers(name)
    cells = table.text(name)
    if len(iso := _days(cells, datetime.fromisoformat)) == len(cells):
        return np.array(iso)
    readings = {form: _days(cells, partial(_parse, form)) for form in _FORMATS + _SHORT_YEAR_FIRST}
    whole = {form: days for form, days in readings.items() if len(days) == len(cells)}
    if not whole:
        row = max(map(len, [iso, *readings.values()]))
        raise table.error(row, name, f"expected {'' if like else 'a number, or '}dates written in one way")
    earlier = {form: _days(like, partial(_parse, form)) for form in whole}
    forms = [form for form in whole if len(earlier[form]) == len(like)] or list(whole)
    # Almost any 31/01/24 could have its year first. That is a rival only if it draws the dates together.
    closest = min(forms, key=lambda form: np.ptp(earlier[form] + whole[form]))
    rivals = [whole[form] for form in forms if form == closest or form in _FORMATS]
    for row in np.flatnonzero(np.ptp(rivals, axis=0))[:1]:
        parts = "day or month" if closest in _FORMATS else "day or year"
        raise table.error(row, name, f"nothing shows whether {parts} is first; expected 2024-01-31")
    return np.array(rivals[0])


def _parse(form: str, cell: str) -> datetime:
    plain = _DIVIDERS.sub("-", cell).strip("-")
    if packed := _PACKED.fullmatch(plain) or _PACKED_YEAR_LAST.fullmatch(plain):
        plain = "-".join(filter(None, packed.groups()))
    if quarter := _QUARTER.fullmatch(plain):
        plain = f"{quarter[1] or quarter[4]}-{3 * int(quarter[2] or quarter[3]) - 2}"
    return datetime.strptime(plain, form)


def _days(cells: Sequence[str], parser: Callable[[str], datetime]) -> list[float]:
    """Days since 1970, as far as `parser` can read the cells."""
    days = []
    for cell in cells:
        try:
            moment = parser(cell)
        except ValueError:
            break
        days.append(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86400)
    return days
