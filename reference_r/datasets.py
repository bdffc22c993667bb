"""Data sets that ship with R packages."""

from pathlib import Path
from typing import Any

import numpy as np

from reference_r.conversion import from_r
from reference_r.runtime import defined

# Some packages (survival) export their data lazily from files of another name.
_LOAD = """function(name, package) {
    place <- new.env(parent = getNamespaceInfo(loadNamespace(package), "lazydata"))
    if (!exists(name, parent.env(place), inherits = FALSE)) {
        items <- data(package = package)$results[, "Item"]  # "name", or "name (file)"
        file <- sub(".*[(](.*)[)]$", "\\\\1", c(items[sub(" .*", "", items) == name], name)[1])
        tryCatch(data(list = file, package = package, envir = place),
                 warning = function(w) stop(conditionMessage(w), call. = FALSE))
    }
    get(name, place)
}"""
_LOAD_FROM = """function(name, package, library) {
    place <- new.env(parent = emptyenv())
    data(list = name, package = package, lib.loc = library, envir = place)
    get(name, place)
}"""

_SERIALIZED = "function(load, name, package) serialize(load(name, package), NULL)"
_NAMES = """function(package) sub(" .*", "", data(package = package)$results[, "Item"])"""


def dataset(name: str, package: str, library: Path | None = None) -> Any:
    """Return `data(name, package=package)`: a DataFrame, an array, or a dict of those.

    Given a `library`, which may be another R's, the data come from there and no code is loaded.

    >>> dataset("Boston", "MASS").shape
    (506, 14)
    """
    if library is not None:
        return from_r(defined(_LOAD_FROM)(name, package, str(library)))
    return from_r(defined(_LOAD)(name, package))


def serialized_dataset(name: str, package: str) -> bytes:
    """The data set as the bytes of an .rds file, with all its attributes."""
    return np.asarray(defined(_SERIALIZED)(defined(_LOAD), name, package)).tobytes()


def dataset_names(package: str) -> list[str]:
    """The objects that `data(package=package)` lists."""
    return [str(name) for name in from_r(defined(_NAMES)(package))]
