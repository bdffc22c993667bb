"""`grpreg` and `sgl` as estimators."""

from typing import Any

import numpy as np

from pyrglm.models.coefficients import Coefficients
from pyrglm.models.grpreg.cv import cv_grpreg
from pyrglm.models.grpreg.fit import grpreg
from pyrglm.models.sgl.fit import cv_sgl, sgl
from pyrglm.selection.folds import FoldRule
from pyrglm.sklearn.base import parameters
from pyrglm.sklearn.linear import Linear, solution_at
from pyrglm.sklearn.supervised import Classifier, Regressor, Solved, Task

_GRPREG_FOLDS = FoldRule(fewest=2, labels_argument="fold")
_SGL_FOLDS = FoldRule("nfold", 2)


@parameters
class GroupPenalty(Linear):
    """What the group and the additive models share."""

    penalty: str = "grLasso"
    alpha: float = 1.0
    gamma: float | None = None
    tau: float = 1 / 3
    group_multiplier: Any = None

    _own_options = ()  # type: tuple[str, ...]

    def _solve(self, x: Any, task: Task) -> Solved:
        options = self._options(
            *("penalty", "alpha", "gamma", "tau", "group_multiplier", "kkt_tol", "n_jobs"),
            *self._own_options,
        )
        options |= {"family": task.family, "weights": task.weights}
        if (lambda_ := self._given_lambda()) is not None:
            fit = grpreg(x, task.y, lambda_=lambda_, **options)
            return Solved(fit, fit, 0, lambda_)
        options |= self._folds(_GRPREG_FOLDS, task.stratify)
        cv = cv_grpreg(x, task.y, nlambda=self.nlambda, lambda_min=self.lambda_min_ratio, **options)
        at = cv.index[self._rule()]
        return Solved(cv, cv.fit, cv.positions[at], float(cv.lambda_[at]))

    def _solution_at(self, fit: Any, position: int) -> Coefficients:
        return solution_at(fit.solutions, position)


@parameters
class Grpreg(GroupPenalty):
    group: Any = None

    _own_options = ("group",)


@parameters
class GrpregRegressor(Grpreg, Regressor):
    """The group lasso, MCP or SCAD at one lambda, with the objective of `pyrglm.grpreg`.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    family : {"gaussian", "poisson"}
    group : labels of shape (p,), or dict by column, optional
        Group 0 is not penalised. By default, one group per column.
    penalty, alpha, gamma, tau, group_multiplier
        As in `grpreg`.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 4))
    >>> model = GrpregRegressor(group=["a", "a", "b", "b"], lambda_=0.3).fit(x, x[:, 0] - x[:, 1])
    >>> model.coef_ != 0
    array([ True,  True, False, False])
    """

    family: str = "gaussian"


class GrpregClassifier(Grpreg, Classifier):
    """Logistic regression with a group penalty, with the objective of `pyrglm.grpreg`.

    Of more than two classes, each is fitted against the rest.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    group, penalty, alpha, gamma, tau, group_multiplier
        As in `GrpregRegressor`.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 4))
    >>> GrpregClassifier(group=[1, 1, 2, 2], lambda_=0.1).fit(x, x[:, 0] > x[:, 1]).coef_ != 0
    array([[ True,  True, False, False]])
    """


@parameters
class Sgl(Linear):
    nlambda: int = 20
    lambda_min_ratio: float = 0.05
    index: Any = None
    alpha: float = 0.95
    standardize: bool = True

    def _solve(self, x: Any, task: Task) -> Solved:
        index = np.arange(x.shape[1]) if self.index is None else self.index
        kind = "linear" if task.family == "gaussian" else "logit"
        options = self._options("alpha", "standardize", "kkt_tol", "n_jobs")
        options |= {"y": task.y, "index": index, "type": kind, "weights": task.weights}
        if (lambda_ := self._given_lambda()) is not None:
            fit = sgl(x, lambdas=lambda_, **options)
            return Solved(fit, fit, 0, lambda_)
        options |= {"nlam": self.nlambda, "min_frac": self.lambda_min_ratio}
        cv = cv_sgl(x, **options, **self._folds(_SGL_FOLDS, task.stratify))
        at = cv.index[self._rule()]
        return Solved(cv, cv.fit, at, float(cv.lambdas[at]))


class SglRegressor(Sgl, Regressor):
    """The sparse-group lasso at one lambda, with the objective of `pyrglm.sgl`.

    Its columns have unit norm, so a given lambda penalises more as the rows grow in number.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    index : labels of shape (p,), or dict by column, optional
        Each column's group. By default, one group per column.
    alpha, standardize
        As in `sgl`.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 4))
    >>> SglRegressor(index=[1, 1, 2, 2], lambda_=0.03).fit(x, x[:, 0]).coef_ != 0
    array([ True, False, False, False])
    """


class SglClassifier(Sgl, Classifier):
    """Logistic regression with the sparse-group lasso, with the objective of `pyrglm.sgl`.

    Of more than two classes, each is fitted against the rest.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    index, alpha, standardize
        As in `SglRegressor`.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 4))
    >>> SglClassifier(index=[1, 1, 2, 2], lambda_=0.02).fit(x, x[:, 0] > 0).coef_ != 0
    array([[ True, False, False, False]])
    """
