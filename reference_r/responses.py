"""R's survival responses, formulas and family objects, to be passed as arguments."""

from typing import Any

from reference_r.conversion import to_r
from reference_r.runtime import defined, exported
from reference_r.session import r_arguments, run

_FAMILIES = {"gamma": ("stats", "Gamma"), "negative_binomial": ("MASS", "negative.binomial")}

# R itself has no Tweedie family, but `quasi` takes any variance function with its deviance.
_TWEEDIE = """function(p, link) {
    integral <- function(mu, k) if (k == 0) log(mu) else mu^k / k
    half <- function(y, mu) integral(mu, 2 - p) - ifelse(y == 0, 0, y * integral(mu, 1 - p))
    stats::quasi(link = link, variance = list(
        name = paste0("mu^", p),
        varfun = function(mu) mu^p,
        validmu = function(mu) all(mu > 0),
        dev.resids = function(y, mu, wt) 2 * wt * (half(y, mu) - half(y, y)),
        initialize = expression({ n <- rep.int(1, nobs); mustart <- y + 0.1 * (y == 0) })
    ))
}"""

# R's own `power` takes any exponent under 0 for the logarithm.
_NEGATIVE_POWER = """function(lambda) structure(class = "link-glm", list(
    linkfun = function(mu) mu^lambda,
    linkinv = function(eta) eta^(1 / lambda),
    mu.eta = function(eta) eta^(1 / lambda - 1) / lambda,
    valideta = function(eta) all(eta > 0),
    name = paste0("mu^", lambda)
))"""

# A family function deparses its link, and fails if that takes more than a line.
_WITH_LINK = "function(make, link, others) do.call(make, c(alist(link = link), others))"


def surv(*columns: Any, strata: Any = None) -> Any:
    """R's `Surv(time, event)` or `Surv(start, stop, event)`, through `stratifySurv` given strata.

    >>> glmnet(x, surv(time, event, strata=clinic), family="cox")
    """
    y = run("survival", "Surv", columns, {}).value
    return y if strata is None else run("glmnet", "stratifySurv", (y, strata), {}).value


def formula(y: Any, x: Any) -> Any:
    """R's `y ~ x`, bound to these values."""
    return defined("function(y, x) y ~ x")(to_r(y), to_r(x))


def family(name: str, **arguments: Any) -> Any:
    """R's family object, named as in `pyrglm.families`. A link may be an exponent.

    >>> glmnet(x, y, family=family("binomial", link="probit"))
    """
    if name == "tweedie":
        return defined(_TWEEDIE)(to_r(arguments["var_power"]), _power(arguments["link_power"]))
    package, function = _FAMILIES.get(name, ("stats", name.replace("_", ".")))
    if isinstance(arguments.get("link"), float):
        link = _power(arguments.pop("link"))
        return defined(_WITH_LINK)(exported(package, function), link, to_r(arguments))
    return run(package, function, (), r_arguments(arguments)).value


def _power(exponent: float) -> Any:
    if exponent < 0:
        return defined(_NEGATIVE_POWER)(to_r(exponent))
    return run("stats", "power", [exponent], {}).value
