"""A built-in family object as the call that makes it, which a file or R can be given."""

from typing import Any, NamedTuple

from pyrglm import families
from pyrglm.families import Family
from pyrglm.families.builtin import BuiltinFamily
from pyrglm.families.links import BuiltinLink, power_link
from pyrglm.families.variances import NegativeBinomialVariance, PowerVariance

# By the name of the function in `pyrglm.families`: R's package, and its function.
IN_R = {
    "gaussian": ("stats", "gaussian"),
    "binomial": ("stats", "binomial"),
    "quasibinomial": ("stats", "quasibinomial"),
    "poisson": ("stats", "poisson"),
    "quasipoisson": ("stats", "quasipoisson"),
    "gamma": ("stats", "Gamma"),
    "inverse_gaussian": ("stats", "inverse.gaussian"),
    "quasi": ("stats", "quasi"),
    "negative_binomial": ("MASS", "negative.binomial"),
    "tweedie": ("statmod", "tweedie"),
}
_QUASI_VARIANCES = ("constant", "mu", "mu^2", "mu^3")


class Recipe(NamedTuple):
    function: str
    arguments: dict[str, Any]  # a link is its name, or else its exponent


def maker_of(name: str) -> str:
    """The function that makes the family which R calls this, such as "Negative Binomial(3)"."""
    return name.partition("(")[0].lower().replace(".", "_").replace(" ", "_")


def link_of(family: Family) -> str | float:
    link = family.link
    if not isinstance(family, BuiltinFamily) or not isinstance(link, BuiltinLink):
        raise TypeError(
            f"The family {family!r} is made of your own Python functions, which can go neither "
            "into a file nor to R. Keep the fit's coef(), or pickle the fit."
        )
    is_named = link.exponent is None or not link.name.startswith("mu^")
    return link.name if is_named else float(link.exponent or 0)


def recipe_of(family: Family) -> Recipe:
    link, function, variance = link_of(family), maker_of(family.name), family.variance
    if isinstance(variance, NegativeBinomialVariance):
        return Recipe(function, {"theta": variance.theta, "link": link})
    power = variance.power if isinstance(variance, PowerVariance) else None
    if function == "tweedie":
        assert isinstance(family.link, BuiltinLink)
        return Recipe(function, {"var_power": power, "link_power": family.link.exponent})
    if function == "quasi":
        name = "mu(1-mu)" if power is None else _QUASI_VARIANCES[int(power)]
        return Recipe(function, {"link": link, "variance": name})
    return Recipe(function, {"link": link})


def family_from(function: str, arguments: dict[str, Any]) -> Family:
    if function not in IN_R:
        raise ValueError(f"pyrglm has no family {function!r}.")
    if isinstance(link := arguments.get("link"), float):
        arguments = arguments | {"link": power_link(link)}
    return getattr(families, function)(**arguments)
