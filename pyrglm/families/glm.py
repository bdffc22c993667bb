"""A family object: a link, a variance function and a deviance, and the loss that they define."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrglm.arrays import Bools, Floats
from pyrglm.families.links import Curve, Link, Validity, make_link, require_functions

Terms = tuple[Floats, Floats, Floats]  # a loss, and its first two derivatives in eta

_FISHER_SHARE = 1e-3
_SMALLEST_CURVATURE = 1e-150
_DIFFERENCE_STEP = 1e-7


def floored(curvature: Floats, fisher: Floats) -> Floats:
    """The curvature of a loss that need not be convex, kept positive in place."""
    return np.fmax(curvature, _FISHER_SHARE * fisher, out=curvature)


@dataclass(frozen=True, repr=False, init=False)
class Family:
    """A family from R's ingredients. A row's loss is half its unit deviance.

    Each function works element by element, on arrays of any shape. The derivative of the deviance
    in mu must be 2 (mu - y) / variance(mu), as it is in every generalised linear model.

    Parameters
    ----------
    name : str
        What to print.
    link : str or Link
        The link function.
    variance : callable
        The variance at the mean mu, up to a constant factor that the deviance shares.
    dev_resids : callable
        `dev_resids(y, mu, wt)` is wt times the unit deviance.
    validmu : callable, optional
        True for each mean that is possible. By default, those with a finite deviance.
    takes_classes : bool
        Whether y may be two classes or two columns of counts, as for `binomial`.

    Examples
    --------
    >>> family = pyrglm.families.Family(
    ...     "exponential",
    ...     link="log",
    ...     variance=lambda mu: mu**2,
    ...     dev_resids=lambda y, mu, wt: 2 * wt * (y / mu - 1 - np.log(y / mu)),
    ... )
    >>> family.unit_deviance(np.array([1.0, 2.0]), family.mean(np.zeros(2))).round(3)
    array([0.   , 0.614])
    """

    name: str
    link: Link
    variance: Curve
    dev_resids: Callable[[Floats, Floats, Any], Floats]
    validmu: Validity | None
    takes_classes: bool

    def __init__(
        self,
        name: str,
        link: str | Link,
        variance: Curve,
        dev_resids: Callable[[Floats, Floats, Any], Floats],
        validmu: Validity | None = None,
        takes_classes: bool = False,
    ) -> None:
        vars(self).update(name=name, link=make_link(link), variance=variance)
        vars(self).update(dev_resids=dev_resids, validmu=validmu, takes_classes=takes_classes)
        require_functions(self, ("variance", "dev_resids"), "validmu")

    def __repr__(self) -> str:
        return f"Family({self.name!r}, link={self.link.name!r})"

    @property
    def canonical(self) -> str | None:
        """The named family that has the same loss, if there is one."""
        return None

    def mean(self, eta: Floats) -> Floats:
        """The inverse of the link."""
        with np.errstate(all="ignore"):
            return self.link.linkinv(np.asarray(eta, dtype=np.float64))

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        """The deviance of each y from its mean, at weight 1."""
        y, mu = np.broadcast_arrays(np.asarray(y, np.float64), np.asarray(mu, np.float64))
        with np.errstate(all="ignore"):
            return self.dev_resids(y, mu, np.ones(y.shape))

    def check_response(self, y: Floats) -> None:
        """Raise for the first y that the family cannot have."""
        centre = self.mean(np.full(len(y), self.start(y, np.ones(len(y)))))
        self._require(np.isfinite(self.unit_deviance(y, centre)), y, "have a finite deviance")

    def start(self, y: Floats, weights: Floats) -> float:
        """The constant eta that fits best: the link of the weighted mean."""
        mu = np.array([weights @ y / weights.sum()])
        with np.errstate(all="ignore"):
            eta = self.link.linkfun(mu)
            valid = np.isfinite(eta) & self._is_valid(eta, mu)
        if not valid.all() or not np.isclose(self.mean(eta), mu, rtol=1e-6, atol=1e-12).all():
            raise ValueError(f"The mean of y is {mu[0]:g}, which {self!r} cannot fit.")
        return float(eta[0])

    def terms(self, y: Floats, eta: Floats) -> Terms:
        """Half the unit deviance, its derivative in eta and a positive curvature, shaped as eta.

        The loss is infinite, and the derivatives finite, wherever eta or the mean is invalid.
        """
        with np.errstate(all="ignore"):
            loss, slope, curvature = self._raw_terms(y, eta)
            curvature += _SMALLEST_CURVATURE
            if not np.isfinite(loss.sum() + np.vdot(slope, curvature)):
                invalid = ~np.isfinite(loss + slope + curvature)
                loss[invalid], slope[invalid], curvature[invalid] = np.inf, 0.0, 1.0
        return loss, slope, curvature

    def _raw_terms(self, y: Floats, eta: Floats) -> Terms:
        """Three new arrays, of which one is not finite wherever eta is invalid."""
        link = self.link
        mu = link.linkinv(eta)
        rise = link.mu_eta(eta)
        ratio = rise / self.variance(mu)
        # The step suits both the size of eta and the distance over which the mean doubles.
        step = _DIFFERENCE_STEP * (np.abs(eta) + np.fmin(np.abs(mu / rise), 1.0))
        nearby = eta - np.copysign(step, eta)
        change = link.mu_eta(nearby) / self.variance(link.linkinv(nearby)) - ratio
        error, fisher = mu - y, rise * ratio
        curvature = fisher + error * change / (nearby - eta)
        curvature = np.where(np.isfinite(curvature), curvature, fisher)
        loss = np.where(self._is_valid(eta, mu), 0.5 * self.unit_deviance(y, mu), np.inf)
        return loss, error * ratio, floored(curvature, np.abs(fisher))

    def _is_valid(self, eta: Floats, mu: Floats) -> Bools | bool:
        valid = True if self.link.valideta is None else self.link.valideta(eta)
        return valid if self.validmu is None else valid & self.validmu(mu)

    def _require(self, valid: Bools, y: Floats, rule: str) -> None:
        if not valid.all():
            row = valid.argmin()
            raise ValueError(f"For {self!r}, y must {rule}, but row {row} has {y[row]:g}.")
