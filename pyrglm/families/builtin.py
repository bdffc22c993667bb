"""R's family objects, with the negative binomial and Tweedie families."""

from functools import partial
from typing import Any

import numpy as np

from pyrglm.arrays import Floats
from pyrglm.families.glm import Family, Terms, floored
from pyrglm.families.links import BuiltinLink, Link, make_link, power_link
from pyrglm.families.variances import (
    BinomialVariance,
    NegativeBinomialVariance,
    PowerVariance,
    Variance,
)
from pyrglm.inputs.options import choice, number, suggests_arguments

_VARIANCES: dict[str, Variance] = {
    "constant": PowerVariance(0),
    "mu(1-mu)": BinomialVariance(),
    "mu": PowerVariance(1),
    "mu^2": PowerVariance(2),
    "mu^3": PowerVariance(3),
}
_CANONICAL = {
    (_VARIANCES["constant"], make_link("identity")): "gaussian",
    (_VARIANCES["mu(1-mu)"], make_link("logit")): "binomial",
    (_VARIANCES["mu"], make_link("log")): "poisson",
}


def _weighted_deviance(variance: Variance, y: Floats, mu: Floats, wt: Any) -> Floats:
    return 2 * wt * variance.half_deviance(y, mu)


class BuiltinFamily(Family):
    """A family whose derivatives are known. It prints as the call that made it."""

    variance: Variance
    _call: str

    def __init__(self, name: str, link: str | Link, variance: Variance, call: str) -> None:
        """`call` has a place, {}, for the link."""
        takes_classes = isinstance(variance, BinomialVariance)
        deviance = partial(_weighted_deviance, variance)
        super().__init__(name, link, variance, deviance, variance.valid_mean, takes_classes)
        vars(self)["_call"] = call

    def __repr__(self) -> str:
        link = self.link
        if isinstance(link, BuiltinLink) and link.name.startswith("mu^"):
            return self._call.format(f"power({link.exponent:g})")
        return self._call.format(repr(link.name))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BuiltinFamily) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[str, Link, Variance]:
        return self.name, self.link, self.variance

    @property
    def canonical(self) -> str | None:
        return _CANONICAL.get((self.variance, self.link))

    def check_response(self, y: Floats) -> None:
        valid, rule = self.variance.valid_response(y)
        self._require(valid, y, rule)

    def _raw_terms(self, y: Floats, eta: Floats) -> Terms:
        link, variance = self.link, self.variance
        if not isinstance(link, BuiltinLink):
            return super()._raw_terms(y, eta)
        if terms := variance.closed_form(link.name, y, eta):
            return terms
        mu = link.linkinv(eta)
        rise, bend = link.derivatives(eta, mu)
        precision = 1 / variance(mu)
        error, ratio = mu - y, rise * precision
        fisher = rise * ratio
        curvature = fisher + error * (bend * precision - ratio * ratio * variance.derivative(mu))
        loss = variance.half_deviance(y, mu)
        loss[~np.asarray(self._is_valid(eta, mu))] = np.inf
        return loss, error * ratio, floored(curvature, fisher)


@suggests_arguments
def gaussian(link: str | Link = "identity") -> Family:
    """Constant variance; the unit deviance is (y - mu)^2.

    >>> pyrglm.families.gaussian(link="log")
    gaussian(link='log')
    """
    return BuiltinFamily("gaussian", link, _VARIANCES["constant"], "gaussian(link={})")


@suggests_arguments
def binomial(link: str | Link = "logit") -> Family:
    """Variance mu (1 - mu), for two classes, proportions, or counts of successes and failures.

    >>> pyrglm.families.binomial(link="probit")
    binomial(link='probit')
    """
    return BuiltinFamily("binomial", link, _VARIANCES["mu(1-mu)"], "binomial(link={})")


@suggests_arguments
def quasibinomial(link: str | Link = "logit") -> Family:
    """The same fit as `binomial`: the dispersion does not enter the loss.

    >>> pyrglm.families.quasibinomial(link="cloglog")
    quasibinomial(link='cloglog')
    """
    return BuiltinFamily("quasibinomial", link, _VARIANCES["mu(1-mu)"], "quasibinomial(link={})")


@suggests_arguments
def poisson(link: str | Link = "log") -> Family:
    """Variance mu, for y >= 0; the unit deviance is 2 (y log(y / mu) - y + mu).

    >>> pyrglm.families.poisson(link="sqrt")
    poisson(link='sqrt')
    """
    return BuiltinFamily("poisson", link, _VARIANCES["mu"], "poisson(link={})")


@suggests_arguments
def quasipoisson(link: str | Link = "log") -> Family:
    """The same fit as `poisson`: the dispersion does not enter the loss.

    >>> pyrglm.families.quasipoisson(link="log")
    quasipoisson(link='log')
    """
    return BuiltinFamily("quasipoisson", link, _VARIANCES["mu"], "quasipoisson(link={})")


@suggests_arguments
def gamma(link: str | Link = "inverse") -> Family:
    """Variance mu^2, for y > 0; the unit deviance is 2 (y / mu - 1 - log(y / mu)).

    >>> pyrglm.families.gamma(link="log")
    gamma(link='log')
    """
    return BuiltinFamily("Gamma", link, _VARIANCES["mu^2"], "gamma(link={})")


@suggests_arguments
def inverse_gaussian(link: str | Link = "1/mu^2") -> Family:
    """Variance mu^3, for y > 0; the unit deviance is (y - mu)^2 / (y mu^2).

    >>> pyrglm.families.inverse_gaussian(link="log")
    inverse_gaussian(link='log')
    """
    return BuiltinFamily("inverse.gaussian", link, _VARIANCES["mu^3"], "inverse_gaussian(link={})")


@suggests_arguments
def quasi(link: str | Link = "identity", variance: str = "constant") -> Family:
    """Any link, with the variance "constant", "mu(1-mu)", "mu", "mu^2" or "mu^3".

    >>> pyrglm.families.quasi(link=pyrglm.families.power(0.25), variance="mu")
    quasi(link=power(0.25), variance='mu')
    """
    variance = choice(variance, "variance", _VARIANCES)
    call = f"quasi(link={{}}, variance={variance!r})"
    return BuiltinFamily("quasi", link, _VARIANCES[variance], call)


@suggests_arguments
def negative_binomial(theta: float, link: str | Link = "log") -> Family:
    """Variance mu + mu^2 / theta, for y >= 0 and a known theta > 0.

    >>> pyrglm.families.negative_binomial(3)
    negative_binomial(theta=3, link='log')
    """
    theta = number(theta, "theta")
    if theta <= 0:
        raise ValueError(f"theta must be positive, not {theta:g}.")
    call = f"negative_binomial(theta={theta:g}, link={{}})"
    return BuiltinFamily(
        f"Negative Binomial({theta:g})", link, NegativeBinomialVariance(theta), call
    )


@suggests_arguments
def tweedie(var_power: float = 0, link_power: float | None = None) -> Family:
    """Variance mu^var_power, with eta = mu^link_power; a `link_power` of 0 is the log link.

    The default link is the canonical one, 1 - var_power. A `var_power` between 1 and 2 suits a
    positive response with exact zeros.

    >>> pyrglm.families.tweedie(var_power=1.5, link_power=0)
    tweedie(var_power=1.5, link_power=0)
    """
    var_power = number(var_power, "var_power")
    link_power = 1 - var_power if link_power is None else number(link_power, "link_power")
    call = f"tweedie(var_power={var_power:g}, link_power={link_power:g})"
    return BuiltinFamily("Tweedie", power_link(link_power), PowerVariance(var_power), call)
