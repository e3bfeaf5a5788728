"""The run folder: a study's configuration and the outcomes so far. docs/run-folder.md gives the format."""

import itertools
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from evo.errors import InputError
from evo.files import write_atomically
from evo.records import Outcome
from evo.study.outcomes import Job, read_outcomes, write_outcomes

FORMAT = 1

_LOCK = ".lock"
_LEFTOVERS = ".*.partial"
_SECONDS_BETWEEN_WRITES = 0.5


@dataclass
class Config:
    """All that decides a study's results. `scenario` is a built-in name or a user's FILE.py."""

    scenario: str
    parameters: dict[str, Any]
    seed: int
    runs: int
    vary: dict[str, list[Any]] = field(default_factory=dict)
    measure: dict[str, Any] | None = None
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def variants(self) -> list[dict[str, Any]]:
        """The varied values of each variant: the grid of `vary`, with its last parameter changing fastest."""
        return [
            dict(zip(self.vary, values, strict=True)) for values in itertools.product(*self.vary.values())
        ]

    @property
    def jobs(self) -> list[Job]:
        """Every replicate of every variant. Variants alternate, so that a faulty one shows at once."""
        return list(
            itertools.starmap(Job, itertools.product(range(1, self.runs + 1), range(len(self.variants))))
        )


class RunFolder:
    """A study on disk. Outcomes are written in batches, each file whole or absent."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.outcomes: dict[Job, Outcome] = {}
        self._unwritten: dict[Job, Outcome] = {}
        self._written_at = time.monotonic()
        self._batches = 0
        self._made: list[Path] = []

    @classmethod
    def fresh(cls, out: Path | None, name: str) -> "RunFolder":
        """Make the folder `out`, which must be absent or empty, or by default runs/NAME-TIMESTAMP."""
        if out is not None:
            folder = cls(out)
            folder.refuse_if_occupied()
            folder._make(exist_ok=True)
            return folder
        stem = f"runs/{name}-{time.strftime('%Y%m%d-%H%M%S')}"
        for number in itertools.count(1):
            folder = cls(Path(stem if number == 1 else f"{stem}-{number}"))
            if not folder.path.exists():
                with suppress(FileExistsError):
                    folder._make(exist_ok=False)
                    break
        return folder

    def _make(self, *, exist_ok: bool) -> None:
        self._made = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        try:
            self.path.mkdir(parents=True, exist_ok=exist_ok)
        except (NotADirectoryError, PermissionError) as error:
            raise InputError(f"cannot make the folder {self.path}: {error.strerror}") from None

    def refuse_if_occupied(self) -> None:
        entries = self.path.iterdir() if self.path.is_dir() else []
        if self.path.is_file() or any(e.name != _LOCK and not e.match(_LEFTOVERS) for e in entries):
            raise InputError(f"{self.path} already exists and is not empty; choose another --out")

    def discard(self) -> None:
        """Undo the start of a study that has stored nothing."""
        shutil.rmtree(self.checkpoints, ignore_errors=True)
        for name in ("config.json", _LOCK):
            (self.path / name).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in self._made:
                folder.rmdir()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder. The system lets go of the lock when its process ends, however that happens."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / _LOCK)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"another process is working in {self.path}") from None
        try:
            for leftover in [*self.path.glob(_LEFTOVERS), *self.path.glob(f"outcomes/{_LEFTOVERS}")]:
                leftover.unlink()
            yield
        finally:
            lock.release()

    def write_config(self, config: Config) -> None:
        stored = {"format_version": FORMAT} | asdict(config)
        write_atomically(self.path / "config.json", json.dumps(stored, indent=2) + "\n")

    def read_config(self) -> Config:
        path = self.path / "config.json"
        if not path.is_file():
            raise InputError(f"{self.path} is not a run folder: it has no config.json")
        try:
            stored = json.loads(path.read_bytes())
            version = stored.pop("format_version")
            config = Config(**stored) if version == FORMAT else None
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(f"{path} is damaged, or is not evo's ({error})") from None
        if config is None:
            raise InputError(
                f"{path} has format {version}, and this release reads up to {FORMAT}; upgrade evo"
            )
        return config

    def read_outcomes(self) -> None:
        for path in sorted(self.path.glob("outcomes/[0-9]*.npz")):
            self.outcomes |= read_outcomes(path)[0]
            self._batches = max(self._batches, int(path.stem))

    @property
    def has_stored(self) -> bool:
        return self._batches > 0

    def add(self, job: Job, outcome: Outcome) -> None:
        self.outcomes[job] = self._unwritten[job] = outcome
        if time.monotonic() - self._written_at >= _SECONDS_BETWEEN_WRITES:
            self.flush()

    def flush(self) -> None:
        if self._unwritten:
            (self.path / "outcomes").mkdir(exist_ok=True)
            write_outcomes(self.path / "outcomes" / f"{self._batches + 1:06d}.npz", self._unwritten)
            self._batches += 1
            self._unwritten = {}
        self._written_at = time.monotonic()

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    def write_conclusion(self, conclusion: Outcome, drawn_from: int) -> None:
        write_outcomes(self.path / "conclusion.npz", {Job(0): conclusion}, drawn_from=drawn_from)

    def read_conclusion(self) -> Outcome | None:
        """The stored conclusion, if it was drawn from the outcomes that are here now."""
        if not (self.path / "conclusion.npz").is_file():
            return None
        stored, header = read_outcomes(self.path / "conclusion.npz")
        return stored[Job(0)] if header["drawn_from"] == len(self.outcomes) else None
