"""The results of `stand_gl` and `cv_stand_gl`."""

import math
from dataclasses import dataclass

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.models.groups.data import GroupData
from pyrglm.models.groups.path import GroupPath
from pyrglm.models.groups.path_cv import PathCv
from pyrglm.models.groups.path_fit import PathFit, shared_fields
from pyrglm.models.groups.verify import GroupCheck
from pyrglm.models.stand_gl.model import StandGlModel
from pyrglm.models.stand_gl.verify_ridge import distance_from_fixed_point


@dataclass(frozen=True, eq=False, repr=False)
class StandGlFit(PathFit):
    """A standardised group lasso path of L solutions for p variables. It is immutable.

    Attributes
    ----------
    beta : array, shape (p, L)
        On the scale of x, in the order of its columns.
    lam_path, lambdas : array, shape (L,)
        Two names for the path.
    family, alpha, index, weights, offset
        The checked arguments.
    is_pen : array
        By group, in the order of first appearance in `index`.
    df, ngroups : array, shape (L,)
        The numbers of non-zero coefficients and of their groups.
    kkt : array, shape (L,)
        The accuracy that the solver reached; `verify` recomputes it independently. For ridge,
        it is how far the update would move a group's fitted values, and there is no objective.
    stop_reason : {"complete", "not converged"}
    classnames : array or None
        For logit, the two classes. The second is modelled.
    feature_names : tuple or None
    nobs : int
    """

    family: str
    alpha: float
    is_pen: Floats

    @property
    def lam_path(self) -> Floats:
        return self.lambdas

    def _check(self, data: GroupData) -> tuple[Floats, Floats]:
        grouping, total = self._grouping, data.weights.sum()
        is_pen = self.is_pen[grouping.by_appearance().argsort()]
        if self.family == "ridge":
            terms = self.lambdas, is_pen, self.alpha
            kkt = distance_from_fixed_point(data, grouping, self._solutions, *terms)
            return kkt, np.full(len(kkt), np.nan)
        weights, lambdas = is_pen * np.sqrt(grouping.sizes), self.lambdas / math.sqrt(total)
        check = GroupCheck(data, grouping)
        kkt, objective = check.convex(self._solutions, lambdas, weights, 0 * weights)
        return kkt, total * objective


@dataclass(frozen=True, eq=False, repr=False)
class CvStandGlFit(PathCv[StandGlFit]):
    """A cross-validated standardised group lasso path of L lambdas. It is immutable.

    Attributes
    ----------
    cv_neg_ll, cv_neg_ll_sd : array, shape (L,)
        The held-out loss, summed over the folds, and its standard error.
    lambdas : array, shape (L,)
    lambda_min, lambda_1se : float
        The largest lambda at the least loss, and the largest within one standard error of it.
    index : (int, int)
        Their positions in `lambdas`, from 0.
    fit : StandGlFit
        The fit to all rows.
    foldid : array, shape (n,)
        Each row's fold; None if a splitter holds a row out twice.
    r_squared : array, shape (L,), or None
        For linear and ridge: 1 less the cross-validated squared error over the variance of y.
    """

    @property
    def cv_neg_ll(self) -> Floats:
        return self._loss

    @property
    def cv_neg_ll_sd(self) -> Floats:
        return self._loss_sd


def make_fit(model: StandGlModel, path: GroupPath) -> StandGlFit:
    at, mixing = model.grid.as_given(len(path.lambda_)), f", alpha={model.alpha:g}"
    call = f"stand_gl(y, x, index, family={model.family!r}{mixing * (model.family == 'ridge')})"
    return StandGlFit(
        **shared_fields(call, model.data, model.grouping, path, at),
        family=model.family,
        alpha=model.alpha,
        is_pen=model.is_pen[model.grouping.by_appearance()],
    )
