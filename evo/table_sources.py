"""The rows of a text file or of a workbook's sheet, as cells of text."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.cells import Decimal, plain_reader
from evo.errors import InputError, check_memory, unknown_name
from evo.table_layout import SPACES, choose_separator, split_lines
from evo.text import MAX_BYTES, decode, read_bytes

MAX_CELLS = 50_000_000

SAMPLE_ROWS = 100
"""The rows that are looked at to tell how a table is laid out."""

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)


class TextSource:
    """Delimited text."""

    row_word = "line"

    def __init__(self, path: str | Path, text: str) -> None:
        self.name = str(path)
        self.notes: list[str] = []
        declared = _SEPARATOR_LINE.match(text)
        # Lines are read from bytes, because a StringIO would take four bytes a character.
        self._content = (text[declared.end() - 1 :] if declared else text).rstrip("\x1a").encode()
        sample = list(islice(filter(str.strip, _lines(self._content)), SAMPLE_ROWS))
        self.separator: str | None = declared[1] if declared else choose_separator(sample)

    def rows(self, first_line: int = 1, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row from `first_line` on, with its line number."""
        lines = islice(_lines(self._content), first_line - 1, None)
        try:
            for line, cells in split_lines(lines, self.separator or SPACES, strict=strict):
                yield first_line + line, cells
        except csv.Error as error:
            raise InputError(
                f"{self.name}, line {first_line + error.args[0]}: a quotation mark is out of place or never"
                f" closed, or a cell is longer than {csv.field_size_limit():,} characters"
            ) from None

    def row_count(self) -> int:
        """The rows, blank ones too, without reading them."""
        return self._content.count(b"\n")

    def plain_columns(self, first_line: int, shape: str, decimal: Decimal) -> list[NDArray[Any]] | None:
        """The columns from `first_line` on, if NumPy's parser can take every row as it stands."""
        body = io.BytesIO(self._content)
        for _ in range(first_line - 1):
            body.readline()
        content = body.read().rstrip(b"\n")
        quoted = b'"' in content
        if b"#" in content or b"```" in content or (quoted and b' "' in content):
            return None
        records = _parse_records(content, self.separator, shape, decimal)
        if records is None:
            return None
        # NumPy lets a quotation mark that is never closed swallow the lines after it.
        if quoted and (content.count(b'"') % 2 or len(records) != content.count(b"\n") + 1):
            return None
        return [records[name] for name in records.dtype.names or ()]


def _parse_records(
    content: bytes, separator: str | None, shape: str, decimal: Decimal
) -> NDArray[np.void] | None:
    """A record a row. NumPy converts the numbers itself unless there are gaps, or commas that must stay."""
    load: Callable[..., NDArray[Any]] = partial(
        np.loadtxt,
        dtype=np.dtype([("", np.float64 if kind == "9" else object) for kind in shape]),
        comments=None,
        delimiter=None if separator == SPACES else separator,
        quotechar='"',
        ndmin=1,
    )
    with suppress(ValueError):
        if decimal == ".":
            return load(_lines(content))
        if separator != "," and b"." not in content and "a" not in shape:
            return load(_lines(content.replace(b",", b".")))
    with suppress(ValueError):
        numeric = [column for column, kind in enumerate(shape) if kind == "9"]
        filled = re.sub(rb"\n(?:%b)+(?=\n|\Z)" % re.escape((separator or SPACES).encode()), b"", content)
        records = load(_lines(filled), converters=dict.fromkeys(numeric, plain_reader(decimal)))
        gaps = np.isnan([records[f"f{column}"] for column in numeric])
        # A row without any number may be blank, and a last row with a gap may be a footnote.
        if not gaps.all(axis=0).any() and not gaps[:, -1].any():
            return records
    return None


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="\n")


class SheetSource:
    """A sheet of an Excel or OpenDocument workbook: the one named, or the first that holds numbers."""

    row_word = "row"
    separator = None

    def __init__(self, path: str | Path, content: bytes, sheet: str | None) -> None:
        import python_calamine as calamine

        try:
            _check_unpacked_size(path, content)
            with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
                if sheet is not None and sheet not in book.sheet_names:
                    raise InputError(f"{path}: {unknown_name('sheet', sheet, book.sheet_names)}")
                visible = [
                    about.name
                    for about in book.sheets_metadata
                    if about.visible == calamine.SheetVisibleEnum.Visible
                    and about.typ == calamine.SheetTypeEnum.WorkSheet
                ]
                title, self._values = _first_table(path, book, visible if sheet is None else [sheet])
        except calamine.PasswordError:
            raise InputError(f"{path}: the workbook has a password; save a copy without one") from None
        except (calamine.CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
            raise InputError(f"{path}: not a workbook that can be read ({error})") from None
        several = len(visible) > 1
        self.name = f"{path}, sheet {title!r}" if several else str(path)
        self.notes = [f"Of the workbook's {len(visible)} sheets, {title!r} was read."] if several else []

    def rows(self, first_line: int = 1, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row from `first_line` on, with its number in the sheet."""
        for line, values in enumerate(self._values[first_line - 1 :], first_line):
            yield line, list(map(_as_text, values))

    def row_count(self) -> int:
        """The rows, blank ones too."""
        return len(self._values)


def _check_unpacked_size(path: str | Path, content: bytes) -> None:
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path}: unpacked, the workbook passes the limit of {MAX_BYTES / 1e6:g} MB")


def _first_table(path: str | Path, book: Any, titles: Sequence[str]) -> tuple[str, list[list[object]]]:
    """The first sheet with a few rows of numbers, or else the longest: a cover sheet has neither."""
    longest: tuple[str, list[list[object]]] = ("", [])
    for title in titles:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        check_size(str(path), (last_row + 1) * (last_column + 1), bytes_a_cell=60)
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        if sum(any(type(value) in (int, float) for value in row) for row in values[:SAMPLE_ROWS]) > 2:
            return title, values
        longest = max(longest, (title, values), key=lambda candidate: len(candidate[1]))
    return longest


def _as_text(value: object) -> str:
    if isinstance(value, float):
        # Whole numbers, such as labels, are floats too. A fourth decimal keeps 1.234 from passing for 1234.
        text = repr(value).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(getattr(value, "value", value))


def check_size(name: str, cells: int, bytes_a_cell: int) -> None:
    """Refuse a table of more `cells` than the limit or the memory allows."""
    if cells > MAX_CELLS:
        raise InputError(f"{name}: about {cells:,} cells; the limit is {MAX_CELLS:,}")
    check_memory(f"{name}: reading the table", bytes_a_cell * cells)


def open_source(path: str | Path, sheet: str | None) -> TextSource | SheetSource:
    """The rows of `path`. Its content, not its suffix, tells a workbook from text."""
    content = read_bytes(path)
    if content.startswith(_WORKBOOK_SIGNATURES):
        return SheetSource(path, content, sheet)
    if sheet is not None:
        raise InputError(f"{path}: this is not a workbook, so it has no sheet {sheet!r}")
    return TextSource(path, decode(content, path))
