"""The syntax of a TSPLIB file: `KEY : value` lines, and sections of numbers."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError

_KEYWORD_LINE = re.compile(r"\n[^\S\n]*([A-Za-z]\w*)[^\S\n]*(:?)(.*)")
_COMMENT_LINE = re.compile(r"^[^\S\n]*#.*", re.MULTILINE)
_KEYS = frozenset(
    ["NAME", "TYPE", "COMMENT", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "DISPLAY_DATA_TYPE"]
)


@dataclass(frozen=True)
class Entry:
    """A keyword on its `line`, and the `text` that follows it: a value, or a section's numbers."""

    path: str
    line: int
    keyword: str
    text: str

    @property
    def word(self) -> str:
        """The first word of the value, in capitals."""
        return "".join(self.text.split()[:1]).upper()

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}, line {line or self.line}: {problem}")

    def error_at(self, index: int, problem: str) -> InputError:
        """The error to raise for the section's number at `index`, counted from 0."""
        line, token = next(islice(self._tokens(), index, None))
        return self.error(f"{problem}, found {token[:40]!r}", line)

    def numbers(self) -> NDArray[np.float64]:
        """The section as one stream of finite numbers, whatever its line breaks."""
        with suppress(ValueError):
            values = _parse(self.text.replace("\n", " ")).ravel()
            if np.isfinite(values).all():
                return values
        wrong = next((i for i, (_, token) in enumerate(self._tokens()) if not _is_finite(token)), 0)
        raise self.error_at(wrong, f"expected a number in {self.keyword}")

    def records(self, fields: tuple[str, ...]) -> NDArray[np.float64]:
        """The section as (lines × fields) finite numbers."""
        with suppress(ValueError):
            values = _parse(self.text)
            if values.shape[1] == len(fields) and np.isfinite(values).all():
                return values
        for line, tokens in self._lines():
            if len(tokens) != len(fields):
                found = " ".join(tokens)[:60]
                raise self.error(f"expected {', '.join(fields[:-1])} and {fields[-1]}, found {found!r}", line)
        return self.numbers().reshape(-1, len(fields))

    def _lines(self) -> Iterator[tuple[int, list[str]]]:
        lines = enumerate(map(str.split, self.text.split("\n")), self.line)
        return ((line, tokens) for line, tokens in lines if tokens)

    def _tokens(self) -> Iterator[tuple[int, str]]:
        return ((line, token) for line, tokens in self._lines() for token in tokens)


def split_entries(path: str | Path, text: str) -> dict[str, Entry]:
    """The entries of a file by keyword, up to EOF or the end."""
    text = text.rstrip("\x1a")
    above, *parts = _KEYWORD_LINE.split("\n" + (_COMMENT_LINE.sub("", text) if "#" in text else text))
    line = above.count("\n")
    entries: dict[str, Entry] = {}
    for word, colon, value, below in zip(*(parts[field::4] for field in range(4)), strict=True):
        line, keyword = line + 1, word.upper()
        if keyword == "EOF":
            break
        is_section = keyword.endswith("_SECTION")
        entry = Entry(str(path), line, keyword, value + below if is_section else value.strip())
        if not (is_section or colon or keyword in _KEYS):
            raise entry.error(f"expected a number or KEY : value, found {word[:40]!r}")
        if not is_section and below.strip():
            raise entry.error(f"data follows {keyword}; expected a keyword such as NODE_COORD_SECTION first")
        if keyword in entries and keyword != "COMMENT" and entries[keyword].text != entry.text:
            raise entry.error(f"{keyword} was already given on line {entries[keyword].line}")
        entries[keyword] = entry
        line += below.count("\n")
    return entries


def _parse(text: str) -> NDArray[np.float64]:
    if not text or text.isspace():
        return np.empty((0, 0))
    return np.loadtxt(io.BytesIO(text.encode()), comments=None, ndmin=2, encoding="utf-8")


def _is_finite(token: str) -> bool:
    try:
        return token.isascii() and "_" not in token and math.isfinite(float(token))
    except ValueError:
        return False
