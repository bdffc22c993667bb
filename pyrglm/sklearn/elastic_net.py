"""`glmnet` as estimators."""

import math
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.glmnet.cv import cv_glmnet
from pyrglm.models.glmnet.fit import glmnet
from pyrglm.selection.folds import FoldRule
from pyrglm.sklearn.base import parameters
from pyrglm.sklearn.linear import Linear
from pyrglm.sklearn.supervised import Classifier, Regressor, Solved, Task

_FOLDS = FoldRule()


@parameters
class Glmnet(Linear):
    alpha: float = 1.0
    standardize: bool = True
    penalty_factor: Any = None
    lower_limits: Any = -math.inf
    upper_limits: Any = math.inf
    type_measure: str = "default"

    _takes_several_responses = True
    _own_options = ()  # type: tuple[str, ...]

    def _solve(self, x: Any, task: Task) -> Solved:
        options = self._options(
            *("alpha", "standardize", "penalty_factor", "lower_limits", "upper_limits"),
            *("kkt_tol", "n_jobs", *self._own_options),
        )
        if (lambda_ := self._given_lambda()) is not None:
            fit = glmnet(x, *task, lambda_=lambda_, **options)
            return Solved(fit, fit, 0, lambda_)
        options |= self._options("nlambda", "lambda_min_ratio", "type_measure")
        options |= self._folds(_FOLDS, task.stratify)
        cv = cv_glmnet(x, task.y, task.weights, family=task.family, **options)
        at = cv.index[self._rule()]
        return Solved(cv, cv.glmnet_fit, at, float(cv.lambda_[at]))

    def _solution_at(self, fit: Any, position: int) -> Coefficients:
        if not isinstance(fit.beta, dict):
            return _column(np.zeros(position + 1) if fit.a0 is None else fit.a0, fit.beta, position)
        blocks = zip(fit.a0, fit.beta.values(), strict=True)
        return Coefficients.joined([_column(a0, beta, position) for a0, beta in blocks])


def _column(a0: Floats, beta: Any, k: int) -> Coefficients:
    """Solution k of a path whose coefficients are compressed columns."""
    stored = slice(beta.indptr[k], beta.indptr[k + 1])
    return Coefficients(a0[k : k + 1], beta.indices[stored], beta.data[stored, None])


@parameters
class GlmnetRegressor(Glmnet, Regressor):
    """The lasso, ridge or elastic net at one lambda, with the objective of `pyrglm.glmnet`.

    As in R, `lambda_` is the strength of the penalty and `alpha` is its mix. A gaussian y of
    shape (n, K) selects each variable for all K responses at once.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    family : {"gaussian", "poisson"} or Family
    alpha, standardize, intercept, penalty_factor, lower_limits, upper_limits
        As in `glmnet`.
    type_measure : str
        As in `cv_glmnet`.

    Examples
    --------
    >>> x, y = [[1, 0], [2, 1], [3, 0], [4, 1], [5, 0], [6, 1]], [1.1, 1.9, 3.2, 3.9, 5.1, 6.0]
    >>> GlmnetRegressor(lambda_=0.5).fit(x, y).coef_.round(2)
    array([0.7, 0. ])
    """

    family: Any = "gaussian"
    intercept: bool = True

    _own_options = ("intercept",)


@parameters
class GlmnetClassifier(Glmnet, Classifier):
    """Penalised logistic or multinomial regression, with the objective of `pyrglm.glmnet`.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    alpha, standardize, intercept, penalty_factor, lower_limits, upper_limits, type_multinomial
        As in `glmnet`.
    type_measure : str
        As in `cv_glmnet`.

    Examples
    --------
    >>> x, y = np.arange(30.0)[:, None], np.repeat(["low", "mid", "top"], 10)
    >>> GlmnetClassifier(lambda_=0.01).fit(x, y).predict([[2], [15], [28]]).tolist()
    ['low', 'mid', 'top']
    """

    intercept: bool = True
    type_multinomial: str = "ungrouped"

    _own_options = ("intercept", "type_multinomial")
