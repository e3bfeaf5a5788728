"""A scenario's file, loaded and checked."""

import dataclasses
import inspect
from pathlib import Path
from typing import Any

from evo.errors import InputError, check_count
from evo.records import Measure
from evo.study.catalogue import built_in_scenarios
from evo.study.flags import Flags
from evo.usercode import load_module


@dataclasses.dataclass(frozen=True)
class _NoParameters:
    pass


class Scenario:
    """The parts of the scenario in the file at `path`. Loading it runs the file."""

    def __init__(self, path: Path) -> None:
        module = load_module(path)
        self.path, self.name = path, path.stem
        self.is_built_in = built_in_scenarios().get(self.name, Path()).resolve() == path.resolve()
        self.about = inspect.cleandoc(module.__doc__ or "")
        for needed in ("replicate", "report"):
            if not callable(getattr(module, needed, None)):
                raise InputError(f"{path} has no function {needed}; `evo new NAME` writes a whole scenario")
        self.replicate, self.report = module.replicate, module.report
        self.conclude = getattr(module, "conclude", None)
        self.runs = check_count("RUNS", getattr(module, "RUNS", 1))
        self.measure: Measure | None = getattr(module, "MEASURE", None)
        if not isinstance(self.measure, Measure | None):
            raise InputError(f"{path}: MEASURE must be an evo.Measure(name, maximize), not {self.measure!r}")
        parameters: Any = getattr(module, "Parameters", _NoParameters)
        # A subclass that lacks the decorator would silently ignore its own fields.
        if "__dataclass_fields__" not in vars(parameters):
            raise InputError(f"{path}: Parameters needs the decorator @dataclass(frozen=True)")
        self.flags = Flags(parameters)
