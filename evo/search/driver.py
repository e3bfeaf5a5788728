"""What every search shares: stopping, the history, the best so far, checkpoints and the result."""

import math
import time
import zlib
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo.errors import InputError, check_count
from evo.files import under_prefix, with_prefix
from evo.genomes import Genomes
from evo.randomness import as_generator, globals_restored
from evo.search.checkpoint import Checkpoint, State, offered_checkpoint, offering_checkpoints
from evo.search.controls import Controls
from evo.search.evaluation import Evaluator
from evo.search.history import Logbook, statistics
from evo.search.population import Population
from evo.search.progress import watcher
from evo.search.result import Result
from evo.search.slots import refuse_misspelt_slots
from evo.search.storage import Objects, Rows, Storage
from evo.search.toolbox import weights_of

_BARREN_GENERATIONS = 1000
_FINAL_SAMPLES = 10
# The attributes that a checkpoint stores, under these names.
_COUNTERS = ("generation", "offspring", "best_generation", "_standing", "_improved_at", "_bred_at")


class Driver(ABC):
    """A search in progress. A method supplies `_advance`, which makes and closes one generation."""

    population: Population

    def __init__(self, toolbox: Toolbox, size: int, controls: Controls) -> None:
        self.size, self.controls = check_count("population", size), controls
        self.rng = as_generator(controls.seed)
        self._seeded_as = None if controls.seed is None else self.rng.bit_generator.state
        weights = weights_of(toolbox)
        self.signs = np.sign(np.array(weights, dtype=np.float64))
        if controls.target is not None and np.size(controls.target) != len(weights):
            raise InputError(f"target needs one value for each objective, and there are {len(weights)}")
        self.storage: Storage = Objects(toolbox)
        if getattr(toolbox, "space", None) is not None:
            refuse_misspelt_slots(toolbox)
            self.storage = Rows(toolbox, weights)
        elif controls.checkpoint is not None:
            raise InputError("a plain DEAP toolbox cannot be checkpointed: its individuals would need pickle")
        self.storage.check_room(self.size)
        self.evaluator = Evaluator(toolbox, self.storage, self.signs, controls)
        if self.evaluator.relative and self.size < 2:
            raise InputError("a relative fitness scores a whole population, not a lone individual")
        self._initial = self._adopt(controls.initial)
        self._final_samples = min(_FINAL_SAMPLES, size) * (self.evaluator.noisy > self.evaluator.relative)
        if self.evaluator.noisy and self.budget < self.size:
            least = self.size + self._final_samples
            raise InputError(f"max_evaluations must be at least {least} for this noisy population")

        self.generation = self.offspring = self.best_generation = 0
        self.stopped_by: str | None = None
        self._best: Population | None = None
        self._standing = (False, -math.inf, -math.inf)
        self._improved_at = self._bred_at = 0
        self._logbook = Logbook()
        self._watch = controls.progress if callable(controls.progress) else None
        self._deadline = time.monotonic() + (controls.time_limit or math.inf)
        self._resumable = True

    @abstractmethod
    def _advance(self) -> None:
        """Make one generation, pass what is evaluated to `_notice`, and end with `_close`."""

    @abstractmethod
    def _identity(self) -> dict[str, Any]:
        """The method's settings, which a checkpoint must match."""

    @property
    def done(self) -> bool:
        """Whether a stop rule has been met; `stopped_by` names it."""
        return self.stopped_by is not None

    @property
    def budget(self) -> float:
        """The evaluations left for the search itself."""
        limit = self.controls.max_evaluations or math.inf
        return limit - self.evaluator.evaluations - self._final_samples

    def run(self) -> Result:
        """Go on until a stop rule is met."""
        with ExitStack() as stack:
            stack.enter_context(globals_restored())
            checkpoint = self._open_checkpoint()
            # A search inside a fitness function is not run again on resuming, so it must not take a number.
            stack.enter_context(offering_checkpoints(None))
            if self.controls.progress is True:
                self._watch = stack.enter_context(watcher(self.controls.generations))
            if checkpoint:
                self._run_saving(checkpoint)
            while self.stopped_by is None:
                self._advance()
            if self._final_samples and self._best is not None:
                self._best = self._measured_afresh(self._best)
        return self.result()

    def result(self) -> Result:
        """The result so far."""
        if self._best is None:
            raise InputError("there is no result before the first generation")
        if not self._best.standing(0)[0]:
            raise InputError(f"every fitness was NaN or failed ({self.evaluator.failures:,} evaluations)")
        best, population, several = self._best, self.population, len(self.signs) > 1
        violation = 0.0 if best.violation is None else best.violation.item()
        front = population.take(population.front) if several else None
        return Result(
            best=self.storage.decode_each(self.storage.copies(best.genomes))[0],
            fitness=best.fitness[0].copy() if several else best.fitness.item(),
            best_generation=self.best_generation,
            evaluations=self.evaluator.evaluations,
            offspring=self.offspring,
            stopped_by=self.stopped_by or "",
            feasible=violation == 0,
            violation=violation,
            failures=self.evaluator.failures,
            best_genome=self.storage.copies(best.genomes)[0],
            population=self.storage.copies(population.genomes),
            population_fitness=population.fitness.copy() if several else population.fitness[:, 0].copy(),
            history=self._logbook.columns(),
            front=None if front is None else self._decoded(self.storage.copies(front.genomes)),
            front_fitness=None if front is None else front.fitness,
        )

    def _decoded(self, genomes: Genomes) -> Any:
        """`genomes` as the user reads them, one item each: rows of an array, or a list."""
        decoded = self.storage.decode(genomes)
        return self.storage.decode_each(genomes) if isinstance(decoded, dict) else decoded

    def _adopt(self, initial: Any) -> Genomes | None:
        if initial is None or (hasattr(initial, "__len__") and not len(initial)):
            return None
        try:
            genomes = self.storage.adopt(initial)
        except InputError as error:
            raise InputError(f"initial: {error}") from None
        if len(genomes) > self.size:
            raise InputError(f"initial has {len(genomes)} genomes, more than the population of {self.size}")
        return genomes

    def _first_genomes(self) -> Genomes:
        if self._initial is None:
            return self.storage.new(self.size, self.rng)
        if len(self._initial) == self.size:
            return self._initial
        return np.concatenate([self._initial, self.storage.new(self.size - len(self._initial), self.rng)])

    def _notice(self, newcomers: Population) -> None:
        """Take note of individuals just evaluated, whether or not they will survive."""
        self._bred_at = self.generation + 1
        if len(self.signs) > 1:
            if self.controls.patience and (not self.generation or self.population.is_advanced_by(newcomers)):
                self._improved_at = self.generation + 1
            return
        leader = newcomers.leader
        standing = newcomers.standing(leader)
        if standing > self._standing:
            self._best, self._standing = newcomers.take(np.array([leader])), standing
            self._improved_at = self.best_generation = self.generation + 1

    def _close(self, population: Population, **columns: float) -> None:
        """End a generation: record it, show it to those who watch, and see whether to stop."""
        self.population = population
        self.generation += 1
        leader = population.leader
        if self.evaluator.noisy or len(self.signs) > 1:
            self._best, self.best_generation = population.take(np.array([leader])), self.generation
            self._confirm_target()
        row: dict[str, Any] = {"generation": self.generation, "evaluations": self.evaluator.evaluations}
        row |= statistics(population, leader) | columns
        if len(self.signs) == 1 and self._best is not None:
            row["best_so_far"] = self._best.fitness.item()
        controls = self.controls
        if controls.record:
            recorded = controls.record(self._shown())
            if not hasattr(recorded, "keys") or row.keys() & recorded.keys():
                raise InputError(f"record= must return a dict of new columns, other than {', '.join(row)}")
            row.update(recorded)
        self._logbook.append(row)
        if self._watch:
            self._watch(self._shown())
        asked_to_stop = controls.callback is not None and controls.callback(self._shown())
        self.stopped_by = self._stop_reason() or ("callback" if asked_to_stop else None)

    def _shown(self) -> Population:
        """A copy of the population, which a user's function cannot harm."""
        shown = self.population.take(np.arange(len(self.population)))
        shown.genomes, shown.generation = self.storage.copies(shown.genomes), self.generation
        return shown

    def _stop_reason(self) -> str | None:
        controls = self.controls
        if controls.target is not None and self._target_met():
            return "target"
        if self.generation >= (controls.generations or math.inf):
            return "generations"
        if self.budget < self._least_cost():
            return "max_evaluations"
        if self.generation - self._improved_at >= (controls.patience or math.inf):
            return "patience"
        if self.generation - self._bred_at >= _BARREN_GENERATIONS:
            return "converged"
        return "time_limit" if time.monotonic() >= self._deadline else None

    def _least_cost(self) -> int:
        """The fewest evaluations with which another generation is possible."""
        return 1

    def _target_met(self) -> bool:
        target: Any = self.controls.target
        if self.budget < self._final_samples:
            return False
        if len(self.signs) == 1 and self._best is not None:
            return self._best.standing(0) >= (True, 0.0, (self.signs * target).item())
        fitness = self.population.fitness[self.population.sound]
        return bool(((fitness - target) * self.signs >= 0).all(axis=1).any())

    def _confirm_target(self) -> None:
        """One lucky sample must not end a run."""
        has_one_target = self.controls.target is not None and len(self.signs) == 1
        if self._final_samples and has_one_target and self._target_met():
            assert self._best is not None
            self._best = self._measured_afresh(self._best)

    def _measured_afresh(self, best: Population) -> Population:
        """The score that made an individual the best was probably a lucky one."""
        repeats = best.genomes.repeat(self._final_samples, axis=0)
        samples = self.evaluator(self.storage.copies(repeats), self.rng).fitness
        if not (succeeded := ~np.isnan(samples[:, 0])).any():
            return best
        fitness = samples[succeeded].mean(axis=0, keepdims=True)
        self.storage.scored(best.genomes, fitness)
        return Population(best.genomes, fitness, self.signs, best.violation)

    def _open_checkpoint(self) -> Checkpoint | None:
        controls, path = self.controls, offered_checkpoint()
        # What a user's watcher has gathered would be lost on resuming, so such a search starts again.
        is_watched = controls.callback is not None or callable(controls.progress)
        if controls.checkpoint is None and (not path or is_watched or self.storage.space is None):
            return None
        initial = None if self._initial is None else zlib.crc32(self._initial.tobytes())
        identity = self._identity() | {
            "method": type(self).__name__,
            "space": repr(self.storage.space),
            "population": self.size,
            "direction": self.signs,
            "kind of fitness": [self.evaluator.noisy, self.evaluator.relative],
            "use of constraints": self.evaluator.constraints is not None,
            "seed": self._seeded_as,
            "set of initial solutions": initial,
        }
        checkpoint = Checkpoint(Path(controls.checkpoint or path or ""), identity)
        if state := checkpoint.load():
            self._restore(state)
            if self.generation > (controls.generations or math.inf):
                raise InputError(f"{checkpoint.path} is already at generation {self.generation}")
            if self.evaluator.evaluations > (controls.max_evaluations or math.inf):
                raise InputError(
                    f"{checkpoint.path} is already at {self.evaluator.evaluations:,} evaluations"
                )
            assert self._best is not None
            if change := self.evaluator.changed_since(self._best, self.population):
                raise InputError(f"the checkpoint {checkpoint.path} is of a run with {change}")
            self.stopped_by = self._stop_reason()
        return checkpoint

    def _run_saving(self, checkpoint: Checkpoint) -> None:
        """Run to the end, saving by the clock; and at any stop, if the user asked or the run was long."""
        asked, state = self.controls.checkpoint is not None, None

        def save() -> None:
            if state is not None:
                history = self._logbook.columns(state["generation"])
                checkpoint.save(state | with_prefix("history", history))

        try:
            while self.stopped_by is None:
                self._advance()
                # Saving at once shows a file that cannot be written before there is work to lose.
                is_due = time.monotonic() >= checkpoint.due or (asked and self.generation == 1)
                if self._resumable and (asked or is_due or state):
                    state = self._state()
                if is_due:
                    save()
        except BaseException:
            with suppress(OSError):
                save()
            raise
        save()

    def _state(self) -> State:
        """Named arrays and numbers from which the search can go on. None of them changes afterwards."""
        assert self._best is not None
        state = {name: getattr(self, name) for name in _COUNTERS}
        state |= {"evaluations": self.evaluator.evaluations, "failures": self.evaluator.failures}
        state |= with_prefix("population", self.population.arrays()) | with_prefix(
            "best", self._best.arrays()
        )
        return state | {"rng": self.rng.bit_generator.state}

    def _restore(self, state: State) -> None:
        for name in _COUNTERS:
            setattr(self, name, state[name])
        self._standing = tuple(state["_standing"])  # JSON made it a list.
        self.evaluator.evaluations, self.evaluator.failures = state["evaluations"], state["failures"]
        self.population = Population.from_arrays(under_prefix("population", state), self.signs)
        self._best = Population.from_arrays(under_prefix("best", state), self.signs)
        self._logbook = Logbook(under_prefix("history", state))
        self.rng.bit_generator.state = state["rng"]
