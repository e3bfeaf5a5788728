"""Replicates on a Dask cluster, whose workers need evo but not our disk."""

import atexit
import shutil
import tempfile
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from evo.errors import InputError
from evo.study.catalogue import built_in_scenarios
from evo.study.inputs import relocated
from evo.study.outcomes import Job
from evo.study.task import Failure, Finished, Task
from evo.study.versions import differing_versions, package_versions
from evo.threads import limit_threads
from evo.usercode import forget_modules_in, with_companions

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60

# Replicates seed the global generators, so a worker's threads must take turns.
_one_at_a_time = threading.Lock()
_unpacked: dict[str, tuple[Task, Path]] = {}


@dataclass(frozen=True)
class _Parcel:
    """A task with the bytes of each file that it names, and of that file's companions, the file first."""

    identity: str
    task: Task
    files: dict[str, dict[str, bytes]]
    versions: dict[str, str]


class _Channel:
    """One batch at a time, to whichever worker Dask picks. Dask sends it again if that worker dies."""

    def __init__(self, client: Any, parcel: Any) -> None:
        self.client, self.parcel = client, parcel

    def start(self) -> None:
        """The cluster is running already."""

    def run(self, jobs: list[Job]) -> list[Finished]:
        from distributed import KilledWorker

        try:
            return list(self.client.submit(_run, self.parcel, jobs, pure=False).result())
        except KilledWorker as error:
            return [Finished(job, Failure(f"{error}\n"), 1.0) for job in jobs]

    def stop(self) -> None:
        """Closing the client cancels what is left."""


@contextmanager
def channels_to(address: str, task: Task, files: Mapping[str, Path]) -> Iterator[list[_Channel]]:
    """Helpers for the scheduler at `address`. `files` are those that `task` names, by its names for them."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--cluster needs Dask: install evo with its extra, pip install '.[cluster]'"
        ) from None
    contents = {
        name: {str(file.relative_to(path.parent)): file.read_bytes() for file in with_companions(path)}
        for name, path in files.items()
    }
    parcel = _Parcel(uuid.uuid4().hex, replace(task, checkpoints=None), contents, package_versions())
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        # Unlike scattered data, the result of a task is made again if the worker that holds it dies.
        sent = client.submit(_received, parcel, pure=False)
        # Two batches a worker keep each busy, and leave some for workers that join later.
        yield [_Channel(client, sent) for _ in range(2 * len(client.nthreads()) + 2)]


def _received(parcel: _Parcel) -> _Parcel:
    return parcel


def _run(parcel: _Parcel, jobs: list[Job]) -> list[Finished]:
    with _one_at_a_time, limit_threads(1), threadpool_limits(1):
        if parcel.identity not in _unpacked:
            _clear_away()
            _unpacked[parcel.identity] = _unpack(parcel)
        return [_unpacked[parcel.identity][0].run(job) for job in jobs]


def _unpack(parcel: _Parcel) -> tuple[Task, Path]:
    if differences := differing_versions(parcel.versions):
        raise InputError(f"a worker's packages differ from yours, and so might its results: {differences}")
    home = Path(tempfile.mkdtemp(prefix="evo-"))
    places = {}
    for number, (name, group) in enumerate(parcel.files.items()):
        paths = [home / str(number) / relative for relative in group]
        for path, content in zip(paths, group.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        places[name] = paths[0].resolve()
    task = parcel.task
    scenario = places.get(str(task.scenario_path)) or built_in_scenarios()[task.scenario_path.stem]
    allowed = None if task.allowed is None else frozenset(places.values())
    return replace(
        task, scenario_path=scenario, variants=relocated(task.variants, places), allowed=allowed
    ), home


@atexit.register
def _clear_away() -> None:
    """Remove the last study's files and modules: a worker outlives it, and the next may have edited them."""
    while _unpacked:
        _, (_, home) = _unpacked.popitem()
        forget_modules_in(home)
        shutil.rmtree(home, ignore_errors=True)
