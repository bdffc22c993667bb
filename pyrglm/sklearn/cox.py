"""The penalised Cox model as an estimator, with scikit-survival's conventions."""

from typing import Any, Self

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.frames import require_same_index
from pyrglm.inputs.matrices import as_source
from pyrglm.inputs.survival import Surv, as_survival, surv
from pyrglm.models.coefficients import Coefficients
from pyrglm.models.grpreg.cox import StepFunction, relative_risk
from pyrglm.sklearn.base import parameters
from pyrglm.sklearn.data import read_y
from pyrglm.sklearn.elastic_net import Glmnet
from pyrglm.sklearn.supervised import Task
from pyrglm.survival.curves import SurvivalCurves, survival_curves
from pyrglm.survival.scores import cindex

_TINY = 20_000  # entries of x


@parameters
class GlmnetCox(Glmnet):
    """The elastic-net Cox model at one lambda, with the objective of `pyrglm.glmnet`.

    y is scikit-survival's array of (event, time) records, `pyrglm.surv(...)`, or the columns
    (time, status) or (start, stop, status). A plain vector holds times, none of them censored.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    alpha, standardize, penalty_factor, lower_limits, upper_limits, cox_ties
        As in `glmnet`.
    type_measure : str
        As in `cv_glmnet`.

    Examples
    --------
    >>> x = [[0], [1], [0], [1], [1]]
    >>> y = np.array([(0, 5), (1, 2), (1, 3), (1, 1), (1, 4)], [("event", bool), ("time", float)])
    >>> GlmnetCox(lambda_=0.1).fit(x, y).score(x, y)
    0.7
    """

    cox_ties: str = "breslow"

    _own_options = ("cox_ties",)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to X of shape (n, p) and n outcomes. A row of weight 2 counts as two rows."""
        x, self._y = self._start(X), _read_outcomes(y)
        self._fit_tasks(x, [Task(self._y, "cox", sample_weight)])
        self._training_link = _linear_predictor(self._solution, x)  # for the baseline hazard
        return self

    def predict(self, X: Any) -> Floats:
        """The log relative risk `X @ coef_`, shape (m,). A higher one fails sooner."""
        return self._predict_link(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Harrell's concordance index, as `pyrglm.cindex` gives it."""
        outcomes = _read_outcomes(y)
        require_same_index(X=X, y=outcomes, sample_weight=sample_weight)
        return float(cindex(self.predict(X), outcomes, sample_weight))

    def survfit(self, X: Any, strata: Any = None) -> SurvivalCurves:
        """Each row's curve, as `GlmnetFit.survfit` gives it with `newx` and `newstrata`."""
        require_same_index(X=X, strata=strata)
        return self._curves(self.predict(X), strata)

    def predict_survival_function(self, X: Any) -> np.ndarray:
        """For each row, its chance of survival as a function of time."""
        eta = self.predict(X)
        if self._y.levels is not None:
            raise ValueError("The model has strata, so call survfit(X, strata).")
        centre = self._training_link.mean(keepdims=True)
        curve = self._curves(centre, None)
        baseline, risks = np.append(0.0, -curve.cumhaz), relative_risk(eta - centre).tolist()
        return np.array([StepFunction(curve.time, "survival", baseline, risk) for risk in risks])

    def _curves(self, eta: Floats, strata: Any) -> SurvivalCurves:
        given = getattr(self.result_, "glmnet_fit", self.result_).settings.weights
        weights = np.ones(len(self._y)) if given is None else given
        return survival_curves(self._y, weights, self._training_link, eta, strata)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.positive_only = True
        return tags


def _linear_predictor(solution: Coefficients, x: Any) -> Floats:
    """Of rows that a fit has checked. Beside a tiny fit, the general route takes too long."""
    if type(x) is np.ndarray and x.size < _TINY:
        return x.take(solution.columns, 1).dot(solution.values)[:, 0]
    return solution.linear_predictor(as_source(x), None)[:, 0]


def _read_outcomes(y: Any) -> Surv:
    if isinstance(y, Surv):
        return y
    if isinstance(y, np.ndarray) and y.dtype.names:
        return as_survival(y, None)
    y = read_y(y, True)
    return as_survival(y, None) if len(y.shape) == 2 else surv(y)
