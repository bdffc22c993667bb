"""Data sets that ship with R packages."""

from typing import Any

from reference_r.conversion import from_r
from reference_r.runtime import defined

# Some packages (survival) export their data lazily from files of another name.
_LOAD = """function(name, package) {
    place <- new.env(parent = getNamespaceInfo(loadNamespace(package), "lazydata"))
    if (!exists(name, parent.env(place), inherits = FALSE))
        tryCatch(data(list = name, package = package, envir = place),
                 warning = function(w) stop(conditionMessage(w), call. = FALSE))
    get(name, place)
}"""


def dataset(name: str, package: str) -> Any:
    """Return `data(name, package=package)`: a DataFrame, an array, or a dict of those.

    >>> dataset("Boston", "MASS").shape
    (506, 14)
    """
    return from_r(defined(_LOAD)(name, package))
