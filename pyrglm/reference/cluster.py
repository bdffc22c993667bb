"""The cluster lassos, in cvxpy."""

from typing import Any

import numpy as np
import pandas as pd

from pyrglm.arrays import Floats, Ints
from pyrglm.reference.glmnet_terms import as_dense
from pyrglm.reference.group_terms import Block, GroupTerms, moments, orthonormal, scaled
from pyrglm.reference.responses import read_response
from pyrglm.reference.solving import ReferencePath

_ZERO = 1e-7  # of the null model's largest slope; cvxpy's zeros are not exact


def cluster_lasso(
    x: Any,
    y: Any,
    method: str = "crl+lasso",
    *,
    clusters: Any,
    lambda_: Any,
    cluster_lambda: Any = None,
    **options: Any,
) -> ReferencePath:
    """Solve a cluster lasso with cvxpy, for x of shape (n, p) and p labels, at each lambda.

    The objectives are those of `pyrglm.cluster_lasso`, and so are the `options`: `family`,
    `alpha`, `ridge`, `standardize`, `weights` and `offset`. "crl+lasso" gives a path for each
    `cluster_lambda`, end to end. The result is on the scale of x.

    >>> x = np.random.default_rng(0).normal(size=(40, 4))
    >>> y, given = np.sin(x[:, 0]) + x[:, 1], {"clusters": [1, 1, 2, 2], "lambda_": [0.3, 0.1]}
    >>> exact = pyrglm.reference.cluster_lasso(x, y, "ridged-cgl", **given)
    >>> np.allclose(exact.beta, pyrglm.cluster_lasso(x, y, "ridged-cgl", **given).beta, atol=1e-5)
    True
    """
    if method != "crl+lasso":
        return cluster_terms(x, y, method, clusters, **options).solve(lambda_)
    if cluster_lambda is None:
        raise TypeError("method='crl+lasso' needs cluster_lambda.")
    first, paths = cluster_terms(x, y, "crl", clusters, **options), []
    lambdas, ample = np.asarray(lambda_, float).ravel(), 2 * first.lambda_max()
    for strength in np.ravel(cluster_lambda):
        sizes = first.norms(first.minimiser(strength)[1])
        kept = np.flatnonzero(sizes > _ZERO * ample)
        if len(kept):
            columns = np.concatenate([first.blocks[r].columns for r in kept.tolist()])
            paths.append(cluster_terms(x, y, method, clusters, columns, **options).solve(lambdas))
        else:
            paths.append(first.solve(lambdas, lambda _: first.minimiser(ample)))
    a0, beta = np.hstack([path.a0 for path in paths]), np.hstack([path.beta for path in paths])
    return ReferencePath(np.tile(lambdas, len(paths)), a0, beta)


def cluster_terms(
    x: Any,
    y: Any,
    method: str,
    clusters: Any,
    kept: Ints | None = None,
    family: str = "gaussian",
    alpha: float = 0.95,
    ridge: float | None = None,
    standardize: bool = True,
    weights: Any = None,
    offset: Any = None,
) -> GroupTerms:
    """For "crl+lasso", the second stage, on the columns that are `kept`."""
    x = as_dense(x)
    weights = np.ones(len(x)) if weights is None else np.asarray(weights, float)
    response = read_response(y, family, weights, offset, False, "breslow")
    shares, (centre, sd) = response.weights, moments(x, response.weights)
    x, scale = x - centre, sd if standardize else np.sign(sd)
    codes = pd.factorize(np.asarray(clusters))[0]
    groups = [np.flatnonzero((codes == r) & (sd > 0)) for r in np.unique(codes[sd > 0])]
    on_norm, on_sizes = np.sqrt([len(columns) for columns in groups]), 0.0
    if method == "crl":
        blocks = [_mean(scaled(columns, scale), x, shares, standardize) for columns in groups]
        on_norm, on_sizes = 0 * on_norm, 1.0
    elif method == "crl+lasso" and kept is not None:
        blocks, on_norm, on_sizes = [scaled(kept, scale)], np.zeros(1), 1.0
    elif method == "cgl":
        blocks = [orthonormal(columns, x, shares, sd) for columns in groups]
    elif method == "ridged-cgl":
        blocks = [_ridged(scaled(each, scale), x, shares, weights.sum(), ridge) for each in groups]
    elif method in ("cugl", "csgl"):
        blocks, on_sizes = (
            [scaled(columns, scale) for columns in groups],
            alpha * (method == "csgl"),
        )
        on_norm *= 1 - on_sizes
    else:
        raise ValueError(f"There is no cluster lasso called {method!r}.")
    penalty = on_norm, np.full(len(blocks), on_sizes)
    return GroupTerms(response, x, centre, family != "cox", blocks, *penalty)


def _mean(block: Block, x: Floats, shares: Floats, standardize: bool) -> Block:
    """One coordinate: the coefficient of the mean of the scaled columns, itself scaled."""
    back = block.back.mean(axis=1, keepdims=True)
    scale = np.sqrt(shares @ (x[:, block.columns] @ back) ** 2) if standardize else 1.0
    return Block(block.columns, scale * block.forth.sum(axis=0, keepdims=True), back / scale)


def _ridged(block: Block, x: Floats, shares: Floats, rows: float, ridge: float | None) -> Block:
    """|b|^2 is the quadratic form of the covariance matrix plus the ridge."""
    z = x[:, block.columns] @ block.back
    covariance, identity = z.T @ (shares[:, None] * z), np.eye(z.shape[1])
    if ridge is None:  # Ledoit and Wolf's shrinkage towards a multiple of the identity
        variance = np.trace(covariance) / len(identity)
        distance = np.square(covariance - variance * identity).sum()
        noise = shares @ [np.square(np.outer(row, row) - covariance).sum() for row in z] / rows
        ridge = variance * min(noise / distance, 1.0) if distance else 0.0
    squares, vectors = np.linalg.eigh(covariance + ridge * identity)
    real = squares > 1e-14 * squares[-1]
    lengths, vectors = np.sqrt(squares[real]), vectors[:, real]
    return Block(block.columns, (vectors * lengths).T @ block.forth, block.back @ vectors / lengths)
