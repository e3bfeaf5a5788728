import numpy as np
import pytest

import evo
from evo.problems import Schema


def test_the_bound_by_hand():
    schema = Schema("1**0…", 5)
    genomes = np.array([[1, 0, 0, 0, 1], [1, 1, 1, 0, 0], [1, 0, 0, 1, 0], [0, 0, 0, 0, 0]])
    bound = schema.bound(genomes, np.array([6.0, 4, 1, 5]), pc=0.8, pm=0.1)
    assert bound == pytest.approx(2 * (5 / 4) * (1 - 0.8 * 3 / 4) * 0.9**2)


def test_a_schema_has_three_symbols():
    with pytest.raises(evo.InputError, match="made of 0, 1 and"):
        Schema("1#0", 5)
