"""The lambdas of a path that is solved in decreasing order, and reported in the user's."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.options import number, whole_number
from pyrglm.inputs.vectors import as_penalties


def log_spaced(largest: float, ratio: float, count: int) -> Floats:
    """From `largest` down to `ratio` times that."""
    return largest * ratio ** (np.arange(count) / max(count - 1, 1))


class Grid(NamedTuple):
    length: int
    ratio: float
    given: Floats | None

    def lambdas(self, largest: float) -> Floats:
        """In decreasing order. If no group can enter, the only lambda is 0."""
        if self.given is not None:
            return -np.sort(-self.given)
        return log_spaced(largest, self.ratio, self.length if largest else 1)

    def as_given(self, solved: int) -> Ints:
        """The positions of the first so many decreasing lambdas, in the user's order."""
        if self.given is None:
            return np.arange(solved)
        return (-self.given).argsort(kind="stable")[:solved].argsort()


def read_grid(
    arguments: Mapping[str, Any], count: str, ratio: str, values: str, usual: float | None = None
) -> Grid:
    """From the three arguments of these names. `usual` is the ratio if none is given."""
    length = whole_number(arguments[count], count, 1)
    fraction = number(usual if arguments[ratio] is None else arguments[ratio], ratio)
    if arguments[values] is not None:
        given = as_penalties(arguments[values], values)
        return Grid(len(given), fraction, given)
    if not 0 < fraction <= 1:
        raise ValueError(f"{ratio} must be above 0 and at most 1, not {fraction:g}.")
    return Grid(length, fraction, None)
