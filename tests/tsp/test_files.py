from contextlib import suppress

import numpy as np
import pytest

import evo

SAMPLES = [
    "TYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: GEO\nFIXED_EDGES_SECTION\n1 2\n-1\n"
    "NODE_COORD_SECTION\n1 1.5 2\n2 3 4\n3 5 7\nEOF\n",
    "TYPE: ATSP\nDIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n"
    "EDGE_WEIGHT_SECTION\n0 1\n2 0\nDISPLAY_DATA_SECTION\n1 0 0\n2 1 1\n",
    "TYPE: TOUR\nDIMENSION: 3\nTOUR_SECTION\n1\n3\n2\n-1\n",
    "name,lat,lon\nA,1.5,2\nB,3,4\nC,5,6\n",
    ",A,B,C\nA,0,1,2\nB,1,0,3\nC,2,3,0\n",
    "1 2 3 4\n5 6 7 8\n",
]
DAMAGE = ["", *'\n ,:0xé²"\u2003\f', "-1", "99999999999", "1e200", "1e999", "nan"]


@pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_damaged_file_gives_our_error_or_a_sound_instance(tmp_path, sample):
    rng, path = np.random.default_rng(1), tmp_path / "damaged"
    for _ in range(150):
        text = sample
        for _ in range(rng.integers(1, 4)):
            place = rng.integers(len(text) + 1)
            text = text[:place] + rng.choice(DAMAGE) + text[place + rng.integers(5) :]
        path.write_text(text, encoding="utf-8")
        with suppress(evo.InputError):
            found = evo.tsp.read(path)
            if isinstance(found, evo.tsp.Instance):
                assert 0 <= found.length(range(found.size)) < np.inf
            else:
                assert sorted(found) == list(range(len(found)))


def test_a_tour_is_no_instance(tmp_path):
    (tmp_path / "a.tour").write_text(SAMPLES[2])
    with pytest.raises(evo.InputError, match="line 1: TYPE is TOUR, a tour, without the stops"):
        evo.tsp.read_instance(tmp_path / "a.tour")
