import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from evo.cli import main

EXAMPLES = Path(__file__).with_name("examples")


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    """Work in a folder that holds a user's own scenarios, operators and data."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("weights", None)


@pytest.fixture
def command(capsys):
    """Run a command line in this process, and give its status, output and errors."""

    def run(line):
        status = main(line.split() if isinstance(line, str) else line)
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def start():
    """Start a Python module in a process that will not outlive the test."""
    processes = []

    def started(module, line, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
        processes.append(subprocess.Popen([sys.executable, "-m", module, *line.split()], **options))
        return processes[-1]

    yield started
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def wait_for():
    def waiting(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    return waiting


@pytest.fixture
def results():
    """The files that must be equal, byte for byte, between equal studies."""
    return lambda folder: [Path(folder, name).read_bytes() for name in ("summary.json", "history.csv")]
