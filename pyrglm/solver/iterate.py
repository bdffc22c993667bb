"""The state of the Newton loop, which is all that a form of the quadratic step sees of it.

Kernels freeze these constants. Naming `pyrglm.compiled` puts this file in its cache's hash.
"""

from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats

# The rows of a face, as `ElasticNet.linearize` fills them.
SLOPE, FLOOR, CEILING, VIOLATION = range(4)


class Iterate(NamedTuple):
    """One row or entry per lambda in flight. A form's `step` reads beta and fills in trial."""

    beta: Floats
    gradient: Floats
    trial: Floats
    face: Floats
    lam: Floats
    value: Floats  # of the loss
    last_value: Floats  # at beta
    violation: Floats  # the largest
    tolerance: Floats
    doubt: Floats  # how far rounding may have moved the gradient
    value_doubt: Floats
    cancelled: Floats  # another thread, or a form that gives up, sets this to end the loop


def empty_iterate(width: int, capacity: int) -> Iterate:
    vectors, face = np.zeros((3, width, capacity)), np.zeros((width, 4, capacity))
    return Iterate._make((*vectors, face, *np.zeros((8, width))))
