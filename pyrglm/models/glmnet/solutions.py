"""A fit's coefficients at any lambda and gamma, and the forms in which they are returned."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from pyrglm.arrays import Floats
from pyrglm.inputs.values import as_dense_numbers
from pyrglm.models.coefficients import Blend, Coefficients
from pyrglm.warn import warn

Beta = csc_array | Mapping[Any, csc_array]

_END_SLACK = 1e-9  # an s this close to an end of the path is not outside it
_SMALLEST_GAMMA = 1e-5  # as in R


def solutions_of(a0: Floats | None, beta: Beta) -> Coefficients:
    """From a fit's fields."""
    if isinstance(beta, csc_array):
        return Coefficients.from_path(np.zeros(beta.shape[1]) if a0 is None else a0, beta)
    assert a0 is not None
    parts = [Coefficients.from_path(a0[k : k + 1], block) for k, block in enumerate(beta.values())]
    return Coefficients.joined(parts, -2)


def used_variables(beta: Beta) -> csc_array:
    """Variables by lambdas: non-zero where any response has a coefficient."""
    if isinstance(beta, csc_array):
        return beta
    first, *others = map(abs, beta.values())
    return sum(others, first)


def refit_positions(lambdas: Floats, refitted: Floats) -> Blend:
    """Each lambda's refit. As in R, one that has none takes the last."""
    found = np.minimum(np.searchsorted(-refitted, -lambdas), len(refitted) - 1)
    positions = np.where(refitted[found] == lambdas, found, len(refitted) - 1)
    return Blend(positions, positions, np.zeros(len(lambdas)))


def gamma_blend(count: int, gammas: Floats) -> Blend:
    """From `count` refits and then their penalised solutions: `count` blends for each gamma."""
    refits = np.tile(np.arange(count), len(gammas))
    return Blend(refits, refits + count, np.maximum(gammas, _SMALLEST_GAMMA).repeat(count))


def read_gammas(gamma: Any) -> Floats:
    gammas = as_dense_numbers(gamma, "gamma").flatten()
    valid = (gammas >= 0) & (gammas <= 1)
    if not valid.any():
        raise ValueError(f"gamma must be from 0 to 1, not {gamma!r}.")
    if not valid.all():
        warn(f"gamma must be from 0 to 1; {gammas[~valid][0]:g} is left out.")
    return gammas[valid]


def warn_if_outside(s: Floats, lambdas: Floats) -> None:
    outside = (s > lambdas[0] * (1 + _END_SLACK)) | (s < lambdas[-1] * (1 - _END_SLACK))
    if outside.any():
        warn(
            f"s={s[outside][0]:g} is outside the path, which runs from {lambdas[0]:g} to "
            f"{lambdas[-1]:g}, so the nearest end is used. To fit at s, pass exact=True with "
            "x= and y=."
        )
