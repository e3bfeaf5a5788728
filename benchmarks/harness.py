"""What every benchmark shares: a timer, a whole-process timer, and the row that it reports."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"

# A process inherits its parent's peak memory, so a small one has to start it.
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Row:
    """One measurement: `ours` and `theirs` in `unit`, for equal work. By default these are seconds."""

    work: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    unit: str = "s"
    more_is_better: bool = False
    goal: float | None = None
    """The ratio that we aim for."""
    note: str = ""

    @property
    def ratio(self) -> float | None:
        """How many times better we are."""
        if not self.theirs or not self.ours:
            return None
        return self.ours / self.theirs if self.more_is_better else self.theirs / self.ours


def best_time(work: Callable[[], object], repeats: int = 5, *, warm_up: bool = True) -> float:
    """The least wall time of `work` in seconds, after a first call that loads its kernels."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def time_process(*command: str) -> tuple[float, float]:
    """The wall seconds of a command, run in an empty folder, and its largest process's peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        told = subprocess.check_output([sys.executable, "-S", "-c", _STOPWATCH, *command], cwd=folder)
    seconds, peak = map(float, told.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def time_evo(*arguments: str, repeats: int = 2) -> tuple[float, float]:
    """`time_process` for the evo command: the best of `repeats`, so that compilation is cached."""
    return min(time_process(sys.executable, "-m", "evo", *arguments) for _ in range(repeats))
