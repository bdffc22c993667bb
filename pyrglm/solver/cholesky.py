"""A Cholesky factor that follows a changing set of variables."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, frozen, get, put, store, zero_entry
from pyrglm.compiled.vectors import aligned_zeros
from pyrglm.designs.lines import add_lines, dot_lines

LARGEST_MATRIX = 6000  # the columns beyond which an iterative form makes no factor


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
    jitter: float  # added to the diagonal, relative to it: a singular matrix gives a long step

    def forward(self, vector: Floats) -> None:
        """Overwrite a vector, or eight lanes, with the solution of R.T @ y = vector."""
        upper, size = frozen(self.upper), len(vector)
        four = self.four if vector.ndim == 1 else self.four_lanes
        for first in range(0, size, 4):
            last = min(first + 4, size)
            for i in range(first, last):
                entry = get(vector, i)
                for k in range(first, i):
                    entry -= get(vector, k) * get(upper[k], i)
                entry *= get(self.inverse_diagonal, i)
                put(vector, i, entry)
                put(four, i - first, zero_entry(vector) - entry)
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
            jitter = self.jitter * joining[i, lane] + 1e-30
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
            cosine = 1 / math.sqrt(max(1 + sign * ratio * ratio, self.jitter))
            sine = ratio * cosine
            put(self.inverse_diagonal, i, get(self.inverse_diagonal, i) * cosine)
            row, rest, four = self.upper[i][i + 1 : size], vector[i + 1 :], self.four
            four[0], four[1], four[2] = cosine, sine, sign * sine  # in the factor's precision
            keep, take, give = four[0], four[1], four[2]
            for k in range(len(rest)):
                above, below = get(row, k), get(rest, k)
                put(row, k, keep * above + give * below)
                put(rest, k, keep * below - take * above)


def empty_factor(capacity: int, jitter: float = 1e-11) -> Cholesky:
    """A factor of size 0, in single precision if the jitter would hide its rounding."""
    dtype = np.float32 if jitter >= 1e-6 else np.float64
    # Rows an odd number of cache lines apart do not evict each other.
    width = ((capacity + 4 * LANES) // (2 * LANES) | 1) * 2 * LANES
    return Cholesky(
        np.empty((capacity, width), dtype),
        np.empty(capacity, dtype),
        aligned_zeros(capacity, LANES, dtype),
        np.arange(capacity),
        np.empty(capacity, dtype),
        np.empty(4, dtype),
        np.empty((4, LANES), dtype),
        jitter,
    )
