import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evo
from evo.study.statistics import contrasts, holm
from evo.study.variation import parse_vary


def test_a_grid_of_variants_in_the_order_given(command):
    line = "compare weighted.py --vary mutate=flip_bits,my_ops.py:fill --vary cxpb=1,0 --runs 12 --seed 1"
    summary = json.loads(command(f"{line} --json --out grid")[1])
    table = pd.read_csv("grid/replicates.csv")
    grid = [{"mutate": mutate, "cxpb": cxpb} for mutate in ("flip_bits", "my_ops.py:fill") for cxpb in (1, 0)]
    assert [variant["parameters"] for variant in summary["variants"]] == grid
    assert [variant["mean"] for variant in summary["variants"]] == pytest.approx(
        table.groupby("variant").best.mean()
    )
    alone = evo.run("weighted.py", mutate="flip_bits", cxpb=0, runs=12, seed=1, report=False).summary["best"]
    assert table[table.variant == 2].best.tolist() == alone
    assert summary["variants"][1]["interval"] == pytest.approx(
        stats.ttest_1samp(alone, 0).confidence_interval()
    )
    figures = {path.name for path in Path("grid").glob("*.png")}
    assert figures == {"distributions.png", "convergence.png", "response_cxpb.png"}


def test_pairing_finds_a_shift_that_the_luck_of_the_seeds_would_hide():
    study = evo.compare("draws.py", {"shift": [0, -1]}, runs=30, seed=1, report=False)
    assert stats.mannwhitneyu(*study.replicates["cost"].reshape(2, -1)).pvalue > 0.3
    assert study.findings[0] == "By cost, shift=-1.0 is better than shift=0.0."
    assert study.summary["comparisons"][0]["effect_size"] == 1


@pytest.mark.parametrize("streams", [[1, 1], [1, 2]])
def test_variants_that_do_not_differ(streams):
    study = evo.compare("draws.py", {"stream": streams}, seed=1, report=False)
    assert "no clear difference" in study.findings[0]


def test_too_few_runs_are_said_to_be_too_few():
    study = evo.compare("draws.py", {"shift": [0, 100]}, runs=5, report=False)
    assert "At least 6 runs are needed" in study.findings[0]


@pytest.mark.parametrize(("variants", "least"), [(2, 0.025), (4, 0.015)])
def test_false_alarms_stay_at_the_stated_level(variants, least, rng):
    trials = 1000 // (variants - 1)
    studies = rng.normal(0, 10, (trials, 1, 30)) + rng.exponential(size=(trials, variants, 30))
    alarms = sum(any(contrast.is_clear for contrast in contrasts(values)) for values in studies)
    assert alarms > least * trials
    assert stats.binomtest(alarms, trials, 0.05, alternative="greater").pvalue > 0.01


def test_holms_correction():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_a_comparison_can_be_extended(results):
    evo.compare("draws.py", {"stream": [1, 2]}, runs=4, seed=1, report=False, out="short")
    evo.resume("short", "draws.py", runs=9, report=False)
    assert results("short") == results(evo.compare("draws.py", {"stream": [1, 2]}, runs=9, seed=1).folder)


def test_commas_inside_a_value():
    assert parse_vary(["mutate=gaussian:rate=0.1,sigma=2,swap", "pay-offs=[3,0,5,1],[4,0,5,1]"]) == {
        "mutate": ["gaussian:rate=0.1,sigma=2", "swap"],
        "pay_offs": ["[3,0,5,1]", "[4,0,5,1]"],
    }


def test_operators_in_two_folders_each_get_their_own_helper_as_it_is_now():
    def means():
        vary = {"mutate": ["a/ops.py:fill", "b/ops.py:fill"]}
        study = evo.compare("function_max", vary, generations=2, population=4, runs=2, seed=1, report=False)
        return study.history["mean"].reshape(2, 2, 2)[:, 0, 1].round(2).tolist()

    for folder, bit in (("a", 0), ("b", 1)):
        Path(folder).mkdir()
        Path(folder, "helper.py").write_text(f"BIT = {bit}")
        Path(folder, "ops.py").write_text(
            "import evo, helper\n@evo.mutation\ndef fill(genomes, rng): genomes[:] = helper.BIT"
        )
    assert means() == [0, 3.14]
    Path("b/helper.py").write_text("BIT = 0")
    assert means() == [0, 0]


def test_a_misspelt_measure_is_refused_before_anything_is_stored(command):
    status, _, errors = command("compare draws.py --vary shift=0,1 --measure cots:min --out study")
    assert (status, errors) == (2, "evo: unknown measure 'cots'; did you mean cost?\n")
    assert not Path("study").exists()


def test_the_command_to_repeat_keeps_a_reversed_measure():
    study = evo.compare("draws.py", {"shift": [0, 1]}, measure="cost:max", runs=2)
    assert "--measure cost:max" in (study.folder / "report.html").read_text("utf-8")
