"""Normal deviates by inversion, with the quantile function of Wichura (1988), algorithm AS 241.

The arithmetic serves whole arrays in NumPy, which rounds each step as R does, and single numbers in
compiled code.
"""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inner

CENTRE = 0.425  # probabilities this near a half have a rational function of their own
FAR = 5.0  # and so do those with sqrt(-log(p)) beyond this
_GRID = 2.0**27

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


@inner
def _rational(factor: Any, table: Floats, at: Any) -> Any:
    above, below = at * table[0, 0] + table[1, 0], at * table[0, 1] + table[1, 1]
    for power in range(2, len(table)):
        above *= at
        above += table[power, 0]
        below *= at
        below += table[power, 1]
    return factor * above / below


@inner
def fine_uniform(first: Any, second: Any) -> Any:
    """One probability from two uniforms, since 32 bits would not reach the tails."""
    return (np.floor(_GRID * first) + second) / _GRID


def normal_quantiles(p: Floats) -> Floats:
    q = p - 0.5
    quantiles = _rational(q, _CENTRAL, 0.180625 - q * q)
    tails = np.flatnonzero(np.abs(q) > CENTRE)
    if len(tails):
        sign, p = np.sign(q[tails]), p[tails]
        depth = np.sqrt(-np.log(np.minimum(p, 1 - p)))
        quantiles[tails] = _rational(sign, _NEAR_TAIL, depth - 1.6)
        if (far := depth > FAR).any():
            quantiles[tails[far]] = _rational(sign[far], _FAR_TAIL, depth[far] - FAR)
    return quantiles
