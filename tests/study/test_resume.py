import errno
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

import evo

LINE = "run weighted.py --seed 3 --no-report --out run"


def unbroken(**parameters):
    return evo.run("weighted.py", seed=3, report=False, out="whole", **parameters).folder


@pytest.mark.parametrize(("how", "jobs"), [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGKILL, 2)])
def test_a_stopped_study_goes_on_to_the_same_bytes(how, jobs, start, wait_for, results):
    process = start("evo", f"{LINE} --runs 200 --jobs {jobs}", env=os.environ | {"PAUSE": "0.02"})
    wait_for(lambda: Path("run/outcomes/000002.npz").exists())
    with pytest.raises(evo.InputError, match="another process is working in run"):
        evo.resume("run", "weighted.py")
    process.send_signal(how)
    complaint = process.communicate()[1]
    if how == signal.SIGINT:
        assert (process.returncode, complaint) == (
            130,
            "evo: interrupted. To go on: evo resume run weighted.py\n",
        )
    kept, progress = len(evo.load("run").outcomes), []
    evo.resume("run", "weighted.py", report=False, progress=lambda done, _: progress.append(done))
    assert 0 < kept == progress[0] < 200
    assert results("run") == results(unbroken(runs=200))


def test_a_long_replicate_goes_on_from_its_checkpoint(start, wait_for, results, monkeypatch):
    process = start("evo", f"{LINE} --runs 1 --generations 300", env=os.environ | {"PAUSE": "0.03"})
    wait_for(lambda: any(Path("run").glob("checkpoints/*.npz")))
    process.kill()
    process.wait()
    whole = unbroken(runs=1, generations=300)
    monkeypatch.setenv("TRACE", "trace")
    evo.resume("run", "weighted.py", report=False)
    assert len(Path("trace").read_text().split()) < 295
    assert results("run") == results(whole)
    assert not Path("run/checkpoints").exists()


@pytest.mark.parametrize("writes_left", range(1, 9))
def test_a_disk_that_fills_at_any_write_loses_nothing(writes_left, command, results, monkeypatch):
    room = iter(range(writes_left))

    def sync_until_full(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("evo.study.folder._SECONDS_BETWEEN_WRITES", 0)
        patch.setattr(os, "fsync", sync_until_full)
        status, _, complaint = command(f"{LINE} --runs 4")
    assert (status, complaint.count("\n")) == (1, 1)
    assert "No space left on device" in complaint
    assert command("resume run weighted.py --no-report")[0] == 0
    assert results("run") == results(unbroken(runs=4))


def test_added_replicates_equal_having_asked_for_them(command, results):
    command(f"{LINE} --runs 2")
    assert "--runs must be a whole number from 2" in command("resume run weighted.py --runs 1")[2]
    command("resume run weighted.py --runs 7 --no-report")
    assert results("run") == results(unbroken(runs=7))


@pytest.mark.parametrize(
    ("edited", "blamed"),
    [("weights.txt", "weights.txt"), ("weights.py", "weighted.py"), ("my_ops.py", "my_ops.py")],
)
def test_a_changed_input_is_refused(edited, blamed, command):
    command(f"{LINE} --mutate my_ops.py:fill")
    Path(edited).write_text(Path(edited).read_text() + "\n")
    with pytest.raises(evo.InputError, match=f"{blamed}.* has changed"):
        evo.resume("run", "weighted.py", "my_ops.py")


def test_a_folder_gets_no_code_run_just_by_naming_it(command):
    Path("my_ops.py").write_text(Path("my_ops.py").read_text() + "\nopen('ran', 'w').close()\n")
    command(f"{LINE} --mutate my_ops.py:fill")
    Path("ran").unlink()
    shutil.copytree("run", "elsewhere/run")
    for line in ("report run", "resume run", "resume run weighted.py --runs 5"):
        status, _, complaint = command(line)
        assert (status, "name it again" in complaint) == (2, True)
    # Nor does it help to leave the file out of the list of inputs.
    config = json.loads(Path("run/config.json").read_text())
    del config["inputs"]["my_ops.py"]
    Path("run/config.json").write_text(json.dumps(config))
    assert "was not named on the command line" in command("resume run weighted.py --runs 5")[2]
    assert command("report elsewhere/run weighted.py")[0] == 0
    assert not Path("ran").exists()


def test_a_report_is_redrawn_without_running_anything_or_reading_its_inputs(command, results, monkeypatch):
    command(LINE)
    before = results("run")
    Path("weights.txt").unlink()
    monkeypatch.setenv("FAILING", "1")
    evo.report("run", "weighted.py")
    assert results("run") == before
    assert "bits evolved." in Path("run/report.html").read_text("utf-8")


def test_a_later_format_is_refused_by_name(command):
    command(LINE)
    Path("run/config.json").write_text('{"format_version": 99}')
    with pytest.raises(evo.InputError, match="has format 99"):
        evo.load("run")
