"""A Cholesky factor that follows a changing set of variables."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, frozen, get, put, store
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs.lines import add_lines, dot_lines

# Added to the diagonal, relative to it, so that a singular matrix gives a long finite step.
_JITTER = 1e-11


@with_methods
class Cholesky(NamedTuple):
    """The leading `size` rows of `upper` hold R, with R.T @ R the matrix.

    A position whose `inverse_diagonal` is 0 is a hole: the factor acts as if it were not there.
    """

    upper: Floats
    inverse_diagonal: Floats
    joining: Floats  # up to eight new columns of the matrix, for `extend`
    counting: Ints
    vector: Floats  # scratch
    four: Floats
    four_lanes: Floats

    def forward(self, vector: Floats) -> None:
        """Overwrite a vector, or eight lanes, with the solution of R.T @ y = vector."""
        upper, size = frozen(self.upper), len(vector)
        if vector.ndim == 1:
            four = self.four
        else:
            four = self.four_lanes
        for first in range(0, size, 4):
            last = min(first + 4, size)
            for i in range(first, last):
                entry = get(vector, i)
                for k in range(first, i):
                    entry -= get(vector, k) * get(upper[k], i)
                entry *= get(self.inverse_diagonal, i)
                put(vector, i, entry)
                put(four, i - first, 0.0 - entry)
            add_lines(upper, self.counting[first:last], four, last, vector[last:])

    def extend(self, size: int, count: int) -> None:
        """Grow by the `count` columns in `joining`, which run down to their diagonal entries."""
        upper, joining, vector = self.upper, self.joining, self.vector[:size]
        if count > 2:
            self.forward(joining[:size])
        else:
            for lane in range(count):
                for i in range(size):
                    put(vector, i, joining[i, lane])
                self.forward(vector)
                for i in range(size):
                    joining[i, lane] = get(vector, i)
        for i in range(size):
            store(upper[i], size, get(joining, i))
        for i in range(size, size + count):
            lane, row = i - size, get(joining, i)
            jitter = _JITTER * joining[i, lane] + 1e-300
            for k in range(i):
                row -= get(joining, k) * joining[k, lane]
            put(joining, i, row)
            put(self.inverse_diagonal, i, 1 / math.sqrt(abs(joining[i, lane]) + jitter))
            put(joining, i, row * get(self.inverse_diagonal, i))
            store(upper[i], size, get(joining, i))

    def substitute(self, vector: Floats) -> None:
        """Overwrite the vector, one entry per position, with the solution of the system."""
        upper, size, four = frozen(self.upper), len(vector), self.four
        self.forward(vector)
        for last in range(size, 0, -4):
            first = max(last - 4, 0)
            dot_lines(upper, self.counting[first:last], last, vector[last:], four)
            for i in range(last - 1, first - 1, -1):
                entry = get(vector, i) - get(four, i - first)
                for k in range(i + 1, last):
                    entry -= get(vector, k) * upper[i, k]
                put(vector, i, entry * get(self.inverse_diagonal, i))

    def update(self, first: int, sign: float, vector: Floats) -> None:
        """Add sign * v v.T to the matrix, where v is `vector` from `first` on. Consumes it."""
        size = len(vector)
        for i in range(first, size):
            ratio = get(vector, i) * get(self.inverse_diagonal, i)
            if ratio == 0:
                continue
            cosine = 1 / math.sqrt(max(1 + sign * ratio * ratio, _JITTER))
            sine = ratio * cosine
            put(self.inverse_diagonal, i, get(self.inverse_diagonal, i) * cosine)
            row, rest, signed_sine = self.upper[i][i + 1 : size], vector[i + 1 :], sign * sine
            for k in range(len(rest)):
                above, below = get(row, k), get(rest, k)
                put(row, k, cosine * above + signed_sine * below)
                put(rest, k, cosine * below - sine * above)


def empty_factor(capacity: int) -> Cholesky:
    # Rows an odd number of cache lines apart do not evict each other.
    width = ((capacity + 2 * LANES) // LANES | 1) * LANES
    return Cholesky(
        np.empty((capacity, width)),
        np.empty(capacity),
        aligned_zeros(capacity, LANES),
        np.arange(capacity),
        np.empty(capacity),
        np.empty(4),
        np.empty((4, LANES)),
    )
