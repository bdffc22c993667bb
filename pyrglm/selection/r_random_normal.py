"""Normal deviates by inversion, with the quantile function of Wichura (1988), algorithm AS 241.

The arithmetic serves whole arrays in NumPy, which rounds each step as R does, and single numbers in
compiled code.
"""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats, Ints
from pyrglm.compiled.jit import inner
from pyrglm.selection.r_random_stream import Stream, joined, next_uniform

_CENTRE = 0.425  # probabilities this near a half have a rational function of their own
_NEAR, _FAR = 1.6, 5.0  # where those of the tails start, in sqrt(-log(p))
_GRID = 2.0**27  # one uniform number of 32 bits would not reach the tails

# A row for each power, from the highest: the numerator's coefficient, then the denominator's.
_CENTRAL = np.array([
    (2509.0809287301226727, 5226.495278852854561),
    (33430.575583588128105, 28729.085735721942674),
    (67265.770927008700853, 39307.89580009271061),
    (45921.953931549871457, 21213.794301586595867),
    (13731.693765509461125, 5394.1960214247511077),
    (1971.5909503065514427, 687.1870074920579083),
    (133.14166789178437745, 42.313330701600911252),
    (3.387132872796366608, 1.0),
])  # fmt: skip
_NEAR_TAIL = np.array([
    (7.7454501427834140764e-4, 1.05075007164441684324e-9),
    (0.0227238449892691845833, 5.475938084995344946e-4),
    (0.24178072517745061177, 0.0151986665636164571966),
    (1.27045825245236838258, 0.14810397642748007459),
    (3.64784832476320460504, 0.68976733498510000455),
    (5.7694972214606914055, 1.6763848301838038494),
    (4.6303378461565452959, 2.05319162663775882187),
    (1.42343711074968357734, 1.0),
])  # fmt: skip
_FAR_TAIL = np.array([
    (2.01033439929228813265e-7, 2.04426310338993978564e-15),
    (2.71155556874348757815e-5, 1.4215117583164458887e-7),
    (0.0012426609473880784386, 1.8463183175100546818e-5),
    (0.026532189526576123093, 7.868691311456132591e-4),
    (0.29656057182850489123, 0.0148753612908506148525),
    (1.7848265399172913358, 0.13692988092273580531),
    (5.4637849111641143699, 0.59983220655588793769),
    (6.6579046435011037772, 1.0),
])  # fmt: skip


def normals(stream: Stream, count: int) -> Floats:
    pairs = stream.uniforms(2 * count)
    p = joined(pairs[::2], pairs[1::2], _GRID)
    q = p - 0.5
    quantiles = _central(q)
    tails = np.flatnonzero(np.abs(q) > _CENTRE)
    if len(tails):
        sign, depth = np.sign(q[tails]), _depth(p[tails])
        quantiles[tails] = _rational(sign, _NEAR_TAIL, depth - _NEAR)
        if (far := depth > _FAR).any():
            quantiles[tails[far]] = _rational(sign[far], _FAR_TAIL, depth[far] - _FAR)
    return quantiles


@inner
def next_normal(state: Ints) -> float:
    first = next_uniform(state)
    p = joined(first, next_uniform(state), _GRID)
    if abs(p - 0.5) <= _CENTRE:
        return _central(p - 0.5)
    sign, depth = np.sign(p - 0.5), _depth(p)
    if depth > _FAR:
        return _rational(sign, _FAR_TAIL, depth - _FAR)
    return _rational(sign, _NEAR_TAIL, depth - _NEAR)


@inner
def _central(q: Any) -> Any:
    return _rational(q, _CENTRAL, 0.180625 - q * q)


@inner
def _depth(p: Any) -> Any:
    return np.sqrt(-np.log(np.minimum(p, 1 - p)))


@inner
def _rational(factor: Any, table: Floats, at: Any) -> Any:
    above, below = at * table[0, 0] + table[1, 0], at * table[0, 1] + table[1, 1]
    for power in range(2, len(table)):
        above *= at
        above += table[power, 0]
        below *= at
        below += table[power, 1]
    return factor * above / below
