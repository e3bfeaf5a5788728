"""Running replicates, in whichever process: all that they depend on, and what comes of each."""

import errno
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from evo.errors import InputError, refuse_unknown
from evo.randomness import seed_globals
from evo.records import Outcome, Outcomes
from evo.search.checkpoint import offering_checkpoints
from evo.study.outcomes import Job, storable
from evo.study.scenario import Scenario
from evo.usercode import loading_only

_DISK_IS_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Failure(NamedTuple):
    """A user's mistake in one line, or the traceback of any other fault."""

    text: str
    is_mistake: bool = False


class Finished(NamedTuple):
    job: Job
    result: Outcome | Failure
    seconds: float


@dataclass(frozen=True)
class Task:
    """A study's work as plain data, which can go to another process.

    `variants` holds every parameter of each variant. If `allowed` is given, no other user's file is run.
    A comparison's `measure` must be among the numbers of every outcome.
    """

    scenario_path: Path
    variants: list[dict[str, Any]]
    seed: int
    checkpoints: Path | None = None
    allowed: frozenset[Path] | None = None
    measure: str | None = None

    @cached_property
    def scenario(self) -> Scenario:
        return Scenario(self.scenario_path)

    @cached_property
    def parameters(self) -> list[Any]:
        with loading_only(self.allowed):
            return [self.scenario.flags.build(values) for values in self.variants]

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def run(self, job: Job) -> Finished:
        """One replicate. Variants share its seed, which is what pairs them."""
        started, scenario, parameters = time.perf_counter(), self.scenario, self.parameters[job.variant]
        stem = self.checkpoints and self.checkpoints / f"{job.variant}-{job.replicate}"
        result: Outcome | Failure
        try:
            with self._seeded(job.replicate) as rng, offering_checkpoints(stem):
                result = storable(scenario.replicate(parameters, rng), "replicate()")
            if self.measure:
                refuse_unknown([self.measure], result.numbers, "measure")
        except InputError as error:
            result = Failure(str(error), is_mistake=True)
        except MemoryError as error:
            result = Failure(f"this does not fit in the memory that is free. {error}", is_mistake=True)
        except (Exception, SystemExit) as error:
            if isinstance(error, OSError) and error.errno in _DISK_IS_FULL:
                raise
            result = Failure(traceback.format_exc())
        return Finished(job, result, time.perf_counter() - started)

    def conclude(self, outcomes: Outcomes) -> Outcome:
        """The scenario's work on all the outcomes together."""
        assert self.scenario.conclude is not None
        with self._seeded(0) as rng:
            return storable(self.scenario.conclude(self.parameters[0], outcomes, rng), "conclude()")

    @contextmanager
    def _seeded(self, number: int) -> Iterator[Generator]:
        seeds = np.random.SeedSequence(self.seed, spawn_key=(number,))
        # The generator takes the first eight words of the sequence; the ninth is for the global ones.
        seed_globals(int(seeds.generate_state(9)[8]))
        with loading_only(self.allowed):
            yield np.random.default_rng(seeds)
