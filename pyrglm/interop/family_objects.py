"""R's family objects inside files. They are lists of R functions."""

from typing import TYPE_CHECKING, Any

from pyrglm.families import Family
from pyrglm.interop.family_recipes import IN_R, family_from, link_of, maker_of, recipe_of
from pyrglm.interop.rds_writing import Attributed, Call, Expression, Function, Symbol, exported
from reference_r.conversion import r_name

if TYPE_CHECKING:
    from pyrglm.interop.rds_parsing import RValue

_LINK_FUNCTIONS = ("linkfun", "linkinv", "mu.eta", "valideta")
_OTHER_FUNCTIONS = ("variance", "dev.resids", "aic", "validmu")
# R prints these rounded. They are whole in the environment of one of the family's functions, and
# an object written here has them as fields.
_PARAMETERS = {
    "theta": ("variance", ".Theta"),
    "var.power": ("variance", "p"),
    "link.power": ("linkinv", "lambda"),
}


def family_call(family: Family) -> Call:
    """The R call that makes this family."""
    function, arguments = recipe_of(family)
    maker = exported(*IN_R[function])
    named = {r_name(name): value for name, value in arguments.items()}
    if not isinstance(link := named.get("link"), float):
        return Call(maker, (), named)
    # A family function deparses its link, and fails if that takes more than a line.
    with_link = Function("link", Call(maker, (), named | {"link": Symbol("link")}))
    return Call(with_link, (_link_call(link),))


def family_object(family: Family) -> Attributed:
    """Each function hands its arguments to R's own. Predictions need only base R's."""
    link, arguments, made = link_of(family), recipe_of(family).arguments, family_call(family)
    fields: dict[str, Any] = {"family": family.name, "link": family.link.name}
    fields |= {name: _handed_to(_link_call(link), name) for name in _LINK_FUNCTIONS}
    fields |= {name: _handed_to(made, name) for name in _OTHER_FUNCTIONS}
    fields["initialize"] = Expression(_call("eval", _call("$", made, Symbol("initialize"))))
    if "variance" in arguments:
        fields["varfun"] = arguments["variance"]
    if isinstance(link, float):
        fields["link.power"] = link
    fields |= {
        r_name(name): value for name, value in arguments.items() if r_name(name) in _PARAMETERS
    }
    return Attributed(fields, {"class": "family"})


def read_family_object(family: "RValue") -> Family:
    """By its names, for its functions are never run."""
    name, link = family["family"].item(), family["link"].item()
    function = maker_of(name)
    try:
        if function == "tweedie":
            powers = (_parameter(family, each) for each in ("var.power", "link.power"))
            return family_from(
                function, dict(zip(("var_power", "link_power"), powers, strict=True))
            )
        arguments = {"link": _parameter(family, "link.power") if link.startswith("mu^") else link}
        if function == "negative_binomial":
            arguments["theta"] = _parameter(family, "theta")
        if function == "quasi":
            arguments["variance"] = family["varfun"].item()
        return family_from(function, arguments)
    except (KeyError, ValueError):
        raise ValueError(
            f"its family, {name!r} with the link {link!r}, is made of R functions that pyrglm "
            "does not have"
        ) from None


def _parameter(family: "RValue", name: str) -> float:
    if (field := family.get(name)) is None:
        function, variable = _PARAMETERS[name]
        field = family[function].enclosed(variable)
    return float(field.item())


def _call(function: str, *arguments: Any) -> Call:
    return Call(Symbol(function), arguments)


def _handed_to(owner: Call, name: str) -> Function:
    return Function("...", Call(_call("$", owner, Symbol(name)), (Symbol("..."),)))


def _link_call(link: str | float) -> Call:
    if isinstance(link, str):
        return Call(exported("stats", "make.link"), (link,))
    if link > 0:
        return Call(exported("stats", "power"), (link,))
    mu, eta = Symbol("mu"), Symbol("eta")  # R's `power` takes a negative exponent for the logarithm
    functions = {
        "linkfun": Function("mu", _call("^", mu, link)),
        "linkinv": Function("eta", _call("^", eta, 1 / link)),
        "mu.eta": Function("eta", _call("/", _call("^", eta, 1 / link - 1), link)),
        "valideta": Function("eta", _call("all", _call(">", eta, 0.0))),
        "name": f"mu^{link:.3g}",
    }
    return Call(Symbol("structure"), (Call(Symbol("list"), (), functions),), {"class": "link-glm"})
