"""Sharing a study's replicates between this process and its helpers."""

import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Protocol

from evo.errors import InputError
from evo.records import Outcome
from evo.study.folder import RunFolder
from evo.study.outcomes import Job
from evo.study.task import Failure, Finished, Task
from evo.threads import has_compiled, limit_threads

Progress = Callable[[int, int], object]

# Roughly what a worker process needs to import evo and load its kernels.
_SECONDS_TO_START = 1.0
_SECONDS_A_BATCH = 1.0
_HOPELESS_FAILURES = 20


class Helper(Protocol):
    """Somewhere else that replicates can run."""

    def start(self) -> None: ...
    def run(self, jobs: list[Job]) -> list[Finished]: ...
    def stop(self) -> None: ...


class Schedule:
    """The replicates still to run. Each goes to the folder as it ends, in whatever order."""

    def __init__(self, task: Task, jobs: Sequence[Job], folder: RunFolder, progress: Progress | None) -> None:
        self.task, self.folder, self.progress = task, folder, progress
        self.failures: dict[Job, Failure] = {}
        self.cut_short: dict[Job, Outcome] = {}
        """What a replicate that caught Ctrl-C had found by then. It is worth a report, but is not stored."""
        self._total = len(jobs)
        self._waiting = deque(job for job in jobs if job not in folder.outcomes)
        self._running = 0
        self._proven = {job.variant for job in folder.outcomes}
        self._seconds: deque[float] = deque(maxlen=50)
        self._error: BaseException | None = None
        self._is_shared = self._is_over = False
        self._changed = threading.Condition()
        self._delivered_at = time.monotonic()
        self._sharers = 1

    def run(self, helpers: Sequence[Helper], *, only_if_worthwhile: bool, work_here: bool = True) -> None:
        """Run every replicate, with a thread feeding each of the `helpers`."""
        helpers = helpers[: max(0, len(self._waiting) - work_here)]
        self._sharers = len(helpers) + work_here
        self._is_shared = bool(helpers) and not only_if_worthwhile
        feeders = [threading.Thread(target=self._feed, args=(helper,), daemon=True) for helper in helpers]
        self._show_progress()
        try:
            for feeder in feeders:
                feeder.start()
            if work_here:
                self._work_here()
            with self._changed:
                while (self._waiting or self._running) and self._error is None:
                    self._changed.wait(0.2)
        finally:
            with self._changed:
                self._is_over = True
                self._changed.notify_all()
            for helper in helpers:
                helper.stop()
        if self._error is not None:
            raise self._error

    def _work_here(self) -> None:
        with _noting_interrupts() as interrupted:
            while jobs := self._take(1):
                with limit_threads(1) if self._is_shared else nullcontext():
                    finished = self.task.run(jobs[0])
                if interrupted.is_set():
                    if isinstance(finished.result, Outcome):
                        self.cut_short[finished.job] = finished.result
                    raise KeyboardInterrupt
                self._deliver([finished])

    def _feed(self, helper: Helper) -> None:
        try:
            with self._changed:
                while not self._is_over and not self._is_shared:
                    self._is_shared = self._help_would_pay()
                    self._changed.wait(0 if self._is_shared else 0.05)
                if self._is_over:
                    return
            helper.start()
            while jobs := self._take(self._batch_size()):
                self._deliver(helper.run(jobs))
        except BaseException as error:
            with self._changed:
                if not self._is_over:
                    self._error = self._error or error
                self._changed.notify_all()

    def _help_would_pay(self) -> bool:
        # The first replicate also pays for imports and kernels, so the later ones are the better guide.
        if len(self._seconds) > 1:
            return len(self._waiting) * self._typical_seconds() > 2 * _SECONDS_TO_START
        is_long = time.monotonic() - self._delivered_at > 1.5 * _SECONDS_TO_START
        return is_long and bool(self._waiting) and (bool(self._seconds) or not has_compiled.is_set())

    def _typical_seconds(self) -> float:
        with self._changed:
            return sorted(self._seconds)[(len(self._seconds) - 1) // 2]

    def _batch_size(self) -> int:
        """Large enough to hide the cost of sending it, and ever smaller so that all end together."""
        if len(self._seconds) < 2:
            return 1
        fair_share = len(self._waiting) // (2 * self._sharers)
        return max(1, min(fair_share, int(_SECONDS_A_BATCH / self._typical_seconds())))

    def _take(self, count: int) -> list[Job]:
        with self._changed:
            if self._is_over or self._error is not None:
                return []
            jobs = [self._waiting.popleft() for _ in range(min(count, len(self._waiting)))]
            self._running += len(jobs)
            return jobs

    def _deliver(self, batch: list[Finished]) -> None:
        with self._changed:
            if self._is_over:
                return
            for job, result, seconds in batch:
                self._seconds.append(seconds)
                if isinstance(result, Outcome):
                    self._proven.add(job.variant)
                    self.folder.add(job, result)
                elif result.is_mistake and job.variant not in self._proven:
                    raise InputError(result.text)
                else:
                    self.failures[job] = result
            if len(self.failures) >= _HOPELESS_FAILURES and not self._proven:
                self._waiting.clear()
            self._running -= len(batch)
            self._delivered_at = time.monotonic()
            self._show_progress()
            if not self._waiting:
                self._changed.notify_all()

    def _show_progress(self) -> None:
        if self.progress:
            self.progress(len(self.folder.outcomes) + len(self.failures), self._total)


@contextmanager
def _noting_interrupts() -> Iterator[threading.Event]:
    """Notice Ctrl-C even when an anytime solver catches it and returns its best so far."""
    interrupted = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield interrupted
        return

    def note(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
