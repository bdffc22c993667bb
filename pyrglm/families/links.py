"""Link functions: R's own, and the record that holds a user's."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from pyrglm.arrays import Bools, Floats
from pyrglm.inputs.options import choice, number

Curve = Callable[[Floats], Floats]
Validity = Callable[[Floats], Bools]

NORMAL_PEAK = 1 / math.sqrt(2 * math.pi)


@dataclass(frozen=True, repr=False)
class Link:
    """A link function, from R's ingredients. Each maps an array to an array of the same shape.

    Parameters
    ----------
    name : str
        What to print.
    linkfun, linkinv : callable
        From the mean to the linear predictor eta, and back.
    mu_eta : callable
        The derivative of `linkinv`.
    valideta : callable, optional
        True for each eta at which the link is defined. By default, everywhere.

    Examples
    --------
    >>> from scipy.special import expit
    >>> softplus = pyrglm.families.Link(
    ...     "softplus", lambda mu: np.log(np.expm1(mu)), lambda eta: np.logaddexp(0, eta), expit
    ... )
    >>> pyrglm.families.poisson(link=softplus)
    poisson(link='softplus')
    """

    name: str
    linkfun: Curve
    linkinv: Curve
    mu_eta: Curve
    valideta: Validity | None = None

    def __post_init__(self) -> None:
        require_functions(self, ("linkfun", "linkinv", "mu_eta"), "valideta")

    def __repr__(self) -> str:
        return f"Link({self.name!r})"


def require_functions(record: object, required: tuple[str, ...], optional: str) -> None:
    for name in (*required, optional):
        value = getattr(record, name)
        if not callable(value) and not (name == optional and value is None):
            raise TypeError(f"{name} must be a function, not {value!r}.")


@dataclass(frozen=True, repr=False, kw_only=True)
class BuiltinLink(Link):
    """There is one object for each link, and it pickles as its name or its power."""

    derivatives: Callable[[Floats, Floats], tuple[Any, Any]]  # two of the mean, from (eta, mu)
    exponent: float | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        if self.name in _NAMED:
            return make_link, (self.name,)
        return power_link, (self.exponent,)


def special() -> ModuleType:
    """scipy.special, which is slow to import."""
    import scipy.special

    return scipy.special


def _link(
    name: str,
    linkfun: Curve,
    linkinv: Curve,
    derivatives: Callable[[Floats, Floats], tuple[Any, Any]],
    valideta: Validity | None = None,
    exponent: float | None = None,
) -> BuiltinLink:
    def mu_eta(eta: Floats) -> Floats:
        return derivatives(eta, linkinv(eta))[0] + np.zeros_like(eta)

    return BuiltinLink(
        name, linkfun, linkinv, mu_eta, valideta, derivatives=derivatives, exponent=exponent
    )


def _power(name: str, exponent: float, valideta: Validity = lambda eta: eta > 0) -> BuiltinLink:
    root = 1 / exponent

    def derivatives(eta: Floats, mu: Floats) -> tuple[Floats, Floats]:
        first = root * mu / eta
        return first, (root - 1) * first / eta

    return _link(
        name, lambda mu: mu**exponent, lambda eta: eta**root, derivatives, valideta, exponent
    )


def _logit_derivatives(eta: Floats, mu: Floats) -> tuple[Floats, Floats]:
    first = mu * special().expit(-eta)
    return first, first * (1 - 2 * mu)


def _probit_derivatives(eta: Floats, mu: Floats) -> tuple[Floats, Floats]:
    first = NORMAL_PEAK * np.exp(-0.5 * eta * eta)
    return first, -eta * first


def _cauchit_derivatives(eta: Floats, mu: Floats) -> tuple[Floats, Floats]:
    peak = 1 / (1 + eta * eta)
    return peak / np.pi, (-2 / np.pi) * eta * peak * peak


def _cloglog_derivatives(eta: Floats, mu: Floats) -> tuple[Floats, Floats]:
    rate = np.exp(np.minimum(eta, 700.0))
    first = rate * np.exp(-rate)
    return first, first * (1 - rate)


_NAMED = {
    link.name: link
    for link in (
        _link("identity", np.positive, np.positive, lambda eta, mu: (1.0, 0.0), exponent=1.0),
        _link("log", np.log, np.exp, lambda eta, mu: (mu, mu), exponent=0.0),
        _power("sqrt", 0.5),
        _power("inverse", -1.0, lambda eta: eta != 0),
        _power("1/mu^2", -2.0),
        _link(
            "logit",
            lambda mu: special().logit(mu),
            lambda eta: special().expit(eta),
            _logit_derivatives,
        ),
        _link(
            "probit",
            lambda mu: special().ndtri(mu),
            lambda eta: special().ndtr(eta),
            _probit_derivatives,
        ),
        _link(
            "cauchit",
            lambda mu: -1 / np.tan(np.pi * mu),
            lambda eta: np.arctan2(1.0, -eta) / np.pi,
            _cauchit_derivatives,
        ),
        _link(
            "cloglog",
            lambda mu: np.log(-np.log1p(-mu)),
            lambda eta: -np.expm1(-np.exp(eta)),
            _cloglog_derivatives,
        ),
    )
}


def make_link(link: str | Link) -> Link:
    """The link of this name, as R's `make.link`. A `Link` is returned as it is.

    >>> pyrglm.families.make_link("sqrt").linkinv(np.array([3.0]))
    array([9.])
    """
    return link if isinstance(link, Link) else _NAMED[choice(link, "link", _NAMED)]


@cache
def power_link(exponent: float) -> Link:
    """eta = mu ** exponent, of either sign; 0 stands for the logarithm."""
    named = (link for link in _NAMED.values() if link.exponent == exponent)
    return next(named, None) or _power(f"mu^{exponent:.3g}", exponent)


def power(lambda_: float = 1) -> Link:
    """The link eta = mu ** lambda_. As in R, a power of 0 or less gives the log link.

    >>> pyrglm.families.power(1 / 3)
    Link('mu^0.333')
    """
    return power_link(max(number(lambda_, "lambda_"), 0.0))
