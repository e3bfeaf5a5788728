import csv
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import evo


def test_the_run_folder(command):
    status, printed, _ = command("run weighted.py --json --generations 5")
    (folder,) = Path("runs").glob("weighted-*")
    assert (status, printed) == (0, (folder / "summary.json").read_text())
    assert json.loads(printed, parse_constant=pytest.fail)["undefined"] is None
    config = json.loads((folder / "config.json").read_text())
    assert (config["format_version"], config["parameters"]["population"]) == (1, 6)
    assert set(config["inputs"]) == {"weighted.py", "weights.txt"}
    history = pd.read_csv(folder / "history.csv")
    assert history.groupby("replicate").generation.apply(list).tolist() == [[1, 2, 3, 4, 5]] * 3
    assert history.groupby("replicate").best.max().tolist() == json.loads(printed)["best"]
    pd.testing.assert_frame_equal(pd.DataFrame(evo.load(folder).history), history)
    assert (folder / "best.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_on_the_page_repeats_the_study(command, results):
    study = evo.run("weighted.py", mutate="flip_bits:rate=0.2", cxpb=0.5)
    line = re.search("<pre>evo (.*)</pre>", (study.folder / "report.html").read_text("utf-8"))[1]
    assert command([*shlex.split(line), "--out", "again", "--no-report"])[0] == 0
    assert results("again") == results(study.folder)


def test_results_do_not_depend_on_the_number_of_jobs(results, monkeypatch):
    options = {"runs": 150, "seed": 5, "report": False, "mutate": "my_ops.py:set_one"}
    evo.run("weighted.py", jobs=1, out="alone", **options)
    monkeypatch.setenv("TRACE", "trace")
    monkeypatch.setenv("PAUSE", "0.003")
    evo.run("weighted.py", jobs=2, out="shared", **options)
    assert len(set(Path("trace").read_text().split())) == 2
    assert results("shared") == results("alone")


def test_a_small_study_starts_no_worker(monkeypatch):
    monkeypatch.setattr("evo.study.workers.LocalWorker.start", pytest.fail)
    assert len(evo.run("draws.py", runs=50, report=False).outcomes) == 50


@pytest.mark.parametrize(
    ("flags", "last_mean"),
    [
        ("--mutate my_ops.py:fill", 97),
        ("--mutate my_ops.py:fill:bit=0", 0),
        ("--mutate my_ops.py:set_one --generations 200", 97),
        ("--mutate deap.tools.mutUniformInt:low=1,up=1,indpb=1 --mate deap.tools.cxTwoPoint", 97),
    ],
)
def test_operators_by_name(command, flags, last_mean):
    assert command(f"run weighted.py {flags} --survive generational --seed 1 --no-report --out run")[0] == 0
    assert evo.load("run").history["mean"][-1] == last_mean


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run ipd_coevolv", "did you mean ipd_coevolve"),
        ("rn maze", "did you mean run"),
        ("run absent.py", "absent.py: no such file"),
        ("run my_ops.py", "has no function replicate"),
        ("run weighted.py --populaton 3", "did you mean --population"),
        ("run weighted.py --population 0", "--population must be a whole number of at least 1"),
        ("run weighted.py --population 1e12", "GB of memory"),
        ("run weighted.py --population many", "--population takes a whole number"),
        ("run weighted.py --cxpb 1.5", "from 0 to 1, not 1.5"),
        ("run weighted.py --mutate flip_bit", "did you mean flip_bits"),
        ("run weighted.py --mutate flip_bits:rate=2", "rate must be a number from 0 to 1"),
        ("run weighted.py --mutate flip_bits:rate=print(1)", "with plain values"),
        ("run weighted.py --mutate gaussian", "does not suit genomes of Bits"),
        ("run weighted.py --mutate my_ops.py:fil", "did you mean fill"),
        ("run weighted.py --mutate os.getcwd", "unknown library of operators"),
        ("run weighted.py --select elitist", "belongs in 'survive'"),
        ("run weighted.py --runs 0", "--runs must be"),
        ("run weighted.py --runs 2000000", "to 1,000,000"),
        ("run weighted.py --jobs 0", "--jobs must be"),
        ("run weighted.py --out .", "already exists and is not empty"),
        ("run weighted.py --out weights.txt", "already exists"),
        ("compare weighted.py", "--vary takes"),
        ("compare weighted.py --vary cxpb=0.5", "number of variants"),
        ("compare weighted.py --vary cxbp=0,1", "did you mean cxpb"),
        ("compare weighted.py --vary mutate=flip_bits,gaussian", "does not suit"),
        ("resume .", "not a run folder"),
        ("report nowhere", "not a run folder"),
        ("new draws", "already exists"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing_behind(command, line, cause):
    status, printed, complaint = command(line)
    assert (status, printed, complaint.count("\n")) == (2, "", 1)
    assert cause in complaint
    assert not Path("runs").exists()


def test_failed_replicates_are_named_and_the_others_kept(command, results, monkeypatch):
    evo.run("weighted.py", runs=12, seed=1, out="whole", report=False)
    with monkeypatch.context() as patch:
        patch.setenv("FAILING", "0.3")
        status, _, complaint = command("run weighted.py --runs 12 --seed 1 --out run --no-report")
    study = evo.load("run")
    missing = study.summary["missing_replicates"]
    assert (status, len(study.outcomes) + len(missing)) == (1, 12)
    assert complaint.startswith(f"Replicate {missing[0]} failed:\nTraceback")
    assert Path("run/failures.txt").read_text().count("RuntimeError: the model diverged") == len(missing)
    evo.resume("run", "weighted.py", report=False)
    assert results("run") == results("whole")
    assert not Path("run/failures.txt").exists()


@pytest.mark.parametrize("label", ["=1+1 <script> $x_{ $", "@名前"])
def test_a_users_text_stays_text(label):
    folder = evo.run("weighted.py", label=label).folder
    assert "<script>" not in (folder / "report.html").read_text("utf-8")
    rows = csv.reader((folder / "labels.csv").read_text("utf-8-sig").splitlines())
    assert list(rows) == [[f"'{label}", "change"], [f"'{label}", "-1.5"]]


def test_a_new_scenario_runs_and_documents_its_flags(command, capsys):
    command("new mine")
    assert evo.run("mine.py", length=12, runs=2, seed=1).summary["best_fitness"] == 11
    with pytest.raises(SystemExit):
        command("run mine.py --help")
    assert "The number of bits." in capsys.readouterr().out


def test_the_lists(command):
    assert re.search(r"^maze +Evolve a walk", command("list")[1], re.MULTILINE)
    assert re.search(r"^mutation +segment_insertion", command("list --operators")[1], re.MULTILINE)


def test_listing_and_help_import_nothing_heavy():
    program = (
        "import sys, evo.cli as c; c.main(['list']); c.main(['--help']); assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


def test_a_replicate_that_exits_is_a_failure(command):
    Path("exits.py").write_text("import sys\nreport = replicate = lambda *_: sys.exit(0)")
    status, _, errors = command("run exits.py")
    assert status == 1
    assert "SystemExit" in errors


def test_a_text_value_may_look_like_a_negative_number(command):
    assert "not '-5'" in command("run schema --schema -5")[2]


def test_files_may_follow_flags_but_the_scenario_comes_first(command):
    assert "name the scenario first" in command("run --shift 3 draws.py")[2]
    assert command("run --runs 2 draws.py --out study")[0] == 0
    assert command("resume study --runs 3 --no-report draws.py")[0] == 0
    assert len(evo.load("study").outcomes) == 3
    assert not Path("study/report.html").exists()


def test_running_out_of_memory_gets_one_line(command):
    Path("greedy.py").write_text("import numpy\nreport = replicate = lambda *_: numpy.empty(2**58)")
    status, _, errors = command("run greedy.py")
    assert (status, errors.count("\n")) == (2, 1)
    assert "does not fit in the memory" in errors
