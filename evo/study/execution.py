"""Carrying a study through, from its replicates to its report, whatever fails on the way."""

import shlex
import shutil
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from evo.errors import InputError, ReplicateError, check_count
from evo.files import write_atomically
from evo.randomness import globals_restored
from evo.study.folder import Config, RunFolder
from evo.study.outcomes import Job
from evo.study.publish import publish
from evo.study.schedule import Progress, Schedule
from evo.study.stored import Study
from evo.study.task import Failure, Task
from evo.study.workers import LocalWorker
from evo.threads import core_count


@dataclass(frozen=True)
class Means:
    """How a study is carried out, which never changes its results."""

    jobs: int | None
    cluster: str | None
    report: bool
    progress: Progress | None

    def __post_init__(self) -> None:
        if self.jobs not in (None, -1):
            check_count("--jobs", self.jobs, most=1024)
        if self.progress and not callable(self.progress):
            raise InputError(
                f"progress must be a function of the replicates done and in all, not {self.progress!r}"
            )


def carry_out(
    task: Task, config: Config, folder: RunFolder, places: Mapping[str, Path], means: Means
) -> Study:
    schedule = Schedule(task, config.jobs, folder, means.progress)
    # Threads in BLAS would change its rounding with the number of jobs, and compete with them for cores.
    with globals_restored(), threadpool_limits(1):
        try:
            _run_replicates(schedule, places, means)
            folder.flush()
            if schedule.failures:
                _report_failures(schedule, config, means)
            shutil.rmtree(folder.checkpoints, ignore_errors=True)
            (folder.path / "failures.txt").unlink(missing_ok=True)
            return _finish(schedule, config, means)
        except BaseException as error:
            if folder.has_stored or not isinstance(error, InputError):
                with suppress(OSError):
                    folder.flush()
            if schedule.cut_short:
                _finish(schedule, config, means)
                error.add_note(f"The best so far is in {folder.path}.")
            if isinstance(error, KeyboardInterrupt | OSError):
                code = [name for name in config.inputs if name.endswith(".py")]
                error.add_note(f"To go on: {shlex.join(['evo', 'resume', str(folder.path), *code])}")
            raise


def _run_replicates(schedule: Schedule, places: Mapping[str, Path], means: Means) -> None:
    if means.cluster:
        from evo.study.cluster import channels_to

        with channels_to(means.cluster, schedule.task, {str(p): p for p in places.values()}) as channels:
            schedule.run(channels, only_if_worthwhile=False, work_here=False)
    else:
        processes = core_count() if means.jobs in (None, -1) else means.jobs or 1
        workers = [LocalWorker(schedule.task) for _ in range(processes - 1)]
        schedule.run(workers, only_if_worthwhile=means.jobs is None)


def _finish(schedule: Schedule, config: Config, means: Means) -> Study:
    folder, task, cut_short = schedule.folder, schedule.task, bool(schedule.cut_short)
    study = Study(folder.path, config, folder.outcomes | schedule.cut_short)
    if not can_report(study):
        return study
    if task.scenario.conclude and not config.vary:
        conclusion = None if cut_short else folder.read_conclusion()
        if conclusion is None:
            conclusion = task.conclude(study.outcomes)
            if not cut_short:
                folder.write_conclusion(conclusion, len(folder.outcomes))
        study = replace(study, conclusion=conclusion)
    return publish(study, task.scenario, page=means.report, cut_short=cut_short)


def can_report(study: Study) -> bool:
    """A study needs one replicate; a comparison, two that every variant has finished."""
    finished = Counter(job.replicate for job in study.finished)
    whole = sum(count == len(study.config.variants) for count in finished.values())
    return whole >= (2 if study.config.vary else 1)


def _report_failures(schedule: Schedule, config: Config, means: Means) -> None:
    folder, failures = schedule.folder, sorted(schedule.failures.items())
    accounts = [_account_of(job, failure, config) for job, failure in failures]
    numbers = ", ".join(map(str, sorted({job.replicate for job, _ in failures})[:30]))
    message = (
        f"{accounts[0]}\n{len(failures):,} of {len(config.jobs):,} replicates failed (numbers {numbers})."
    )
    if folder.outcomes:
        write_atomically(folder.path / "failures.txt", "\n".join(accounts))
        _finish(schedule, config, means)
        message += f" The others are kept in {folder.path}, where failures.txt has every traceback."
    raise ReplicateError(message)


def _account_of(job: Job, failure: Failure, config: Config) -> str:
    variant = f" of variant {job.variant + 1}" if config.vary else ""
    return f"Replicate {job.replicate}{variant} failed:\n{failure.text.rstrip()}\n"
