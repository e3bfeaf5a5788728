"""The options that every search takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evo.errors import InputError, check_count, check_number, refuse_unknown
from evo.randomness import Seed
from evo.search.population import Population
from evo.threads import core_count

_DEFAULT_GENERATIONS = 100
# A target or a callback alone might never be met.
_LAST_RESORT_PATIENCE = 100_000


@dataclass
class Controls:
    """When a search stops, where it starts, and who watches. With no stop rule, it runs 100 generations."""

    seed: Seed = None
    generations: int | None = None
    max_evaluations: int | None = None
    target: ArrayLike | None = None
    patience: int | None = None
    time_limit: float | None = None
    callback: Callable[[Population], object] | None = None
    initial: Any = None
    constraints: Callable[..., Any] | None = None
    catch: type[BaseException] | tuple[type[BaseException], ...] = ()
    workers: int = 1
    record: Callable[[Population], Mapping[str, Any]] | None = None
    progress: bool | Callable[[Population], object] = False
    checkpoint: str | PathLike[str] | None = None

    @classmethod
    def from_options(cls, options: Mapping[str, Any], *other_names: str) -> "Controls":
        """Controls from keywords. `other_names` are the caller's own, to offer for a misspelling."""
        refuse_unknown(options, [field.name for field in fields(cls)] + list(other_names))
        return cls(**options)

    def __post_init__(self) -> None:
        for name in ("generations", "max_evaluations", "patience"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        if self.time_limit is not None:
            check_number("time_limit", self.time_limit, positive=True)
        for goal in np.ravel(np.array(self.target, dtype=object)) if self.target is not None else ():
            check_number("target", goal)
        for name in ("callback", "record", "constraints"):
            if getattr(self, name) is not None and not callable(getattr(self, name)):
                raise InputError(f"{name} must be a function, not {getattr(self, name)!r}")
        if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in self.caught):
            raise InputError(f"catch must be an exception type or a tuple of them, not {self.catch!r}")
        if not isinstance(self.checkpoint, str | PathLike | None):
            raise InputError(f"checkpoint must be the name of a file, not {self.checkpoint!r}")
        self.workers = core_count() if self.workers == -1 else check_count("workers", self.workers, most=512)

    @property
    def caught(self) -> tuple[type[BaseException], ...]:
        return tuple(self.catch) if isinstance(self.catch, tuple | list) else (self.catch,)

    def ensure_an_end(self) -> None:
        """Add a stop rule if none of those given is sure to be met."""
        if not (self.generations or self.max_evaluations or self.patience or self.time_limit):
            if self.target is None and self.callback is None:
                self.generations = _DEFAULT_GENERATIONS
            else:
                self.patience = _LAST_RESORT_PATIENCE
