"""The convex step of sparse PCA: the best loadings B for a given orthonormal A."""

from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.reference.solving import import_cvxpy, minimise


def spca_step(
    x: Any,
    a: Floats,
    alpha: float = 1e-4,
    beta: float = 1e-4,
    center: bool = True,
    scale: bool = False,
    gamma: float | None = None,
) -> Floats:
    """The B, shape (p, k), that minimises the objective of `spca` or, given gamma, of `robspca`.

    At a fixed point, `spca_step(x, fit.transform, ...)` is `fit.loadings`.

    >>> x = np.random.default_rng(0).normal(size=(30, 4))
    >>> fit = pyrglm.spca(x, 2, alpha=0.05)
    >>> np.allclose(spca_step(x, fit.transform, alpha=0.05), fit.loadings, atol=1e-6)
    True
    """
    cp = import_cvxpy()
    z = _standardised(x, center, scale)
    d = np.linalg.norm(z, 2)
    z, b = z / d, cp.Variable(a.shape)  # so the whole objective is over d^2
    if gamma is None:
        short = np.linalg.qr(z, mode="r")  # the same loss from fewer rows
        loss = cp.sum_squares(short - short @ b @ a.T) / 2
    else:
        outliers = cp.Variable(z.shape)
        loss = cp.sum_squares(z - z @ b @ a.T - outliers) / 2 + gamma / d * cp.sum(cp.abs(outliers))
    minimise(loss + alpha * cp.sum(cp.abs(b)) + beta * cp.sum_squares(b) / 2, [])
    return b.value


def enet_spca_step(
    x: Any,
    a: Floats,
    para: Any,
    type: str = "predictor",
    use_corr: bool = False,
    lambda_: float = 1e-6,
) -> Floats:
    """The B, shape (p, k), of one round of `enet_spca`, for the l1 penalties in `para`.

    At a fixed point, `enet_spca_step(x, fit.transform, fit.penalties)` is
    `fit.loadings * fit.norms`.
    """
    cp = import_cvxpy()
    if type == "Gram":
        values, vectors = np.linalg.eigh(np.asarray(x, dtype=float))
        root = (vectors * np.sqrt(values.clip(0))).T
    else:
        root = _standardised(x, True, use_corr)
    b = cp.Variable(a.shape)
    lasso = cp.sum(cp.abs(b), axis=0) @ np.broadcast_to(para, a.shape[1])
    d = np.linalg.norm(root, 2)
    minimise(cp.sum_squares(root / d @ (a - b)) + (lambda_ * cp.sum_squares(b) + lasso) / d**2, [])
    return b.value


def _standardised(x: Any, center: bool, scale: bool) -> Floats:
    z = np.asarray(x, dtype=float)
    is_flat = np.ptp(z, axis=0) == 0
    if center:
        z = np.where(is_flat, 0.0, z - z.mean(axis=0))
    roots = np.sqrt((z**2).sum(axis=0) / (len(z) - 1))
    return z / np.where(roots > 0, roots, 1.0) if scale else z
