"""The graphical lasso as a covariance estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.covariance import EmpiricalCovariance

from pyrglm.arrays import Floats
from pyrglm.clustering.columns import centred_rows
from pyrglm.inputs.counts import as_counts
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.matrices import as_matrix, as_new_matrix
from pyrglm.inputs.options import flag
from pyrglm.models.glasso.cv import cv_glasso
from pyrglm.models.glasso.fit import glasso
from pyrglm.models.glasso.moments import checked_moments, mean_loss, moments_of
from pyrglm.models.glasso.request import read_zero
from pyrglm.models.glasso.study import on_correlations
from pyrglm.models.running import thread_count
from pyrglm.selection import no_response
from pyrglm.sklearn.base import Estimator, parameters


@parameters
class GlassoCovariance(Estimator, EmpiricalCovariance):
    """A covariance with a sparse inverse: `pyrglm.glasso` on the covariance of X, over n.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes. The functions call lambda `rho`.
    criterion, gamma, standardize, penalize_diagonal, zero
        As in `cv_glasso`.

    Attributes
    ----------
    location_ : array, shape (p,)
    covariance_, precision_ : array, shape (p, p)
        On the scale of X.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(500, 3)).cumsum(axis=1)
    >>> (GlassoCovariance(lambda_=0.76).fit(x).precision_ != 0).astype(int)
    array([[1, 0, 0],
           [0, 1, 1],
           [0, 1, 1]])
    """

    nlambda: int = 20
    lambda_min_ratio: float | None = None
    n_jobs: int | None = None
    criterion: str = "likelihood"
    gamma: float = 0.5
    standardize: bool = True
    penalize_diagonal: bool = True
    zero: Any = None

    store_precision = True  # the inherited methods ask

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit to X of shape (n, p). A row of weight 2 counts as two rows, and y is ignored."""
        x = self._start(X)
        options = self._options("penalize_diagonal", "kkt_tol", "n_jobs")
        if (rho := self._given_lambda()) is None:
            options |= self._options("criterion", "gamma", "standardize", "zero")
            options |= {"nrho": self.nlambda, "rho_min_ratio": self.lambda_min_ratio}
            result: Any = cv_glasso(
                x, weights=sample_weight, **options, **self._folds(no_response.RULE)
            )
            fit, mean = (result.fit, result.fit_1se)[self._rule()], result.mean
            rho = float(result.rholist[result.index[self._rule()]])
        else:
            require_same_index(X=x, sample_weight=sample_weight)
            matrix, names = as_matrix(x), self._names
            (n, p), threads = matrix.shape, thread_count(self.n_jobs, matrix)
            counts = as_counts(sample_weight, n)
            mean, s = checked_moments(matrix, counts, names, threads)
            is_scaled = flag(self.standardize, "standardize")
            penalty = on_correlations(rho, s.diagonal()) if is_scaled else rho
            nobs, zero = n if counts is None else counts.sum(), read_zero(self.zero, names, p)
            result = fit = glasso(s, penalty, nobs, zero, **options)
            if names is not None:
                result = replace(fit, feature_names=names)
        self.location_, self.covariance_, self.precision_ = mean, fit.w, fit.wi
        return self._finish(result, rho)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean normal log-likelihood of the rows of X."""
        require_same_index(X=X, sample_weight=sample_weight)
        x = as_new_matrix(self._new_x(X), "X", self._names, self.n_features_in_)
        products = moments_of(x, as_counts(sample_weight, x.shape[0])).about(self.location_)
        return -mean_loss(products, self.precision_, np.ones(len(products), bool))

    def mahalanobis(self, X: Any) -> Floats:
        """Each row's squared distance from `location_`, shape (m,)."""
        x = as_new_matrix(self._new_x(X), "X", self._names, self.n_features_in_)
        blocks = (rows for _, rows in centred_rows(x, self.location_))
        return np.concatenate([(rows @ self.precision_ * rows).sum(axis=1) for rows in blocks])
