"""What the command shows while a study runs, and after."""

from __future__ import annotations

import logging
import math
import numbers
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evo.study.stored import Study

_COMPILING = "Compiling kernels for this machine. This happens once; later runs start at once."


def show_value(value: object) -> str:
    """A value for people: six significant digits, and nothing for what is missing."""
    if isinstance(value, bool) or getattr(value, "dtype", None) == "bool":
        return "yes" if value else "no"
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        number = float(value)
        return (
            "" if math.isnan(number) else f"{number:,.0f}" if 1e6 <= abs(number) < 1e15 else f"{number:,.6g}"
        )
    return "" if value is None else str(value)


def printable(text: str) -> str:
    """`text` without control characters, by which a name from a file could command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def columns(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """`rows` as aligned columns, of which the last wraps to the terminal."""
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    lines = []
    for *cells, last in rows:
        lead = indent + "".join(map(str.ljust, cells, widths))
        lines.append(lead + _wrapped(last, " " * len(lead)).lstrip())
    return "\n".join(line.rstrip() for line in lines)


def findings_of(study: Study, *, has_page: bool) -> str:
    """The findings in words, the summary's single values, and where the rest is."""
    single = {name: value for name, value in study.summary.items() if isinstance(value, int | float | str)}
    rows = [(name, show_value(value)) for name, value in single.items() if value not in study.findings]
    rows += [("seed", str(study.config.seed))]
    rows += [("report", str(study.folder / "report.html")) if has_page else ("folder", str(study.folder))]
    sentences = "\n".join(_wrapped(finding, "  ").replace("  ", "• ", 1) for finding in study.findings)
    return printable(f"{sentences}\n\n{columns(rows, '  ')}")


@contextmanager
def showing_progress(title: str) -> Iterator[Callable[[int, int], object] | None]:
    """Show evo's log on standard error and, on a terminal, a bar that the function given moves."""
    if not sys.stderr.isatty():
        with _showing_log(lambda line: print(line, file=sys.stderr), lambda _: None):
            yield None
        return
    from rich import progress
    from rich.console import Console

    parts = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    counts = progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    console = Console(stderr=True, markup=False, highlight=False)
    with progress.Progress(*parts, *counts, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)

        def advance(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total, description=title if done < total else "Reporting")

        with _showing_log(console.print, lambda doing: bar.update(task, description=doing)):
            yield advance


class _LogShower(logging.Handler):
    def __init__(self, say: Callable[[str], object], set_status: Callable[[str], object]) -> None:
        super().__init__()
        self.say, self.set_status, self.has_explained = say, set_status, False

    def emit(self, record: logging.LogRecord) -> None:
        if record.name != "evo.compiled":
            self.say(printable(record.getMessage()))
            return
        if not self.has_explained:
            self.say(_COMPILING)
            self.has_explained = True
        self.set_status(record.getMessage())


@contextmanager
def _showing_log(say: Callable[[str], object], set_status: Callable[[str], object]) -> Iterator[None]:
    log, shower = logging.getLogger("evo"), _LogShower(say, set_status)
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(shower)
    try:
        yield
    finally:
        log.removeHandler(shower)
        log.setLevel(level)


def _wrapped(text: str, indent: str) -> str:
    width = max(min(shutil.get_terminal_size((120, 24)).columns, 140), len(indent) + 30)
    return textwrap.fill(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
