"""The elastic-net regression of one component, solved afresh for each new response y."""

import numpy as np

from pyrglm.arrays import Floats, peak
from pyrglm.pca.descent import soft
from pyrglm.pca.homotopy import ARRIVED, Support, empty_support, follow, restart

_SPARE = 16  # places for variables that tie
_LEAST_THRESHOLD = 1e-12  # of the largest: where a path that never reaches its count ends
_NEWTON_STEPS = 200


class Ridge:
    """No l1 penalty. In the eigenbasis the solution is a scaling."""

    threshold = 0.0

    def __init__(self, lines: Floats, values: Floats, ridge: float) -> None:
        self._lines = lines
        self._weights = np.divide(1, values + ridge, np.zeros(len(values)), where=values > 1e-15)

    def solve(self, y: Floats) -> Floats:
        return self._lines @ (self._weights * y)


class Penalised:
    """A given l1 penalty. Each solution starts from the last."""

    def __init__(self, lines: Floats, lengths: Floats, ridge: float, threshold: float) -> None:
        p, r = lines.shape
        self.threshold = threshold
        self._support = empty_support(lines, lengths, min(p, 2 * r + _SPARE), ridge, threshold)
        self._y = np.zeros(r)
        self._dual: Floats | None = None

    def solve(self, y: Floats) -> Floats:
        support = self._support
        if self._dual is None:
            _, status = follow(support, self._y, y - self._y, 1.0, len(support.lines))
            self._y = y
            if status == ARRIVED or not support.ridge:
                return _coefficients(support)
            self._dual = support.residual
        self._dual, b = _dual_newton(support, y, self._dual)
        return b


class Counted:
    """The least l1 penalty that the path reaches before a variable joins `count` others."""

    def __init__(self, lines: Floats, lengths: Floats, ridge: float, count: int) -> None:
        self.threshold = 0.0
        self._count, self._lengths = count, lengths
        self._support = empty_support(lines, lengths, min(len(lines), count + _SPARE), ridge, 1.0)

    def solve(self, y: Floats) -> Floats:
        if not (size := peak(y)):
            return np.zeros(len(self._support.lines))
        restart(self._support)
        span = 1 / (_LEAST_THRESHOLD * size)
        scale, _ = follow(self._support, np.zeros(len(y)), y, span, self._count)
        self.threshold = 1 / scale
        return _coefficients(self._support) / scale

    def fixed_at(self, y: Floats) -> Penalised:
        """A penalty in the middle of the range that gives the count for this y."""
        lines, ridge = self._support.lines, self._support.ridge
        fewer = Counted(lines, self._lengths, ridge, self._count - 1)
        self.solve(y), fewer.solve(y)
        return Penalised(lines, self._lengths, ridge, (self.threshold + fewer.threshold) / 2)


def _coefficients(support: Support) -> Floats:
    b, size = np.zeros(len(support.lines)), support.size[0]
    b[support.members[:size]] = support.coefficients[:size]
    return b


def _dual_newton(support: Support, y: Floats, residual: Floats) -> tuple[Floats, Floats]:
    """The residual and b, where a ridge admits far more variables than there are rows.

    The dual is piecewise quadratic in the residual, so a whole step within one piece is the last.
    """
    lines, ridge, threshold = support.lines, support.ridge, support.threshold
    scores = lines @ residual
    for _ in range(_NEWTON_STEPS):
        b = soft(scores, threshold) / ridge
        used = lines[b != 0]
        hessian = used.T @ used / ridge + np.eye(len(y))
        step = np.linalg.solve(hessian, y - residual - b @ lines)
        rates, length = lines @ step, 1.0
        if np.array_equal(np.sign(soft(scores + rates, threshold)), np.sign(b)):
            return residual + step, soft(scores + rates, threshold) / ridge
        while length > 1e-12 and (
            step @ (residual + length * step - y)
            + rates @ soft(scores + length * rates, threshold) / ridge
            > 0
        ):
            length /= 2
        residual, scores = residual + length * step, scores + length * rates
    return residual, soft(scores, threshold) / ridge
