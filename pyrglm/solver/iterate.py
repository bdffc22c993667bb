"""The state of the Newton loop, which is all that a form of the quadratic step sees of it."""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats

# The rows of a face, as `ElasticNet.linearize` fills them.
SLOPE, FLOOR, CEILING, VIOLATION = range(4)


class Iterate(NamedTuple):
    """One row or entry per lambda in flight. A form's `step` reads beta and fills in trial."""

    lam: Floats
    beta: Floats
    gradient: Floats
    face: Floats
    trial: Floats
    value: Floats  # of the loss
    objective: Floats
    violation: Floats  # the largest
    tolerance: Floats


def empty_iterate(width: int, capacity: int) -> Iterate:
    lam, value, objective, violation, tolerance = np.zeros((5, width))
    beta, gradient, trial = np.zeros((3, width, capacity))
    face = np.zeros((width, 4, capacity))
    return Iterate(lam, beta, gradient, face, trial, value, objective, violation, tolerance)
