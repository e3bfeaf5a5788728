"""The flags that every travelling-salesman scenario shares, and what is worked out once for a study."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import evo
from evo.errors import InputError, check_count, check_number
from evo.records import Measure, Outcome, Outcomes
from evo.resources import data_file

if TYPE_CHECKING:
    from evo.tsp.instance import Instance

SHORTEST = Measure("best_length", maximize=False)

_PATROL_BASE = (70.0, 40.0)
_MOST_PROVEN_UNASKED = 150
_PROOF_SECONDS = 5.0


@dataclass(frozen=True)
class RouteParameters:
    """Which stops to visit, and on what kind of route."""

    data: Path | None = None
    """A TSPLIB file, or a table of coordinates or distances. By default, a patrol of 100 targets."""
    base: tuple[float, float] | None = None
    """One more stop, where the route starts: longitude,latitude on a globe, x,y on a plane."""
    layout: Literal["auto", "xy", "lonlat", "latlon", "matrix"] = "auto"
    """What the table's numbers are, where its header does not say."""
    columns: tuple[str, ...] | None = None
    """The columns of coordinates, by title or by number from 1."""
    sheet: str | None = None
    """The sheet of a workbook."""
    radius: float = 6370.0
    """The globe's radius in kilometres."""
    start: str | None = None
    """The first stop, by name or by number from 1."""
    end: str | None = None
    """The last stop, by name or by number from 1. The route is then an open path."""
    open: bool = False
    """Do not return to the start."""
    optimum: float | None = None
    """The shortest length, if you know it, for the report to measure the gap against."""
    proof_time: float | None = None
    """Seconds for the exact solver to prove the optimum. By default 5, up to 150 stops, and 0 beyond."""

    def __post_init__(self) -> None:
        check_number("radius", self.radius, positive=True)
        for name in ("optimum", "proof_time"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), least=0)

    @cached_property
    def instance(self) -> Instance:
        base = self.base or (None if self.data else _PATROL_BASE)
        path = self.data or data_file("patrol.csv")
        options: dict[str, Any] = {
            name: getattr(self, name) for name in ("layout", "columns", "sheet", "radius")
        }
        instance = evo.tsp.read_instance(path, base=base, **options)
        if self.proof_time:
            from evo.tsp.exact import check_exact_size

            check_exact_size(instance)
        start, end = _stop(instance, "--start", self.start), _stop(instance, "--end", self.end)
        return instance.with_route(start=start, end=end, closed=False if self.open else None)

    def conclude(self, outcomes: Outcomes, *, prove: bool = True) -> Outcome:
        """The best route of `outcomes` and what is known of the optimum. Unless `prove`, no unasked proof."""
        order = outcomes.best(SHORTEST).arrays["order"]
        unasked = _PROOF_SECONDS if prove and self.instance.size <= _MOST_PROVEN_UNASKED else 0
        known: dict[str, Any] = {"optimum": self.optimum, "proven": False, "lower_bound": None}
        if self.optimum is None and self._is_default_patrol:
            proven = evo.tsp.read_tour(data_file("patrol.opt.tour"))
            known |= {"optimum": self.instance.length(proven), "proven": True}
        elif seconds := (unasked * (self.optimum is None) if self.proof_time is None else self.proof_time):
            proof = evo.tsp.solve_exactly(self.instance, seconds, order=order)
            known |= (
                {"optimum": proof.length, "proven": True}
                if proof.optimal
                else {"lower_bound": proof.lower_bound}
            )
        route = evo.tsp.Route.of(self.instance, order)
        return route.to_outcome(assumptions=list(self.instance.assumptions), **known)

    @property
    def _is_default_patrol(self) -> bool:
        changes = (self.data, self.base, self.columns, self.layout != "auto", not self.instance.closed)
        return not any(changes)


def _stop(instance: Instance, flag: str, given: str | None) -> int | None:
    """The index of the stop with that name or, failing that, with that number from 1."""
    if given is None:
        return None
    if (text := str(given).strip()).isdecimal() and text not in (instance.names or ()):
        return check_count(flag, int(text), most=instance.size) - 1
    if instance.names is None:
        raise InputError(f"{flag} {text}: the stops have no names; give a number from 1 to {instance.size:,}")
    return instance.index(text)
