"""Each cluster lasso as a user would compose it from R's packages.

A composition returns the intercepts and then the coefficients of x, with a column for each lambda.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import block_diag

import reference_r
from pyrglm.arrays import Floats, Ints
from validation.parity.gaps import dense
from validation.parity.sgl_in_r import right_intercept


class Rows(NamedTuple):
    x: Floats
    y: Floats
    family: str
    clusters: Ints  # from 1

    @property
    def z(self) -> Floats:
        return (self.x - self.x.mean(axis=0)) / self.x.std(axis=0)

    @property
    def members(self) -> list[Ints]:
        return [np.flatnonzero(self.clusters == label) for label in np.unique(self.clusters)]

    def unstandardised(self, a0: Any, b: Floats) -> Floats:
        beta = b / self.x.std(axis=0)[:, None]
        return np.vstack((a0 - self.x.mean(axis=0) @ beta, beta))


def _glmnet(rows: Rows, x: Floats, lambdas: Floats, **options: Any) -> tuple[Floats, Floats]:
    path = {"family": rows.family, "lambda_": lambdas, **options}
    fit = reference_r.glmnet(x, rows.y, **path, **reference_r.CONVERGED)
    return np.ravel(fit.a0), dense(fit.beta)


def crl(rows: Rows, lambdas: Floats) -> Floats:
    belongs = rows.clusters[:, None] == np.unique(rows.clusters)
    averages = belongs / belongs.sum(axis=0)
    a0, gamma = _glmnet(rows, rows.z @ averages, lambdas)
    return rows.unstandardised(a0, averages @ gamma)


def crl_lasso(rows: Rows, lambdas: Floats, cluster_lambda: Floats) -> Floats:
    paths, first = [], crl(rows, cluster_lambda)
    for solution in first.T:
        path = solution[:, None].repeat(len(lambdas), axis=1)
        if len(kept := np.flatnonzero(solution[1:])):
            path[0], path[1 + kept] = _glmnet(rows, rows.x[:, kept], lambdas)
        paths.append(path)
    return np.hstack(paths)


def cgl_by_grpreg(rows: Rows, lambdas: Floats) -> Floats:
    path = {"family": rows.family, "lambda_": lambdas, **reference_r.GRPREG_CONVERGED}
    return dense(reference_r.grpreg(rows.x, rows.y, rows.clusters, **path).beta)


def cgl_by_stand_gl(rows: Rows, lambdas: Floats) -> Floats:
    """For gaussian. R's loss is a sum, and it wants each cluster's columns side by side."""
    order, y = np.concatenate(rows.members), rows.y - rows.y.mean()
    path = {"lam_path": lambdas * np.sqrt(len(y)), "nlam": len(lambdas)}
    fit = reference_r.stand_gl(
        y, rows.z[:, order], rows.clusters[order], **path, **reference_r.STAND_GL_CONVERGED
    )
    return rows.unstandardised(rows.y.mean(), fit.beta[order.argsort()])


def _sgl(rows: Rows, z: Floats, index: Ints, lambdas: Floats, alpha: float) -> tuple[Any, Floats]:
    """R's steps suit columns of length 1."""
    kind, root = {"gaussian": "linear", "binomial": "logit"}[rows.family], np.sqrt(len(z))
    path = {"lambdas": lambdas / root, "nlam": len(lambdas), "alpha": alpha, "standardize": False}
    fit = reference_r.sgl(z / root, rows.y, index, type=kind, **path, **reference_r.SGL_CONVERGED)
    return right_intercept(fit, rows.y, kind), fit.beta / root


def csgl(rows: Rows, lambdas: Floats, alpha: float = 0.0) -> Floats:
    return rows.unstandardised(*_sgl(rows, rows.z, rows.clusters, lambdas, alpha))


def ridged_cgl(rows: Rows, lambdas: Floats, ridge: float) -> Floats:
    """The group lasso on each cluster times the inverse root of its ridged covariance."""
    z, order, roots = rows.z, np.concatenate(rows.members), []
    for columns in rows.members:
        squares, vectors = np.linalg.eigh(z[:, columns].T @ z[:, columns] / len(z))
        roots.append(vectors / np.sqrt(squares + ridge))
    back = block_diag(*roots)[order.argsort()]
    a0, b = _sgl(rows, z @ back, rows.clusters[order], lambdas, 0.0)
    return rows.unstandardised(a0, back @ b)


def cross_validated(
    rows: Rows, compose: Callable[[Rows], Floats], foldid: Ints
) -> tuple[Floats, Floats]:
    """The mean squared error or deviance, and its standard error, over folds of one size."""
    scores = []
    for out in (foldid == fold for fold in np.unique(foldid)):
        path = compose(rows._replace(x=rows.x[~out], y=rows.y[~out]))
        eta, y = path[0] + rows.x[out] @ path[1:], rows.y[out, None]
        if rows.family == "gaussian":
            scores.append(np.square(y - eta).mean(axis=0))
        else:  # with R's bounds on a probability
            chance = (1 / (1 + np.exp(-eta))).clip(1e-5, 1 - 1e-5)
            scores.append(-2 * np.log(np.where(y == 1, chance, 1 - chance)).mean(axis=0))
    return np.mean(scores, axis=0), np.std(scores, axis=0, ddof=1) / np.sqrt(len(scores))
