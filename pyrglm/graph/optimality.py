"""Dense linear algebra on a precision matrix: its inverse, determinant and optimality."""

import numpy as np

from pyrglm.arrays import Floats


def unit_factor(matrix: Floats) -> tuple[Floats, Floats] | None:
    """The upper Cholesky factor of the matrix scaled to a unit diagonal, and the roots of its
    diagonal. None if it is not positive definite."""
    from scipy.linalg.lapack import dpotrf

    if not (matrix.diagonal() > 0).all():
        return None
    roots = np.sqrt(matrix.diagonal())
    factor, failed = dpotrf((matrix / roots / roots[:, None]).T, overwrite_a=True)
    return None if failed or not np.isfinite(factor.diagonal()).all() else (factor, roots)


def inverse(matrix: Floats) -> Floats | None:
    """Exactly symmetric. None if the matrix is not positive definite."""
    from scipy.linalg.lapack import dpotri

    if (factored := unit_factor(matrix)) is None:
        return None
    upper = dpotri(factored[0], overwrite_c=True)[0]
    return (upper + np.triu(upper, 1).T) / np.outer(factored[1], factored[1])


def log_determinant(matrix: Floats) -> float:
    """Of a positive definite matrix. Variables with no neighbours stay out of the factor."""
    is_linked = np.count_nonzero(matrix, axis=1) > 1
    total = np.log(matrix.diagonal()).sum()
    if is_linked.any():
        factored = unit_factor(matrix if is_linked.all() else matrix[np.ix_(is_linked, is_linked)])
        total += np.nan if factored is None else 2 * np.log(factored[0].diagonal()).sum()
    return float(total)


def precision_violation(s: Floats, penalties: Floats, wi: Floats, floor: float) -> float:
    """On the unit scale, from a fresh inverse. It is infinite if wi is not positive definite."""
    if (w := inverse(wi)) is None:
        return np.inf
    pulls = w - s
    slopes = np.where(wi, np.copysign(penalties, wi), pulls.clip(-penalties, penalties))
    return float(np.max(np.abs(pulls - slopes) / np.maximum(penalties, floor)))
