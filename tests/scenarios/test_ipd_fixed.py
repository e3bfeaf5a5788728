import csv

import numpy as np
import pytest

import evo
from evo import ipd


def run(folder, **parameters):
    return evo.run("ipd_fixed", out=folder, **{"seed": 1, "jobs": 1, "report": False} | parameters)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return run(tmp_path_factory.mktemp("fixed") / "run", runs=60, report=True)


def test_the_figures_are_those_of_the_original_opponents(study):
    assert study.summary["tit_for_tat_fitness"] == pytest.approx(428.2, abs=0.5)
    assert study.summary["tit_for_tat_field_score"] == pytest.approx(434.6, abs=0.5)
    assert 425 < study.summary["median_fitness"] < 435
    # 23% of 60 runs, give or take three standard deviations.
    assert 4 <= study.summary["runs_better_than_tit_for_tat"] <= 24


def test_the_summary_follows_from_the_history(study):
    with (study.folder / "history.csv").open(encoding="utf-8-sig") as file:
        medians = np.array(
            [float(row["median"]) for row in csv.DictReader(file) if row["generation"] == "50"]
        )
    assert study.summary["median_fitness"] == pytest.approx(np.median(medians))
    assert study.summary["runs_better_than_tit_for_tat"] == sum(
        medians > study.summary["tit_for_tat_fitness"] + 10
    )


def test_the_saved_champion_earns_the_scores_quoted_for_it(study):
    copies = np.tile(ipd.strategy(study.folder / "champion.json").genome, (40, 1))
    in_field = [
        ipd.against(copies, "second_tournament", rounds, seed=rounds) for rounds in (63, 77, 151, 156, 308)
    ]
    assert study.summary["champion_field_score"] == pytest.approx(np.mean(in_field), abs=1)
    weights = [0.1722, 0.1371, 0.0431, 0.0592, 0.1009, 0.0657, 0.0749, 0.0719]
    fitness = 108.7345 + ipd.against(copies.repeat(20, axis=0), "representatives", seed=1) @ weights
    assert study.summary["champion_fitness"] == pytest.approx(fitness.mean(), abs=1)
    assert "pinkley" in study.summary["champion_exploits"]


def test_the_report_owns_up_to_the_reconstruction(study):
    page = (study.folder / "report.html").read_text("utf-8")
    assert all(words in page for words in ("reconstruction", "11 of 40", "How general is it?"))


def test_a_table_evolved_against_the_field_beats_tit_for_tat_there(tmp_path):
    options = {"population": 100, "generations": 100, "select": "tournament", "mate": "uniform"}
    summary = run(tmp_path / "run", runs=1, opponents=("second_tournament",), **options).summary
    assert summary["champion_field_score"] > summary["tit_for_tat_field_score"] + 5
    assert summary["champion_field_rank"] == 1


@pytest.mark.parametrize("representation", ["table", "memory_one", "machine"])
def test_every_family_learns_to_exploit_a_pushover(representation, tmp_path):
    options = {"opponents": ("always_cooperate",), "end_chance": 0.05, "payoffs": (2, 0, 4, 1)}
    summary = run(tmp_path / "run", runs=2, representation=representation, **options).summary
    assert summary["tit_for_tat_fitness"] == pytest.approx(2 * 20)
    assert summary["champion_fitness"] == pytest.approx(4 * 20, rel=0.03)
    assert summary["champion_exploits"] == ["always_cooperate"]


def test_unweighted_fitness_is_the_plain_mean(tmp_path):
    summary = run(tmp_path / "run", runs=1, generations=1, unweighted=True).summary
    assert summary["tit_for_tat_fitness"] == pytest.approx((5 * 453 + 452 + 444.0 + 341.2) / 8, abs=0.5)


def test_without_crossover_or_mutation_nothing_new_is_born(tmp_path):
    def final_genomes(name, **options):
        outcome = run(tmp_path / name, runs=1, mutpb=0.0, **options).outcomes[0]
        return set(map(bytes, outcome.arrays["population"]))

    founders = final_genomes("founders", generations=1)
    assert final_genomes("asexual", generations=3, asexual=True) <= founders
    assert not final_genomes("sexual", generations=3) <= founders


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"opponents": ("pinkly",)}, "did you mean pinkley"),
        ({"memory": 7}, "memory"),
        ({"states": 4}, "setting of machines"),
        ({"asexual": True, "mate": "uniform"}, "no crossover"),
        ({"exact": True}, "exact payoffs need"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(parameters, message, tmp_path):
    with pytest.raises(evo.InputError, match=message):
        run(tmp_path / "run", **parameters)
    assert not (tmp_path / "run").exists()
