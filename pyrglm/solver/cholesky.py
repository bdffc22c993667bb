"""A Cholesky factor that follows a changing set of variables."""

import math
from typing import NamedTuple

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import with_methods
from pyrglm.compiled.lanes import LANES, frozen, get, put, store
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
    four: Floats  # scratch
    four_lanes: Floats

    def extend(self, size: int, count: int) -> None:
        """Grow by the `count` columns in `joining`, which run down to their diagonal entries."""
        upper, joining, coef, end = self.upper, self.joining, self.four_lanes, size + count
        for lane in range(count):
            self.inverse_diagonal[size + lane] = _JITTER * joining[size + lane, lane] + 1e-300
        for first in range(0, end, 4):
            last = min(first + 4, end)
            for i in range(first, last):
                row = get(joining, i)
                for k in range(first, i):
                    row += get(coef, k - first) * upper[k, i]
                if i >= size:
                    put(joining, i, row)
                    pivot = abs(joining[i, i - size]) + get(self.inverse_diagonal, i)
                    put(self.inverse_diagonal, i, 1 / math.sqrt(pivot))
                row *= get(self.inverse_diagonal, i)
                store(upper[i], size, row)
                put(coef, i - first, 0.0 - row)
            add_lines(frozen(upper), self.counting[first:last], coef, last, joining[last:end])

    def substitute(self, vector: Floats) -> None:
        """Overwrite the vector, one entry per position, with the solution of the system."""
        upper, size, four = frozen(self.upper), len(vector), self.four
        for first in range(0, size, 4):
            last = min(first + 4, size)
            for i in range(first, last):
                entry = get(vector, i)
                for k in range(first, i):
                    entry -= get(vector, k) * upper[k, i]
                entry *= get(self.inverse_diagonal, i)
                put(vector, i, entry)
                put(four, i - first, -entry)
            add_lines(upper, self.counting[first:last], four, last, vector[last:])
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
        np.empty((capacity, LANES)),
        np.arange(capacity),
        np.empty(4),
        np.empty((4, LANES)),
    )
