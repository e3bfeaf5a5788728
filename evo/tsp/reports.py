"""The reports of the three travelling-salesman scenarios."""

from collections import Counter

import numpy as np

from evo.records import Chart, Outcomes, Report
from evo.tsp.findings import SAME, Findings

_ENDINGS = {
    "converged": "converged",
    "target": "reached the target",
    "time_limit": "used all its time",
    "interrupt": "was interrupted",
}
_COLD = 0.01
"""Below this share of the mean leg, a temperature lets hardly any uphill move pass."""


def annealing_report(outcomes: Outcomes, *, textbook: bool) -> Report:
    """The report on runs of `anneal`."""
    found = Findings(outcomes)
    start, moves = (float(np.median(outcomes.numbers(name))) for name in ("start_length", "moves"))
    first, last = outcomes[0].history["temperature"][[0, -1]]
    cooled = f" while the temperature fell from {first:,.4g} to {last:,.4g}" if last < first else ""
    findings = [
        f"From a start of {'' if found.is_one_run else 'typically '}{found.shown(start)}, a run"
        f" made {moves:,.0f} move{'' if moves == 1 else 's'}{cooled}."
    ]
    leg = found.median / len(found.route.order)
    if textbook and first < _COLD * leg:
        findings.append(
            f"Beside legs of about {found.shown(leg)} that is cold from the start, so this is little more"
            " than descent. --schedule auto suits the temperatures to the stops."
        )
    if not found.route.symmetric:
        move = "shifts a stretch of the route, and never reverses one, since distances have directions"
    else:
        move = "reverses a random stretch" if textbook else "reverses a stretch, or shifts a short one"
    # Under a time limit, each run has its own count of moves.
    steps = max((run.history["moves"] for run in outcomes), key=lambda moves: moves[-1])
    curves = np.array(
        [np.interp(steps, run.history["moves"], run.history["best_so_far"]) for run in outcomes]
    )
    return found.report(
        "Simulated annealing",
        findings,
        {"median_start_length": start, "moves": round(moves)},
        found.progress_chart(steps, curves, "moves", "Annealing"),
        [f"A move {move}. The Metropolis rule judges it, and a run returns the shortest route that it met."],
    )


def random_key_report(outcomes: Outcomes, *, improved: bool) -> Report:
    """The report on runs of the random-key GA, which sets evolution's share beside local search's."""
    found, search = Findings(outcomes), "2-opt and Or-opt" if improved else "2-opt"
    search = search if found.route.symmetric else "swapping stretches"
    random, start = outcomes.numbers("random_length"), outcomes.numbers("start_length")
    gains = np.where(found.lengths < start * (1 - SAME), start - found.lengths, 0)
    by_search, by_evolution = float(np.mean(random - start)), float(gains.mean())
    helped = int(np.count_nonzero(gains))
    evolution = f"cut {found.shown(by_evolution)} more" if helped else "added nothing"
    if not found.is_one_run:
        evolution += f", helping{found.in_runs(helped)}" if helped else " in any run"
    findings = [
        f"{'At the start' if found.is_one_run else 'On average'}, {search} cut {found.shown(by_search)} from"
        f" the best random route; evolution then {evolution}."
    ]
    if not improved:
        findings.append(
            "A child of two good routes' keys is rarely a good route. --improve applies 2-opt and Or-opt to"
            " the starts and to every child, which lets evolution help."
        )
    summary = {
        "median_start_length": float(np.median(start)),
        "mean_gain_from_local_search": by_search,
        "mean_gain_from_evolution": by_evolution,
        "runs_improved_by_evolution": helped,
    }
    notes = [
        f"Generation 1 is the first population, after {search}. The base has no key: it is pinned.",
        "Mutation here changes children in place. The textbook adds its mutants as extra copies instead.",
    ]
    progress = _by_generation(found, outcomes, "Evolution")
    return found.report("A random-key genetic algorithm", findings, summary, progress, notes)


def solver_report(outcomes: Outcomes, *, target: float | None) -> Report:
    """The report on runs of `solve`."""
    found, stopped_by = Findings(outcomes), Counter(outcomes.numbers("stopped_by").tolist())
    endings = [_ENDINGS[reason] + found.in_runs(count) for reason, count in stopped_by.most_common()]
    findings = [f"The search {', and '.join(endings)}."]
    if target is not None and "target" not in stopped_by and found.best > target:
        findings.append(f"The target of {found.shown(target)} was not reached.")
    note = (
        "A genetic algorithm with edge-assembly crossover. Where the time is too short for a population,"
        " chained local search takes its place, and its rounds count as generations."
    )
    progress = _by_generation(found, outcomes, "The search")
    return found.report(
        "The edge-assembly solver", findings, {"stopped_by": dict(stopped_by)}, progress, [note]
    )


def _by_generation(found: Findings, outcomes: Outcomes, method: str) -> Chart:
    curves = outcomes.curves("best_so_far")
    return found.progress_chart(np.arange(1, curves.shape[1] + 1), curves, "generation", method)
