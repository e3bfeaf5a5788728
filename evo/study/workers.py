"""A worker process on this machine."""

import os
import signal
import threading
import time
from typing import Any

from evo.study.outcomes import Job
from evo.study.task import Failure, Finished, Task
from evo.threads import single_threaded_environment

_task: Task


class LocalWorker:
    """One freshly started process: a fork would inherit the threads and locks of whatever called us."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._executor: Any = None
        self._is_stopped = False
        self._lock = threading.Lock()

    def start(self) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        with self._lock:
            if self._is_stopped:
                return
            self._executor = ProcessPoolExecutor(1, env=single_threaded_environment())
            ready = self._executor.submit(_prepare, self.task, os.getpid())
        ready.result()

    def run(self, jobs: list[Job]) -> list[Finished]:
        from joblib.externals.loky import BrokenProcessPool

        try:
            return list(self._executor.submit(_run, jobs).result())
        except BrokenProcessPool as error:
            self.start()
            if len(jobs) > 1:
                return [finished for job in jobs for finished in self.run([job])]
            return [Finished(jobs[0], Failure(f"Its worker process died. {error}\n"), 1.0)]

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            if self._executor is not None:
                self._executor.shutdown(kill_workers=True)


def _prepare(task: Task, parent: int) -> None:
    global _task
    _task = task
    # Ctrl-C reaches the whole process group, and it is the parent's to deal with.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    _ = task.parameters


def _exit_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _run(jobs: list[Job]) -> list[Finished]:
    return [_task.run(job) for job in jobs]
