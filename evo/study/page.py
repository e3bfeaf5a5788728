"""A report as one self-contained page, with each figure also as a file."""

import base64
import numbers
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

from evo.records import Animation, Report, Table
from evo.study.figures import animation_gif, chart_png
from evo.study.flags import as_text
from evo.study.folder import Config
from evo.study.spreadsheet import row_count
from evo.study.terminal import show_value


def page_files(report: Report, config: Config, about: str, command: str) -> Iterator[tuple[str, bytes | str]]:
    """The name and content of each figure, and last of report.html."""
    pictures = []
    for chart in report.charts:
        kind, image = (
            ("gif", animation_gif(chart)) if isinstance(chart, Animation) else ("png", chart_png(chart))
        )
        pictures.append((chart, f"data:image/{kind};base64,{base64.b64encode(image).decode()}"))
        yield f"{chart.name}.{kind}", image
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    fixed = {name: value for name, value in config.parameters.items() if name not in config.vary}
    page = template.render(
        report=report,
        config=config,
        pictures=pictures,
        tables=[_shown(table) for table in report.tables if table.shown],
        about=about.split("\n\n"),
        command=command,
        parameters=[(name, as_text(value)) for name, value in fixed.items() if value not in (None, [])],
    )
    yield "report.html", page


def _shown(table: Table) -> tuple[Table, list[bool], list[Any], int]:
    """The table, which of its columns hold numbers, its first rows as text, and how many it has."""
    columns = [list(values[: table.shown]) for values in table.columns.values()]
    numeric = [all(isinstance(cell, numbers.Real | None) for cell in cells) for cells in columns]
    rows = list(zip(*(map(show_value, cells) for cells in columns), strict=True))
    return table, numeric, rows, row_count(table.columns)
