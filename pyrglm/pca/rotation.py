"""The polar factor in compiled code, by Jacobi rotations that start from the last answer."""

import math

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inlined, inner
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import clear, dot
from pyrglm.designs.lines import add_lines

_MOST_SWEEPS = 30


@inner
def orthonormalise(
    rows: Floats, turn: Floats, work: Floats, spare: Floats, counting: Ints, accuracy: float
) -> None:
    """Overwrite the k `rows` with the nearest orthonormal rows. `counting` is 0 to k - 1.

    `turn` is any orthogonal matrix, and is left as the one that made the rows orthogonal.
    """
    k = len(rows)
    for i in range(k):
        clear(work[i])
        add_lines(rows, counting, turn[i], 0, work[i])
    for _ in range(_MOST_SWEEPS):
        if _sweep(work, turn, spare) ** 2 < accuracy:  # a sweep squares the cosines
            break
    for i in range(k):
        row = work[i]
        length = math.sqrt(dot(row, row))
        inverse = 1 / length if length > 0 else 0.0
        for t in range(len(row)):
            put(row, t, get(row, t) * inverse)
    for j in range(k):
        for i in range(k):
            spare[i] = turn[i, j]
        clear(rows[j])
        add_lines(work, counting, spare, 0, rows[j])


@inner
def _sweep(work: Floats, turn: Floats, squares: Floats) -> float:
    """Make each pair of rows orthogonal in turn, and return the largest cosine met."""
    worst = 0.0
    for i in range(len(work)):
        squares[i] = dot(work[i], work[i])
    for i in range(len(work)):
        for j in range(i):
            overlap, size = dot(work[i], work[j]), math.sqrt(abs(squares[i] * squares[j]))
            if size > 0 and abs(overlap) > 1e-15 * size:
                worst = max(worst, abs(overlap) / size)
                ratio = (squares[j] - squares[i]) / (2 * overlap)
                tangent = math.copysign(1.0, ratio) / (abs(ratio) + math.sqrt(1 + ratio * ratio))
                cosine = 1 / math.sqrt(1 + tangent * tangent)
                _rotate(work[i], work[j], cosine, cosine * tangent)
                _rotate(turn[i], turn[j], cosine, cosine * tangent)
                squares[i] -= tangent * overlap
                squares[j] += tangent * overlap
    return worst


@inlined
def _rotate(first: Floats, second: Floats, cosine: float, sine: float) -> None:
    for t in range(len(first)):
        one, other = get(first, t), get(second, t)
        put(first, t, cosine * one - sine * other)
        put(second, t, sine * one + cosine * other)
