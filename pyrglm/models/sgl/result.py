"""The results of `sgl` and `cv_sgl`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.models.centred import centred_columns
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.path import GroupPath
from pyrglm.models.groups.path_cv import PathCv
from pyrglm.models.groups.path_fit import PathFit, shared_fields
from pyrglm.models.groups.verify import GroupCheck
from pyrglm.models.sgl.model import SglModel, XTransform, counted_share


@dataclass(frozen=True, eq=False, repr=False)
class SglFit(PathFit):
    """A sparse-group lasso path of L solutions for p variables. It is immutable.

    Attributes
    ----------
    beta : array, shape (p, L)
        As in R, on the scale of `x_transform`. `coef` gives them on the scale of x.
    intercept : float, array of shape (L,), or None
        On that scale too: one for linear, one per lambda for logit, and none for Cox.
    lambdas : array, shape (L,)
    x_transform : XTransform
        `x_means` and `x_scale`, each of shape (p,).
    type, alpha, standardize, index, weights, offset
        The checked arguments.
    df, ngroups : array, shape (L,)
        The numbers of non-zero coefficients and of their groups.
    kkt : array, shape (L,)
        The accuracy that the solver reached; `verify` recomputes it independently.
    stop_reason : {"complete", "not converged"}
    classnames : array or None
        For logit, the two classes. The second is modelled.
    feature_names : tuple or None
    nobs : int
    """

    intercept: float | Floats | None
    x_transform: XTransform
    type: str
    alpha: float
    standardize: bool

    @cached_property
    def beta(self) -> Floats:
        beta = self._dense()
        beta *= self.x_transform.x_scale[:, None]
        beta.setflags(write=False)
        return beta

    def _check(self, data: GroupData) -> tuple[Floats, Floats]:
        scale, share = np.ones(data.x.shape[1]), counted_share(data)
        if self.standardize:
            scale = centred_columns(data.x, data.shares, True).sd * np.sqrt(data.weights.sum())
        sizes = self._grouping.sizes
        terms = (1 - self.alpha) * np.sqrt(sizes), np.full(len(sizes), self.alpha)
        check = GroupCheck(data, self._grouping, scale)
        kkt, objective = check.convex(self._solutions, self.lambdas * share, *terms)
        return kkt, objective / share


@dataclass(frozen=True, eq=False, repr=False)
class CvSglFit(PathCv[SglFit]):
    """A cross-validated sparse-group lasso path of L lambdas. It is immutable.

    Attributes
    ----------
    lldiff, ll_sd : array, shape (L,)
        The held-out loss, summed over the folds, and its standard error.
    lambdas : array, shape (L,)
    lambda_min, lambda_1se : float
        The largest lambda at the least `lldiff`, and the largest within one standard error of it.
    index : (int, int)
        Their positions in `lambdas`, from 0.
    fit : SglFit
        The fit to all rows.
    prevals : array, shape (n, L)
        Each row's mean, probability or relative risk, from the fold that left it out.
    foldid : array, shape (n,)
        Each row's fold. It and `prevals` are None if a splitter holds a row out twice.
    r_squared : array, shape (L,), or None
        For linear: 1 less the cross-validated squared error over the variance of y.
    type : str
    """

    prevals: Floats | None

    @property
    def lldiff(self) -> Floats:
        return self._loss

    @property
    def ll_sd(self) -> Floats:
        return self._loss_sd

    @property
    def type(self) -> str:
        return self.fit.type


def make_fit(model: SglModel, path: GroupPath) -> SglFit:
    at, levels = model.grid.as_given(len(path.lambda_)), path.solved.intercepts
    intercept: Any = {"linear": float(levels[0]), "logit": levels[at], "cox": None}[model.type]
    unscaled = "" if model.standardize else ", standardize=False"
    call = f"sgl(x, y, index, type={model.type!r}, alpha={model.alpha:g}{unscaled})"
    return SglFit(
        **shared_fields(call, model.data, model.grouping, path, at),
        intercept=intercept,
        x_transform=model.transform,
        type=model.type,
        alpha=model.alpha,
        standardize=model.standardize,
    )
