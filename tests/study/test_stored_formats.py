"""Files that a release wrote must open, whole, in every later one. They are never made again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evo


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


@pytest.mark.parametrize("name", ["study", "comparison"])
def test_a_run_folder_loads_redraws_and_grows(stored, name):
    folder = stored / name
    summary = json.loads((folder / "summary.json").read_bytes())
    history, replicates = (pd.read_csv(folder / f"{table}.csv") for table in ("history", "replicates"))

    study = evo.load(folder)
    pd.testing.assert_frame_equal(pd.DataFrame(study.history), history, check_dtype=False)
    pd.testing.assert_frame_equal(pd.DataFrame(study.replicates), replicates, check_dtype=False)

    redrawn = evo.report(folder).summary
    assert (folder / "report.html").is_file()
    assert redrawn.keys() >= summary.keys()
    for key, value in summary.items():
        if not isinstance(value, list | dict):
            assert redrawn[key] == pytest.approx(value)

    grown = pd.DataFrame(evo.resume(folder, runs=4, report=False).history)
    assert grown.replicate.max() == 4
    pd.testing.assert_frame_equal(
        grown[grown.replicate < 4].reset_index(drop=True), history, check_dtype=False
    )


def test_a_checkpoint_goes_on(stored):
    path = stored / "checkpoint.npz"
    with np.load(path) as archive:
        means = archive["history/mean"].tolist()
    result = evo.evolve(evo.make_toolbox(evo.Bits(20), maximize=sum), 6, 5, checkpoint=path)
    assert result.history["mean"][:3].tolist() == means
    assert result.history["generation"].tolist() == [1, 2, 3, 4, 5]


def test_a_saved_strategy_plays_as_its_bits_say(stored):
    path = stored / "study/champion.json"
    saved = json.loads(path.read_bytes())
    bits = [int(move == "D") for move in saved["moves"] + saved["opening"]]
    opponent, draws = "CDDCCDCDDDCCCD" * 5, np.zeros(70)
    assert evo.ipd.replay(evo.ipd.strategy(str(path)), opponent, draws) == evo.ipd.replay(
        bits, opponent, draws
    )
