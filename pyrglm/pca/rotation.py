"""The polar factor in compiled code, by Jacobi rotations that start from the last answer."""

import math

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inner
from pyrglm.compiled.lanes import get, put
from pyrglm.compiled.vectors import add_scaled, clear, dot

_MOST_SWEEPS = 30
_LAST_SWEEP = 1e-8  # a sweep squares the cosines, so one that meets none above this is the last


@inner
def orthonormalise(rows: Floats, turn: Floats, work: Floats, squares: Floats) -> None:
    """Overwrite `rows` with the nearest orthonormal rows.

    `turn` is any orthogonal matrix, and is left as the one that made the rows orthogonal.
    """
    k = len(rows)
    for i in range(k):
        clear(work[i])
        for j in range(k):
            add_scaled(work[i], turn[i, j], rows[j])
    for _ in range(_MOST_SWEEPS):
        if _sweep(work, turn, squares) < _LAST_SWEEP:
            break
    for i in range(k):
        clear(rows[i])
    for i in range(k):
        length = math.sqrt(dot(work[i], work[i]))
        if length > 0:
            for j in range(k):
                add_scaled(rows[j], turn[i, j] / length, work[i])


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


@inner
def _rotate(first: Floats, second: Floats, cosine: float, sine: float) -> None:
    for t in range(len(first)):
        one, other = get(first, t), get(second, t)
        put(first, t, cosine * one - sine * other)
        put(second, t, sine * one + cosine * other)
