"""Data sets that ship with R packages."""

from pathlib import Path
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
_LOAD_FROM = """function(name, package, library) {
    place <- new.env(parent = emptyenv())
    data(list = name, package = package, lib.loc = library, envir = place)
    get(name, place)
}"""


def dataset(name: str, package: str, library: Path | None = None) -> Any:
    """Return `data(name, package=package)`: a DataFrame, an array, or a dict of those.

    Given a `library`, which may be another R's, the data come from there and no code is loaded.

    >>> dataset("Boston", "MASS").shape
    (506, 14)
    """
    if library is not None:
        return from_r(defined(_LOAD_FROM)(name, package, str(library)))
    return from_r(defined(_LOAD)(name, package))
