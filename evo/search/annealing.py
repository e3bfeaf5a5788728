"""Simulated annealing, with the toolbox's `mutate` as its neighbourhood."""

import math
import time
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo.errors import InputError, check_count
from evo.operators.base import Indices
from evo.search.checkpoint import State
from evo.search.controls import Controls
from evo.search.cooling import Cooling, Shape, calibrate
from evo.search.driver import Driver
from evo.search.objective import Floats
from evo.search.population import Population
from evo.search.result import Result
from evo.search.slots import Variation

_CALIBRATION_MOVES = 200
_START_ACCEPTANCE = 0.5
_DEFAULT_MOVES = 50
_DEFAULT_CHAINS = 32


class Annealing(Driver):
    """Independent chains as the rows of a population. A generation is one temperature."""

    def __init__(
        self,
        toolbox: Toolbox,
        controls: Controls,
        chains: int,
        steps: int,
        moves: int | None,
        start: float | None,
        final: float | None,
        shape: Shape,
    ) -> None:
        super().__init__(toolbox, check_count("chains", chains), controls)
        if len(self.signs) > 1 or self.evaluator.relative:
            raise InputError("annealing takes one objective, which cannot be relative; use evo.evolve")
        self._mutate = Variation(toolbox, "mutate", self.storage)
        self.steps, self.start, self.final, self.shape = check_count("steps", steps), start, final, shape
        if moves is None and controls.max_evaluations:
            # Spread over the whole schedule, or the budget would run out while the chains are still hot.
            spare = self.budget - self.size - _CALIBRATION_MOVES
            moves = max(1, int(spare) // (self.steps * self.size * (1 + self.evaluator.noisy)))
        self.moves = check_count("moves", _DEFAULT_MOVES if moves is None else moves)
        self.cooling = self._schedule(np.ones(1))
        self._moved_at = 0

    def _identity(self) -> dict[str, Any]:
        schedule = (
            f"{self.shape} from {self.start} to {self.final} in {self.steps} steps of {self.moves} moves"
        )
        return {"mutate": self._mutate.description, "schedule": schedule}

    def _schedule(self, costs: Floats) -> Cooling:
        """Start where half of the sampled uphill moves pass, and end where hardly the smallest do."""
        uphill = costs[np.isfinite(costs) & (costs > 0)]
        start, final = self.start, self.final
        if start is None:
            start = max(calibrate(uphill, _START_ACCEPTANCE), final or 0)
        if final is None:
            smallest = float(np.quantile(uphill, 0.05)) if uphill.size else start
            final = min(start, smallest) / 20
        return Cooling(start, final, self.steps, self.shape)

    def _advance(self) -> None:
        if not self.generation:
            self._begin()
            return
        temperature = float(self.cooling.at(self.generation - 1))
        chains = self.population.take(np.arange(self.size))
        for _ in range(self.moves):
            if self.budget < self._least_cost() or time.monotonic() >= self._deadline:
                self._resumable = False
                break
            self._move(chains, temperature)
            if self.controls.target is not None and not self.evaluator.noisy and self._target_met():
                self._resumable = False
                break
        # Patience counts steps in which no chain changed: while they are hot, the best seldom improves.
        self._improved_at = self._moved_at
        self._close(chains, temperature=temperature)

    def _begin(self) -> None:
        chains = self._evaluate(self._first_genomes()[: int(min(self.size, self.budget))])
        self.offspring, self._moved_at = len(chains), 1
        if None in (self.start, self.final) and (spare := int(min(_CALIBRATION_MOVES, self.budget / 4))):
            origins = chains.take(np.arange(spare) % len(chains))
            rows, neighbours = self._neighbours(origins)
            if neighbours is not None:
                # A downhill move shows the size of the uphill move back.
                self.cooling = self._schedule(np.abs(self._costs(origins, rows, neighbours)))
        self._close(chains, temperature=self.cooling.start)

    def _neighbours(self, chains: Population) -> tuple[Indices, Population | None]:
        """The chains that mutation changed, as far as the budget goes, and their scored neighbours."""
        genomes = self.storage.copies(chains.genomes)
        self._mutate(self.rng, self.generation + 1, genomes)
        self.offspring += len(genomes)
        rows = self.storage.changed(genomes, chains.genomes)
        if len(rows) > self.budget:
            rows, self._resumable = rows[: int(self.budget)], False
        return rows, self._evaluate(genomes.take(rows, axis=0)) if len(rows) else None

    def _evaluate(self, genomes: Any) -> Population:
        scored = self.evaluator(genomes, self.rng)
        self._notice(scored)
        return scored

    def _costs(self, chains: Population, rows: Indices, neighbours: Population) -> Floats:
        """How much worse each neighbour is. Feasibility and failure outweigh any difference in fitness."""
        before, after = chains.fitness[rows, 0], neighbours.fitness[:, 0]
        with np.errstate(invalid="ignore"):
            costs: Floats = (before - after) * self.signs
        if chains.violation is not None and neighbours.violation is not None:
            costs[neighbours.violation > chains.violation[rows]] = np.inf
            costs[neighbours.violation < chains.violation[rows]] = -np.inf
        if self.evaluator.failures or np.count_nonzero(np.isnan(costs)):
            costs[np.isnan(costs)] = 0  # From one infinite fitness to another.
            costs[np.isnan(after)] = np.inf
            costs[np.isnan(before)] = -np.inf
        return costs

    def _move(self, chains: Population, temperature: float) -> None:
        if self.evaluator.noisy:
            chains.put(np.arange(self.size), self.evaluator(self.storage.copies(chains.genomes), self.rng))
        rows, neighbours = self._neighbours(chains)
        if neighbours is None:
            return
        costs = self._costs(chains, rows, neighbours)
        # The Metropolis rule, u < exp(-cost / T), solved for the cost.
        passed = (costs <= temperature * self.rng.standard_exponential(len(rows))).nonzero()[0]
        if len(passed):
            accepted, rows = neighbours.take(passed), rows[passed]
            chains.genomes[rows] = accepted.genomes
            chains.put(rows, accepted)
            if np.count_nonzero(costs[passed]):
                self._moved_at = self.generation + 1

    def _least_cost(self) -> int:
        return 2 * self.size if self.evaluator.noisy else 1

    def _stop_reason(self) -> str | None:
        return super()._stop_reason() or ("final_temperature" if self.generation > self.steps else None)

    def _state(self) -> State:
        return super()._state() | {"temperatures": [self.cooling.start, self.cooling.final]}

    def _restore(self, state: State) -> None:
        super()._restore(state)
        start, final = state["temperatures"]
        self.cooling, self._moved_at = Cooling(start, final, self.steps, self.shape), self._improved_at


def anneal(
    toolbox: Toolbox,
    *,
    chains: int | None = None,
    steps: int = 100,
    moves: int | None = None,
    start_temperature: float | None = None,
    final_temperature: float | None = None,
    cooling: Shape = "geometric",
    **controls: Any,
) -> Result:
    """Anneal independent `chains` through `steps` temperatures, under the controls of `evolve`.

    There are 32 chains, which share the cost of each call, or fewer if `max_evaluations` is small.
    Each chain tries `moves` mutations at each temperature: 50, or as many as `max_evaluations` allows.
    Temperatures that are not given are calibrated on a sample of moves from the starting points.
    `patience` stops the search after so many steps in which no chain's fitness changed.
    """
    own = "chains", "steps", "moves", "start_temperature", "final_temperature", "cooling"
    options = Controls.from_options(controls, *own)
    if chains is None:
        affordable = (options.max_evaluations or math.inf) / (_DEFAULT_MOVES * check_count("steps", steps))
        chains = max(1, int(min(_DEFAULT_CHAINS, affordable)))
    return Annealing(
        toolbox, options, chains, steps, moves, start_temperature, final_temperature, cooling
    ).run()
