"""Starting points from the solutions before them on the path."""

from pyrglm.arrays import Floats
from pyrglm.compiled.jit import inner
from pyrglm.compiled.vectors import add_scaled, clear, dot

_HIGHEST_DEGREE = 7


@inner
def extrapolate(
    knots: Floats, solutions: Floats, last: int, degree: int, at: float, out: Floats
) -> None:
    """Evaluate the polynomial through the solutions from last - degree to last."""
    clear(out)
    for k in range(last - degree, last + 1):
        weight = 1.0
        for other in range(last - degree, last + 1):
            if other != k:
                weight *= (at - knots[other]) / (knots[k] - knots[other])
        add_scaled(out, weight, solutions[k])


@inner
def best_degree(knots: Floats, solutions: Floats, last: int, lowest: int, scratch: Floats) -> int:
    """The degree that would have foreseen the last solution best: the lowest, near a kink.

    Row 0 is the null model, which is no point of the path.
    """
    usable = 0
    while usable <= _HIGHEST_DEGREE and last - usable > 1:
        if not knots[last - usable - 1] > knots[last - usable]:
            break
        usable += 1
    best, least = min(usable, lowest), 1e300
    for degree in range(lowest, usable):
        extrapolate(knots, solutions, last - 1, degree, knots[last], scratch)
        add_scaled(scratch, -1.0, solutions[last])
        error = dot(scratch, scratch)
        if not error < 0.6 * least:
            break
        best, least = degree, error
    return best
