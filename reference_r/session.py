"""Calls to any exported R function."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from reference_r.conversion import from_r, r_name
from reference_r.requests import Request
from reference_r.runtime import defined, exported

_RUN = """function(f, positional, named) {
    arguments <- c(positional, named)
    warnings <- character()
    note <- function(w) {
        warnings <<- c(warnings, conditionMessage(w))
        invokeRestart("muffleWarning")
    }
    start <- Sys.time()
    value <- withCallingHandlers(do.call(f, arguments, quote = TRUE), warning = note)
    end <- Sys.time()
    list(value, warnings, as.numeric(end) - as.numeric(start))
}"""
_SIGNATURES = """function(package) {
    space <- asNamespace(package)
    names <- sort(union(getNamespaceExports(space), getNamespaceInfo(space, "S3methods")[, 3]))
    sapply(names, function(name) formalArgs(get(name, space)), simplify = FALSE)
}"""


class Outcome(NamedTuple):
    """An unconverted R value, the warnings it raised, the time it took inside R, and its calls."""

    value: Any
    warnings: tuple[str, ...]
    seconds: float
    requests: tuple[Request, ...]


def run(package: str, name: str, positional: Sequence[Any], named: Mapping[str, Any]) -> Outcome:
    """Call `package::name`, with `named` spelt as R spells it."""
    request = Request(package, name, positional, named)
    value, warnings, seconds = defined(_RUN)(exported(package, name), *request.arguments())
    return Outcome(value, tuple(warnings), seconds[0], (request,))


def r_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Give snake_case arguments R's names. None leaves an argument at R's default."""
    return {r_name(name): value for name, value in arguments.items() if value is not None}


def call(package: str, name: str, /, *positional: Any, **named: Any) -> Any:
    """Return `package::name(...)` as Python data.

    >>> call("stats", "quantile", [1, 2, 3], probs=0.5)
    array([2.])
    """
    return from_r(run(package, name, positional, r_arguments(named)).value)


def fails(function: Callable[[], Any]) -> bool:
    """Whether R stops with an error during `function()`. The message is not shown."""
    from rpy2.rinterface_lib.embedded import RRuntimeError

    before = run("base", "options", (), {"show.error.messages": False}).value
    try:
        function()
    except RRuntimeError:
        return True
    finally:
        run("base", "options", [before], {})
    return False


def signatures(package: str) -> dict[str, list[str]]:
    """The argument names of each function that `package` exports and each method it registers."""
    found = from_r(defined(_SIGNATURES)(package))
    return {name: list(arguments) for name, arguments in found.items()}


def is_installed(package: str) -> bool:
    """Whether R's libraries hold the package. It is not loaded."""
    return bool(call("base", "system.file", package=package)[0])


def require_package(package: str) -> None:
    """Raise unless the package is installed."""
    if not is_installed(package):
        raise ModuleNotFoundError(
            f"Your R lacks the package {package!r}. In R, run install.packages({package!r})."
        )


def package_version(package: str) -> str:
    """The installed version, such as "4.1-10". A missing package is an error."""
    return str(call("base", "getNamespaceVersion", package)[0])


def r_version() -> str:
    """R's own version, such as "4.5.3"."""
    return package_version("base")


def set_seed(seed: int | None) -> None:
    """R's `set.seed`, if there is a seed."""
    if seed is not None:
        call("base", "set.seed", seed)
