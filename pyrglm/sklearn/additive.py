"""`grpreg` on `expand_spline` as estimators."""

from typing import Any, NoReturn

from pyrglm.arrays import Floats
from pyrglm.sklearn.base import parameters
from pyrglm.sklearn.groups import GroupPenalty
from pyrglm.sklearn.supervised import Classifier, Regressor
from pyrglm.splines.expansion import SplineExpansion, expand_spline


@parameters
class Additive(GroupPenalty):
    df: int = 3
    degree: int = 3
    type: str = "ns"

    @property
    def coef_(self) -> NoReturn:
        """Absent, since feature selectors would take it to go by the columns of X."""
        raise AttributeError("An additive model has basis_coef_, and no coef_.")

    @property
    def basis_coef_(self) -> Floats:
        """The `df` coefficients of each variable's spline: (p, df), or for classes, (K, p, df)."""
        coef = super().coef_
        return coef.reshape(*coef.shape[:-1], -1, self._splines.df)

    def _width(self) -> int:
        return self._splines.x.shape[1]

    def _prepare(self, x: Any, weights: Any) -> SplineExpansion:
        self._splines = expand_spline(x, self.df, self.degree, self.type, weights=weights)
        return self._splines

    def _link(self, x: Any) -> Floats:
        return self._solution.linear_predictor(self._splines.expand(x, "X"), None)


@parameters
class AdditiveRegressor(Additive, Regressor):
    """A sparse additive model: `pyrglm.grpreg` with each variable's spline as a group.

    The knots come from all the rows of X, also for cross-validation. The basis is dense.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    family : {"gaussian", "poisson"}
    df, degree, type
        As in `expand_spline`.
    penalty, alpha, gamma, tau, group_multiplier
        As in `grpreg`.

    Examples
    --------
    >>> x = np.random.default_rng(0).uniform(-1, 1, size=(100, 3))
    >>> AdditiveRegressor(lambda_=0.05).fit(x, x[:, 1] ** 2).basis_coef_.any(axis=1)
    array([False,  True, False])
    """

    family: str = "gaussian"


class AdditiveClassifier(Additive, Classifier):
    """A sparse additive logistic model. Of more than two classes, each is fitted against the rest.

    Parameters
    ----------
    lambda_, cv, random_state, kkt_tol, nlambda, lambda_min_ratio, n_jobs
        As `pyrglm.sklearn` describes.
    df, degree, type, penalty, alpha, gamma, tau, group_multiplier
        As in `AdditiveRegressor`.

    Examples
    --------
    >>> x = np.random.default_rng(0).uniform(-1, 1, size=(100, 2))
    >>> model = AdditiveClassifier(lambda_=0.05).fit(x, abs(x[:, 0]) > 0.5)
    >>> model.predict([[-0.9, 0], [0, 0], [0.9, 0]])
    array([ True, False,  True])
    """
