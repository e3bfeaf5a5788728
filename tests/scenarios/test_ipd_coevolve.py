import subprocess
import sys

import numpy as np
import pytest

import evo
from evo import ipd


def run(folder, **parameters):
    return evo.run("ipd_coevolve", out=folder, **{"seed": 1, "jobs": 1, "report": False} | parameters)


def test_cooperation_falls_and_returns(tmp_path):
    study = run(tmp_path / "run", runs=100, report=True)
    scores = study.summary["mean_score_by_generation"]
    # Random play earns 2.25 a round. The later figures are from an independent trial of the same protocol.
    assert scores[0] == pytest.approx(2.25 * 151, abs=5)
    assert min(scores[:10]) < scores[0] - 10
    assert (scores[19], scores[49]) == pytest.approx((380, 403), abs=25)
    assert "Cooperation first falls, then returns" in (study.folder / "report.html").read_text("utf-8")


def test_fitness_is_the_mean_score_against_the_whole_generation(tmp_path):
    outcome = run(tmp_path / "run", runs=1, population=7, generations=5, memory=2, rounds=30).outcomes[0]
    last = outcome.arrays["population"]
    matches = [ipd.play(a, b, 30) for a in last for b in last]
    assert outcome.history["mean"][-1] == pytest.approx(np.mean([match.scores[0] for match in matches]))
    shares = [match.moves[0].count("C") / 30 for match in matches]
    assert outcome.history["cooperation"][-1] == pytest.approx(np.mean(shares))


@pytest.mark.parametrize(
    "options", [{"representation": "machine"}, {"representation": "memory_one", "exact": True}]
)
def test_the_champion_of_any_family_is_drawn_and_earns_its_quoted_score(options, tmp_path):
    study = run(tmp_path / "run", runs=1, generations=8, noise=0.02, report=True, **options)
    theirs = ipd.against(
        study.outcomes[0].arrays["population"],
        [study.folder / "champion.json"],
        noise=0.02,
        payoffs=(3, 5, 0, 1),  # with S and T exchanged, these are the opponent's points
        representation=options["representation"],
        exact=True,
    )
    assert study.summary["champion_fitness"] == pytest.approx(theirs.mean(), abs=1)
    assert (study.folder / "champion.png").stat().st_size > 5000


def test_a_generation_of_equal_fitnesses_breeds_and_a_strange_game_is_pointed_out(tmp_path):
    study = run(tmp_path / "run", runs=2, generations=3, payoffs=(1, 1, 1, 1))
    assert study.summary["mean_score_by_generation"] == pytest.approx([151] * 3)
    assert "no prisoner's dilemma" in study.findings[-1]


def test_the_first_command_compiles_no_entry_of_1980(tmp_path):
    script = (
        "import evo; evo.run('ipd_coevolve', runs=1, generations=2, jobs=1, report=False)\n"
        "print([s.name for s in evo.ipd.all_strategies() if '_compiled' in vars(s)])\n"
        "evo.ipd.play('gladstein', 'random')\n"
        "print([s.name for s in evo.ipd.all_strategies() if '_compiled' in vars(s)])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == ["[]", "['gladstein']"]
