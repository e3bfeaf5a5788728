"""A stored study, for Python."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.records import Outcome, Outcomes
from evo.study.flags import as_text
from evo.study.folder import Config, RunFolder
from evo.study.outcomes import Job

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Study:
    """A study's configuration and results. `history` and `replicates` go straight into `pandas.DataFrame`."""

    folder: Path
    config: Config = field(repr=False)
    finished: Mapping[Job, Outcome] = field(repr=False)
    conclusion: Outcome | None = field(default=None, repr=False)
    summary: dict[str, Any] = field(default_factory=dict, repr=False)
    findings: Sequence[str] = field(default=(), repr=False)

    @property
    def parameters(self) -> dict[str, Any]:
        """Every parameter, as plain values."""
        return self.config.parameters

    @property
    def outcomes(self) -> Outcomes:
        """The finished replicates in order; in a comparison, variant after variant."""
        return Outcomes((self.finished[job] for job in self.order), self.conclusion)

    @property
    def order(self) -> list[Job]:
        return sorted(self.finished, key=lambda job: (job.variant, job.replicate))

    @property
    def replicates(self) -> Columns:
        """Columns with a row for each replicate: its variant, its number, and its single values."""
        numbers = [outcome.numbers for outcome in self.outcomes]
        nested = {
            name for named in numbers for name, value in named.items() if isinstance(value, list | dict)
        }
        names = dict.fromkeys(name for named in numbers for name in named if name not in nested)
        columns = {name: _column([named.get(name) for named in numbers]) for name in names}
        return _beside(self._keys(), columns)

    @property
    def history(self) -> Columns:
        """Columns with a row for each replicate and generation. Recorded arrays are in `outcomes` alone."""
        histories = [outcome.history for outcome in self.outcomes]
        lengths = [len(next(iter(history.values()), ())) for history in histories]
        names = dict.fromkeys(name for history in histories for name in history)
        columns = {}
        for name in names:
            parts = [
                h[name] if name in h else np.full(n, np.nan) for h, n in zip(histories, lengths, strict=True)
            ]
            if all(part.ndim == 1 for part in parts):
                columns[name] = np.concatenate(parts)
        return _beside({name: keys.repeat(lengths) for name, keys in self._keys().items()}, columns)

    def _keys(self) -> Columns:
        """The columns that say which replicate of which variant a row is."""
        order, variants = self.order, self.config.variants
        keys = {"variant": np.array([job.variant + 1 for job in order])} if self.config.vary else {}
        for name in self.config.vary:
            values = [variants[job.variant][name] for job in order]
            keys[name] = _column([as_text(value) if isinstance(value, list) else value for value in values])
        return keys | {"replicate": np.array([job.replicate for job in order], dtype=np.int64)}


def load(folder: str | PathLike[str]) -> Study:
    """Open a stored study, finished or not. No scenario and none of a user's code is run."""
    stored = RunFolder(Path(folder))
    config = stored.read_config()
    stored.read_outcomes()
    summary = stored.path / "summary.json"
    found = json.loads(summary.read_bytes()) if summary.is_file() else {}
    return Study(stored.path, config, stored.outcomes, stored.read_conclusion(), found)


def _column(values: list[Any]) -> NDArray[Any]:
    if all(isinstance(value, int | float | None) for value in values):
        return np.array([np.nan if value is None else value for value in values])
    return np.array(values, dtype=object)


def _beside(keys: Columns, columns: Columns) -> Columns:
    return keys | {f"{name} (outcome)" if name in keys else name: values for name, values in columns.items()}
