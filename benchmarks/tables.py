"""The table reader beside pandas', which is told the dialect."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, best_time, time_process
from evo.tables import read_table

OURS = "import sys, evo.tables; evo.tables.read_table(sys.argv[1]).matrix()"
THEIRS = "import sys, pandas; pandas.read_csv(sys.argv[1])"


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for rows in (100_000, 1_000_000):
            plain = pd.DataFrame(
                np.random.default_rng(1).uniform(0, 100, (rows, 3)).round(4), columns=list("xyz")
            )
            for kind, frame, dialect in (
                ("numbers", plain, {}),
                ("decimal commas", plain, {"sep": ";", "decimal": ","}),
                ("numbers with gaps", plain.mask(plain > 99), {}),
                ("names and numbers", plain.assign(name=plain.index.map("stop {}".format)), {}),
            ):
                path = Path(folder, "table.csv")
                frame.to_csv(path, index=False, **dialect)
                ours = best_time(
                    lambda path=path: read_table(path).matrix(list("xyz"), allow_empty=True), 2, warm_up=False
                )
                theirs = best_time(lambda path=path, dialect=dialect: pd.read_csv(path, **dialect), 2)
                yield Row(f"read {rows:,} rows of {kind}", ours, "pandas", theirs)

            plain.to_csv(path, index=False)
            ours, _ = time_process(sys.executable, "-c", OURS, str(path))
            theirs, _ = time_process(sys.executable, "-c", THEIRS, str(path))
            yield Row(f"import, and read {rows:,} rows of numbers", ours, "pandas", theirs)
