"""The operator in a toolbox slot, ours or DEAP-style, checked and made ready for whole populations."""

import difflib
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from deap.base import Toolbox
from numpy.random import Generator

from evo import operators
from evo.errors import InputError, check_chance, refuse_unknown
from evo.genomes import Bits, Genomes, Permutation
from evo.operators.base import Indices, Kind, Operator
from evo.operators.deap_calls import as_array
from evo.operators.merit import merit_of, proportions
from evo.randomness import draw_seed, seed_globals
from evo.search.population import Population
from evo.search.storage import Rows, Storage
from evo.search.toolbox import unwrap

SLOTS: dict[str, Kind] = {
    "select": "selection",
    "mate": "crossover",
    "mutate": "mutation",
    "improve": "mutation",
    "survive": "survival",
}

_ATTRIBUTES = [*SLOTS, "individual", "population", "evaluate", "constraints", "cxpb", "mutpb"]
_KNOWN = {*_ATTRIBUTES, "space", "clone", "map"}
_DEAP_SURVIVAL = {"selBest", "selNSGA2", "selNSGA3", "selNSGA3WithMemory", "selSPEA2"}
_DEAP_WHEELS = {"selRoulette", "selStochasticUniversalSampling"}
_DEAP_SLICE_SWAPS = {"cxOnePoint", "cxTwoPoint"}
_SCRATCH_RNG = np.random.default_rng(0)


def refuse_misspelt_slots(toolbox: Toolbox) -> None:
    """A filled toolbox runs on its defaults whatever else is registered, so a near miss would go unseen."""
    for name in filter(str.isalpha, vars(toolbox).keys() - _KNOWN):
        nearest = [slot for slot, kind in SLOTS.items() if kind == name]
        nearest += difflib.get_close_matches(name, _ATTRIBUTES, cutoff=0.75)
        if nearest:
            raise InputError(f"the toolbox has {name!r}, which nothing reads; did you mean {nearest[0]}?")


class _Slot:
    def __init__(self, toolbox: Toolbox, slot: str, storage: Storage) -> None:
        if not hasattr(toolbox, slot):
            raise InputError(f"the toolbox has no {slot!r}; register one")
        self.slot, self.storage = slot, storage
        self.registered: Callable[..., Any] = getattr(toolbox, slot)
        self.inner, arguments, self.settings = unwrap(self.registered)
        self.name: str = getattr(self.inner, "__name__", type(self.inner).__name__)
        module = getattr(self.inner, "__module__", None) or ""
        self.deap_name = _deap_name(self.inner)
        self.ours = isinstance(self.inner, Operator)
        self.built_in = self.ours and module.startswith("evo.operators.")
        self.description = f"{self.name}({', '.join(f'{k}={_show(v)}' for k, v in self.settings.items())})"
        if self.ours:
            self._check_kind(arguments)
            self.settings = self.inner.settings_for(self.settings, space=storage.space, generation=1)
        else:
            self._check_deap_signature()

    def _check_kind(self, arguments: tuple[Any, ...]) -> None:
        if self.inner.kind != SLOTS[self.slot]:
            home = next(slot for slot, kind in SLOTS.items() if kind == self.inner.kind)
            raise InputError(f"{self.name} is a {self.inner.kind}: it belongs in {home!r}, not {self.slot!r}")
        if arguments:
            raise InputError(f"give the settings of {self.name} by name")

    def _check_deap_signature(self) -> None:
        if "indpb" in self.settings:
            check_chance(f"indpb of {self.name}", self.settings["indpb"])
        if not inspect.isfunction(self.inner):
            return
        parameters = inspect.signature(self.inner, follow_wrapped=False).parameters
        rng = parameters.get("rng")
        if rng and rng.default is rng.empty and "rng" not in self.settings:
            raise InputError(f"{self.name} takes an rng, so it needs the @evo.{SLOTS[self.slot]} decorator")
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            refuse_unknown(self.settings, parameters, f"setting of {self.name}:")
        given = [None] * (1 if SLOTS[self.slot] == "mutation" else 2)
        try:
            inspect.signature(self.registered, follow_wrapped=False).bind(*given)
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.name} cannot be called as {self.slot!r}: {error}") from None

    def _call_ours(self, rng: Generator, generation: int, *arrays: Any) -> Any:
        if not self.built_in:
            seed_globals(draw_seed(rng))
        if "generation" in self.settings:
            self.settings["generation"] = generation
        return self.inner.function(*arrays, rng, **self.settings)

    def _try_settings(self, *arrays: Any) -> None:
        """A built-in operator checks its settings as it runs, so a dry run finds a bad one at once."""
        if self.built_in:
            try:
                self._call_ours(_SCRATCH_RNG, 1, *arrays)
            except InputError as error:
                raise InputError(f"{self.name}: {error}") from None


class Variation(_Slot):
    """Crossover, mutation or improvement. Whatever it does, only valid genomes come out."""

    def __init__(self, toolbox: Toolbox, slot: str, storage: Storage) -> None:
        super().__init__(toolbox, slot, storage)
        # Ours keep bits bits and permutations whole, but blending or moving genes can cross a bound.
        self._may_stray = not self.built_in or not isinstance(storage.space, Bits | Permutation)
        if isinstance(storage, Rows):
            nobody = np.empty((0, storage.space.length), storage.space.dtype)
            self._try_settings(*[nobody] * (2 if slot == "mate" else 1))
        elif self.deap_name in _DEAP_SLICE_SWAPS:
            self.registered = _safe_on_arrays(self.registered)

    def __call__(self, rng: Generator, generation: int, *groups: Genomes) -> None:
        if not len(groups[0]):
            return
        try:
            if self.ours and isinstance(self.storage, Rows):
                answer = self._call_ours(rng, generation, *groups)
                if answer is not None:
                    _refuse_new_arrays(answer, groups)
                for group in groups if self._may_stray else ():
                    self.storage.space.repair(group)
            else:
                seed_globals(draw_seed(rng))
                self.storage.vary(self.registered, *groups)
        except InputError as error:
            on = f" on {self.storage.space}" if self.storage.space else ""
            raise InputError(f"{self.name} ({self.slot!r}{on}): {error}") from None


class Choice(_Slot):
    """Selection or survival: indices of the individuals chosen."""

    def __init__(self, toolbox: Toolbox, slot: str, storage: Storage, size: int) -> None:
        super().__init__(toolbox, slot, storage)
        if slot == "select" and self.deap_name in _DEAP_SURVIVAL:
            raise InputError(
                f"{self.name} picks survivors, and in 'select' it would exert no pressure;"
                " register it as 'survive', and select by a tournament or at random"
            )
        self._wants_genomes = self.ours and "genomes" in self.inner.defaults
        if not self._wants_genomes:
            self._try_settings(np.zeros(size), 1 if slot == "select" else np.zeros(size))

    @property
    def keeps_only_children(self) -> bool:
        return self.inner is operators.generational and not self.settings.get("elites")

    def __call__(self, pool: Population, count: int, rng: Generator, generation: int) -> Indices:
        """Choose `count` from `pool`; for survival, the pool is `count` parents and then the children."""
        if not self.ours:
            chosen = self._call_deap(pool, count, rng)
        else:
            if self._wants_genomes:
                genomes = pool.genomes if self.storage.space else as_array(list(pool.genomes), None)[0]
                self.settings["genomes"] = genomes if self.built_in else genomes.copy()
            merit = pool.merit if self.built_in else pool.merit.copy()
            arrays = (merit, count) if self.slot == "select" else (merit[:count], merit[count:])
            chosen = self._call_ours(rng, generation, *arrays)
            if self.built_in:
                return np.asarray(chosen)
        indices = np.asarray(chosen)
        if indices.shape != (count,) or indices.dtype.kind not in "iu":
            got = f"{indices.size} values of type {indices.dtype}"
            raise InputError(f"{self.name} ({self.slot!r}) returned {got}; expected {count} indices")
        if indices.min() < 0 or indices.max() >= len(pool):
            raise InputError(f"{self.name} ({self.slot!r}) returned an index outside 0 to {len(pool) - 1}")
        return indices.astype(np.intp)

    def _call_deap(self, pool: Population, count: int, rng: Generator) -> list[int]:
        individuals = self._as_individuals(pool)
        places = {id(individual): place for place, individual in enumerate(individuals)}
        if self.deap_name == "selTournamentDCD":
            from deap.tools import selNSGA2

            selNSGA2(individuals, len(individuals))  # It leaves the crowding distances on them.
        seed_globals(draw_seed(rng))
        chosen = self.registered(individuals, count)
        if self.deap_name in _DEAP_WHEELS:
            # Universal sampling answers in order of fitness, which would mate each with itself.
            chosen = [chosen[place] for place in rng.permutation(len(chosen))]
        if chosen is None or not all(id(individual) in places for individual in chosen):
            raise InputError(f"{self.name} ({self.slot!r}) must return some of the individuals it was given")
        return [places[id(individual)] for individual in chosen]

    def _as_individuals(self, pool: Population) -> list[Any]:
        if self.deap_name in _DEAP_WHEELS:
            # DEAP's wheels read the raw value, so they favour the worst when minimising, and break on zeros.
            return [_Share(share) for share in proportions(pool.merit).tolist()]
        if len(pool.sound) == len(pool):
            # A user's individual may be in the pool many times, and crowding needs each to be its own.
            crowded = self.slot == "survive" or self.deap_name == "selTournamentDCD"
            as_they_are = not crowded and not isinstance(self.storage, Rows)
            return self.storage.individuals(pool.genomes, None if as_they_are else pool.fitness)
        # DEAP knows neither constraints nor NaN, so those individuals get values below all the others.
        signed = (pool.fitness * pool.signs).T[..., np.newaxis]
        merits = np.column_stack([merit_of(objective, pool.violation) for objective in signed])
        return self.storage.individuals(pool.genomes, merits * pool.signs)


class _Share:
    """What DEAP's roulette wheels read of an individual."""

    def __init__(self, share: float) -> None:
        self.fitness, self.values = self, (share,)

    def __lt__(self, other: "_Share") -> bool:
        return self.values < other.values


def _deap_name(function: Any) -> str:
    """The name of the DEAP operator that `function` is, or is a decorator round; otherwise nothing."""
    if inspect.isfunction(function) and function.__code__.co_flags & inspect.CO_VARARGS:
        held = inspect.getclosurevars(function).nonlocals.values()
        wrapped = [unwrap(value)[0] for value in held if callable(value)]
        if len(wrapped) == 1 and wrapped[0] is not function:
            return _deap_name(wrapped[0])
    is_deaps = (getattr(function, "__module__", None) or "").startswith("deap.")
    return getattr(function, "__name__", type(function).__name__) if is_deaps else ""


def _safe_on_arrays(mate: Callable[..., Any]) -> Callable[..., Any]:
    """On NumPy individuals, swapping slices gives the first the second's genes and loses its own."""

    def safe(first: Any, second: Any) -> Any:
        if not isinstance(first, np.ndarray):
            return mate(first, second)
        one, other = np.asarray(first), np.asarray(second)
        before = one.copy()
        children = mate(first, second)
        shared = slice(min(len(one), len(other)))
        np.copyto(other[shared], before[shared], where=(one != before)[shared])
        return children

    return safe


def _refuse_new_arrays(answer: Any, groups: tuple[Genomes, ...]) -> None:
    returned = answer if isinstance(answer, tuple) else (answer,)
    if not all(any(array is group for group in groups) for array in returned):
        raise InputError(
            "it returned new genomes, which would be lost; change them in place, by genomes[:] = ..."
        )


def _show(value: object) -> str:
    """A setting as text that is the same in every process."""
    return repr(value) if isinstance(value, int | float | str | tuple | list | None) else type(value).__name__
