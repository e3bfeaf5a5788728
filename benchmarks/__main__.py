"""Run the benchmarks named on the command line, or all of them, and print a Markdown table for each."""

import importlib
import os
import pkgutil
import sys
from pathlib import Path

# One core each for NumPy and the peers; a benchmark of evo's threads asks for them by `limit_threads`.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def main() -> None:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    known = [name for name in found if name not in ("__main__", "harness") and not name.startswith("_")]
    for name in sys.argv[1:] or known:
        if name not in known:
            sys.exit(f"unknown benchmark {name!r}; choose from {', '.join(known)}")
        print(f"\n## {name}\n\n| work | unit | evo | peer | theirs | ratio | goal | note |\n{'|---' * 8}|")
        for row in importlib.import_module(f"benchmarks.{name}").run():
            missed = row.goal is not None and row.ratio is not None and row.ratio < row.goal
            goal = figure(row.goal) + (" (missed)" if missed else "")
            ours, theirs, ratio = map(figure, (row.ours, row.theirs, row.ratio))
            cells = row.work, row.unit, ours, row.peer, theirs, ratio, goal, row.note
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
