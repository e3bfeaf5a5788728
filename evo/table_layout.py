"""What the top of a table shows: its separator, and which rows are titles, the header and data."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from evo.cells import is_missing, is_number

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""

_SEPARATORS = "\t;|,，"
_NUMBERS_RUN_TOGETHER = re.compile(r"[-+]?[\d.,eE+-]*\d(\s*[\s;|]\s*[-+]?[\d.][\d.,eE+-]*)+")
_UNIT = re.compile(
    r"""[(\[（].*[)\]）] | ([kcmµμn]?[mgslL][²³23]?|min|h) (/\w{1,3})? | [hkM]?(Pa|Wh?|Hz) | ppm | °[CFNE]?
        | (deg(ree)?|year|month|day|hour|person|tonne|met(er|re)|unit)s? | [%℃$€£¥] | USD | EUR | GBP | CNY
        | [万亿千]?([元人吨辆米克年天度]|公里|公斤|平方米) | :?-+:? | =+ |""",
    re.VERBOSE,
)
_TOTAL = re.compile(
    r"(grand )?(totals?|totale|sum|summe|gesamt|mean|average|合计|总计|平均值?)\s*:?", re.IGNORECASE
)
_STATISTIC = re.compile(
    r"(s\.?[de]\.?|st(an)?d(ard)?\.? ?(dev(iation)?)?|stdev|variance|median|m(in|ax)(imum)?|count|标准差):?",
    re.IGNORECASE,
)
_REMARK = re.compile(r"[*(#]|.*[:：]|(\S+\s+){4}")


class Row(NamedTuple):
    """The cells of a row that is not blank, and its line in the file, from 1."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Layout(NamedTuple):
    """The top of a table. `shape` has a letter for each cell of the usual data row: see `_shape`."""

    header: Row | None
    skipped: list[Row]
    data: list[Row]
    shape: str


def split_lines(
    lines: Iterable[str], separator: str, *, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line, counted from 0, and its cells."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    start = 0
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num
    except csv.Error as error:
        raise csv.Error(start) from error


def choose_separator(lines: Sequence[str]) -> str:
    """The separator that cuts most of `lines` into the same number of cells; failing that, `SPACES`."""
    lines = [line for line in lines if line.strip() and not line.startswith("# ")]
    sample = "".join(lines)
    support = {mark: _support(lines, mark) for mark in _SEPARATORS if mark in sample}
    if "," in support and _commas_are_decimal(lines):
        del support[","]
    return max(support, key=support.__getitem__) if any(support.values()) else SPACES


def _commas_are_decimal(lines: Sequence[str]) -> bool:
    """Whether `lines` are columns between spaces, under a header without commas: "town size", "Oslo 7,04"."""
    rows = [line.split() for line in lines]
    even = "," not in lines[0] and not is_number(lines[0].strip()) and len(set(map(len, rows))) == 1
    return even and all(is_number(word) for words in rows for word in words if "," in word)


def _support(lines: Sequence[str], separator: str) -> int:
    """The rows that have the commonest width, or 0 if `separator` cannot be this table's."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(cells for _, cells in split_lines(lines, separator))
    cut = [cells for cells in rows if len(cells) > 1]
    # Titles may outnumber the rows of a tiny table, so a line of words alone does not count against.
    against = sum(map(_runs_numbers_together, cut)) + sum(
        any(map(is_number, cells[0].split()[-2:])) for cells in rows if len(cells) == 1
    )
    if len(cut) <= against or 2 * sum(map(_runs_numbers_together, cut)) >= len(cut):
        return 0
    return Counter(map(len, cut)).most_common(1)[0][1]


def _runs_numbers_together(cells: list[str]) -> bool:
    return any(_NUMBERS_RUN_TOGETHER.fullmatch(cell.strip()) and not is_number(cell) for cell in cells[:9])


def find_layout(rows: list[Row], separator: str | None, has_header: bool | None) -> Layout:
    """Sort the first `rows` of a table into titles, header and data. `has_header` overrules their look."""
    shapes = [_shape(row) for row in rows]
    usual = _usual_shape(rows, shapes)
    start = next((i for i, row in enumerate(rows) if not _is_title(row, shapes[i], usual)), 0)
    found = None if has_header is False else _find_header(rows, shapes, usual, separator)
    if found is None and has_header:
        found = start
    if found is None:
        # Between spaces any title may happen to have a word for each column; elsewhere that is a slip.
        while start and separator != SPACES and _has_slip(rows[start - 1], shapes[start - 1], usual):
            start -= 1
        if has_header is None and _numbers_columns(rows[start:]):
            start += 1
        return Layout(None, rows[:start], rows[start:], usual)
    units = [row for row in rows[found + 1 : found + 2] if _gives_units(row, usual)]
    header = _as_header(rows[found], usual, separator)
    below = [row.cells[0] for row in rows[found + 1 :]]
    if len(header.cells) == len(usual) - 1 and below and header.cells[: len(below)] == below:
        # The labels of a matrix, written without the empty corner.
        header = Row(header.line, ["", *header.cells])
    return Layout(header, rows[:found] + units, rows[found + 1 + len(units) :], usual)


def _shape(row: Row) -> str:
    """A letter a cell, up to the last that is filled: 9 for a number, a for a word, a space for neither."""
    return "".join(
        " " if is_missing(cell) else "9" if is_number(cell) else "a" for cell in row.cells
    ).rstrip()


def _usual_shape(rows: list[Row], shapes: list[str]) -> str:
    plain = [shape for row, shape in zip(rows, shapes, strict=True) if not _is_label(row)] or shapes
    counts = Counter([shape for shape in plain if "9" in shape] or plain)
    return max(counts, key=lambda shape: (counts[shape], shape.count("9"), len(shape)))


def _is_label(row: Row) -> bool:
    """Whether `row` is a comment, or a line such as "Exported:,2024"."""
    return is_comment(row.cells[0]) or row.filled[0].endswith((":", "："))


def is_comment(first_cell: str) -> bool:
    """Whether a row that starts so is a comment. #1 and #ff0000 may be data."""
    return first_cell.startswith(("# ", "##", "```")) or first_cell == "#"


def _is_title(row: Row, shape: str, usual: str) -> bool:
    if _is_label(row):
        return True
    if not shape.lstrip().startswith("a") or shape == usual:
        return False
    # A name that holds the separator, as in "New York 1 2", makes a faulty row of data.
    if usual.count("9") > 1 and re.sub("a+", "a", shape) == re.sub("a+", "a", usual):
        return False
    wordier = shape.count("a") > usual.count("a")
    return "9" not in shape or (wordier and (len(shape) != len(usual) or shape.count("a") > shape.count("9")))


def _has_slip(row: Row, shape: str, usual: str) -> bool:
    """Whether a wordy `row` is data all the same: as wide as the data, with a number or with mere gaps."""
    gaps_only = all(mine in (kind, " ") for mine, kind in zip(shape, usual, strict=False))
    return len(shape) == len(usual) and ("9" in shape or gaps_only) and not _is_label(row)


def _numbers_columns(rows: list[Row]) -> bool:
    """Whether the first of `rows` is the 0, 1, 2 that pandas writes over unnamed columns of decimals."""
    if len(rows) < 4 or rows[0].cells != [str(column) for column in range(len(rows[0].cells))]:
        return False
    columns = zip(*(row.cells for row in rows[1:]), strict=False)
    return sum(all("." in cell or "," in cell for cell in cells) for cells in columns) >= 2


def stated_count(layout: Layout) -> int | None:
    """The lone whole number, if there is one, that stands over a rectangle and so may count its rows."""
    first, *below = layout.data
    if not (len(first.filled) == 1 and first.cells[0].isdecimal() and len(first.cells[0]) < 10):
        return None
    widths = {len(_shape(row)) for row in below}
    over_rectangle = layout.header is None and len(below) > 1 and len(widths) == 1 and min(widths) > 1
    return int(first.cells[0]) if over_rectangle else None


def _find_header(rows: list[Row], shapes: list[str], usual: str, separator: str | None) -> int | None:
    """The first of the rows above the data that look most like column names."""
    used = [column for column, kind in enumerate(usual) if kind != " "]
    merits: dict[int, tuple[bool, ...]] = {}
    for index, row in enumerate(rows):
        names = _as_header(row, usual, separator)
        if _can_name(names, usual, separator):
            complete = all(_cell(names, column) for column in used[1:])
            distinct = len(set(names.filled)) == len(names.filled)
            touches_next = index + 1 < len(rows) and rows[index + 1].line == row.line + 1
            if "9" not in usual and complete:
                return None if _recurs(row, rows[index + 1 :]) else index
            merits[index] = (not _is_units(row), not _is_label(row), complete, distinct, touches_next)
        elif (
            "9" in shapes[index]
            and len(shapes[index]) == len(usual)
            and not _is_title(row, shapes[index], usual)
        ):
            break
    return max(merits, key=merits.__getitem__, default=None)


def _recurs(row: Row, below: list[Row]) -> bool:
    """Whether most words of `row` come again in their columns, as categories do and names do not."""
    others = [other for other in below if other.cells != row.cells]
    again = [any(_cell(other, i) == cell for other in others) for i, cell in enumerate(row.cells) if cell]
    return 2 * sum(again) > len(again)


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _as_header(row: Row, usual: str, separator: str | None) -> Row:
    """`row` without NumPy's comment mark, and with the empty corner that R leaves out above row names."""
    cells = list(row.cells)
    if cells[0].startswith("#") and (cells[0] != "#" or (separator == SPACES and len(cells) > len(usual))):
        cells[0] = cells[0].removeprefix("#").strip()
        cells = cells if cells[0] or separator != SPACES else cells[1:]
    if separator in (SPACES, "\t") and len(cells) == len(usual) - 1 > 1 and usual.startswith("a9"):
        cells.insert(0, "")
    return Row(row.line, cells)


def _can_name(row: Row, usual: str, separator: str | None) -> bool:
    """Whether `row` has words where the data has numbers, over most of the data's columns."""
    shape = _shape(row)
    if separator == SPACES and len(row.cells) != len(usual):
        return False
    if _counts_columns(row, shape, usual):
        return True
    columns = len(usual.replace(" ", ""))
    named = sum(kind != " " and _cell(row, i) != "" for i, kind in enumerate(usual))
    if 2 * named <= columns and not (named == 1 and columns == 2 and shape == " " * (len(usual) - 1) + "a"):
        return False
    if separator == SPACES and "9" in shape:
        # Any title may happen to have a word for each column.
        return False
    above_numbers = Counter(mine for mine, kind in zip(shape, usual, strict=False) if kind == "9")
    return above_numbers["a"] > above_numbers["9"] or "9" not in usual


def _counts_columns(row: Row, shape: str, usual: str) -> bool:
    """Whether `row` numbers the columns after its first: years, or 0, 1, 2 as pandas does."""
    labels = row.cells[1 : len(shape)]
    if len(labels) < 2 or shape[0] == "9" or not all(cell.isdecimal() and len(cell) < 9 for cell in labels):
        return False
    if any(int(right) - int(left) != 1 for left, right in pairwise(labels)):
        return False
    return shape[0] != usual[0] or 1800 < int(labels[0]) < 2200


def _is_units(row: Row) -> bool:
    """Whether `row` holds only units, or is a rule drawn under the header."""
    return all(map(_UNIT.fullmatch, row.cells)) and not all(len(c) == 1 and c.isalpha() for c in row.filled)


def _gives_units(row: Row, usual: str) -> bool:
    """Whether the `row` under the header has no number, nothing over the text, and some unit that we know."""
    if "9" not in usual or "9" in _shape(row):
        return False
    over_text = [cell for cell, kind in zip(row.cells, usual, strict=False) if kind == "a"]
    known = [cell for cell in row.filled if _UNIT.fullmatch(cell) and not is_missing(cell)]
    return _is_units(row) or (bool(known) and all(map(is_missing, over_text)))


def is_statistic(label: str) -> bool:
    """Whether `label` may head a row under a total. On its own it could be a name, such as Max or SD."""
    return _STATISTIC.fullmatch(label) is not None


def is_total(label: str) -> bool:
    """Whether `label` heads a row that sums up those above."""
    return _TOTAL.fullmatch(label) is not None


def is_footnote(row: Row, usual: str, *, set_apart: bool) -> bool:
    """Whether a last `row` is a remark. A bare name in a column of names is a row that lacks its numbers."""
    shape = _shape(row)
    if (
        shape == usual
        or not _is_title(row, shape, usual)
        or (len(shape) == len(usual) and not (set_apart or _is_label(row)))
    ):
        return False
    in_number_column = usual[shape.find("a") :].startswith("9")
    return set_apart or in_number_column or _REMARK.match(" ".join(row.filled)) is not None
