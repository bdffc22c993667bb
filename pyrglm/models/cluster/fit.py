"""The public `cluster_lasso` and `cv_cluster_lasso`."""

from typing import Any

from numpy.typing import ArrayLike

from pyrglm.formulas.conventions import fixed_intercept, successes_first
from pyrglm.formulas.fitting import takes_formula
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.options import suggests_arguments
from pyrglm.models.cluster.cv_result import CvClusterLassoFit
from pyrglm.models.cluster.model import ClusterModel
from pyrglm.models.cluster.result import ClusterLassoFit, make_fit
from pyrglm.models.cluster.tuning import on_folds, on_validation, read_measures, read_validation
from pyrglm.models.groups.run import fit_path
from pyrglm.selection.folds import is_stratified, make_folds
from pyrglm.selection.r_random import RRandom


@takes_formula(fixed_intercept, successes_first)
@suggests_arguments
def cluster_lasso(
    x: Any,
    y: Any = None,
    method: str = "crl+lasso",
    *,
    clusters: Any = None,
    family: str = "gaussian",
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: ArrayLike | None = None,
    n_cluster_lambda: int = 20,
    cluster_lambda: ArrayLike | None = None,
    alpha: float | None = None,
    ridge: float | None = None,
    standardize: bool = True,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> ClusterLassoFit:
    """Cluster the columns of x, and fit a lasso that respects the clusters, along a path.

    Cluster r has m_r standardised columns Z_r, with coefficients b_r. Each method minimises the
    mean loss, as in `glmnet`, of a free intercept plus Z b, plus lambda times its penalty:

        "crl"         sum_r |g_r|, where Z_r b_r is g_r times the standardised mean of Z_r's columns
        "crl+lasso"   ||b||_1, over the clusters that "crl" keeps at `cluster_lambda`
        "cgl"         sum_r sqrt(m_r) sqrt(||Z_r b_r||^2 / n)
        "ridged-cgl"  sum_r sqrt(m_r) sqrt(||Z_r b_r||^2 / n + ridge_r ||b_r||^2)
        "cugl"        sum_r sqrt(m_r) ||b_r||
        "csgl"        alpha ||b||_1 + (1 - alpha) sum_r sqrt(m_r) ||b_r||

    Coefficients and predictions are on the original columns. In a cluster that was found, and not
    given as labels, columns that would cancel enter their mean with signs that agree.

    Parameters
    ----------
    x : array, sparse matrix or data frame, shape (n, p)
        Or a formula, with a frame as `data=` in place of y.
        A constant column gets 0, and does not count in m_r.
    y : array of shape (n,), or Surv
        Numbers; two classes, of which the second is modelled; counts; or `surv(time, event)`.
    method : {"crl+lasso", "crl", "cgl", "ridged-cgl", "cugl", "csgl"}
    clusters : labels of shape (p,), or FeatureClusters, optional
        By default, `cluster_features(x, weights=weights)`. A dict or a Series may give labels
        by column name.
    family : {"gaussian", "binomial", "poisson", "cox"}
        Cox ties are Breslow's.
    nlambda, lambda_min_ratio
        The path has `nlambda` log-spaced lambdas, from the least that selects nothing down to
        `lambda_min_ratio` times that. The default is 0.01 if there are fewer rows than columns
        (for the means of "crl", than clusters), and otherwise 1e-4.
    lambda_ : array, optional
        Your own path. It is sorted into decreasing order.
    n_cluster_lambda, cluster_lambda
        `nlambda` and `lambda_` for the first stage of "crl+lasso". Every pair is fitted.
    alpha : float, optional
        For "csgl": from 0, which is "cugl", to 1, the lasso. The default is 0.95.
    ridge : float, optional
        For "ridged-cgl". By default, each cluster's Ledoit-Wolf shrinkage times the mean variance
        of its columns, which is 1 if they are standardised.
    standardize : bool
        If False, the columns and their means are centred and not scaled.
    weights : array, shape (n,), optional
        A row of weight 2 counts as two rows.
    offset : array, shape (n,), optional
        Added to the linear predictor.
    kkt_tol : float
        The accuracy of each solution, as `verify` measures it.
    progress : bool, optional
        Show a progress bar. By default it appears once interactive work has run for two seconds.
    n_jobs : int, optional
        The most threads to use. By default, the process's cores.

    Returns
    -------
    ClusterLassoFit

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=(100, 3)).repeat(2, axis=1) + 0.2 * rng.normal(size=(100, 6))
    >>> y = 2 * x[:, 0] + rng.normal(size=100)
    >>> clusters = pyrglm.cluster_features(x, tau=0.5)
    >>> fit = pyrglm.cluster_lasso(x, y, "crl", clusters=clusters, lambda_=0.3)
    >>> fit.clusters
    array([0, 0, 1, 1, 2, 2])
    >>> fit.coef().round(1).tolist()
    [-0.3, 0.8, 0.9, 0.0, 0.0, 0.0, 0.0]
    """
    model = ClusterModel("cluster_lasso", locals())
    return make_fit(model, fit_path(model, model.run))


@takes_formula(fixed_intercept, successes_first)
@suggests_arguments
def cv_cluster_lasso(
    x: Any,
    y: Any = None,
    method: str = "crl+lasso",
    *,
    clusters: Any = None,
    family: str = "gaussian",
    type_measure: str = "default",
    nfolds: int = 10,
    foldid: Any = None,
    seed: int | RRandom | None = None,
    stratify: bool | ArrayLike = False,
    validation: tuple[Any, ...] | None = None,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: ArrayLike | None = None,
    n_cluster_lambda: int = 20,
    cluster_lambda: ArrayLike | None = None,
    alpha: float | None = None,
    ridge: float | None = None,
    standardize: bool = True,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    kkt_tol: float = 1e-6,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> CvClusterLassoFit:
    """Choose a cluster lasso's penalties by cross-validation, or on a validation set.

    The columns are clustered once, on all rows of x and without y. Each fold is `cluster_lasso`
    on the other rows, with those clusters and the full fit's lambdas. "crl+lasso" has its two
    penalties chosen together, from every pair.

    Parameters
    ----------
    x, y, method, clusters, family, nlambda, lambda_min_ratio, lambda_
        As in `cluster_lasso`: x has shape (n, p), and y has n rows.
    n_cluster_lambda, cluster_lambda, alpha, ridge, standardize
        As in `cluster_lasso`.
    weights, offset, kkt_tol, progress
        As in `cluster_lasso`.
    type_measure : str
        One of `glmnet_measures(family)`. The default is the first: the squared error or deviance.
    nfolds : int
        From 3 to n.
    foldid : labels of shape (n,), a scikit-learn splitter, or (train, test) pairs, optional
        Your own folds, in place of `nfolds` drawn ones.
    seed : int or RRandom, optional
        Draw the folds that `cv_glmnet` draws with this seed, or draw them from a stream.
    stratify : bool or labels of shape (n,)
        Spread the classes, events or quantiles of y, or these labels, evenly over the folds.
    validation : (x, y), optional
        Other rows to score on, in place of folds. With an offset, it is (x, y, offset).
        With a formula, it is a frame.
    n_jobs : int, optional
        The most folds to fit at once, on threads. By default, the process's cores.

    Returns
    -------
    CvClusterLassoFit

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=(100, 3)).repeat(2, axis=1) + 0.2 * rng.normal(size=(100, 6))
    >>> y = 2 * x[:, 0] + rng.normal(size=100)
    >>> cv = pyrglm.cv_cluster_lasso(x, y, seed=1)
    >>> (cv.coef("lambda.1se")[1:] != 0).tolist()
    [True, False, False, False, False, False]
    """
    model = ClusterModel("cv_cluster_lasso", locals())
    data, measures = model.data, read_measures(type_measure, model.data.family)
    if validation is not None:
        if foldid is not None or is_stratified(stratify):
            raise ValueError("validation replaces the folds, so foldid and stratify do not apply.")
        return on_validation(model, read_validation(validation, data), measures)
    require_same_index(x=x, y=y, weights=weights, offset=offset, foldid=foldid, stratify=stratify)
    folds = make_folds(data.x, data.outcomes(), nfolds, foldid, seed, stratify)
    return on_folds(model, folds, measures)
