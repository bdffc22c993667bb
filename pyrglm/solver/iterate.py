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
    doubt: Floats  # how far rounding may have moved the gradient
    value_doubt: Floats


def empty_iterate(width: int, capacity: int) -> Iterate:
    vectors, scalars = np.zeros((3, width, capacity)), np.zeros((7, width))
    face = np.zeros((width, 4, capacity))
    return Iterate(
        scalars[0], vectors[0], vectors[1], face, vectors[2],
        scalars[1], scalars[2], scalars[3], scalars[4], scalars[5], scalars[6],
    )  # fmt: skip
