import json
import os
import socket
import subprocess
from pathlib import Path

import pytest

import evo

pytest.importorskip("distributed")


def test_a_cluster_that_loses_a_worker_gives_the_local_results(start, wait_for, results, tmp_path_factory):
    # The workers' folder has none of the user's files.
    remote = tmp_path_factory.mktemp("remote")
    trace, card = remote / "trace", remote / "scheduler.json"
    options = {"cwd": remote, "stderr": subprocess.DEVNULL}
    loopback = f"--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file {card.name}"
    start("dask", f"scheduler --port 0 {loopback}", **options)
    options["env"] = os.environ | {"TRACE": str(trace), "PAUSE": "0.01"}
    workers = [start("dask", f"worker --no-nanny --nthreads 2 {loopback}", **options) for _ in range(2)]
    wait_for(lambda: card.exists() and card.read_text().endswith("}"))
    address = json.loads(card.read_text())["address"]

    flags = "--runs 80 --seed 2 --mutate my_ops.py:set_one --no-report"
    client = start("evo", f"run weighted.py {flags} --cluster {address} --out remote")
    wait_for(
        lambda: trace.exists() and {str(worker.pid) for worker in workers} <= set(trace.read_text().split())
    )
    assert not Path("remote/summary.json").exists()
    workers[0].kill()
    assert client.wait(120) == 0, client.communicate()[1]
    local = {"runs": 80, "seed": 2, "mutate": "my_ops.py:set_one", "report": False}
    assert results("remote") == results(evo.run("weighted.py", **local).folder)

    # The surviving worker must not keep the first study's copy of an edited module.
    Path("weights.py").write_text("def read_weights(path):\n    return [7]\n")
    assert evo.run("weighted.py", cluster=address, seed=1, report=False).summary["best"] == [7, 7, 7]


def test_an_address_with_no_scheduler_is_one_line(command, monkeypatch):
    monkeypatch.setattr("evo.study.cluster._SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        status, _, complaint = command(f"run draws.py --cluster 127.0.0.1:{ours.getsockname()[1]}")
    assert (status, complaint.count("\n")) == (2, 1)
    assert "no Dask scheduler answers" in complaint
