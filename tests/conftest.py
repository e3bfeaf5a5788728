from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data files, which the project does not carry."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs other people's data files in ../shared")
    return folder


@pytest.fixture
def rng():
    return np.random.default_rng(2024)
