"""From stored outcomes to the files that people read: summary, tables, figures and the page."""

import json
import math
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from evo.errors import InputError
from evo.files import write_atomically
from evo.records import Measure, Report
from evo.study.flags import as_text
from evo.study.folder import Config
from evo.study.outcomes import Job, as_plain
from evo.study.scenario import Scenario
from evo.study.spreadsheet import csv_pieces
from evo.study.stored import Study
from evo.usercode import loading_only

_OUR_FILES = (
    "config.json",
    "summary.json",
    "history.csv",
    "replicates.csv",
    "conclusion.npz",
    "failures.txt",
)


def publish(study: Study, scenario: Scenario, *, page: bool, cut_short: bool = False) -> Study:
    """Write the results of `study` into its folder, and return it with its summary and findings."""
    config = study.config
    # These come first, so that a fault in the report costs nothing else.
    write_atomically(study.folder / "history.csv", csv_pieces(study.history))
    write_atomically(study.folder / "replicates.csv", csv_pieces(study.replicates))
    report = _report_on(study, scenario)
    unfinished = [job for job in config.jobs if job not in study.finished]
    if unfinished or cut_short:
        report = _marked_as_partial(report, unfinished, len(config.jobs))
    summary = _finite(json.loads(json.dumps(dict(report.summary), default=as_plain)))
    write_atomically(study.folder / "summary.json", json.dumps(summary, indent=2, allow_nan=False) + "\n")
    for name, content in _files_of(report, config, scenario, page=page):
        if name.casefold() in _OUR_FILES or not re.fullmatch(r"[^./\\:][^/\\:]*", name):
            raise InputError(f"a report cannot write a file named {name!r}")
        write_atomically(study.folder / name, content)
    return replace(study, summary=summary, findings=list(report.findings))


def command_for(config: Config, scenario: Scenario) -> str:
    """The command that repeats a study."""
    fixed = {name: value for name, value in config.parameters.items() if name not in config.vary}
    words = ["evo", "compare" if config.vary else "run", config.scenario, *scenario.flags.as_words(fixed)]
    for name, values in config.vary.items():
        texts = [f"[{as_text(value)}]" if isinstance(value, list) else as_text(value) for value in values]
        words += ["--vary", f"{name}={','.join(texts)}"]
    if config.measure and Measure(**config.measure) != scenario.measure:
        words += ["--measure", f"{config.measure['name']}:{'max' if config.measure['maximize'] else 'min'}"]
    return shlex.join([*words, "--runs", str(config.runs), "--seed", str(config.seed)])


def _report_on(study: Study, scenario: Scenario) -> Report:
    if study.config.vary:
        from evo.study.comparison import comparison_report

        return comparison_report(study)
    # A report is drawn from the outcomes alone, so a folder that names a file cannot get it run.
    with loading_only(()):
        report = scenario.report(scenario.flags.build(study.parameters), study.outcomes)
    if not isinstance(report, Report):
        raise InputError(f"report() must return an evo.Report, not {type(report).__name__}")
    return replace(report, findings=[report.findings]) if isinstance(report.findings, str) else report


def _marked_as_partial(report: Report, unfinished: Sequence[Job], total: int) -> Report:
    warning = "This study was interrupted, and what follows is the best found by then."
    if unfinished:
        warning = (
            f"This study lacks {len(unfinished):,} of its {total:,} replicates, which may bias what follows."
        )
    numbers = sorted({job.replicate for job in unfinished})
    summary = {**report.summary, "unfinished": True, "missing_replicates": numbers}
    return replace(report, findings=[warning, *report.findings], summary=summary)


def _files_of(report: Report, config: Config, scenario: Scenario, *, page: bool) -> Iterator[tuple[str, Any]]:
    yield from report.files.items()
    for table in report.tables:
        yield f"{table.name}.csv", csv_pieces(table.columns)
    if page:
        from evo.study.page import page_files

        yield from page_files(report, config, scenario.about, command_for(config, scenario))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
