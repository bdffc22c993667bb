"""Polynomials from a recurrence: b[k] p[k + 1] = (x - a[k]) p[k] - c[k] p[k - 1], with p[0] = 1."""

import numpy as np

from pyrglm.arrays import Floats


def monomials(degree: int) -> Floats:
    """A row (a, b, c) for each step."""
    return np.tile([0.0, 1.0, 0.0], (degree, 1))


def recurrence(values: Floats, degree: int) -> Floats:
    """The steps to polynomials that have no mean, a norm of 1 and no correlation on the values."""
    if degree >= (distinct := len(np.unique(values))):
        raise ValueError(f"degree {degree} needs more than the {distinct} distinct values it has.")
    steps, centre = np.zeros((degree, 3)), values.mean()
    centred, before, current = values - centre, np.zeros(len(values)), np.ones(len(values))
    for k in range(degree):
        raised = centred * current
        a = raised @ current / (current @ current)
        c = raised @ before / (before @ before) if k else 0.0
        raised -= a * current + c * before
        b = np.linalg.norm(raised)
        steps[k] = centre + a, b, c
        before, current = current, raised / b
    return steps


def polynomial_columns(values: Floats, steps: Floats) -> Floats:
    """A column for each degree, from 0."""
    columns = np.ones((len(values), len(steps) + 1), order="F")
    for k, (a, b, c) in enumerate(steps):
        columns[:, k + 1] = ((values - a) * columns[:, k] - c * columns[:, k - 1]) / b
    return columns


def exponents(variables: int, degree: int) -> list[tuple[int, ...]]:
    """Of every product up to a total degree, with the first variable's changing fastest."""
    if not variables:
        return [()]
    return [
        (*rest, last)
        for last in range(degree + 1)
        for rest in exponents(variables - 1, degree - last)
    ]
