"""The table reader beside pandas', which is told the dialect."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, best_time
from evo.tables import read_table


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
            ):
                path = Path(folder, "table.csv")
                frame.to_csv(path, index=False, **dialect)
                ours = best_time(
                    lambda path=path: read_table(path).matrix(allow_empty=True), 2, warm_up=False
                )
                theirs = best_time(lambda path=path, dialect=dialect: pd.read_csv(path, **dialect), 2)
                yield Row(f"read {rows:,} rows of {kind}", ours, "pandas", theirs)
