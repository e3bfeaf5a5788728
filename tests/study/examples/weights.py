"""A module that a scenario imports from beside it."""

import numpy as np


def read_weights(path):
    return np.loadtxt(path)
