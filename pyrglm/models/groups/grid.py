"""The lambdas of a path that is solved in decreasing order, and reported in the user's."""

from typing import Any, NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.inputs.options import number, whole_number
from pyrglm.inputs.vectors import as_penalties
from pyrglm.models.groups.path import log_spaced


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


def read_grid(nlam: Any, ratio: tuple[str, Any], lambdas: tuple[str, Any]) -> Grid:
    """The last two come with their names."""
    length, fraction = whole_number(nlam, "nlam", 1), number(ratio[1], ratio[0])
    if lambdas[1] is not None:
        given = as_penalties(lambdas[1], lambdas[0])
        return Grid(len(given), fraction, given)
    if not 0 < fraction <= 1:
        raise ValueError(f"{ratio[0]} must be above 0 and at most 1, not {ratio[1]}.")
    return Grid(length, fraction, None)
