import itertools

import numpy as np
import pytest

import evo
from evo import operators as ops

SPACE = evo.Reals(-1, 1, 4)


def bowl(x):
    return x @ x


CASES = {
    "GA": (evo.evolve, {"minimize": bowl}, {"population": 9}),
    "constrained": (evo.evolve, {"minimize": bowl, "constraints": lambda x: 0.5 - x[0]}, {"population": 9}),
    "noisy": (evo.evolve, {"minimize": evo.noisy(lambda x, rng: bowl(x) + rng.random())}, {"population": 9}),
    "front": (evo.evolve, {"minimize": lambda x: (bowl(x), bowl(x - 1)), "objectives": 2}, {"population": 9}),
    "DE": (evo.differential_evolution, {"minimize": bowl}, {"population": 9}),
    "CMA-ES": (evo.cma_es, {"minimize": bowl}, {}),
    "annealing": (evo.anneal, {"minimize": bowl}, {"chains": 3, "moves": 3}),
}


@pytest.mark.parametrize(("search", "goal", "options"), CASES.values(), ids=CASES)
def test_a_run_goes_on_as_if_it_had_never_stopped(search, goal, options, tmp_path):
    def run(generations, **more):
        def record(population):
            return {"first": population.genomes[0]}

        toolbox = evo.make_toolbox(SPACE, **goal)
        return vars(search(toolbox, generations=generations, seed=1, record=record, **options, **more))

    for generations in (1, 6, 6, 15):
        np.testing.assert_equal(run(generations, checkpoint=tmp_path / "state"), run(generations))


@pytest.mark.parametrize("stop_at", [15, 47])
def test_an_interruption_in_the_middle_of_a_generation_loses_only_that_one(stop_at, tmp_path):
    calls = itertools.count()

    def interrupted_once(x):
        if next(calls) == stop_at:
            raise KeyboardInterrupt
        return bowl(x)

    toolbox = evo.make_toolbox(SPACE, minimize=interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        evo.evolve(toolbox, 10, 12, seed=1, checkpoint=tmp_path / "state")
    resumed = evo.evolve(toolbox, 10, 12, seed=1, checkpoint=tmp_path / "state")
    assert next(calls) <= resumed.evaluations + 11
    np.testing.assert_equal(vars(resumed), vars(evo.evolve(toolbox, 10, 12, seed=1)))


def test_a_larger_budget_goes_on_from_the_last_whole_generation(tmp_path):
    toolbox = evo.make_toolbox(SPACE, minimize=bowl)
    evo.evolve(toolbox, 10, max_evaluations=55, seed=1, checkpoint=tmp_path / "state")
    resumed = evo.evolve(toolbox, 10, max_evaluations=123, seed=1, checkpoint=tmp_path / "state")
    np.testing.assert_equal(vars(resumed), vars(evo.evolve(toolbox, 10, max_evaluations=123, seed=1)))


def test_another_runs_checkpoint_is_refused_and_kept(tmp_path):
    path, toolbox = tmp_path / "state", evo.make_toolbox(SPACE, minimize=bowl)
    evo.evolve(toolbox, 10, 5, seed=1, checkpoint=path)
    stored, remutated = path.read_bytes(), evo.make_toolbox(SPACE, minimize=bowl)
    remutated.register("mutate", ops.polynomial, eta=3)
    for other, options, message in [
        (toolbox, {"population": 12}, "another population"),
        (toolbox, {"seed": 2}, "another seed"),
        (toolbox, {"generations": 3}, "already at generation 5"),
        (remutated, {}, "another mutate"),
        (evo.make_toolbox(SPACE, maximize=bowl), {}, "another direction"),
        (evo.make_toolbox(SPACE, minimize=sum), {}, "another fitness function"),
    ]:
        with pytest.raises(evo.InputError, match=message):
            evo.evolve(other, **{"population": 10, "seed": 1} | options, checkpoint=path)
    assert path.read_bytes() == stored


def test_a_file_that_is_no_checkpoint_is_not_overwritten(tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(evo.InputError, match="not a file of evo's"):
        evo.evolve(evo.make_toolbox(SPACE, minimize=bowl), checkpoint=path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"constraints": lambda x: x[0] + 0.5}, "other constraints"),
        ({"initial": [0.5] * 4}, "initial solutions"),
        ({"max_evaluations": 20}, "already at"),
    ],
)
def test_a_checkpoint_of_other_controls_is_refused(change, cause, tmp_path):
    toolbox = evo.make_toolbox(SPACE, minimize=bowl)
    controls = {"constraints": lambda x: x[0] - 0.9, "seed": 1, "checkpoint": tmp_path / "saved.npz"}
    evo.evolve(toolbox, 10, 10, **controls)
    with pytest.raises(evo.InputError, match=cause):
        evo.evolve(toolbox, 10, 20, **controls | change)


def test_a_checkpoint_that_cannot_be_written_is_refused_in_the_first_generation(tmp_path):
    toolbox, seen = evo.make_toolbox(SPACE, minimize=bowl), []
    with pytest.raises(evo.InputError, match="holds Python objects"):
        evo.evolve(toolbox, checkpoint=tmp_path / "saved.npz", record=lambda p: {"note": seen.append(p)})
    assert len(seen) == 1
    with pytest.raises(evo.InputError, match="is a file"):
        evo.evolve(toolbox, checkpoint=f"{__file__}/saved.npz")
