"""`cluster_lasso` as estimators."""

from numbers import Real
from typing import Any

from pyrglm.models.cluster.features import cluster_features
from pyrglm.models.cluster.fit import cluster_lasso, cv_cluster_lasso
from pyrglm.models.cluster.model import ONLY_FOR
from pyrglm.selection.folds import FoldRule
from pyrglm.sklearn.base import parameters
from pyrglm.sklearn.linear import Linear
from pyrglm.sklearn.supervised import Classifier, Regressor, Solved, Task

_FOLDS = FoldRule()


@parameters
class ClusterLasso(Linear):
    method: str = "crl+lasso"
    clusters: Any = "canonical"
    tau: float | None = None
    cluster_lambda: float | None = None
    n_cluster_lambda: int = 20
    alpha: float = 0.95
    ridge: float | None = None
    standardize: bool = True
    type_measure: str = "default"

    def _prepare(self, x: Any, weights: Any) -> tuple[Any, Any]:
        if not isinstance(self.clusters, str):
            return x, self.clusters
        return x, cluster_features(x, self.clusters, self.tau, weights=weights, n_jobs=self.n_jobs)

    def _solve(self, x: Any, task: Task) -> Solved:
        (x, clusters), lambda_ = x, self._given_lambda()
        own = [name for name, method in ONLY_FOR.items() if method == self.method]
        options = self._options("method", "standardize", "kkt_tol", "n_jobs", *own)
        options |= {"clusters": clusters, "lambda_": lambda_, **task._asdict()}
        is_open = self.method == "crl+lasso" and not isinstance(self.cluster_lambda, Real)
        if lambda_ is not None and not is_open:
            fit = cluster_lasso(x, **options)
            return Solved(fit, fit, 0, lambda_)
        options |= self._options("nlambda", "n_cluster_lambda", "lambda_min_ratio", "type_measure")
        cv = cv_cluster_lasso(x, **options, **self._folds(_FOLDS, task.stratify))
        at = cv.index[self._rule()]
        return Solved(cv, cv.fit, at, float(cv.lambdas[at]))


@parameters
class ClusterLassoRegressor(ClusterLasso, Regressor):
    """A lasso that respects clusters of columns, with an objective of `pyrglm.cluster_lasso`.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    family : {"gaussian", "poisson"}
    clusters : {"canonical", "correlation"}, labels of shape (p,), or dict by column
        The method by which `cluster_features` clusters all the rows of X, or your own clusters.
    tau : float, optional
        As in `cluster_features`.
    cluster_lambda : float, optional
        The first stage's penalty for "crl+lasso". By default cross-validation chooses it, also
        when `lambda_` is a number.
    method, n_cluster_lambda, alpha, ridge, standardize, type_measure
        As in `cv_cluster_lasso`. What does not apply to the method is ignored.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=(100, 2)).repeat(2, axis=1) + 0.2 * rng.normal(size=(100, 4))
    >>> ClusterLassoRegressor(method="crl", lambda_=0.3).fit(x, x[:, 0]).coef_ != 0
    array([ True,  True, False, False])
    """

    family: str = "gaussian"


class ClusterLassoClassifier(ClusterLasso, Classifier):
    """A logistic cluster lasso. Of more than two classes, each is fitted against the rest.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    method, clusters, tau, cluster_lambda, n_cluster_lambda, alpha, ridge, standardize, type_measure
        As in `ClusterLassoRegressor`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=(100, 2)).repeat(2, axis=1) + 0.2 * rng.normal(size=(100, 4))
    >>> ClusterLassoClassifier(method="crl", lambda_=0.1).fit(x, x[:, 0] > 0).coef_ != 0
    array([[ True,  True, False, False]])
    """
