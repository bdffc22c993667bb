"""A call that was made in R, kept so that it can be shown as R code."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from reference_r.conversion import to_r
from reference_r.runtime import defined, exported

# R deparses the call, with a variable in place of each argument that is not a short value.
_SHOWN = """function(package, name, positional, named) {
    is_short <- function(value) {
        if (is.list(value)) !is.object(value) && all(vapply(value, is_short, NA))
        else is.atomic(value) && is.null(attributes(value)) && length(value) <= 5
    }
    described <- function(value) {
        if (inherits(value, "family")) paste0("family ", value$family, ", link ", value$link)
        else if (is.list(value)) paste("list of", toString(names(value)))
        else if (is.null(dim(value))) paste0(class(value)[1], ", length ", length(value))
        else paste0(class(value)[1], ", ", paste(dim(value), collapse = " x "))
    }
    free <- setdiff(formalArgs(getExportedValue(package, name)), names(named))
    arguments <- c(positional, named)
    variables <- c(free[seq_along(positional)], names(named))
    long <- !vapply(arguments, is_short, NA)
    legend <- sprintf("# %s: %s", variables[long], vapply(arguments[long], described, ""))
    arguments[long] <- lapply(variables[long], as.name)
    code <- deparse(as.call(c(call("::", as.name(package), as.name(name)), arguments)), 70)
    list(legend, sub(" +$", "", code))
}"""


class Request(NamedTuple):
    """`package::name(...)`, with `named` spelt as R spells it."""

    package: str
    name: str
    positional: Sequence[Any]
    named: Mapping[str, Any]

    def arguments(self) -> tuple[Any, Any]:
        """The positional and the named ones, as two R lists."""
        r_list = exported("base", "list")
        named = {key: to_r(item) for key, item in self.named.items()}
        return r_list(*map(to_r, self.positional)), r_list(**named)

    def shown(self) -> tuple[list[str], list[str]]:
        """A comment on each variable, and the lines of the call."""
        legend, code = defined(_SHOWN)(self.package, self.name, *self.arguments())
        return list(legend), list(code)
