"""The likelihood along a path, its residuals, and the choice of lambda by information criteria."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.inputs.options import choice, flag
from pyrglm.models.grpreg import prediction
from pyrglm.models.grpreg.cox import Hazards
from pyrglm.results.frozen import FrozenArrays
from pyrglm.selection.measures import poisson_deviance
from pyrglm.warn import warn

if TYPE_CHECKING:
    from pyrglm.models.grpreg.result import GrpregFit

_CRITERIA = ("BIC", "AIC", "GCV", "AICc", "EBIC")
_STIRLING_FROM = 1e4
_FEWEST_TO_SMOOTH = 5
_TIE = 1e-9  # a concave penalty gives the same fit, but for rounding, at a run of lambdas


@dataclass(frozen=True, eq=False, repr=False)
class Selection(FrozenArrays):
    """The result of `GrpregFit.select`.

    Attributes
    ----------
    beta : Series
        The chosen coefficients, as `coef` gives them.
    lambda_, df : float
        The chosen lambda, and its number of parameters, which counts a gaussian model's variance.
    ic : array, shape (L,)
        The criterion along the whole path.
    """

    beta: Any
    lambda_: float
    df: float
    ic: Floats

    def __repr__(self) -> str:
        return f"Selection(lambda_={self.lambda_:.4g}, df={self.df:.4g})"


def degrees_of_freedom(fit: "GrpregFit", df_method: str) -> Floats:
    if choice(df_method, "df_method", ("default", "active")) == "default":
        return fit.df
    return 1.0 * prediction.describe(fit, fit.solutions, "nvars") + _intercepts(fit)


def _intercepts(fit: "GrpregFit") -> int:
    return 0 if fit.family == "cox" else fit.settings.response_count


def log_likelihood(fit: "GrpregFit", df: Floats, reml: bool) -> Floats:
    """Weights count as in R's `glm`: a gaussian row's variance is inversely as its weight."""
    y, weights, deviance = fit.rows.y, fit.rows.weights, fit.deviance()
    if fit.family == "gaussian":
        logs = np.log(weights[weights > 0])
        divisor = len(logs) - df * reml
        with np.errstate(divide="ignore", invalid="ignore"):
            variance = deviance / divisor
            return (logs.sum() - len(logs) * np.log(2 * np.pi * variance) - divisor) / 2
    if fit.family == "poisson":
        return weights @ _log_poisson_at_mean(y) - deviance / 2
    return -deviance / 2


def _log_poisson_at_mean(y: Floats) -> Floats:
    """For large counts the terms cancel, and Stirling's series is exact to rounding."""
    from scipy.special import gammaln, xlogy

    large = np.maximum(y, _STIRLING_FROM)
    series = -0.5 * np.log(2 * np.pi * large) - 1 / (12 * large)
    return np.where(y < _STIRLING_FROM, xlogy(y, y) - y - gammaln(y + 1), series)


def residuals(fit: "GrpregFit", eta: Floats) -> Floats:
    """Deviance residuals, whose squares sum to the deviance, Cox aside."""
    if fit.family == "cox":
        return Hazards(fit.rows).deviance_residuals(eta)
    y, roots = fit.rows.y[:, None], np.sqrt(fit.rows.weights)[:, None]
    if fit.family == "gaussian":
        return roots * (y - eta)
    if fit.family == "binomial":
        sign = 2 * y - 1
        return roots * sign * np.sqrt(2 * np.logaddexp(0.0, -sign * eta))
    return roots * np.sign(y - np.exp(eta)) * np.sqrt(np.maximum(poisson_deviance(y, eta), 0.0))


def select(fit: "GrpregFit", criterion: str, df_method: str, smooth: bool) -> Selection:
    df = degrees_of_freedom(fit, df_method)
    counted = df + (fit.family == "gaussian")
    values = _criterion(fit, choice(criterion, "criterion", _CRITERIA), df, counted)
    judged = _smoothed(values) if flag(smooth, "smooth") else values
    best = int(np.isclose(judged, judged.min(), _TIE, 0.0).argmax())
    if len(values) > 1 and best == fit.lambda_.argmin():
        warn(f"{criterion} is lowest at the smallest lambda. A smaller one may do better.")
    beta = fit.coef(which=best)
    return Selection(beta, float(fit.lambda_[best]), float(counted[best]), values)


def _criterion(fit: "GrpregFit", name: str, df: Floats, k: Floats) -> Floats:
    """Infinite where there are too many parameters for the formula."""
    misfit, n = -2 * log_likelihood(fit, df, False), np.count_nonzero(fit.rows.weights)
    if name == "AIC":
        return misfit + 2 * k
    if name == "AICc":
        spare = n - k - 1
        return np.where(spare > 0, misfit + 2 * k * n / np.where(spare > 0, spare, 1.0), np.inf)
    if name == "GCV":
        return np.where(k < n, misfit * n / np.where(k < n, n - k, 1.0) ** 2, np.inf)
    bic = misfit + k * np.log(n)
    if name == "BIC":
        return bic
    from scipy.special import gammaln

    p, used = len(fit.group) * fit.settings.response_count, df - _intercepts(fit)
    return bic + 2 * (gammaln(p + 1) - gammaln(used + 1) - gammaln(p - used + 1))


def _smoothed(values: Floats) -> Floats:
    from scipy.interpolate import make_smoothing_spline

    at, smoothed = np.flatnonzero(np.isfinite(values)), values.copy()
    if len(at) >= _FEWEST_TO_SMOOTH:
        smoothed[at] = make_smoothing_spline(at, values[at])(at)
    return smoothed
